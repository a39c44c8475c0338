"""What every file is read as: Arrow batches with their line numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

T = TypeVar("T")

BATCH_ROWS = 16_384
BATCH_CHARACTERS = 4_000_000


class Skip(NamedTuple):
    """A row that was not read, and why."""

    line: int
    reason: str


class Chunk(NamedTuple):
    rows: pa.RecordBatch
    lines: Sequence[int]
    malformed: Sequence[Skip] = ()


@dataclass(frozen=True)
class Table:
    """`chunks` reads the rows afresh at each call. `notes` say what was chosen in reading them.

    `sheet` is where in its file the table is, and `sheets` where there are any.
    """

    schema: pa.Schema
    chunks: Callable[[], Iterator[Chunk]]
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    size: int | None = None
    sheet: str = ""
    sheets: Sequence[str] = ()
    class_names: Mapping[str, list[str]] = field(default_factory=dict)  # by column


def distinct(names: Iterable[str]) -> list[str]:
    """A name that comes again gains its column's number."""
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return list(found)


def text_schema(names: Iterable[str]) -> pa.Schema:
    return pa.schema([(name, pa.string()) for name in names])


def batched(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    """Lists of items, bounded in number and, roughly, in total length."""
    remaining = iter(items)
    batch: list[T] = []
    size = 0
    while part := list(islice(remaining, 64)):
        batch += part
        size += sum(map(length, part))
        if len(batch) >= BATCH_ROWS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def chunk_of(schema: pa.Schema, columns: Iterable[Any], lines: Sequence[int]) -> Chunk:
    arrays = [pa.array(values, field.type) for values, field in zip(columns, schema, strict=True)]
    return Chunk(pa.record_batch(arrays, schema=schema), lines)


def labelled_table(texts: list[str], labels: Sequence[str], notes: list[str]) -> Table:
    schema = text_schema(["text", "label"])

    def chunks() -> Iterator[Chunk]:
        for rows in batched(range(len(texts)), lambda row: len(texts[row])):
            part = slice(rows[0], rows[-1] + 1)
            yield chunk_of(schema, [texts[part], labels[part]], [row + 1 for row in rows])

    return Table(schema, chunks, notes, size=len(texts))
