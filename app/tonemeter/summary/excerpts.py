"""The first rows that mention each aspect, for the page to show."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence

from tonemeter.prediction import LABELS
from tonemeter.summary.aspects import Mentions
from tonemeter.summary.shapes import Mention

_AROUND = 300  # characters, each side of a mention


class Excerpts:
    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: defaultdict[int, list[Mention]] = defaultdict(list)

    def add(self, mentions: Mentions, lines: Sequence[int], text_of: Callable[[int], str]) -> None:
        if not self._most:
            return
        for number, found in zip(mentions.numbers.tolist(), mentions.found.tolist(), strict=True):
            if len(kept := self._kept[number]) < self._most:
                row, start, end, _, choice, *_ = found
                kept.append(Mention(lines[row], LABELS[choice], *_cut(text_of(row), start, end)))

    def keep_only(self, numbers: Container[int]) -> None:
        for number in [number for number in self._kept if number not in numbers]:
            del self._kept[number]

    def of(self, number: int) -> list[Mention]:
        """The negative ones first."""
        return sorted(self._kept[number], key=lambda mention: LABELS.index(mention.sentiment))


def _cut(text: str, start: int, end: int) -> tuple[str, str, str]:
    first, last = max(0, start - _AROUND), end + _AROUND
    before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    return before, text[start:end], after
