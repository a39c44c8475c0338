"""What the values of a label column mean."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from tonemeter.errors import DataError
from tonemeter.prediction import LABELS, TWO_LABELS, Label

WORDS: dict[str, Label] = {word: label for label in LABELS for word in (label, label[:3])} | {
    "neut": "neutral"
}

# Published sets agree on these, and on no others.
_SCALES: list[dict[str, Label]] = [
    dict(zip(values.split(), LABELS if values.count(" ") == 2 else TWO_LABELS, strict=True))
    for values in ("0 1", "false true", "-1 1", "-1 0 1", "0 4", "0 2 4")
]
_STARS: dict[str, Label] = {str(stars): LABELS[(stars > 2) + (stars > 3)] for stars in range(1, 6)}
_BLANKS = {"", "nan", "n/a", "#n/a", "na", "null"}
_NUMBER = re.compile(r"([+-]?\d+(?:[.,]\d*)?(?:e[+-]?\d+)?)(?: stars?)?")
_INVERTING = re.compile(
    r"neg|bad|complain|angry|anger|hate|toxic|sad|churn|spam|detract|escalat|dis(sat|lik)|un(hap|sat)"
    r"|(?<![a-z])not?(?![a-z])"
)
_RANGE = re.compile(r"([+-]?[\d.]+) *(?:-|–|to) *([+-]?[\d.]+)")
_SHOWN = 8


def normalise(value: Any) -> str:
    """A label as it is compared: `" POS."` is `pos`, `1.0` is `1`, and a missing one is empty."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value)[:200])
    text = text.strip().lower().replace("−", "-")
    text = text.removeprefix("__label__").removesuffix(".")
    if number := _NUMBER.fullmatch(text):
        return f"{float(number[1].replace(',', '.')) + 0:.15g}"
    return "" if text in _BLANKS else text


def is_label_like(value: Any) -> bool:
    text = normalise(value)
    return text in WORDS or text in ("true", "false") or bool(_NUMBER.fullmatch(text))


def known_meaning(values: Collection[str]) -> dict[str, Label] | None:
    """The meaning of a column's distinct values, if they can have only one."""
    found = set(values)
    if found and found <= set(WORDS):
        return {value: WORDS[value] for value in sorted(found)}
    if {"1", "5"} <= found <= set(_STARS):
        return {value: _STARS[value] for value in sorted(found)}
    return next((scale for scale in _SCALES if found == set(scale)), None)


def is_yes_or_no(values: Collection[str]) -> bool:
    return set(values) in ({"0", "1"}, {"false", "true"})


def of_several(values: Iterable[str]) -> str:
    """One row's label, where a labelling tool gives a list that may hold topics too."""
    found = set(values) - {""}
    return " + ".join(sorted(found & set(WORDS) or found))


def meaning(values: Collection[str], column: str, option: str | None) -> dict[str, Label]:
    """The meaning of a column's distinct values, from `--labels` or else from the values."""
    if option:
        return parse(option, values)
    known = known_meaning([value for value in values if " + " not in value])
    is_inverted = is_yes_or_no(values) and _INVERTING.search(column.lower())
    if known and not is_inverted:
        return known
    numbers = all(map(_NUMBER.fullmatch, values))
    shown = [value[:20] for value in sorted(values, key=float if numbers else str)[:_SHOWN]]
    pairs = ",".join(f"{value}={WORDS.get(value, '?')}" for value in shown)
    advice = f"--labels {shlex.quote(pairs)}, with negative, neutral or positive for each ?"
    if numbers and len(shown) > 3:
        advice = "--labels LOW-HIGH=negative,LOW-HIGH=neutral,LOW-HIGH=positive"
    raise DataError(
        f"The labels in the column {column} ({', '.join(shown)}{', …' * (len(values) > _SHOWN)}) "
        f"could mean more than one thing. Say which with {advice}. "
        "Rows whose label you leave out are skipped."
    )


def parse(option: str, values: Collection[str]) -> dict[str, Label]:
    """What `--labels` makes of some values. A range holds both its ends."""
    meanings: dict[str, Label] = {}
    for given, _, word in (pair.rpartition("=") for pair in option.split(",")):
        if not (given := normalise(given)) or not (label := WORDS.get(normalise(word))):
            raise DataError("--labels takes pairs such as 0-6=negative,7-8=neutral,9=positive.")
        for value in [given] if given in values else _within(given, values):
            if meanings.setdefault(value, label) != label:
                raise DataError(f"--labels makes {value} both {meanings[value]} and {label}.")
    return meanings


def _within(given: str, values: Collection[str]) -> list[str]:
    ends = _RANGE.fullmatch(given)
    if not ends or not all(map(_NUMBER.fullmatch, ends.groups())):
        return [given]
    low, high = sorted(map(float, ends.groups()))
    numbers = sorted(filter(_NUMBER.fullmatch, values), key=float)
    return [number for number in numbers if low <= float(number) <= high]
