"""`inspect`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tonemeter.cli import options
from tonemeter.cli.terminal import harmless, note
from tonemeter.files.options import ReadOptions

if TYPE_CHECKING:
    from tonemeter.files.labelled import Labelled


def read(source: str, reading: ReadOptions) -> "Labelled":
    """Read labelled data, and say how."""
    from tonemeter.files.labelled import read_labelled

    data = read_labelled(source, reading)
    note(data.account())
    return data


@options.reads_files(labelled=True)
def inspect(
    data: options.Data,
    jsonl: Annotated[bool, Option("--jsonl", help="Print each row's text and label.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Show how a file is read: its columns, labels, classes and skipped rows."""
    from tonemeter.files.labelled import Labelled, read_texts

    rows = read_texts(data, reading)
    if not jsonl:
        print(harmless(rows.account()))
        return
    note(rows.account())
    labels = rows.labels if isinstance(rows, Labelled) else [None] * len(rows.texts)
    for text, label in zip(rows.texts, labels, strict=True):
        print(json.dumps({"text": text, "label": label}, ensure_ascii=False))
