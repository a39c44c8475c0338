"""From a text's summed rows, through the layers, to probabilities."""

import math
from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.networks import WIDTH
from tonemeter.engine import plan as layout
from tonemeter.engine.native.jit import allocator, inline
from tonemeter.engine.native.simd import LANES, at_least, load, softmax, store
from tonemeter.engine.plan import Plan

_ZERO, _ONE = np.float32(0), np.float32(1)
_NO_NORM_SUM = np.float32(1e-12)


class Sums(NamedTuple):
    """A text's summed rows, the sum that each block's norm is made from, and room to work."""

    rows: Array
    norm_sums: Array
    values: Array


@allocator
def blank_sums(plan: Plan) -> Sums:
    norm_sums = plan.columns + plan.values
    room = np.zeros(norm_sums + len(plan.blocks), np.float32)
    return Sums(
        rows=room[: plan.columns], norm_sums=room[norm_sums:], values=room[plan.columns : norm_sums]
    )


@inline
def copy_state(plan: Plan, states: Array, number: int, values: Array) -> None:
    """Take one of a transformer's states. Without a transformer, they have no width."""
    for at in range(states.shape[1]):
        values[np.uint64(plan.columns + WIDTH + at)] = states[number, at]


@inline
def run_head(plan: Plan, sums: Sums) -> None:
    """Work out every value from the summed rows and the networks' states."""
    for number in range(len(plan.blocks)):
        block, norm_sum = plan.blocks[number], sums.norm_sums[number]
        norm = math.sqrt(max(norm_sum, _ZERO)) if block.norm == layout.L2 else norm_sum
        factor = _ONE / norm if norm_sum > _NO_NORM_SUM else _ZERO
        factor = _ONE if block.norm == layout.NO_NORM else factor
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
    store(values, layer.at, softmax(total))


@inline
def _apply_rule(plan: Plan, rule: Any, values: Array) -> None:
    leader = values[plan.wires[rule.wire] :][: plan.labels]
    second = values[plan.wires[rule.wire + plan.labels] :][: plan.labels]
    choice = argmax(leader)
    in_band = plan.numbers[rule.start] <= leader[choice] < plan.numbers[rule.start + 1]
    overruled = in_band and argmax(second) != choice
    for label in range(plan.labels):
        values[rule.at + label] = second[label] if overruled else leader[label]


@inline
def argmax(values: Array) -> int:
    best, highest = 0, values[0]
    for at in range(1, len(values)):
        best, highest = at if values[at] > highest else best, max(highest, values[at])
    return best
