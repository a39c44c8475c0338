"""Counts of sentiments and of aspects, for each value of a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.arrays import Array
from tonemeter.errors import DataError
from tonemeter.files.fields import field_texts
from tonemeter.prediction import LABELS, UNKNOWN
from tonemeter.summary import dates
from tonemeter.summary.aspects import Mentions

SENTIMENTS = (*LABELS, UNKNOWN)
BLANK = "(blank)"
MOST_VALUES, MOST_DAYS = 1000, 50_000

_ASPECT_SHIFT, _GROUP_SHIFT = 18, 2  # a cell is an aspect's number, a group's, and a sentiment
_MOST_PENDING = 200_000


class Tally:
    """Without a column, all rows are one group."""

    def __init__(self, column: str | None = None, is_dates: bool = False) -> None:
        self.column, self.is_dates = column, is_dates
        self.values: dict[str, int] = {}
        self._sentiments = np.zeros((1 << _ASPECT_SHIFT - _GROUP_SHIFT, len(SENTIMENTS)), int)
        self._cells, self._counts = np.empty(0, int), np.empty(0, int)
        self._pending: list[Array] = []

    def cells_of(self, rows: pa.RecordBatch) -> pa.DictionaryArray:
        """It may run on any thread."""
        cells = (
            field_texts(rows, self.column).fill_null("")
            if self.column
            else pa.repeat("", len(rows))
        )
        return (dates.without_times if self.is_dates else pc.utf8_trim_whitespace)(
            cells
        ).dictionary_encode()

    def add(self, cells: pa.DictionaryArray, sentiments: Array, mentions: Mentions) -> None:
        numbers = [
            self.values.setdefault(cell, len(self.values)) for cell in cells.dictionary.to_pylist()
        ]
        if len(self.values) > (most := MOST_DAYS if self.is_dates else MOST_VALUES):
            raise DataError(f"--by: {self.column} has more than {most:,} different values.")
        groups = np.array(numbers, int)[cells.indices.to_numpy()]
        np.add.at(self._sentiments.ravel(), groups * len(SENTIMENTS) + sentiments, 1)
        places = groups[mentions.found["text"]] << _GROUP_SHIFT | mentions.found["choice"]
        self._pending.append(mentions.numbers << _ASPECT_SHIFT | places)
        if sum(map(len, self._pending)) > max(_MOST_PENDING, len(self._cells)):
            self._settle()

    def _settle(self) -> None:
        cells, places = np.unique(
            np.concatenate([self._cells, *self._pending]), return_inverse=True
        )
        weights = np.pad(self._counts, (0, len(places) - len(self._counts)), constant_values=1)
        self._cells, self._counts = cells, np.bincount(places, weights).astype(int)
        self._pending.clear()

    def keep_only(self, aspects: Array) -> None:
        self._settle()
        kept = np.isin(self._cells >> _ASPECT_SHIFT, aspects)
        self._cells, self._counts = self._cells[kept], self._counts[kept]

    def totals(self, groups: list[int]) -> tuple[dict[str, int], Array, Array]:
        """For some groups together: their sentiments; their aspects' numbers and counts."""
        if self._pending:
            self._settle()
        within = np.isin((self._cells & (1 << _ASPECT_SHIFT) - 1) >> _GROUP_SHIFT, groups)
        numbers, places = np.unique(self._cells[within] >> _ASPECT_SHIFT, return_inverse=True)
        counts = np.zeros((len(numbers), len(LABELS)), int)
        np.add.at(
            counts, (places, self._cells[within] & (1 << _GROUP_SHIFT) - 1), self._counts[within]
        )
        sentiments = self._sentiments[groups].sum(axis=0).tolist()
        return dict(zip(SENTIMENTS, sentiments, strict=True)), numbers, counts

    def groups(self, period: str | None) -> tuple[dict[str, list[int]], str | None]:
        """The values that make up each group, by its name; and the period, for dates."""
        found: dict[str, list[int]] = {}
        if not self.is_dates:
            spelled: dict[str, str] = {}
            for value, number in self.values.items():
                found.setdefault(spelled.setdefault(value.casefold(), value or BLANK), []).append(
                    number
                )
            return dict(
                sorted(found.items(), key=lambda item: -self._sentiments[item[1]].sum())
            ), None
        days = dates.read_dates(list(self.values), self.column or "")
        period = period or dates.period_for(days.values())
        for value, number in self.values.items():
            found.setdefault(
                dates.name_of(days[value], period) if value in days else BLANK, []
            ).append(number)
        return dict(sorted(found.items(), key=lambda item: (item[0] == BLANK, item[0]))), period
