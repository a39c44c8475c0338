"""`inspect`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tonemeter.cli import options
from tonemeter.cli.terminal import harmless, note
from tonemeter.files.choices import Choices

if TYPE_CHECKING:
    from tonemeter.files.labelled import Labelled


def read(source: str, choices: Choices, quiet: bool = False) -> "Labelled":
    """Read labelled data, and say how."""
    from tonemeter.files.labelled import read_labelled

    data = read_labelled(source, choices)
    if not quiet:
        note(data.account())
    return data


def inspect(
    data: options.Data,
    jsonl: Annotated[bool, Option("--jsonl", help="Print each row's text and label.")] = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
) -> None:
    """Show how a file is read: its columns, labels, classes and skipped rows."""
    rows = read(data, Choices(text_column, label_column, labels, encoding), quiet=not jsonl)
    if not jsonl:
        print(harmless(rows.account()))
        return
    for text, label in zip(rows.texts, rows.labels, strict=True):
        print(json.dumps({"text": text, "label": label}, ensure_ascii=False))
