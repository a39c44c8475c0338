"""Rows of typed cells, among which a header may stand."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from itertools import zip_longest
from typing import Any

from tonemeter.files.cells import typed_table
from tonemeter.files.detection.header import find_layout
from tonemeter.files.fields import SAMPLE_ROWS
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Table, distinct


def grid_table(rows: Sequence[Sequence[Any]], options: ReadOptions, notes: list[str]) -> Table:
    layout = find_layout(rows[:SAMPLE_ROWS], options)
    columns = list(map(_with_midnights, zip_longest(*rows[layout.start :])))
    unnamed = (f"column_{at + 1}" for at in range(len(layout.names), len(columns)))
    names, numbered = distinct([*layout.names, *unnamed]), enumerate(zip(*columns, strict=True), 1)
    records = [(layout.start + n, dict(zip_longest(names, row))) for n, row in numbered]
    table = typed_table(lambda: records, [*notes, *layout.notes])
    return replace(table, has_header=layout.headers > 0)


def _with_midnights(column: tuple[Any, ...]) -> Any:
    """Among times, calamine gives one at midnight as its date."""
    if datetime not in set(map(type, column)):
        return column
    return [datetime.combine(cell, time()) if type(cell) is date else cell for cell in column]
