"""The aspects seen so far: their numbers, names and quotations, in bounded memory."""

import heapq
from collections import Counter, defaultdict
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
_QUOTED_SHARE = 1e-4  # of the rows: an aspect that is rarer so far is not worth quoting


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
        self._uses, self._rows = Counter[int](), 0

    def __len__(self) -> int:
        return len(self._by_key)

    @property
    def is_crowded(self) -> bool:
        return len(self) > MOST_KNOWN

    def add(self, found: Array, rows: int, text_of: Callable[[int], str]) -> Mentions:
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
        self._uses.update(numbers[kept].tolist())
        self._rows += rows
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
        uses = np.array([self._uses[number] for number in mentions.numbers.tolist()])
        cells = mentions.numbers * len(LABELS) + mentions.found["choice"]
        order = np.lexsort([-merits, cells])
        rank = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
        is_worth_it = (merits > 0) & (uses >= _QUOTED_SHARE * self._rows)
        for place in order[(rank < quotations.CANDIDATES) & is_worth_it[order]].tolist():
            best, merit = self._quoted[int(cells[place])], float(merits[place])
            is_full = len(best) == quotations.CANDIDATES
            if not is_full or merit > best[0][0]:
                row, start, end, *_ = mentions.found[place].tolist()
                text = quotations.quote(text_of(row), start, end)
                if all(text != other for _, other in best):
                    (heapq.heapreplace if is_full else heapq.heappush)(best, (merit, text))

    def forget_rare(self) -> set[int]:
        """Returns the numbers of those that are kept."""
        self._uses = Counter(dict(self._uses.most_common(MOST_KNOWN // 10)))
        kept = set(self._uses)
        self._by_key = {key: n for key, n in self._by_key.items() if n in kept}
        self._by_stem = {stem: n for stem, n in self._by_stem.items() if n in kept}
        self._names = {n: name for n, name in self._names.items() if n in kept}
        for cell in [cell for cell in self._quoted if cell // len(LABELS) not in kept]:
            del self._quoted[cell]
        return kept

    def name(self, number: int) -> str:
        return self._names[number][1]

    def counts(self, number: int, counts: list[int], quoted: bool) -> AspectCounts:
        negative, neutral, positive = counts
        complaints, plain, praise = (
            quotations.varied(self._quoted[number * len(LABELS) + choice]) if quoted else []
            for choice in range(len(LABELS))
        )
        examples = (complaints if negative >= positive else praise) or plain
        mentions = sum(counts), negative, neutral, positive
        return AspectCounts(self.name(number), *mentions, examples, complaints, praise)
