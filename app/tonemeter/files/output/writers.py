"""Writing scored rows. `encode` may run on any thread; `write` is called in order."""

import datetime
import math
from abc import ABC, abstractmethod
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.errors import DataError
from tonemeter.files.cells import texts_of, to_json, values_of

_NUMBER = r"^[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?$"
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CELL, _EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15


class Writer(ABC):
    def __init__(self, path: Path, schema: pa.Schema, text_column: str) -> None:
        self.guarded = 0  # cells that were given a leading apostrophe
        self._file, self._text_column = path.open("wb"), text_column
        self._begin(schema)

    @abstractmethod
    def _begin(self, schema: pa.Schema) -> None: ...

    def encode(self, rows: pa.RecordBatch) -> Any:
        return rows

    @abstractmethod
    def write(self, encoded: Any) -> None: ...

    def close(self) -> None:
        self._file.close()


class CSVWriter(Writer):
    separator = ","

    def _begin(self, schema: pa.Schema) -> None:
        self.write(self.encode(pa.record_batch({name: [name] for name in schema.names})))

    def encode(self, rows: pa.RecordBatch) -> tuple[pa.Buffer, int]:
        from pyarrow import csv

        columns, guarded = [], 0
        for field in rows.schema:
            is_number = pa.types.is_floating(field.type) or pa.types.is_integer(field.type)
            cells, count = (
                (rows[field.name], 0) if is_number else _guard(texts_of(rows, field.name))
            )
            columns.append(cells)
            guarded += count
        sink = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=False, delimiter=self.separator)
        csv.write_csv(pa.record_batch(columns, rows.schema.names), sink, options)
        return sink.getvalue(), guarded

    def write(self, encoded: tuple[pa.Buffer, int]) -> None:
        self._file.write(encoded[0])
        self.guarded += encoded[1]


class TSVWriter(CSVWriter):
    separator = "\t"


def _guard(cells: pa.Array) -> tuple[pa.Array, int]:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    risky = pc.is_in(pc.utf8_slice_codeunits(cells, 0, 1), pa.array(list("=+-@\t\r")))
    if not risky.true_count:
        return cells, 0
    is_formula = pc.invert(pc.match_substring_regex(cells.filter(risky), _NUMBER))
    risky = pc.replace_with_mask(risky, risky, is_formula)
    return pc.binary_join_element_wise(pc.if_else(risky, "'", ""), cells, ""), risky.true_count


class JSONLinesWriter(Writer):
    def _begin(self, schema: pa.Schema) -> None:
        self._encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")

    def encode(self, rows: pa.RecordBatch) -> bytes:
        names = rows.schema.names
        cells = zip(*(values_of(rows, name) for name in names), strict=True)
        return self._encoder.encode_lines([dict(zip(names, row, strict=True)) for row in cells])

    def write(self, encoded: bytes) -> None:
        self._file.write(encoded)


class ParquetWriter(Writer):
    """Rows are gathered into large groups, since the file's index stays in memory to the end."""

    GROUP_BYTES = 16 << 20

    def _begin(self, schema: pa.Schema) -> None:
        import pyarrow.parquet as pq

        # Free text gains nothing from a dictionary or from statistics, and both are slow.
        others = [field for field in schema if field.name != self._text_column]
        self._parquet = pq.ParquetWriter(
            self._file,
            schema,
            use_dictionary=[field.name for field in others if not pa.types.is_floating(field.type)],
            write_statistics=[field.name for field in others],
        )
        self._group: list[pa.RecordBatch] = []

    def write(self, encoded: pa.RecordBatch) -> None:
        self._group.append(encoded)
        if sum(rows.nbytes for rows in self._group) >= self.GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._group:
            self._parquet.write_table(pa.Table.from_batches(self._group))
            self._group.clear()

    def close(self) -> None:
        self._flush()
        self._parquet.close()
        super().close()


class ExcelWriter(Writer):
    def _begin(self, schema: pa.Schema) -> None:
        import xlsxwriter

        options = {"constant_memory": True, "use_zip64": True}
        self._book = xlsxwriter.Workbook(self._file, options)
        self._sheet, self._row = self._book.add_worksheet(), 0
        self._dates = {
            datetime.date: self._book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._sheet.freeze_panes(1, 0)
        self._add_row(schema.names)

    def write(self, encoded: pa.RecordBatch) -> None:
        for row in zip(*(values_of(encoded, name) for name in encoded.schema.names), strict=True):
            self._add_row(row)

    def _add_row(self, cells: Any) -> None:
        if self._row == _EXCEL_ROWS or len(cells) > _EXCEL_COLUMNS:
            raise _too_large(f"{_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} columns")
        for column, value in enumerate(cells):
            if value is not None:
                self._add_cell(column, value)
        self._row += 1

    def _add_cell(self, column: int, value: Any) -> None:
        place = self._row, column
        if isinstance(value, bool):
            self._sheet.write_boolean(*place, value)
        elif _fits_a_number(value):
            self._sheet.write_number(*place, value)
        elif (
            type(value) in self._dates and value.year >= 1900 and not getattr(value, "tzinfo", None)
        ):
            self._sheet.write_datetime(*place, value, self._dates[type(value)])
        else:
            text = to_json(value) if isinstance(value, list | dict) else str(value)
            if len(text.encode("utf-16-le")) > 2 * _EXCEL_CELL:
                raise _too_large(
                    f"{_EXCEL_CELL:,} characters in a cell, and row {self._row} has more"
                )
            if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
                self._sheet.write_rich_string(*place, "<", "r", text[2:])
            else:
                self._sheet.write_string(*place, text)

    def close(self) -> None:
        self._book.close()
        super().close()


def _fits_a_number(value: Any) -> bool:
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _EXCEL_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _too_large(limit: str) -> DataError:
    return DataError(f"An xlsx file holds at most {limit}. Write .csv, .jsonl or .parquet instead.")


WRITERS: dict[str, type[Writer]] = {
    ".csv": CSVWriter,
    ".tsv": TSVWriter,
    ".jsonl": JSONLinesWriter,
    ".parquet": ParquetWriter,
    ".xlsx": ExcelWriter,
}
