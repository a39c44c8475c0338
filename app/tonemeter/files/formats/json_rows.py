"""JSON and JSON Lines."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec

from tonemeter.errors import DataError
from tonemeter.files.cells import Numbered, typed_table
from tonemeter.files.detection.columns import is_text_name
from tonemeter.files.detection.nesting import as_row, find_rows, rows_at
from tonemeter.files.fields import SAMPLE_ROWS
from tonemeter.files.formats.grid import grid_table
from tonemeter.files.formats.text import TextFile
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Table, distinct

# Python writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


def _decode(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:  # the slower reader takes NaN, and says which line is wrong
        return _DECODER.decode(text)


def _parse(text: str, line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise DataError(f"It is not valid JSON at {place}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise DataError(f"A value from line {line} on is too deeply nested or too long.") from None


def _table(
    values: Callable[[], Iterable[tuple[int, Any]]], options: ReadOptions, note: str
) -> Table:
    """From the values at the top of a file, each with its line."""
    first = [value for _, value in islice(values(), SAMPLE_ROWS)]
    path = find_rows(first, options)

    def rows() -> Iterable[tuple[int, Any]]:
        if path and len(first) == 1:
            return enumerate(rows_at(first[0], path, False), 1)
        if path:
            return ((line, row) for line, value in values() for row in rows_at(value, path, True))
        return values()

    def records() -> Iterator[Numbered]:
        for line, row in rows():
            if not isinstance(row, dict | str | None):
                raise DataError(f'Row {line} is not an object such as {{"text": "…"}}.')
            yield line, as_row(row)

    notes = [note, f"the rows at {path}"] if path else [note]
    if first and all(isinstance(row, list) for _, row in rows()):
        return replace(grid_table([row for _, row in rows()], options, notes), sheet=path)
    return replace(typed_table(records, notes), sheet=path)


def read_json_lines(file: TextFile, options: ReadOptions) -> Table:
    def values() -> Iterator[tuple[int, Any]]:
        with file.open(newline=None) as text:
            for number, line in enumerate(text, 1):
                if not line.isspace():
                    yield number, _parse(line.rstrip(), number)

    return _table(values, options, "JSON Lines")


def read_json(file: TextFile, options: ReadOptions) -> Table:
    """A list of objects, at any depth; or a table in one of pandas' other forms."""
    with file.open() as text:
        document = _parse(text.read(), 1)
    if isinstance(document, dict):
        document = (not options.sheet and _from_pandas(document)) or _unkeyed(document)
        document = [document] if isinstance(document, dict) else document
    if not isinstance(document, list):
        raise DataError("It holds no list of rows.")
    return _table(lambda: enumerate(document, 1), options, "JSON")


def _unkeyed(value: Any) -> Any:
    """An object of rows by their ids, at any depth, as a list."""
    if not isinstance(value, dict):
        return value
    rows = [row for row in value.values() if isinstance(row, dict)]
    texts = Counter(k for row in rows for k, v in row.items() if type(v) is str and is_text_name(k))
    if len(rows) == len(value) and max(texts.values(), default=0) > max(1, len(rows) / 2):
        return [{"index": key} | row for key, row in value.items()]
    return {key: _unkeyed(item) for key, item in value.items()}


def _from_pandas(document: dict[str, Any]) -> list[Any] | None:
    """Its forms `split`, `index` and `columns`, and an object of lists."""
    values = document.values()
    if set(document) - {"index"} == {"columns", "data"} and all(type(v) is list for v in values):
        names, rows = distinct(map(str, document["columns"])), document["data"]
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
    if not all(isinstance(value, list | dict) for value in values):
        return None
    parts = {name: v if isinstance(v, dict) else dict(enumerate(v)) for name, v in document.items()}
    keys = dict.fromkeys(key for part in parts.values() for key in part)
    if all(map(str.isdecimal, parts)) and all(isinstance(value, dict) for value in values):
        return [{"index": name} | row for name, row in parts.items()]
    has_texts = any(isinstance(cell, str) for part in parts.values() for cell in part.values())
    is_numbered = all(str(key).isdecimal() for key in keys) or any(map(is_text_name, parts))
    if has_texts and is_numbered and all(len(part) == len(keys) for part in parts.values()):
        return [{name: part[key] for name, part in parts.items()} for key in keys]
    return None
