"""The rows of some files, as they stream to a model."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TypeVar

import pyarrow as pa

from tonemeter.files.detection.columns import text_columns
from tonemeter.files.fields import Sample, joined_texts
from tonemeter.files.options import ReadOptions
from tonemeter.files.parts import join
from tonemeter.files.reader import open_table
from tonemeter.files.table import Chunk, Table

A = TypeVar("A")
B = TypeVar("B")

_AHEAD = 4  # batches that wait for a thread


@dataclass(frozen=True)
class Rows:
    """`chunks` can be read once."""

    table: Table
    sample: Sample
    chunks: Iterator[Chunk]
    options: ReadOptions

    @cached_property
    def text_columns(self) -> list[str]:
        return text_columns(self.sample, self.options)

    def texts(self, batch: pa.RecordBatch) -> pa.Array:
        return joined_texts(batch, self.text_columns)

    def account(self) -> str:
        return f"Read {', '.join(self.table.notes)}; the text is in {', '.join(self.text_columns)}."

    def in_batches(self, size: int) -> "Rows":
        """The same rows in smaller chunks, for a model that is slow."""
        chunks = (
            Chunk(rows[at : at + size], lines[at : at + size], () if at else malformed)
            for rows, lines, malformed in self.chunks
            for at in range(0, len(rows) or 1, size)
        )
        return replace(self, chunks=chunks)

    def watched(self, watch: Callable[[Chunk], object]) -> "Rows":
        """The same rows, with a call before each chunk is used."""

        def chunks() -> Iterator[Chunk]:
            for chunk in self.chunks:
                watch(chunk)
                yield chunk

        return replace(self, chunks=chunks())


@contextmanager
def open_rows(sources: Sequence[str], options: ReadOptions) -> Iterator[Rows]:
    with ExitStack() as stack:
        tables = {
            f"{source} (input {number})": stack.enter_context(open_table(source, options))
            for number, source in enumerate(sources, 1)
        }
        table = join(tables)
        chunks = table.chunks()
        first = next(chunks, Chunk(pa.RecordBatch.from_pylist([], table.schema), ()))
        sample = Sample.of_rows(first.rows, table.sheet)
        yield Rows(table, sample, chain([first], chunks), options)


def in_order(work: Callable[[A], B], items: Iterable[A], threads: int) -> Generator[B, None, None]:
    """`map` on several threads, reading only a little ahead."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[B]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _AHEAD + threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
