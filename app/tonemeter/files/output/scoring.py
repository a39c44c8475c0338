"""Scoring files: rows stream from the reader, through the model, to a writer, in order."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from tonemeter.disk import replacing
from tonemeter.engine import Results
from tonemeter.errors import DataError
from tonemeter.files.output import workbook, writers
from tonemeter.files.rows import Rows, in_order
from tonemeter.files.table import Chunk

WRITERS: dict[str, type[writers.Writer]] = {
    ".csv": writers.CSVWriter,
    ".tsv": writers.TSVWriter,
    ".jsonl": writers.JSONLinesWriter,
    ".parquet": writers.ParquetWriter,
    ".xlsx": workbook.WorkbookWriter,
}


@dataclass(frozen=True)
class Scorer:
    """Scores a column of texts, here or on a cluster, and may be called `width` times at once."""

    score: Callable[[pa.Array], Results]
    width: int


@dataclass(frozen=True)
class Written:
    added: list[str]
    sentiments: Counter[str]
    warnings: Counter[str]
    guarded: int


def check_output(sources: Sequence[str], output: Path) -> None:
    if output.suffix.lower() not in WRITERS:
        raise DataError(f"--output must end in one of {', '.join(WRITERS)}.")
    if not output.parent.is_dir() or output.is_dir():
        raise DataError(f"--output: {output} is not a file in a folder that exists.")
    for source in filter(Path.exists, map(Path, sources)):
        is_same = output.exists() and output.samefile(source)
        if is_same or output.resolve().is_relative_to(source.resolve()):
            raise DataError(
                f"--output is, or lies within, the input {source}. Choose another place."
            )


def score_rows(rows: Rows, output: Path, scorer: Scorer) -> Written:
    """Write every row and column, with the answers after them."""
    table = rows.table
    with ExitStack() as stack:
        added = _added_fields(table.schema.names, scorer.score(pa.array([], pa.string())))
        schema = pa.schema([*table.schema, *added], table.schema.metadata)
        draft = stack.enter_context(replacing(output))
        writer = WRITERS[output.suffix.lower()](draft, schema, rows.text_columns)
        stack.callback(writer.close)
        sentiments, warnings = Counter[str](), Counter[str]()

        def score(batch: pa.RecordBatch) -> tuple[Any, Results]:
            results = scorer.score(rows.texts(batch))
            scored = pa.record_batch([*batch.columns, *results.columns().values()], schema=schema)
            return writer.encode(scored), results

        def write(scored: tuple[Any, Results]) -> Results:
            encoded, results = scored
            writer.write(encoded)
            return results

        batches = map(_whole, rows.chunks)
        scored = stack.enter_context(closing(in_order(score, batches, scorer.width)))
        for results in stack.enter_context(closing(in_order(write, scored, threads=1))):
            sentiments.update(results.count_sentiments())
            warnings.update(results.count_warnings())
        writer.finish()
    return Written([field.name for field in added], sentiments, warnings, writer.guarded)


def _whole(chunk: Chunk) -> pa.RecordBatch:
    for line, reason in chunk.malformed:
        raise DataError(f"Line {line} has {reason}. Quote the text, or name every column.")
    return chunk.rows


def _added_fields(taken: Sequence[str], results: Results) -> list[pa.Field]:
    """The answers' columns. One whose name is taken gains the prefix `tonemeter_`."""
    fields, taken = [], [name.lower() for name in taken]
    for name, column in results.columns().items():
        while name in taken:
            name = f"tonemeter_{name}"
        fields.append(pa.field(name, column.type))
    return fields
