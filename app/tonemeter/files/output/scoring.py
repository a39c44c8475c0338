"""Scoring files: rows stream from the reader, through the model, to a writer, in order."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from tqdm import tqdm

from tonemeter.disk import replacing
from tonemeter.engine import Results
from tonemeter.errors import DataError
from tonemeter.files.cells import texts_of, values_of
from tonemeter.files.detection import columns
from tonemeter.files.options import ReadOptions
from tonemeter.files.output.writers import WRITERS
from tonemeter.files.parts import join
from tonemeter.files.reader import open_table
from tonemeter.files.table import Chunk, Table

A = TypeVar("A")
B = TypeVar("B")

_AHEAD = 4  # batches that wait for a thread


@dataclass(frozen=True)
class Scorer:
    """Scores a column of texts, here or on a cluster, and may be called `width` times at once."""

    score: Callable[[pa.Array], Results]
    width: int


@dataclass(frozen=True)
class Summary:
    notes: list[str]
    text_column: str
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
        if output.resolve().is_relative_to(source.resolve()) or (
            output.exists() and output.samefile(source)
        ):
            raise DataError(
                f"--output is, or lies within, the input {source}. Choose another place."
            )


def score_files(
    sources: Sequence[str],
    output: Path,
    scorer: Scorer,
    options: ReadOptions,
    progress: bool = False,
) -> Summary:
    """Write every row and column of the sources, with the answers after them."""
    check_output(sources, output)
    with ExitStack() as stack:
        tables = {
            f"{source} (input {number})": stack.enter_context(open_table(source, options))
            for number, source in enumerate(sources, 1)
        }
        table = join(tables)
        text_column, batches = _texts_and_batches(table, options)
        added = _added_fields(table.schema.names, scorer.score(pa.array([], pa.string())))
        schema = pa.schema([*table.schema, *added], table.schema.metadata)
        draft = stack.enter_context(replacing(output))
        writer = WRITERS[output.suffix.lower()](draft, schema, text_column)
        stack.callback(writer.close)
        bar = stack.enter_context(
            tqdm(total=table.size, unit=" rows", leave=False, disable=not progress)
        )
        sentiments, warnings = Counter[str](), Counter[str]()

        def score(rows: pa.RecordBatch) -> tuple[Any, Results]:
            results = scorer.score(texts_of(rows, text_column))
            scored = pa.record_batch([*rows.columns, *results.columns().values()], schema=schema)
            return writer.encode(scored), results

        def write(scored: tuple[Any, Results]) -> Results:
            encoded, results = scored
            writer.write(encoded)
            return results

        scored = stack.enter_context(closing(_in_order(score, batches, scorer.width)))
        for results in stack.enter_context(closing(_in_order(write, scored, threads=1))):
            sentiments.update(results.count_sentiments())
            warnings.update(results.count_warnings())
            bar.update(len(results.rows))
    return Summary(
        table.notes,
        text_column,
        [field.name for field in added],
        sentiments,
        warnings,
        writer.guarded,
    )


def _texts_and_batches(table: Table, options: ReadOptions) -> tuple[str, Iterator[pa.RecordBatch]]:
    """The name of the text column, found from the first rows, and all the rows."""
    batches = map(_whole, table.chunks())
    first = next(batches, pa.RecordBatch.from_pylist([], table.schema))
    sample = {name: values_of(first[: columns.SAMPLE_ROWS], name) for name in table.schema.names}
    return columns.text_column(sample, options.text_column), chain([first], batches)


def _whole(chunk: Chunk) -> pa.RecordBatch:
    for line, reason in chunk.malformed:
        raise DataError(f"Line {line} has {reason}. Quote the text, or name every column.")
    return chunk.rows


def _added_fields(taken: Sequence[str], results: Results) -> list[pa.Field]:
    """The answers' columns. One whose name is taken gains the prefix `tonemeter_`."""
    fields = []
    for name, column in results.columns().items():
        while name in map(str.lower, taken):
            name = f"tonemeter_{name}"
        fields.append(pa.field(name, column.type))
    return fields


def _in_order(work: Callable[[A], B], items: Iterable[A], threads: int) -> Generator[B, None, None]:
    """`map` on several threads, reading only a little ahead."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[B]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _AHEAD + threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
