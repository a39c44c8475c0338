"""Columns made from Python values, and Python values from columns, with no value changed."""

import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.errors import DataError
from tonemeter.files.table import Chunk, Table, batched, chunk_of

# A column of mixed or nested values holds each as JSON text, so that none is changed.
AS_JSON = {b"tonemeter": b"json"}
EXACT_IN_FLOAT = 2**53

_TYPES = {
    frozenset(kinds.split()): arrow
    for arrow, alternatives in {
        pa.string(): ["", "str"],
        pa.bool_(): ["bool"],
        pa.int64(): ["int", "long", "int long"],
        pa.float64(): ["float", "int float"],
        pa.date32(): ["date"],
        pa.timestamp("us"): ["datetime"],
        pa.time64("us"): ["time"],
        pa.duration("us"): ["timedelta"],
    }.items()
    for kinds in alternatives
}
_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}

Numbered = tuple[int, dict[str, Any]]


def _kind(value: Any) -> str:
    if type(value) is int and abs(value) > EXACT_IN_FLOAT:
        return "long" if abs(value) < 2**63 else "huge"
    return type(value).__name__


def typed_table(records: Callable[[], Iterable[Numbered]], notes: list[str]) -> Table:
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

    return Table(schema, chunks, notes, size=size)


def _is_unicode(record: dict[str, Any]) -> bool:
    return not re.search("[\ud800-\udfff]", to_json(record))


def as_text(value: Any) -> str:
    """Bytes that are no text are in hexadecimal, and a duration is in seconds, as in ISO 8601."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            if "".join(value.decode().split()).isprintable():
                return value.decode()
        return f"0x{value.hex()}"
    if isinstance(value, timedelta):
        return _duration(value // timedelta.resolution, "us")
    return to_json(value) if isinstance(value, list | dict | tuple | bool | float) else str(value)


def _duration(count: int, unit: str) -> str:
    return f"{'-' * (count < 0)}PT{Decimal(abs(count)).scaleb(-_DECIMALS[unit]).normalize():f}S"


to_json = json.JSONEncoder(ensure_ascii=False, default=as_text).encode


def json_cells(values: list[Any]) -> list[str | None]:
    return [None if value is None else to_json(value) for value in values]


def is_nested(field: pa.Field) -> bool:
    return field.metadata == AS_JSON or bool(pa.types.is_nested(field.type))


def values_of(column: pa.Array, field: pa.Field) -> list[Any]:
    """A column as Python values. Times that are too fine or too far for Python's are text."""
    if pa.types.is_duration(field.type):
        counts = column.cast(pa.int64()).to_pylist()
        return [None if n is None else _duration(n, field.type.unit) for n in counts]
    if field.metadata == AS_JSON:
        return [cell and json.loads(cell) for cell in column.to_pylist()]
    if pa.types.is_struct(field.type) and field.type.num_fields:
        names, parts = field.type.names, map(values_of, column.flatten(), field.type)
        rows = zip(column.is_valid().to_pylist(), zip(*parts, strict=True), strict=True)
        return [dict(zip(names, row, strict=True)) if is_valid else None for is_valid, row in rows]
    if pa.types.is_list(field.type) or pa.types.is_large_list(field.type):
        items = iter(values_of(column.flatten(), field.type.value_field))
        return [n if n is None else [*islice(items, n)] for n in column.value_lengths().to_pylist()]
    if getattr(field.type, "unit", None) != "ns":
        with suppress(OverflowError, ValueError):
            return list(column.to_pylist())
    return list(column.cast(pa.string()).to_pylist())


def _is_special(field: pa.Field) -> bool:
    """Whether Arrow's text for its values is none, or says too little."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    is_opaque = isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    return is_opaque or is_nested(field) or pa.types.is_duration(kind)


def texts_of(column: pa.Array, field: pa.Field) -> pa.Array:
    """A column as strings, whatever it holds."""
    if not _is_special(field):
        return column.cast(pa.string())
    if not pa.types.is_list(field.type):
        return _each_as_text(column, field)
    # Most rows have no aspects, so only lists that hold something are made in Python.
    is_filled = pc.not_equal(column.value_lengths(), 0)
    filled = _each_as_text(column.filter(is_filled), field)
    return pc.replace_with_mask(pa.repeat(as_text([]), len(column)), is_filled, filled)


def _each_as_text(column: pa.Array, field: pa.Field) -> pa.Array:
    return pa.array([v if v is None else as_text(v) for v in values_of(column, field)], pa.string())


def json_values_of(column: pa.Array, field: pa.Field) -> list[Any]:
    """As `values_of`, with text for bytes, NaN and infinities, which JSON lacks."""
    is_finite = not pa.types.is_floating(field.type) or not pc.is_finite(column).false_count
    values = values_of(column, field)
    return values if is_finite and not _is_special(field) else list(map(_for_json, values))


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    is_lacking = isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value))
    return as_text(value) if is_lacking else value
