"""Which columns hold the text and the label."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.detection import labels
from tonemeter.files.options import ReadOptions

_SUBJECTS = "review tweet comment message sentence feedback post ticket"
TEXT_NAMES = {
    *"text texts body content description verbatim utterance phrase fulltext sentimenttext".split(),
    *(name + end for name in _SUBJECTS.split() for end in ("", "s", "text", "body", "content")),
}
LABEL_NAMES = re.compile(r".*(sentiment|label|polarity)s?|class|target|(is)?(positive|negative)")
RATING_NAMES = re.compile(r".*(rating|stars?)|(review)?score|overall|liked|recommended")

SAMPLE_ROWS = 200
WORD = re.compile(r"[^\W\d_]{2,}")

Row = Sequence[Any]


def simplified(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def text_column(sample: Mapping[str, Row], chosen: str | None) -> str:
    """The column of texts: the one chosen, else by its name, else the one richest in words."""
    if chosen:
        return find_column(list(sample), chosen, "--text-column")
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
    return len({word for cell in phrases for word in WORD.findall(cell)}) + has_words


def label_column(
    names: Sequence[str],
    text: str,
    values: Callable[[str], set[str]],
    options: ReadOptions,
    has_header: bool,
) -> str:
    """The column of labels: the one chosen, else by its name, else by its distinct values."""
    if options.label_column:
        return find_column(names, options.label_column, "--label-column")
    names = [name for name in names if name != text]
    for pattern in (LABEL_NAMES, RATING_NAMES):
        if likely := [name for name in names if pattern.fullmatch(simplified(name))]:
            return _only(likely, names, "label", "--label-column")

    def is_understood(name: str) -> bool:
        # Under an unknown name, numbers could as well be a priority or a flag.
        found = values(name)
        return bool(labels.known_meaning(found)) and (not has_header or found <= set(labels.WORDS))

    likely = list(filter(is_understood, names))
    if not likely and (options.labels or not has_header):
        likely = [name for name in names if 1 < len(values(name)) <= 10]
    return _only(likely, names, "label", "--label-column")


def find_column(names: Sequence[str], chosen: str, option: str) -> str:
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
