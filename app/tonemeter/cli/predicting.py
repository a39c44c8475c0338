"""`predict`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import tonemeter
from tonemeter.catalog import DEFAULT_MODEL
from tonemeter.cli import options
from tonemeter.cli.terminal import harmless, note, print_json, shows_progress
from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions
from tonemeter.prediction import Prediction

_FAINT = 0.15  # words with less than this share of the heaviest word's weight stay uncoloured


@options.reads_files(labelled=False)
def predict(
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="By default, lines of standard input.")
    ] = None,
    model: Annotated[
        str, Option(help="A shipped model's name, or a bundle's folder.")
    ] = DEFAULT_MODEL,
    as_json: options.AsJSON = False,
    explain: Annotated[bool, Option("--explain", help="Show each word's weight.")] = False,
    sentences: Annotated[bool, Option("--sentences", help="Score each sentence too.")] = False,
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="FILE...", help="Files or folders to score.")
    ] = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
    ] = None,
    cluster: options.Cluster = None,
    *,
    reading: ReadOptions,
) -> None:
    """Score some texts, or every row of some files."""
    if inputs and output:
        if explain or sentences or as_json:
            raise DataError("--explain, --sentences and --json are for texts, not for --input.")
        return _score_files([*inputs, *(texts or [])], output, model, reading, cluster)
    if inputs or output or cluster:
        raise DataError("To score files, give both --input and --output.")
    if not texts and sys.stdin.isatty():
        raise DataError("Give a text, or --input and --output.")
    for name in filter(os.path.isfile, texts or ()):
        note(f"This scores the words {name!r}. To score that file, give --input and --output.")
    loaded = tonemeter.load(model)
    for text in texts or (line.rstrip("\r\n") for line in sys.stdin):
        text = text.encode(errors="surrogateescape").decode(errors="replace")
        prediction = loaded.predict(text, explain=explain, sentences=sentences)
        print_json(prediction) if as_json else _show(text, prediction)
    return None


def _show(text: str, prediction: Prediction) -> None:
    remarks = "".join(
        f"  [{code}]" for code in prediction.warnings + ["mixed"] * bool(prediction.mixed)
    )
    typer.echo(
        f"{prediction.sentiment:8}  {prediction.score:+z.2f}  {coloured(text, prediction)}{remarks}"
    )
    if prediction.words:
        weights = "  ".join(f"{word.text} {word.weight:+z.2f}" for word in prediction.words)
        typer.echo(f"{'':17}{harmless(weights)}")
    for sentence in prediction.sentences or ():
        typer.echo(f"  {sentence.sentiment:8}  {sentence.score:+z.2f}  {harmless(sentence.text)}")


def coloured(text: str, prediction: Prediction) -> str:
    text, words = harmless(text).replace("\n", " "), prediction.words or []
    faint = _FAINT * max((abs(word.weight) for word in words), default=0)
    parts, at = [], 0
    for word in words:
        if abs(word.weight) > faint:
            colour = "green" if word.weight > 0 else "red"
            parts += [
                text[at : word.start],
                typer.style(text[word.start : word.end], colour, bold=True),
            ]
            at = word.end
    return "".join(parts) + text[at:]


def _score_files(
    sources: list[str], output: Path, name: str, reading: ReadOptions, address: str | None
) -> None:
    from tonemeter.engine import available_cores
    from tonemeter.files.output.cluster import cluster_scorer, connect
    from tonemeter.files.output.scoring import Scorer, score_files

    model = tonemeter.load(name, threads=1)
    with ExitStack() as stack:
        scorer = Scorer(model.predict_columns, available_cores())
        if address:
            scorer = cluster_scorer(stack.enter_context(connect(address)), model)
        summary = score_files(sources, output, scorer, reading, shows_progress())
    total = summary.sentiments.total()
    note(f"Read {', '.join(summary.notes)}; the text is in {summary.text_column}.")
    print(harmless(f"Wrote {total:,} rows to {output}, adding {', '.join(summary.added)}."))
    for sentiment, count in summary.sentiments.most_common():
        print(f"  {sentiment:8} {count:12,} {count / total:7.1%}")
    for code, count in summary.warnings.most_common():
        print(f"{count:,} rows have the warning {code}.")
    if summary.guarded:
        print(
            f"{summary.guarded:,} cells start with =, +, - or @, and were given a leading ' so "
            "that spreadsheets show them as text. JSON Lines and Parquet keep values exactly."
        )
