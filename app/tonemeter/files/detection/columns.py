"""Which fields hold the text and the label."""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import Any

from tonemeter.errors import DataError, MissingColumnError
from tonemeter.files.detection import labels
from tonemeter.files.fields import Sample
from tonemeter.files.options import ReadOptions

_SUBJECTS = "review tweet comment message sentence feedback post ticket"
TEXT_NAMES = {
    *"text texts body content description verbatim utterance phrase fulltext sentimenttext".split(),
    *(name + end for name in _SUBJECTS.split() for end in ("", "s", "text", "body", "content")),
}
LABEL_NAMES = re.compile(
    r".*(sentiment|label|polarity)s?(choices)?|class|target|(is)?(positive|negative)"
    r"|annotationsresultvaluechoices"  # Label Studio's
)
RATING_NAMES = re.compile(r".*(rating|stars?)|(review)?score|overall|liked|recommended")

WORD = re.compile(r"[^\W\d_]{2,}")
_PROSE = 8  # different words

Row = Sequence[Any]


def simplified(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def is_text_name(name: Any) -> bool:
    return not TEXT_NAMES.isdisjoint(map(simplified, (name, str(name).rpartition(".")[2])))


def text_columns(sample: Sample, options: ReadOptions) -> list[str]:
    """Those chosen; else the model's; else the one with a text's name, or the richest in words."""
    fields = sample.of_each_row
    if not options.text_columns:
        known = {simplified(name): name for name in fields}
        learned = [known.get(simplified(name), "") for name in options.learned_columns]
        if learned and all(learned):
            return learned
        return [_only(_likely_texts(fields), list(fields), "text", "--text-column")]
    names = [find_column(sample, name, "--text-column") for name in options.text_columns]
    for name in sample.repeated.intersection(names):
        raise DataError(
            f"--text-column: {name} is in a list within each row. "
            f"To read that list's items as the rows, give --sheet {name.rpartition('.')[0]}."
        )
    return names


def _likely_texts(columns: dict[str, list[Any]]) -> list[str]:
    if len(columns) == 1:
        return list(columns)
    words = {name: richness(cells) for name, cells in columns.items()}
    most = max(words.values(), default=0)
    richest = [name for name in words if words[name] >= max(1, most / 2)]
    named = list(filter(is_text_name, columns))
    if worded := [name for name in named if words[name]]:
        depth = min(name.count(".") for name in worded)
        likely = [name for name in worded if name.count(".") == depth]
        if all(_is_category(columns[name]) for name in likely):
            likely += [name for name in richest if words[name] > _PROSE]
        return likely
    # A name alone is believed if nothing speaks against it: the sample has no value, or no prose.
    is_plain = most <= _PROSE
    blank = [name for name in named if not filled(columns[name])]
    return [n for n in named if simplified(n) == "text" and is_plain] or blank or richest


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip()]


def richness(column: Row) -> int:
    """How many different words a column's cells hold; names and ids, of one word, count little."""
    cells = [cell for cell in column if isinstance(cell, str) and not labels.is_label_like(cell)]
    cells = [cell[:1000] for cell in cells if not cell.startswith(('{"', '[{"'))]
    has_words = any(c.isalpha() or not c.isascii() for cell in cells for c in cell)
    phrases = [cell for cell in cells if " " in cell.strip() or not cell.isascii()]
    return len({word for cell in phrases for word in WORD.findall(cell)}) + has_words


def _is_category(column: Row) -> bool:
    """Whether it holds a few single words over and over, such as yes and no."""
    cells = filled(column)
    return richness(cells) == 1 and 3 * len(set(cells)) <= len(cells)


def label_column(
    sample: Sample,
    texts: Collection[str],
    values: Callable[[str], set[str]],
    options: ReadOptions,
    has_header: bool,
) -> str:
    """The field of labels: the one chosen, else by its name, else by its distinct values."""
    if options.label_column:
        return find_column(sample, options.label_column, "--label-column")
    names = [name for name in sample.values if name not in texts]
    for pattern in (LABEL_NAMES, RATING_NAMES):
        named = [name for name in names if pattern.fullmatch(simplified(name))]
        # Deep in an object such a name is common, so there its values must bear it out.
        deep = [name for name in named if "." in name and values(name)]
        borne_out = [name for name in deep if options.labels or labels.known_meaning(values(name))]
        if likely := [name for name in named if "." not in name] + borne_out:
            return _only(likely, names, "label", "--label-column")

    def is_understood(name: str) -> bool:
        # Under an unknown name, numbers could as well be a priority or a flag.
        found = values(name)
        return bool(labels.known_meaning(found)) and (not has_header or found <= set(labels.WORDS))

    others = [name for name in names if name in sample.of_each_row]  # a list may hold guesses
    likely = list(filter(is_understood, others))
    if not likely and (options.labels or not has_header):
        likely = [name for name in others if 1 < len(values(name)) <= 10]
    return _only(likely, names, "label", "--label-column")


def match_column(sample: Sample, chosen: str) -> str | None:
    """A field by its name, in any case, or by its number from 1."""
    names = list(sample.values)
    for name in (chosen, chosen.removeprefix(f"{sample.root}.")):
        if alike := [other for other in names if simplified(other) == simplified(name)]:
            return name if name in alike else alike[0]
    return {str(number): name for number, name in enumerate(names, 1)}.get(chosen)


def find_column(sample: Sample, chosen: str, option: str) -> str:
    if (name := match_column(sample, chosen)) is not None:
        return name
    if parts := [name for name in sample.values if name.startswith(f"{chosen}.")]:
        raise DataError(f"{option}: {chosen} holds objects. Choose from {listed(parts)}.")
    names = listed(list(sample.values))
    raise DataError(f"{option}: there is no column {chosen}. The columns are {names}.")


def _only(likely: Sequence[str], names: Sequence[str], role: str, option: str) -> str:
    if len(likely) == 1:
        return likely[0]
    if likely:
        raise DataError(
            f"The {role} could be in {listed(likely)}. "
            f"Choose one, as in {option} {shlex.quote(likely[0])}."
        )
    others = f"Name it with {option}: the choices are {listed(names)}." if names else ""
    raise MissingColumnError(f"No {role} column was found. {others}".strip())


def listed(names: Sequence[str]) -> str:
    return ", ".join(name[:60] for name in names[:30])
