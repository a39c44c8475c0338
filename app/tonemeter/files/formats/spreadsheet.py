"""Excel and OpenDocument workbooks."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from tonemeter.errors import AmbiguousSheetError, DataError
from tonemeter.files.cells import EXACT_IN_FLOAT
from tonemeter.files.detection.columns import filled, listed
from tonemeter.files.detection.header import TITLE_ROWS, is_known_header
from tonemeter.files.formats.grid import grid_table
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Table


def read_spreadsheet(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            found = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
            sheets = {sheet.name: sheet for sheet in found if sheet.height}
            hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
    except CalamineError as error:
        raise DataError(f"It is not a spreadsheet that can be read: {error}.") from None
    name = _choose({n: s for n, s in sheets.items() if options.sheet or n not in hidden}, options)
    cells = sheets[name].to_python(False, preserve_errors=True, empty_as_none=True)
    among = f" of {listed(list(sheets))}" if len(sheets) > 1 else ""
    rows = [list(map(_cell, row)) for row in cells]
    table = grid_table(rows, options, [f"the sheet {name}{among}"])
    return replace(table, sheet=name, sheets=list(sheets))


def _choose(sheets: dict[str, Any], options: ReadOptions) -> str:
    """The sheet that was named, or the one with a header that we know, or the only one."""
    if not sheets:
        raise DataError("It has no rows.")
    if options.sheet:
        names = {str(number): name for number, name in enumerate(sheets, 1)}
        names |= {name.strip().casefold(): name for name in sheets}
        if name := names.get(options.sheet.strip().casefold()):
            return name
        raise DataError(f"--sheet: the sheets with rows are {listed(list(sheets))}.")
    tops = {name: sheet.to_python(nrows=TITLE_ROWS) for name, sheet in sheets.items()}
    known = [n for n, rows in tops.items() if any(is_known_header(row, options) for row in rows)]
    likely = known or [name for name, rows in tops.items() if any(map(filled, rows))] or [*sheets]
    if len(likely) > 1:
        raise AmbiguousSheetError(
            f"Its sheets {listed(likely)} could each be the table. "
            f"Choose one, as in --sheet {shlex.quote(likely[0])}."
        )
    return likely[0]


def _cell(value: Any) -> Any:
    if type(value) is float and value.is_integer() and abs(value) <= EXACT_IN_FLOAT:
        return int(value)  # a spreadsheet keeps every number as a float
    return getattr(value, "value", value)  # that of an error is its text, such as #N/A
