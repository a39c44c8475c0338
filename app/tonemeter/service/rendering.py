"""Results as JSON, written straight from the engine's rows of numbers.

To build each `Prediction` and encode it takes several times as long as to score its text. So one of
each kind is encoded beforehand, with a mark in place of each number, and a kernel fills those in.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tonemeter.engine.jit import Array, hot_kernel, inline
from tonemeter.engine.machine import copy_bytes
from tonemeter.engine.scoring import ABSTAINED, CHOICE, FEW_KNOWN, PRECISION
from tonemeter.model import Model

_MARK = re.compile(rb"\0(\d+)\0")  # JSON itself holds no zero byte
_NO_COLUMN = -1
_LONGEST_NUMBER = len("-0.123456")
_THREE_DIGITS = np.array([list(b"%03d" % number) for number in range(1000)], np.uint8)
_MINUS, _POINT, _ZERO = b"-.0"


class Rendered(NamedTuple):
    """Results with commas between them, where each starts, and how many have each sentiment."""

    json: bytes
    starts: Array
    sentiments: list[tuple[str, int]]

    def results(self) -> Iterator[bytes]:
        return (self.json[start : after - 1] for start, after in pairwise(self.starts.tolist()))


class Renderer:
    """Scores texts with a model, and gives their results as JSON."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._sentiments: dict[float, str] = {
            float(choice): model.sentiments[choice]
            for choice in range(ABSTAINED, len(model.labels))
        }
        self._alone = _template(model, per_model=True, named=True)
        self._in_batch = [_template(model, per_model, named=False) for per_model in (False, True)]

    def one(self, text: str) -> tuple[bytes, str]:
        """A result that names its model, and its sentiment."""
        answers = self.model.runner.one(text)
        choice = answers.item(len(self.model.labels) + CHOICE)
        return self._render(self._alone, answers)[0], self._sentiments[choice]

    def many(self, texts: list[str], per_model: bool) -> Rendered:
        answers = self.model.runner.many(texts, self.model.runner.width(per_model))
        choices = answers[:, len(self.model.labels) + CHOICE].tolist()
        sentiments = [(name, choices.count(choice)) for choice, name in self._sentiments.items()]
        return Rendered(*self._render(self._in_batch[per_model], answers), sentiments)

    def _render(self, template: "_Template", answers: Array) -> tuple[bytes, Array]:
        text, parts, longest = template
        data = np.empty(len(answers) * longest, np.uint8)
        starts = np.empty(len(answers) + 1, np.int64)
        length = _fill(answers, text, parts, len(self.model.labels), data, starts)
        return data[: length - 1].tobytes(), starts


class _Template(NamedTuple):
    """`parts[choice, few_known]` lists spans of `text`, each with the column that follows it."""

    text: bytes
    parts: Array
    longest: int


def _template(model: Model, per_model: bool, named: bool) -> _Template:
    size, width = len(model.labels), model.runner.width(per_model)
    text, longest, parts = b"", 0, []
    for choice, few_known in product([*range(size), ABSTAINED], (False, True)):
        row: list[Any] = [msgspec.Raw(b"\0%d\0" % column) for column in range(width)]
        row[size + CHOICE], row[size + FEW_KNOWN] = choice, few_known
        prediction = model.prediction(row)
        if not named:
            prediction.model = prediction.version = None
        pieces, start = _MARK.split(msgspec.json.encode(prediction) + b","), len(text)
        for piece, column in zip(pieces[::2], [*pieces[1::2], _NO_COLUMN], strict=True):
            parts.append((len(text), len(piece), int(column)))
            text += piece
        longest = max(longest, len(text) - start + _LONGEST_NUMBER * width)
    return _Template(text, np.reshape(parts, (size + 1, 2, -1, 3)), longest)


@hot_kernel
def _fill(
    answers: Array, text: bytes, parts: Array, labels: int, data: Array, starts: Array
) -> int:
    at = starts[0] = 0
    for number in range(len(answers)):
        row = answers[number]
        chosen = parts[int(row[labels + CHOICE]), int(row[labels + FEW_KNOWN])]
        for part in range(len(chosen)):
            start, length, column = chosen[part, 0], chosen[part, 1], chosen[part, 2]
            copy_bytes(text, start, data, at, length)
            at += length
            if column != _NO_COLUMN:
                at = _write_number(row[column], data, at)
        starts[number + 1] = at
    return at


@inline
def _write_number(value: float, data: Array, at: int) -> int:
    """A number from -1 to 1, with the six decimals that it was rounded to."""
    millionths = np.uint32(min(1.0, abs(value)) * PRECISION + 0.5)
    data[at] = _MINUS
    digits = data[at + (value < 0) :]
    digits[0], digits[1] = _ZERO + millionths // 1_000_000, _POINT
    high, low = _THREE_DIGITS[millionths // 1000 % 1000], _THREE_DIGITS[millionths % 1000]
    digits[2], digits[3], digits[4] = high[0], high[1], high[2]
    digits[5], digits[6], digits[7] = low[0], low[1], low[2]
    return at + (value < 0) + _LONGEST_NUMBER - 1
