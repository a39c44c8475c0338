"""Which row is the header, and which columns hold the text and the label."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files import labels
from tonemeter.files.choices import Choices

_SUBJECTS = "review tweet comment message sentence feedback post ticket"
TEXT_NAMES = {
    *"text texts body content description verbatim utterance phrase fulltext sentimenttext".split(),
    *(name + end for name in _SUBJECTS.split() for end in ("", "s", "text", "body", "content")),
}
LABEL_NAMES = re.compile(r".*(sentiment|label|polarity)s?|class|target|(is)?(positive|negative)")
RATING_NAMES = re.compile(r".*(rating|stars?)|(review)?score|overall|liked|recommended")

SAMPLE_ROWS = 200
TITLE_ROWS = 30  # a header is looked for this far down
_WORD = re.compile(r"[^\W\d_]{2,}")

Row = Sequence[Any]


def simplified(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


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


def is_known_header(row: Row, choices: Choices) -> bool:
    """Whether a row names both columns that we need, or one and nothing that reads as data."""
    found = _roles_named(row, choices)
    codes = sum(map(labels.is_label_like, row))
    return found == 2 or (found == 1 and 4 * codes < len(filled(row)))


def _roles_named(row: Row, choices: Choices) -> int:
    names = {simplified(cell) for cell in row if not labels.is_label_like(cell)}
    text, label = (
        simplified(choices.text_column or "text"),
        simplified(choices.label_column or "label"),
    )
    return bool(names & {*TEXT_NAMES, text}) + bool(names & {"label", "sentiment", "rating", label})


def find_layout(rows: Sequence[Row], choices: Choices) -> Layout:
    """Find the table in a file's first rows."""
    widths = [len(filled(row)) for row in rows]
    if not any(widths):
        raise DataError("It has no rows.")
    usual = max(set(widths) - {0}, key=lambda width: (widths.count(width), width))
    wide = [at for at, width in enumerate(widths) if width >= min(usual, 2)]
    for at in wide[:TITLE_ROWS]:
        # Below a row as wide as itself, a lone "feedback" or "review" is data.
        is_widest = max(widths[:at], default=0) < widths[at]
        if is_known_header(rows[at], choices) and (
            is_widest or _roles_named(rows[at], choices) == 2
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
        is_coded = all(not _WORD.search(cell) or labels.is_label_like(cell) for cell in cells)
        is_category = len(set(cells)) * 3 <= len(cells) and str(name) not in cells
        if cells and _WORD.search(str(name)) and longest <= (12 if is_coded else 2 * is_category):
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


def text_column(sample: Mapping[str, Row], chosen: str | None) -> str:
    """The column of texts: the one chosen, else by its name, else the one richest in words."""
    if chosen:
        return _chosen(list(sample), chosen, "--text-column")
    likely = [name for name in sample if simplified(name) in TEXT_NAMES]
    if len(likely) != 1 and len(sample) > 1:
        richness = {name: _richness(sample[name]) for name in likely or sample}
        least = 1 if likely else max(1, max(richness.values()) / 2)
        likely = [name for name, words in richness.items() if words >= least]
    return _only(likely if len(sample) > 1 else list(sample), list(sample), "text", "--text-column")


def _richness(column: Row) -> int:
    """How many different words a column's cells hold; names and ids, of one word, count little."""
    cells = [cell for cell in column if isinstance(cell, str) and not labels.is_label_like(cell)]
    has_words = any(map(str.isalpha, "".join(cells)))
    phrases = [cell for cell in cells if " " in cell.strip() or not cell.isascii()]
    return len({word for cell in phrases for word in _WORD.findall(cell)}) + has_words


def label_column(
    names: Sequence[str],
    text: str,
    values: Callable[[str], set[str]],
    choices: Choices,
    has_header: bool,
) -> str:
    """The column of labels: the one chosen, else by its name, else by its distinct values."""
    if choices.label_column:
        return _chosen(names, choices.label_column, "--label-column")
    names = [name for name in names if name != text]
    for pattern in (LABEL_NAMES, RATING_NAMES):
        if likely := [name for name in names if pattern.fullmatch(simplified(name))]:
            return _only(likely, names, "label", "--label-column")

    def is_understood(name: str) -> bool:
        # Under an unknown name, numbers could as well be a priority or a flag.
        found = values(name)
        return bool(labels.known_meaning(found)) and (not has_header or found <= set(labels.WORDS))

    likely = list(filter(is_understood, names))
    if not likely and (choices.labels or not has_header):
        likely = [name for name in names if 1 < len(values(name)) <= 10]
    return _only(likely, names, "label", "--label-column")


def _chosen(names: Sequence[str], chosen: str, option: str) -> str:
    """A column by its name, in any case, or by its number from 1."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    for name in (
        chosen,
        *(n for n in names if simplified(n) == simplified(chosen)),
        numbered.get(chosen),
    ):
        if name in names:
            return str(name)
    raise DataError(f"{option}: there is no column {chosen}. The columns are {_listed(names)}.")


def _only(likely: Sequence[str], names: Sequence[str], role: str, option: str) -> str:
    if len(likely) == 1:
        return likely[0]
    if likely:
        raise DataError(
            f"The {role} could be in {_listed(likely)}. "
            f"Choose one, as in {option} {shlex.quote(likely[0])}."
        )
    others = f"Name it with {option}: the choices are {_listed(names)}." if names else ""
    raise DataError(f"No {role} column was found. {others}".strip())


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:30])
