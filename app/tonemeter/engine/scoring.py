"""Scoring: add up a text's rows, and run the head.

A text's answer is one row of floats: the `SCORE`, the `CONFIDENCE`, the `CHOICE` of label
(`ABSTAINED` for none), whether `FEW_KNOWN` words were seen, and from `PROBABILITIES` on those of
the ensemble and then of each member.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tonemeter.engine import plan as layout
from tonemeter.engine.features import Reader, blank_sheet, featurize
from tonemeter.engine.jit import Array, allocator, hot_kernel, inline, step
from tonemeter.engine.lanes import CACHE_LINE, LANES, add_scaled, at_least, load, prefetch, store
from tonemeter.engine.plan import Plan

SCORE, CONFIDENCE, CHOICE, FEW_KNOWN, PROBABILITIES = range(5)
ABSTAINED = -1
PRECISION = 1e6  # answers are rounded here, so that every interface gives the same digits

_TERM = np.dtype([("start", "i8"), ("factor", "f4")], align=True)
_ZERO, _ONE = np.float32(0), np.float32(1)
_NO_MASS = np.float32(1e-12)


@step
def _worth(count: Any, weighting: int) -> Any:
    if weighting == layout.PRESENCE:
        return min(count, _ONE)
    if weighting == layout.LOG and count > _ONE:
        return _ONE + np.float32(math.log(count))
    return count


_TABULATED = 64
_COUNTS = np.arange(2 * _TABULATED, dtype=np.float32) / 2
_WORTHS = np.array(
    [[_worth(count, how) for count in _COUNTS] for how in layout.WEIGHTINGS.values()]
)


class Sums(NamedTuple):
    """A text's summed rows, each block's mass (what its norm is made from), and room to work."""

    rows: Array
    masses: Array
    values: Array
    terms: Array


@allocator
def blank_sums(plan: Plan, features: int) -> Sums:
    rows, masses = np.zeros(plan.columns, np.float32), np.zeros(len(plan.blocks), np.float32)
    return Sums(rows, masses, np.empty(plan.values, np.float32), np.empty(features + 1, _TERM))


@hot_kernel
def score_texts(
    data: bytes, count: int, longest: int, reader: Reader, plan: Plan, answers: Array
) -> None:
    """Fill a row of `answers` for each text, with as many members as the row has room for."""
    sheet = blank_sheet(reader, longest)
    _score_each(data, count, reader, plan, sheet, blank_sums(plan, len(sheet.features)), answers)


@inline
def _score_each(
    data: bytes, count: int, reader: Reader, plan: Plan, sheet: Any, sums: Sums, answers: Array
) -> None:
    at = 0
    for text in range(count):
        totals = featurize(data, at, reader, sheet)
        at = totals.next_text
        for column in range(plan.columns):
            sums.rows[column] = 0
        for block in range(len(plan.blocks)):
            sums.masses[block] = 0
        add_rows(plan, sheet.features, totals.features, _ONE, sums)
        run_head(plan, sums)
        _write_answer(plan, sums.values, totals.known_words > 0, answers[text])
        answers[text, FEW_KNOWN] = 2 * totals.known_words < totals.words


@inline
def weigh(count: Any, weighting: int) -> Any:
    """What a feature's count is worth. Counts go by halves, as conceded words count a half."""
    if count < _TABULATED:
        return _WORTHS[np.uint64(weighting), np.uint64(np.int32(count + count))]
    return _worth(count, weighting)


