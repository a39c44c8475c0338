"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.cells import Numbered, typed_table
from tonemeter.files.detection.columns import TEXT_NAMES, simplified
from tonemeter.files.formats.text import TextFile
from tonemeter.files.table import Table

# Python writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


def _parse(text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise DataError(f"It is not valid JSON at {place}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise DataError(f"A value from line {line} on is too deeply nested or too long.") from None


def _record(value: Any, line: int) -> Numbered:
    if isinstance(value, str):
        return line, {"text": value}
    if not isinstance(value, dict):
        raise DataError(f'Row {line} is not an object such as {{"text": "…"}}.')
    return line, value


def read_json_lines(file: TextFile) -> Table:
    def records() -> Iterator[Numbered]:
        with file.open(newline=None) as text:
            for number, line in enumerate(text, 1):
                if not line.isspace():
                    yield _record(_parse(line.rstrip(), number), number)

    return typed_table(records, ["JSON Lines"])


def read_json(file: TextFile) -> Table:
    """A list of objects, an object that holds one such list, or an object of columns."""
    with file.open() as text:
        document = _parse(text.read(), 1)
    if isinstance(document, dict):
        document = _rows_within(document)
    if not isinstance(document, list):
        raise DataError("It holds no list of rows.")
    records = [_record(value, number) for number, value in enumerate(document, 1)]
    return typed_table(lambda: records, ["JSON"])


def _rows_within(document: dict[str, Any]) -> list[Any]:
    if any(simplified(key) in TEXT_NAMES and isinstance(v, str) for key, v in document.items()):
        return [document]
    if set(document) - {"index"} == {"columns", "data"}:  # pandas' "split"
        return [
            dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]
        ]
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) > 1:
        raise DataError(f"It holds several lists of rows, among {', '.join(document)}. Keep one.")
    if lists or not all(isinstance(value, list | dict) for value in document.values()):
        return lists[0] if lists else [document]
    columns = {n: v if isinstance(v, dict) else dict(enumerate(v)) for n, v in document.items()}
    keys = dict.fromkeys(key for column in columns.values() for key in column)
    return [{name: column.get(key) for name, column in columns.items()} for key in keys]
