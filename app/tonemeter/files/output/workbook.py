"""Writing scored rows as an Excel workbook."""

import datetime
import io
import math
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.cells import as_text, values_of
from tonemeter.files.output.writers import Writer

_ROWS, _COLUMNS, _CELL, _DIGITS = 1_048_576, 16_384, 32_767, 15
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}
_MEASURED_ROWS, _WIDEST, _BUTTON = 100, 80, 4  # widths are in characters


class _Exact(float):
    """XlsxWriter would write 16 digits, where a float needs up to 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


class WorkbookWriter(Writer):
    """Rows wait in a temporary file until all are there."""

    def _begin(self, schema: pa.Schema) -> None:
        import xlsxwriter

        if len(schema) > _COLUMNS:
            raise _too_large(f"{_COLUMNS:,} columns")
        self._folder, self._packed = TemporaryDirectory(), io.BytesIO()
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": self._folder.name}
        self._book = xlsxwriter.Workbook(self._packed, options)
        self._sheet, self._row = self._book.add_worksheet(), 0
        self._times = {
            t: self._book.add_format({"num_format": f}) for t, f in _TIME_FORMATS.items()
        }
        self._widths = [len(name) + _BUTTON for name in schema.names]
        self._sheet.set_row(0, None, self._book.add_format({"bold": True}))
        self._add_row(schema.names)

    def write(self, encoded: pa.RecordBatch) -> None:
        for row in zip(*map(values_of, encoded.columns, encoded.schema), strict=True):
            self._add_row(row)

    def _add_row(self, cells: Any) -> None:
        if self._row == _ROWS:
            raise _too_large(f"{_ROWS:,} rows")
        for column, value in enumerate(cells):
            if value is not None:
                self._add_cell(self._row, column, value)
        if self._row < _MEASURED_ROWS:
            self._widths = list(map(max, self._widths, (len(str(cell)) + 1 for cell in cells)))
        self._row += 1

    def _add_cell(self, row: int, column: int, value: Any) -> None:
        kind = type(value)
        if kind is bool:
            self._sheet.write_boolean(row, column, value)
        elif kind is not str and _fits_a_number(value):
            self._sheet.write_number(row, column, _Exact(value))
        elif kind in self._times and _fits_a_time(value):
            self._sheet.write_datetime(row, column, value, self._times[kind])
        else:
            text = value if kind is str else as_text(value)
            if 2 * len(text) > _CELL and len(text.encode("utf-16-le")) > 2 * _CELL:
                raise _too_large(f"{_CELL:,} characters in a cell, and row {row} has more")
            if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
                self._sheet.write_rich_string(row, column, "<", "r", text[2:])
            else:
                self._sheet.write_string(row, column, text)

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, self._row - 1, len(self._widths) - 1)
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, _WIDEST))
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        self._file.write(self._packed.getbuffer())

    def close(self) -> None:
        with self._folder, self._file:
            self._sheet.row_data_fh.close()


def _fits_a_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | Decimal) and len(Decimal(value).as_tuple().digits) <= _DIGITS


def _fits_a_time(value: Any) -> bool:
    """Excel's have no zone, start in 1900, and are no finer than a millisecond."""
    is_fine = getattr(value, "microsecond", 0) % 1000
    return (
        getattr(value, "year", 1901) > 1900 and not getattr(value, "tzinfo", None) and not is_fine
    )


def _too_large(limit: str) -> DataError:
    return DataError(f"An xlsx file holds at most {limit}. Write .csv, .jsonl or .parquet instead.")
