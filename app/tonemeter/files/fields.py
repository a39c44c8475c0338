"""A table's fields: its columns, and the dotted paths into those that hold objects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.errors import DataError
from tonemeter.files.cells import as_text, is_nested, json_values_of, texts_of, values_of

SAMPLE_ROWS = 200
_DEEPEST = 12


@dataclass(frozen=True)
class Sample:
    """The first values of each field. Those in `repeated` lie within lists of objects."""

    values: dict[str, list[Any]]
    repeated: set[str]
    root: str = ""  # the path to the rows, with which a user may start a field's

    @cached_property
    def of_each_row(self) -> dict[str, list[Any]]:
        """The fields that are not `repeated`."""
        return {name: cells for name, cells in self.values.items() if name not in self.repeated}

    @classmethod
    def of(cls, columns: Iterable[tuple[str, Iterable[Any]]], root: str = "") -> "Sample":
        values, repeated = defaultdict[str, list[Any]](list), set()
        for name, cells in columns:
            for path, value, in_list in (leaf for cell in cells for leaf in _leaves(name, cell)):
                values[path].append(value)
                repeated |= {path} if in_list else set()
            if not any(value is not None for value in values[name]) and _has_parts(name, values):
                del values[name]
        return cls(dict(values), repeated, root)

    @classmethod
    def of_rows(cls, rows: pa.RecordBatch, root: str) -> "Sample":
        first = rows[:SAMPLE_ROWS]
        columns = zip(first.columns, first.schema, strict=True)
        return cls.of(((f.name, json_values_of(column, f)) for column, f in columns), root)


def _has_parts(name: str, values: dict[str, list[Any]]) -> bool:
    """A column's parts are the last to have been added."""
    latest = (path for path in reversed(values) if path != name)
    return next(latest, "").startswith(f"{name}.")


def _leaves(path: str, value: Any, in_list: bool = False) -> Iterator[tuple[str, Any, bool]]:
    if isinstance(value, dict) and path.count(".") < _DEEPEST:
        for key, item in value.items():
            yield from _leaves(f"{path}.{key}", item, in_list)
    elif isinstance(value, list):
        for item in (item for item in value[:SAMPLE_ROWS] if not isinstance(item, list)):
            yield from _leaves(path, item, in_list or isinstance(item, dict))
    elif not isinstance(value, dict):
        yield path, value, in_list


def at_path(value: Any, path: str) -> list[Any]:
    """All that a path leads to, through any lists."""
    if isinstance(value, list):
        return [found for item in value for found in at_path(item, path)]
    if not path or not isinstance(value, dict):
        return [] if path or value is None else [value]
    return at_path(value[step[0]], step[1]) if (step := first_step(value, path)) else []


def first_step(value: dict[str, Any], path: str) -> tuple[str, str] | None:
    """The key that a path starts with, which may hold dots of its own, and the rest."""
    return next((step for step in _splits(path) if step[0] in value), None)


@lru_cache(256)
def _splits(path: str) -> list[tuple[str, str]]:
    parts = path.split(".")
    return [(".".join(parts[:n]), ".".join(parts[n:])) for n in range(len(parts), 0, -1)]


def field_values(rows: pa.RecordBatch, name: str) -> list[list[Any]]:
    """Each row's values of a field: none, one, or those of a list."""
    column, path = next(pair for pair in _splits(name) if rows.schema.get_field_index(pair[0]) >= 0)
    return [at_path(value, path) for value in values_of(rows[column], rows.schema.field(column))]


def field_texts(rows: pa.RecordBatch, name: str) -> pa.Array:
    """A field as strings. A list of them gives a line each."""
    if (place := rows.schema.get_field_index(name)) >= 0 and not is_nested(rows.field(place)):
        return texts_of(rows[place], rows.field(place))
    found = field_values(rows, name)
    if any(isinstance(value, dict) for values in found for value in values):
        raise DataError(f"Some rows hold an object in {name}. Name one of its keys: {name}.KEY.")
    return pa.array(["\n".join(map(as_text, values)) or None for values in found], pa.string())


def joined_texts(rows: pa.RecordBatch, names: Sequence[str]) -> pa.Array:
    """Some fields, in order, with a line break between those that are filled."""
    texts, *others = (field_texts(rows, name) for name in names)
    for other in others:
        both = pc.and_(*(pc.not_equal(part.fill_null(""), "") for part in (texts, other)))
        parts = texts.fill_null(""), other.fill_null(""), pc.if_else(both, "\n", "")
        texts = pc.binary_join_element_wise(*parts)
    return texts
