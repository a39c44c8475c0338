"""Which row is the header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.detection import labels
from tonemeter.files.detection.columns import TEXT_NAMES, WORD, Row, simplified
from tonemeter.files.options import ReadOptions

TITLE_ROWS = 30  # a header is looked for this far down


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip()]


@dataclass(frozen=True)
class Layout:
    """The rows before `start` are titles and, if there is one, the header."""

    names: list[str]
    start: int
    has_header: bool

    @property
    def notes(self) -> list[str]:
        titles = self.start - self.has_header
        above = [f"{titles} row{'s' * (titles > 1)} above the table passed over"] if titles else []
        return [*above, f"header in row {self.start}" if self.has_header else "no header"]


def is_known_header(row: Row, options: ReadOptions) -> bool:
    """Whether a row names both columns that we need, or one and nothing that reads as data."""
    found = _roles_named(row, options)
    codes = sum(map(labels.is_label_like, row))
    return found == 2 or (found == 1 and 4 * codes < len(filled(row)))


def _roles_named(row: Row, options: ReadOptions) -> int:
    names = {simplified(cell) for cell in row if not labels.is_label_like(cell)}
    text, label = (
        simplified(options.text_column or "text"),
        simplified(options.label_column or "label"),
    )
    return bool(names & {*TEXT_NAMES, text}) + bool(names & {"label", "sentiment", "rating", label})


def find_layout(rows: Sequence[Row], options: ReadOptions) -> Layout:
    """Find the table in a file's first rows."""
    widths = [len(filled(row)) for row in rows]
    if not any(widths):
        raise DataError("It has no rows.")
    usual = max(set(widths) - {0}, key=lambda width: (widths.count(width), width))
    wide = [at for at, width in enumerate(widths) if width >= min(usual, 2)]
    for at in wide[:TITLE_ROWS]:
        # Below a row as wide as itself, a lone "feedback" or "review" is data.
        is_widest = max(widths[:at], default=0) < widths[at]
        if is_known_header(rows[at], options) and (
            is_widest or _roles_named(rows[at], options) == 2
        ):
            return Layout(_names(rows[at], rows[at:]), at + 1, True)
    first = next(at for at in wide if widths[at] >= usual - (usual > 2))
    if _is_unlike(rows[first], [row for row in rows[first + 1 :] if filled(row)]):
        return Layout(_names(rows[first], rows[first:]), first + 1, True)
    return Layout(_names([], rows), 0, False)


def _is_unlike(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a row reads as names for the columns below it."""
    if not rest or len(filled(first)) < 2 or any(map(labels.is_label_like, first)):
        return False
    longest = max(len(str(cell).split()) for cell in first)
    for name, column in zip(first, zip_longest(*rest), strict=False):
        cells = [str(cell) for cell in filled(column)]
        is_coded = all(not WORD.search(cell) or labels.is_label_like(cell) for cell in cells)
        is_category = len(set(cells)) * 3 <= len(cells) and str(name) not in cells
        if cells and WORD.search(str(name)) and longest <= (12 if is_coded else 2 * is_category):
            return True
    return False


def _names(header: Row, rows: Sequence[Row]) -> list[str]:
    """A distinct name for each column in use."""
    ends = Counter(
        max(at + 1 for at, c in enumerate(row) if filled([c])) for row in rows if filled(row)
    )
    named = max((at + 1 for at, cell in enumerate(header) if filled([cell])), default=0)
    width = named or max(end for end, count in ends.items() if count * 10 >= ends.total())
    names: list[str] = []
    for number, cell in zip_longest(range(1, width + 1), header[:width]):
        name = str(cell).strip() if filled([cell]) else f"column_{number}"
        names.append(f"{name}_{number}" if name in names else name)
    return names
