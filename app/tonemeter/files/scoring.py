"""Scoring files: rows stream from the reader, through the model, to a writer, in order."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from tonemeter.atomic import replacing
from tonemeter.errors import DataError
from tonemeter.files import columns
from tonemeter.files.cells import texts_of, values_of
from tonemeter.files.choices import Choices
from tonemeter.files.parts import join
from tonemeter.files.reader import open_table
from tonemeter.files.table import Chunk, Table
from tonemeter.files.writers import WRITERS
from tonemeter.model import Columns, Model
from tonemeter.prediction import UNKNOWN

A = TypeVar("A")
B = TypeVar("B")

_AHEAD = 4  # batches that wait for a thread


@dataclass(frozen=True)
class Scorer:
    """Scores a column of texts, here or on a cluster, and may be called `width` times at once."""

    labels: Sequence[str]
    score: Callable[[pa.Array], Columns]
    width: int

    @classmethod
    def local(cls, model: Model, cores: int) -> "Scorer":
        return cls(model.labels, model.predict_columns, cores)


@dataclass(frozen=True)
class Summary:
    notes: list[str]
    text_column: str
    added: list[str]
    sentiments: Counter[str]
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
    sources: Sequence[str], output: Path, scorer: Scorer, choices: Choices, progress: bool = False
) -> Summary:
    """Write every row and column of the sources, with the answers after them."""
    check_output(sources, output)
    with ExitStack() as stack:
        tables = [stack.enter_context(open_table(source, choices)) for source in sources]
        table = join(
            {
                f"{source} (input {at + 1})": t
                for at, (source, t) in enumerate(zip(sources, tables, strict=True))
            }
        )
        text_column, batches = _texts_and_batches(table, choices)
        added = _added_fields(table.schema.names, scorer.labels)
        schema = pa.schema([*table.schema, *added], table.schema.metadata)
        draft = stack.enter_context(replacing(output))
        writer = WRITERS[output.suffix.lower()](draft, schema, text_column)
        stack.callback(writer.close)
        bar = stack.enter_context(
            tqdm(total=table.size, unit=" rows", leave=False, disable=not progress)
        )
        names = pa.array([UNKNOWN, *scorer.labels])
        counts = np.zeros(len(names), int)

        def score(rows: pa.RecordBatch) -> tuple[Any, Any]:
            answers = scorer.score(texts_of(rows, text_column))
            places = answers.choices + 1
            new = [
                names.take(places),
                answers.scores,
                answers.confidences,
                *answers.probabilities.T,
            ]
            return writer.encode(pa.record_batch([*rows.columns, *new], schema=schema)), places

        def write(scored: tuple[Any, Any]) -> Any:
            encoded, places = scored
            writer.write(encoded)
            return places

        scored = stack.enter_context(closing(_in_order(score, batches, scorer.width)))
        for places in stack.enter_context(closing(_in_order(write, scored, threads=1))):
            counts += np.bincount(places, minlength=len(names))
            bar.update(len(places))
    sentiments = Counter(dict(zip(names.to_pylist(), counts.tolist(), strict=True)))
    return Summary(
        table.notes, text_column, [field.name for field in added], sentiments, writer.guarded
    )


def _texts_and_batches(table: Table, choices: Choices) -> tuple[str, Iterator[pa.RecordBatch]]:
    """The name of the text column, found from the first rows, and all the rows."""
    batches = map(_whole, table.chunks())
    first = next(batches, pa.RecordBatch.from_pylist([], table.schema))
    sample = {name: values_of(first[: columns.SAMPLE_ROWS], name) for name in table.schema.names}
    return columns.text_column(sample, choices.text_column), chain([first], batches)


def _whole(chunk: Chunk) -> pa.RecordBatch:
    for line, reason in chunk.malformed:
        raise DataError(f"Line {line} has {reason}. Quote the text, or name every column.")
    return chunk.rows


def _added_fields(taken: Sequence[str], labels: Sequence[str]) -> list[pa.Field]:
    """The answers' columns. One whose name is taken gains the prefix `tonemeter_`."""
    numbers = ["score", "confidence", *(f"probability_{label}" for label in labels)]
    fields = []
    for name, kind in [("sentiment", pa.string()), *((name, pa.float64()) for name in numbers)]:
        while name in map(str.lower, taken):
            name = f"tonemeter_{name}"
        fields.append(pa.field(name, kind))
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
