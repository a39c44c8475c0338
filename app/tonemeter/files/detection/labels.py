"""What the values of a label column mean."""

import re
import shlex
import unicodedata
from collections.abc import Collection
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
_SHOWN = 8


def normalise(value: Any) -> str:
    """A label as it is compared: `" POS."` is `pos`, `1.0` is `1`, and a missing one is empty."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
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


def meaning(values: Collection[str], column: str, option: str | None) -> dict[str, Label]:
    """The meaning of a column's distinct values, from `--labels` or else from the values."""
    if option:
        return _parse(option)
    known = known_meaning(values)
    if known and not (is_yes_or_no(values) and _INVERTING.search(column.lower())):
        return known
    shown = [value[:20] for value in sorted(values)[:_SHOWN]]
    guesses = LABELS if len(shown) == 3 else TWO_LABELS if len(shown) == 2 else ["…"] * len(shown)
    guesses = guesses[::-1] if known else guesses
    example = ",".join(
        f"{v}={WORDS.get(v, guess)}" for v, guess in zip(shown, guesses, strict=True)
    )
    raise DataError(
        f"The labels in the column {column} ({', '.join(shown)}{', …' * (len(values) > _SHOWN)}) "
        f"could mean more than one thing. Say which, as in --labels {shlex.quote(example)}. "
        "Rows whose label you leave out are skipped."
    )


def _parse(option: str) -> dict[str, Label]:
    pairs = [pair.rpartition("=") for pair in option.split(",")]
    if not all(normalise(value) and normalise(label) in WORDS for value, _, label in pairs):
        raise DataError("--labels takes pairs such as 0=negative,1=neutral,2=positive.")
    return {normalise(value): WORDS[normalise(label)] for value, _, label in pairs}
