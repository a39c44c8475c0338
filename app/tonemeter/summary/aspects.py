"""The aspects seen so far: their numbers, names and quotations, in bounded memory."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.prediction import LABELS
from tonemeter.summary import quotations
from tonemeter.summary.names import is_empty, spelling_of, stem_of
from tonemeter.summary.shapes import AspectCounts

MOST_KNOWN = 100_000  # spellings, past which the rarest aspects are forgotten

_EMPTY, _NEW = -1, -2
_FAVOUR_SINGULAR = 4


class Mentions(NamedTuple):
    """The engine's records of a batch's aspects, one for each row and aspect, and their numbers."""

    found: Array
    numbers: Array


class Aspects:
    def __init__(self, keeps_empty: bool) -> None:
        self._keeps_empty, self._next = keeps_empty, count().__next__
        self._by_key: dict[int, int] = {}
        self._by_stem: dict[str, int] = {}
        self._names: dict[int, tuple[int, str]] = {}
        self._quoted: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._by_key)

    def number(self, found: Array, text_of: Callable[[int], str]) -> Mentions:
        """Of a row's mentions of one aspect, the surest that is not neutral counts."""
        keys, firsts, places, uses = np.unique(found["key"], True, True, True)
        numbers = np.array([self._by_key.get(key, _NEW) for key in keys.tolist()], int)
        for place in np.flatnonzero(numbers == _NEW).tolist():
            row, start, end, key, *_ = found[firsts[place]].tolist()
            numbers[place] = self._by_key[key] = self._merge(text_of(row)[start:end], uses[place])
        numbers = numbers[places]
        order = np.argsort(-np.abs(found["score"]), kind="stable")
        order = order[numbers[order] != _EMPTY]
        kept = order[np.unique(found["text"][order] << 32 | numbers[order], return_index=True)[1]]
        return Mentions(found[kept], numbers[kept])

    def _merge(self, text: str, uses: int) -> int:
        """An aspect is named by the spelling that was commonest when first seen."""
        spelling = spelling_of(text)
        if is_empty(stem := stem_of(spelling)) and not self._keeps_empty:
            return _EMPTY
        if stem not in self._by_stem:
            self._by_stem[stem] = self._next()
        number = self._by_stem[stem]
        name = uses * (1 if spelling.endswith("s") else _FAVOUR_SINGULAR), spelling
        self._names[number] = max(name, self._names.get(number, name))
        return number

    def quote(self, mentions: Mentions, merits: Array, text_of: Callable[[int], str]) -> None:
        """Keep the best few for each aspect and sentiment."""
        cells = mentions.numbers * len(LABELS) + mentions.found["choice"]
        order = np.lexsort([-merits, cells])
        rank = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
        order = order[(rank < quotations.CANDIDATES) & (merits[order] > 0)]
        for cell, merit, place in zip(
            cells[order].tolist(), merits[order].tolist(), order.tolist(), strict=True
        ):
            best = self._quoted[cell]
            if len(best) < quotations.CANDIDATES or merit > best[0][0]:
                row, start, end, *_ = mentions.found[place].tolist()
                text = quotations.quote(text_of(row), start, end)
                if all(text != other for _, other in best):
                    keep = (
                        heapq.heappush if len(best) < quotations.CANDIDATES else heapq.heapreplace
                    )
                    keep(best, (merit, text))

    def keep_only(self, numbers: set[int]) -> None:
        self._by_key = {key: n for key, n in self._by_key.items() if n in numbers}
        self._by_stem = {stem: n for stem, n in self._by_stem.items() if n in numbers}
        self._names = {n: name for n, name in self._names.items() if n in numbers}
        for cell in [cell for cell in self._quoted if cell // len(LABELS) not in numbers]:
            del self._quoted[cell]

    def counts(self, number: int, counts: list[int], quoted: bool) -> AspectCounts:
        negative, neutral, positive = counts
        complaints, plain, praise = (
            quotations.varied(self._quoted[number * len(LABELS) + choice]) if quoted else []
            for choice in range(len(LABELS))
        )
        examples = (complaints if negative >= positive else praise) or plain
        return AspectCounts(
            self._names[number][1],
            sum(counts),
            negative,
            neutral,
            positive,
            examples,
            complaints,
            praise,
        )