@inline
def add_rows(plan: Plan, features: Array, count: int, sign: Any, sums: Sums) -> None:
    """Add the rows of some features to the sums, or with a negative sign take them out."""
    for number in range(len(plan.blocks)):
        block = plan.blocks[number]
        first, rows, start, stride = block.first, block.rows, block.start, block.stride
        weighting, width, terms = block.weighting, block.width, 0
        for at in range(count):
            row = features[at].row - first
            term = sums.terms[np.uint64(terms)]
            term.start, term.factor = start + row * stride, features[at].count
            terms += bool(np.uint64(row) < np.uint64(rows))  # a branch here would be guesswork
        for line in range(0, width, CACHE_LINE):
            for at in range(terms):
                prefetch(plan.numbers, sums.terms[at].start + line)
        mass, squared = _ZERO, block.norm == layout.L2
        for at in range(terms):
            term = sums.terms[at]
            worth = weigh(term.factor, weighting)
            value, term.factor = worth * plan.numbers[np.uint64(term.start)], sign * worth
            mass += value * value if squared else value
        sums.masses[number] += sign * mass
        for lane in range(0, width, LANES):
            total = load(sums.rows, block.at + lane)
            for at in range(terms):
                term = sums.terms[at]
                total = add_scaled(total, load(plan.numbers, term.start + lane), term.factor)
            store(sums.rows, block.at + lane, total)


@inline
def run_head(plan: Plan, sums: Sums) -> None:
    """Work out every value from the summed rows."""
    for number in range(len(plan.blocks)):
        block, mass = plan.blocks[number], sums.masses[number]
        norm = math.sqrt(max(mass, _ZERO)) if block.norm == layout.L2 else mass
        factor = _ONE if block.norm == layout.NO_NORM else _ONE / norm if mass > _NO_MASS else _ZERO
        for at in range(block.at, block.at + block.width, LANES):
            bias = load(plan.numbers, plan.biases + at)
            value = add_scaled(bias, load(sums.rows, at), factor)
            store(sums.values, at, at_least(value, load(plan.numbers, plan.floors + at)))
    for number in range(len(plan.layers)):
        layer = plan.layers[number]
        if layer.is_rule:
            _apply_rule(plan, layer, sums.values)
        else:
            _apply_layer(plan, layer, sums.values)


@inline
def _apply_layer(plan: Plan, layer: Any, values: Array) -> None:
    total = load(plan.numbers, layer.start)
    for at in range(layer.inputs):
        value = values[np.uint64(plan.wires[np.uint64(layer.wire + at)])]
        total = add_scaled(total, load(plan.numbers, layer.start + (at + 1) * LANES), value)
    store(values, layer.at, total)
    _softmax(values[layer.at : layer.at + plan.labels])


@inline
def _softmax(values: Array) -> None:
    highest, total = values[_argmax(values)], _ZERO
    for at in range(len(values)):
        values[at] = math.exp(values[at] - highest)
        total += values[at]
    for at in range(len(values)):
        values[at] /= total


@inline
def _apply_rule(plan: Plan, rule: Any, values: Array) -> None:
    leader = values[plan.wires[rule.wire] :][: plan.labels]
    second = values[plan.wires[rule.wire + plan.labels] :][: plan.labels]
    choice = _argmax(leader)
    in_band = plan.numbers[rule.start] <= leader[choice] < plan.numbers[rule.start + 1]
    overruled = in_band and _argmax(second) != choice
    for label in range(plan.labels):
        values[rule.at + label] = second[label] if overruled else leader[label]


@inline
def _argmax(values: Array) -> int:
    best, highest = 0, values[0]
    for at in range(1, len(values)):
        best, highest = at if values[at] > highest else best, max(highest, values[at])
    return best


@inline
def rounded(value: Any) -> Any:
    return np.rint(np.float64(value) * PRECISION) / PRECISION + 0.0  # the sum turns -0 into 0


@inline
def _write_answer(plan: Plan, values: Array, is_known: bool, answer: Array) -> None:
    shares = answer[PROBABILITIES:]
    for member in range(len(shares) // plan.labels):
        start = plan.wires[plan.answers + member]
        for label in range(plan.labels):
            share = values[np.uint64(start + label)] if is_known else 1 / plan.labels
            shares[np.uint64(member * plan.labels + label)] = rounded(share)
    choice = _argmax(shares[: plan.labels])
    answer[SCORE] = rounded(shares[plan.labels - 1] - shares[0])
    answer[CONFIDENCE] = shares[choice]
    answer[CHOICE] = choice if is_known else ABSTAINED
