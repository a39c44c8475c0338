"""Counts of sentiments and of aspects, for each value of a column."""

from collections import defaultdict
from typing import NamedTuple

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


class Totals(NamedTuple):
    """Some rows' sentiments; and for each aspect's number, its mentions with each label."""

    sentiments: dict[str, int]
    aspects: dict[int, list[int]]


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
        if not self.column:
            return pa.repeat("", len(rows)).dictionary_encode()
        tidy = dates.without_times if self.is_dates else pc.utf8_trim_whitespace
        return tidy(field_texts(rows, self.column).fill_null("")).dictionary_encode()

    def add(self, cells: pa.DictionaryArray, sentiments: Array, mentions: Mentions) -> None:
        values = cells.dictionary.to_pylist()
        numbers = [self.values.setdefault(value, len(self.values)) for value in values]
        if len(self.values) > (most := MOST_DAYS if self.is_dates else MOST_VALUES):
            raise DataError(f"--by: {self.column} has more than {most:,} different values.")
        groups = np.array(numbers, int)[cells.indices.to_numpy()]
        np.add.at(self._sentiments.ravel(), groups * len(SENTIMENTS) + sentiments, 1)
        places = groups[mentions.found["text"]] << _GROUP_SHIFT | mentions.found["choice"]
        self._pending.append(mentions.numbers << _ASPECT_SHIFT | places)
        if sum(map(len, self._pending)) > max(_MOST_PENDING, len(self._cells)):
            self._settle()

    def _settle(self) -> None:
        together = np.concatenate([self._cells, *self._pending])
        cells, places = np.unique(together, return_inverse=True)
        weights = np.pad(self._counts, (0, len(places) - len(self._counts)), constant_values=1)
        self._cells, self._counts = cells, np.bincount(places, weights).astype(int)
        self._pending.clear()

    def keep_only(self, aspects: Array) -> None:
        self._settle()
        kept = np.isin(self._cells >> _ASPECT_SHIFT, aspects)
        self._cells, self._counts = self._cells[kept], self._counts[kept]

    def totals(self, groups: list[int]) -> Totals:
        """Of some values' rows together."""
        if self._pending:
            self._settle()
        within = np.isin((self._cells & (1 << _ASPECT_SHIFT) - 1) >> _GROUP_SHIFT, groups)
        cells = self._cells[within]
        numbers, places = np.unique(cells >> _ASPECT_SHIFT, return_inverse=True)
        counts = np.zeros((len(numbers), len(LABELS)), int)
        np.add.at(counts, (places, cells & (1 << _GROUP_SHIFT) - 1), self._counts[within])
        sentiments = self._sentiments[groups].sum(axis=0).tolist()
        return Totals(
            dict(zip(SENTIMENTS, sentiments, strict=True)),
            dict(zip(numbers.tolist(), counts.tolist(), strict=True)),
        )

    def groups(self, period: str | None) -> tuple[dict[str, Totals], str | None]:
        """Dates in order, by a period that is also returned; other values, the commonest first."""
        if self.is_dates:
            days = dates.read_dates(list(self.values), self.column or "")
            period = period or dates.period_for(days.values())
            totals = self._named({value: dates.name_of(days[value], period) for value in days})
            order = sorted(totals, key=lambda name: (name == BLANK, name))
        else:
            spellings = {value.casefold(): value for value in reversed(self.values)}
            totals = self._named({value: spellings[value.casefold()] for value in self.values})
            order = sorted(totals, key=lambda name: -sum(totals[name].sentiments.values()))
        return {name: totals[name] for name in order}, period

    def _named(self, names: dict[str, str]) -> dict[str, Totals]:
        members = defaultdict(list)
        for value, number in self.values.items():
            members[names.get(value) or BLANK].append(number)
        return {name: self.totals(numbers) for name, numbers in members.items()}
