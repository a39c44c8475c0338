"""Results as JSON, written straight from the engine's rows of numbers.

To build each `Prediction` and encode it takes several times as long as to score its text. So one of
each kind is encoded beforehand, with a marker in place of each number, and a kernel fills those in.
"""

import re
from itertools import pairwise, product
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.native.intrinsics import copy_bytes
from tonemeter.engine.native.jit import hot_kernel, inline
from tonemeter.engine.results import (
    ABSTAINED,
    CHOICE,
    PRECISION,
    WARNED,
    WARNING_SETS,
    Layout,
    Results,
)
from tonemeter.engine.runner import Runner
from tonemeter.prediction import Aspect, is_mixed

_MARKER = re.compile(rb"\0(\d+)\0")  # JSON itself holds no zero byte
_NO_COLUMN = -1
_LONGEST_NUMBER = len("-0.123456")
_THREE_DIGITS = np.array([list(b"%03d" % number) for number in range(1000)], np.uint8)
_MINUS, _POINT, _ZERO = b"-.0"


def _ending(aspects: list[Aspect]) -> bytes:
    mixed = b"true" if is_mixed(aspects) else b"false"
    return b',"aspects":%b,"mixed":%b}' % (msgspec.json.encode(aspects), mixed)


_NO_ASPECTS = _ending([])


class Renderer:
    """Gives one model's results as JSON."""

    def __init__(self, runner: Runner) -> None:
        self._runner, layout = runner, runner.layout
        self._labels = layout.size
        self._named = _template(layout, layout.widths[True], named=True)
        self._unnamed = {width: _template(layout, width, named=False) for width in layout.widths}

    def one(self, text: str) -> tuple[bytes, Results]:
        """Score a text. Its JSON names the model."""
        results = self._runner.score([text], per_model=True)
        return self._render(self._named, results.rows)[0], results

    def joined(self, results: Results) -> bytes:
        """A batch's results, with commas between them."""
        if results.found is not None:
            return b",".join(self.each(results))
        return self._render(self._unnamed[results.rows.shape[1]], results.rows)[0]

    def each(self, results: Results) -> list[bytes]:
        json, starts = self._render(self._unnamed[results.rows.shape[1]], results.rows)
        spans = pairwise(starts.tolist())
        if results.found is None:
            return [json[start : after - 1] for start, after in spans]
        return [
            json[start : after - 2] + (_ending(aspects) if aspects else _NO_ASPECTS)
            for (start, after), aspects in zip(spans, results.aspects(), strict=True)
        ]

    def _render(self, template: "_Template", rows: Array) -> tuple[bytes, Array]:
        text, parts, longest = template
        data, starts = np.empty(len(rows) * longest, np.uint8), np.empty(len(rows) + 1, np.int64)
        length = _fill(rows, text, parts, self._labels, data, starts)
        return data[: length - 1].tobytes(), starts


class _Template(NamedTuple):
    """`parts[choice, warnings]` lists spans of `text`, each with the column that follows it."""

    text: bytes
    parts: Array
    longest: int


def _template(layout: Layout, width: int, named: bool) -> _Template:
    size, text, longest, parts = layout.size, b"", 0, []
    for choice, warnings in product([*range(size), ABSTAINED], range(len(WARNING_SETS))):
        row: list[Any] = [msgspec.Raw(b"\0%d\0" % column) for column in range(width)]
        row[size + CHOICE], row[size + WARNED] = choice, warnings
        prediction = layout.prediction(row)
        if not named:
            prediction.model = prediction.version = None
        pieces, start = _MARKER.split(msgspec.json.encode(prediction) + b","), len(text)
        for piece, column in zip(pieces[::2], [*pieces[1::2], _NO_COLUMN], strict=True):
            parts.append((len(text), len(piece), int(column)))
            text += piece
        longest = max(longest, len(text) - start + _LONGEST_NUMBER * width)
    return _Template(text, np.reshape(parts, (size + 1, len(WARNING_SETS), -1, 3)), longest)


@hot_kernel
def _fill(rows: Array, text: bytes, parts: Array, labels: int, data: Array, starts: Array) -> int:
    at = starts[0] = 0
    for number in range(len(rows)):
        row = rows[number]
        chosen = parts[int(row[labels + CHOICE]), int(row[labels + WARNED])]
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
