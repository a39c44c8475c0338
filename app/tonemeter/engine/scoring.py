"""Scoring: add up a text's rows, and run the head.

A text's answer is one row of floats. It starts with the ensemble's probabilities. If the row has
room, a summary follows (the `SCORE`, the `CONFIDENCE`, the `CHOICE` of label or `ABSTAINED`, and
whether `FEW_KNOWN` words were seen), and then, if it has more, each member's probabilities.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tonemeter.engine import plan as layout
from tonemeter.engine.features import Reader, Totals, recognise, sheet_for, sight
from tonemeter.engine.jit import Array, allocator, hot_kernel, inline, step
from tonemeter.engine.lanes import LANES, at_least, exp, lane, load, store
from tonemeter.engine.machine import CACHE_LINE, prefetch, usually
from tonemeter.engine.plan import Plan
from tonemeter.engine.sheet import Sheet

SCORE, CONFIDENCE, CHOICE, FEW_KNOWN, SUMMARY = range(5)
ABSTAINED = -1
PRECISION = 1e6  # answers are rounded here, so that every interface gives the same digits

_AHEAD = 32  # features whose rows are on their way from memory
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


@allocator
def blank_sums(plan: Plan) -> Sums:
    masses = plan.columns + plan.values
    room = np.zeros(masses + len(plan.blocks), np.float32)
    return Sums(rows=room[: plan.columns], masses=room[masses:], values=room[plan.columns : masses])


@hot_kernel
def score_texts(
    data: bytes, count: int, longest: int, reader: Reader, plan: Plan, answers: Array
) -> None:
    """Fill a row of `answers` for each text."""
    sheet = sheet_for(reader, longest)
    _score_each(data, count, reader, plan, sheet, blank_sums(plan), answers)


@inline
def _score_each(
    data: bytes, count: int, reader: Reader, plan: Plan, sheet: Sheet, sums: Sums, answers: Array
) -> None:
    """Each step's fetches from memory arrive during a step of the neighbouring text."""
    sighted = sight(data, 0, reader, sheet)
    for text in range(count):
        totals = recognise(reader, sheet, sighted)
        _fetch_first_rows(plan, sheet.features, totals.features)
        sighted = sight(data, sighted.next_text, reader, sheet)
        for column in range(plan.columns):
            sums.rows[column] = 0
        for block in range(len(plan.blocks)):
            sums.masses[block] = 0
        add_rows(plan, sheet.features, totals.features, _ONE, sums)
        run_head(plan, sums)
        _write_answer(plan, sums.values, totals, answers[text])


@inline
def weigh(count: Any, weighting: int) -> Any:
    """What a feature's count is worth. Counts go by halves, as conceded words count a half."""
    if usually(count < _TABULATED):
        return _WORTHS[np.uint64(weighting), np.uint64(np.int32(count + count))]
    return _worth(count, weighting)


@inline
def _fetch_first_rows(plan: Plan, features: Array, count: int) -> None:
    for number in range(len(plan.blocks)):
        block = layout.block_at(plan, number)
        for at in range(min(count, _AHEAD)):
            _fetch(plan.numbers, block, features[at].row)


@inline
def _fetch(numbers: Array, block: Any, row: int) -> None:
    if usually(np.uint64(row - block.first) < np.uint64(block.rows)):
        place = block.start + (row - block.first) * block.stride
        prefetch(numbers, place)
        for line in range(CACHE_LINE, block.width, CACHE_LINE):
            prefetch(numbers, place + line)


@inline
def add_rows(plan: Plan, features: Array, count: int, sign: Any, sums: Sums) -> None:
    """Add the rows of some features to the sums, or with a negative sign take them out."""
    for number in range(len(plan.blocks)):
        block = layout.block_at(plan, number)
        mass, leading = _ZERO, load(sums.rows, block.at)  # most blocks have no other lanes
        for at in range(count):
            if at + _AHEAD < count:
                _fetch(plan.numbers, block, features[np.uint64(at + _AHEAD)].row)
            row = features[at].row - block.first
            if usually(np.uint64(row) < np.uint64(block.rows)):
                place = block.start + row * block.stride
                factor = sign * weigh(features[at].count, block.weighting)
                scaled = load(plan.numbers, place) * factor
                leading, value = leading + scaled, lane(scaled, 0)
                mass += value * (value * sign if block.norm == layout.L2 else _ONE)
                for column in range(LANES, block.width, LANES):
                    more = load(plan.numbers, place + column) * factor
                    store(sums.rows, block.at + column, load(sums.rows, block.at + column) + more)
        store(sums.rows, block.at, leading)
        sums.masses[number] += mass


@inline
def run_head(plan: Plan, sums: Sums) -> None:
    """Work out every value from the summed rows."""
    for number in range(len(plan.blocks)):
        block, mass = plan.blocks[number], sums.masses[number]
        norm = math.sqrt(max(mass, _ZERO)) if block.norm == layout.L2 else mass
        factor = _ONE if block.norm == layout.NO_NORM else _ONE / norm if mass > _NO_MASS else _ZERO
        for at in range(block.at, block.at + block.width, LANES):
            bias = load(plan.numbers, plan.biases + at)
            value = bias + load(sums.rows, at) * factor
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
        total = total + load(plan.numbers, layer.start + (at + 1) * LANES) * value
    # There are at most three labels.
    odds = exp(total - max(lane(total, 0), lane(total, 1), lane(total, 2)))
    store(values, layer.at, odds / (lane(odds, 0) + lane(odds, 1) + lane(odds, 2)))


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
def _write_answer(plan: Plan, values: Array, totals: Totals, answer: Array) -> None:
    is_known, size = totals.known_words > 0, plan.labels
    _write_shares(plan, values, 0, is_known, answer)
    if len(answer) > size:
        summary, members, choice = answer[size:], answer[size + SUMMARY :], _argmax(answer[:size])
        summary[SCORE], summary[CONFIDENCE] = rounded(answer[size - 1] - answer[0]), answer[choice]
        summary[CHOICE] = choice if is_known else ABSTAINED
        summary[FEW_KNOWN] = 2 * totals.known_words < totals.words
        for member, at in enumerate(range(0, len(members), size)):
            _write_shares(plan, values, 1 + member, is_known, members[at:])


@inline
def _write_shares(plan: Plan, values: Array, whose: int, is_known: bool, shares: Array) -> None:
    start = plan.wires[np.uint64(plan.answers + whose)]
    for label in range(plan.labels):
        shares[label] = rounded(values[np.uint64(start + label)] if is_known else 1 / plan.labels)
