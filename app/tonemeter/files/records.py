"""Files whose cells have types: JSON, JSON Lines, spreadsheets and Parquet."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.columns import SAMPLE_ROWS, filled, find_layout, is_known_header
from tonemeter.files.table import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Choices,
    Chunk,
    Table,
    batched,
    chunk_of,
)
from tonemeter.files.text import TextFile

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


def _table(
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
        return values if types[name] else [None if v is None else to_json(v) for v in values]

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


def values_of(rows: pa.RecordBatch | pa.Table, name: str) -> list[Any]:
    """A column as Python values."""
    values: list[Any] = rows.column(name).to_pylist()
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


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text)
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

    return _table(records, ["JSON Lines"])


def read_json(file: TextFile) -> Table:
    """A list of objects, an object that holds one such list, or an object of columns."""
    with file.open() as text:
        document = _parse(text.read(), 1)
    if isinstance(document, dict):
        document = _rows_within(document)
    if not isinstance(document, list):
        raise DataError("It holds no list of rows.")
    records = [_record(value, number) for number, value in enumerate(document, 1)]
    return _table(lambda: records, ["JSON"])


def _rows_within(document: dict[str, Any]) -> list[Any]:
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) > 1:
        raise DataError(f"It holds several lists of rows, among {', '.join(document)}. Keep one.")
    if lists or not all(isinstance(value, list | dict) for value in document.values()):
        return lists[0] if lists else [document]
    columns = {n: v if isinstance(v, dict) else dict(enumerate(v)) for n, v in document.items()}
    keys = dict.fromkeys(key for column in columns.values() for key in column)
    return [{name: column.get(key) for name, column in columns.items()} for key in keys]


def read_spreadsheet(path: Path, choices: Choices) -> Table:
    """The one sheet with a header that we know, or else the one sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            read = {
                n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for n in book.sheet_names
            }
    except CalamineError as error:
        raise DataError(f"It is not a spreadsheet that can be read: {error}.") from None
    sheets = {name: rows for name, rows in read.items() if any(map(filled, rows))}
    known = [n for n, rows in sheets.items() if any(is_known_header(r, choices) for r in rows[:30])]
    likely = known or list(sheets)
    if len(likely) != 1:
        listed = f"Its sheets {', '.join(likely)} could each be the table. Save one on its own."
        raise DataError(listed if likely else "It has no rows.")
    rows = [list(map(_cell, row)) for row in sheets[likely[0]]]
    layout = find_layout(rows[:SAMPLE_ROWS], choices)
    names = layout.names + [f"column_{at + 1}" for at in range(len(layout.names), len(rows[0]))]
    records = [(at, dict(zip(names, row, strict=True))) for at, row in enumerate(rows, 1)]
    notes = [f"the sheet {likely[0]}", *layout.notes]
    return _table(lambda: records[layout.start :], notes, layout.has_header)


def _cell(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)  # a spreadsheet keeps every number as a float
    return None if value == "" else value


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    rows = max(1, min(BATCH_ROWS, BATCH_CHARACTERS * metadata.num_rows // (size + 1)))

    def chunks() -> Iterator[Chunk]:
        first = 1
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(rows, use_threads=False):
                yield Chunk(batch, range(first, first + len(batch)))
                first += len(batch)

    return Table(pq.read_schema(path), chunks, ["Parquet"], size=metadata.num_rows)
