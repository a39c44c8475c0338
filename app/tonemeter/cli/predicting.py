"""`predict`."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tonemeter
from tonemeter.catalog import DEFAULT_MODEL
from tonemeter.cli import options
from tonemeter.cli.terminal import counting, harmless, note, print_json
from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions
from tonemeter.prediction import Prediction

_FAINT = 0.15  # words with less than this share of the strongest word's effect stay uncoloured


@options.reads_files(labelled=False)
def predict(
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="By default, lines of standard input.")
    ] = None,
    model: options.ModelName = DEFAULT_MODEL,
    as_json: options.AsJSON = False,
    explain: Annotated[bool, Option("--explain", help="Show each word's weight.")] = False,
    sentences: Annotated[bool, Option("--sentences", help="Score each sentence too.")] = False,
    aspects: Annotated[bool, Option("--aspects", help="Find and rate what is judged.")] = False,
    targets: options.Targets = "",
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
    search: dict[str, Any] = {"aspects": aspects, "targets": options.listed(targets)}
    if inputs and output:
        if explain or sentences or as_json:
            raise DataError("--explain, --sentences and --json are for texts, not for --input.")
        return _score_files([*inputs, *(texts or [])], output, model, search, reading, cluster)
    if inputs or output or cluster:
        raise DataError("To score files, give both --input and --output.")
    if not texts and sys.stdin.isatty():
        raise DataError("Give a text, or --input and --output.")
    for name in filter(os.path.isfile, texts or ()):
        note(f"This scores the words {name!r}. To score that file, give --input and --output.")
    loaded = tonemeter.load(model)
    for text in texts or (line.rstrip("\r\n") for line in sys.stdin):
        text = text.encode(errors="surrogateescape").decode(errors="replace")
        prediction = loaded.predict(text, explain=explain, sentences=sentences, **search)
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
    for parts in (prediction.sentences, prediction.aspects):
        for part in parts or ():
            typer.echo(f"  {part.sentiment:8}  {part.score:+z.2f}  {harmless(part.text)}")


def coloured(text: str, prediction: Prediction) -> str:
    text, words = harmless(text).replace("\n", " "), prediction.words or []
    faint = _FAINT * max((abs(word.effect) for word in words), default=0)
    parts, at = [], 0
    for word in words:
        if abs(word.effect) > faint:
            colour = "green" if word.effect > 0 else "red"
            parts += [
                text[at : word.start],
                typer.style(text[word.start : word.end], colour, bold=True),
            ]
            at = word.end
    return "".join(parts) + text[at:]


def _score_files(
    sources: list[str],
    output: Path,
    name: str,
    search: dict[str, Any],
    reading: ReadOptions,
    address: str | None,
) -> None:
    from tonemeter.engine import available_cores
    from tonemeter.files.output.cluster import cluster_scorer, connect
    from tonemeter.files.output.scoring import Scorer, check_output, score_rows
    from tonemeter.files.rows import open_rows

    check_output(sources, output)
    model = tonemeter.load(name, threads=1)
    with ExitStack() as stack:
        scorer = Scorer(partial(model.predict_columns, **search), available_cores())
        if address:
            scorer = cluster_scorer(stack.enter_context(connect(address)), model, **search)
        rows = stack.enter_context(open_rows(sources, reading.for_model(model.card)))
        written = score_rows(stack.enter_context(counting(rows)), output, scorer)
    total = written.sentiments.total()
    note(rows.account())
    print(harmless(f"Wrote {total:,} rows to {output}, adding {', '.join(written.added)}."))
    for sentiment, count in written.sentiments.most_common():
        print(f"  {sentiment:8} {count:12,} {count / total:7.1%}")
    for code, count in written.warnings.most_common():
        print(f"{count:,} rows have the warning {code}.")
    if written.guarded:
        print(
            f"{written.guarded:,} cells start with =, +, - or @, and were given a leading ' so "
            "that spreadsheets show them as text. JSON Lines and Parquet keep values exactly."
        )
