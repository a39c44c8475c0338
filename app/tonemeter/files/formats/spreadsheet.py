"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.cells import typed_table
from tonemeter.files.detection.columns import SAMPLE_ROWS
from tonemeter.files.detection.header import TITLE_ROWS, filled, find_layout, is_known_header
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Table


def read_spreadsheet(path: Path, options: ReadOptions) -> Table:
    """The one sheet with a header that we know, or else the one sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            found = {
                n: book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names
            }
            read = {name: sheet.to_python(skip_empty_area=False) for name, sheet in found.items()}
    except CalamineError as error:
        raise DataError(f"It is not a spreadsheet that can be read: {error}.") from None
    sheets = {name: rows for name, rows in read.items() if any(map(filled, rows))}
    known = [n for n in sheets if any(is_known_header(r, options) for r in sheets[n][:TITLE_ROWS])]
    likely = known or list(sheets)
    if len(likely) != 1:
        listed = f"Its sheets {', '.join(likely)} could each be the table. Save one on its own."
        raise DataError(listed if likely else "It has no rows.")
    rows = [list(map(_cell, row)) for row in sheets[likely[0]]]
    layout = find_layout(rows[:SAMPLE_ROWS], options)
    names = layout.names + [f"column_{at + 1}" for at in range(len(layout.names), len(rows[0]))]
    records = [(at, dict(zip(names, row, strict=True))) for at, row in enumerate(rows, 1)]
    notes = [f"the sheet {likely[0]}", *layout.notes]
    return typed_table(lambda: records[layout.start :], notes, layout.has_header)


def _cell(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)  # a spreadsheet keeps every number as a float
    return None if value == "" else value
