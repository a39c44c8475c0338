"""Columns made from Python values, and Python values from columns, with no value changed."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.table import Chunk, Table, batched, chunk_of

# A column of mixed or nested values holds each as JSON text, so that none is changed.
AS_JSON = {b"tonemeter": b"json"}

_EXACT_IN_FLOAT = 2**53
_TYPES = {
    frozenset(kinds): arrow
    for kinds, arrow in [
        ((), pa.string()),
        (("str",), pa.string()),
        (("bool",), pa.bool_()),
        (("int",), pa.int64()),
        (("long",), pa.int64()),
        (("int", "long"), pa.int64()),
        (("float",), pa.float64()),
        (("int", "float"), pa.float64()),
        (("date",), pa.date32()),
        (("datetime",), pa.timestamp("us")),
    ]
}

Numbered = tuple[int, dict[str, Any]]


def _kind(value: Any) -> str:
    if type(value) is int and abs(value) > _EXACT_IN_FLOAT:
        return "long" if abs(value) < 2**63 else "huge"
    return type(value).__name__


def typed_table(
    records: Callable[[], Iterable[Numbered]], notes: list[str], has_header: bool = True
) -> Table:
    """Read records once for their columns and types, so that every chunk has one schema."""
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    size = 0
    for _, record in records():
        size += 1
        for name, value in record.items():
            kinds[name].add(_kind(value))
    if not kinds:
        raise DataError("It has no rows.")
    types = {name: _TYPES.get(frozenset(found - {"NoneType"})) for name, found in kinds.items()}
    schema = pa.schema(
        pa.field(name, arrow or pa.string(), metadata=None if arrow else AS_JSON)
        for name, arrow in types.items()
    )

    def column(batch: list[Numbered], name: str) -> list[Any]:
        values = [record.get(name) for _, record in batch]
        return values if types[name] else json_cells(values)

    def chunks() -> Iterator[Chunk]:
        for batch in batched(records(), lambda row: sum(map(sys.getsizeof, row[1].values()))):
            lines = [line for line, _ in batch]
            try:
                yield chunk_of(schema, [column(batch, name) for name in types], lines)
            except UnicodeEncodeError as error:
                line = next(at for at, record in batch if not _is_unicode(record))
                half = ascii(error.object[error.start])
                raise DataError(f"Line {line} holds half of a character, {half}.") from None

    return Table(schema, chunks, notes, has_header, size)


def _is_unicode(record: dict[str, Any]) -> bool:
    return not re.search("[\ud800-\udfff]", to_json(record))


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def json_cells(values: list[Any]) -> list[str | None]:
    return [None if value is None else to_json(value) for value in values]


def values_of(rows: pa.RecordBatch | pa.Table, name: str) -> list[Any]:
    """A column as Python values."""
    column = rows.column(name)
    if getattr(column.type, "unit", None) == "ns":  # finer than Python's own times can hold
        column = column.cast(pa.string())
    values: list[Any] = column.to_pylist()
    if rows.schema.field(name).metadata == AS_JSON:
        return [value and json.loads(value) for value in values]
    return values


def texts_of(rows: pa.RecordBatch | pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
    """A column as strings, whatever it holds."""
    field = rows.schema.field(name)
    if field.metadata != AS_JSON and not pa.types.is_nested(field.type):
        return rows.column(name).cast(pa.string())
    values = values_of(rows, name)
    return pa.array([v if isinstance(v, str | None) else to_json(v) for v in values], pa.string())
