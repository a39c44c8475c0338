"""Columns of dates, and the days, weeks or months that they fall in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.errors import DataError

PERIODS = "day", "week", "month"

_TIME = r"[T,]? ?\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([APap][Mm])? ?(Z|[A-Z]{3,4})? ?([+-]\d\d:?(\d\d)?)?"
_SEPARATORS = re.compile(r"[\s,./-]+|(?<=\d)(?:st|nd|rd|th)\b")
_FORMATS = [
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%a %b %d %Y", "%a %d %b %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"),
]
_MOSTLY = 0.9
_MOST_DAYS, _MOST_WEEKS = 31, 26


def without_times(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, _TIME, " "))


def _parse(cells: Iterable[str], form: str) -> dict[str, date]:
    found = {}
    for cell in cells:
        with suppress(ValueError):
            found[cell] = datetime.strptime(_SEPARATORS.sub(" ", cell).strip(), form).date()
    return found


def holds_dates(sample: list[Any]) -> bool:
    cells = [str(cell)[:60] for cell in sample[:50] if cell is not None and str(cell).strip()]
    days = set(without_times(pa.array(cells, pa.string())).to_pylist())
    return bool(days) and any(len(_parse(days, form)) >= _MOSTLY * len(days) for form in _FORMATS)


def read_dates(cells: list[str], column: str) -> dict[str, date]:
    """By the one format that reads the most of them."""
    readings = sorted((_parse(cells, form) for form in _FORMATS), key=len, reverse=True)
    best = readings[0]
    for other in (reading for reading in readings if len(reading) == len(best) and reading != best):
        cell = next(cell for cell in best if other.get(cell) != best[cell])
        raise DataError(
            f"The dates in {column}, such as {cell}, could have the day or the month first. "
            "Save them as year-month-day."
        )
    return best


def period_for(days: Iterable[date]) -> str:
    span = (max(days, default=date.min) - min(days, default=date.min)).days
    return "day" if span <= _MOST_DAYS else "week" if span <= 7 * _MOST_WEEKS else "month"


def name_of(day: date, period: str) -> str:
    """A week is named for its Monday."""
    start = day - timedelta(day.weekday()) if period == "week" else day
    return start.isoformat()[: len("2026-03") if period == "month" else None]
