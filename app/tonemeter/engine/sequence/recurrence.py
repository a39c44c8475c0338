"""A narrow two-way gated recurrence. For each token, a layer computes

    gate, value, query = x @ mix
    state = gate * previous state + (1 - gate) * value     half of the width runs each way
    x += (relu(query) * state) @ out

A text's state comes from the mean of its tokens' `x`, each weighed by its own first lane.

In `room`, each token has `stride` floats: its `X`, `GATE` and `QUERY`, and each layer's state. One
more such slot lies at each end, where the states start from.
"""

import math
from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.networks import WIDTH
from tonemeter.engine.hash_table import MISSING
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.native.simd import (
    LANES,
    at_least,
    filled,
    lane,
    load,
    load_wide,
    magnitude,
    multiply_add,
    store,
)
from tonemeter.engine.sequence.weights import (
    ASPECTS,
    FIRST_LAYER,
    LAYER_SIZE,
    OUT,
    PAUSE_ROWS,
    TEXT,
    Network,
)
from tonemeter.engine.text.tokenizer.tokens import PAUSE, PAUSES, SENTENCE
from tonemeter.engine.workspace import Workspace

X, GATE, QUERY, STATES = range(0, 4 * WIDTH, WIDTH)
PRIOR_WEIGHT = 0.1  # of a token of zeros, in every mean

_ZERO, _HALF, _ONE = map(np.float32, (0, 0.5, 1))


@inline
def stride_of(network: Network) -> int:
    return STATES + network.layers * WIDTH


@inline
def embed(network: Network, work: Workspace, number: int, gap: int, room: Array, at: int) -> None:
    """Start a token's `x` from its word, and from the gap before it."""
    row, unknown = (
        work.occurrences[np.uint64(number)].row,
        FIRST_LAYER + network.layers * LAYER_SIZE,
    )
    word = unknown if row == MISSING else network.embeddings[np.uint64(row - network.first_word)]
    pause = PAUSE_ROWS + WIDTH * PAUSES[np.uint64(gap & PAUSE)]
    store(room, at + X, load_wide(network.weights, word) + load_wide(network.weights, pause))


@inline
def read_text(network: Network, work: Workspace, count: int) -> None:
    """Run over a text whose words have been looked up. Its first token is in the second slot."""
    room, stride = work.states, stride_of(network)
    for number in range(count):
        gap = work.tokens[np.uint64(number)].gap if number else SENTENCE
        embed(network, work, number, gap, room, (number + 1) * stride)
    zeros = filled(load_wide(network.weights, 0), 0)
    for state in range(STATES, stride, WIDTH):
        store(room, state, zeros)
        store(room, (count + 1) * stride + state, zeros)
    run_layers(network, room, count)


@subroutine
def run_layers(network: Network, room: Array, count: int) -> None:
    stride = stride_of(network)
    end = (count + 1) * stride
    for layer in range(network.layers):
        start, state = FIRST_LAYER + layer * LAYER_SIZE, STATES + layer * WIDTH
        for at in range(stride, end, stride):
            _mix(network.weights, start, room, at, state)
        _scan(room, stride, end, state)
        for at in range(stride, end, stride):
            store(room, at + QUERY, load_wide(room, at + QUERY) * load_wide(room, at + state))
        for at in range(stride, end, stride):
            x = _product(room, at + QUERY, network.weights, start + OUT, load_wide(room, at + X))
            store(room, at + X, x)


@inline
def _mix(weights: Array, start: int, room: Array, at: int, state: int) -> None:
    bias = start + 3 * WIDTH * WIDTH
    gate, value = load_wide(weights, bias), load_wide(weights, bias + WIDTH)
    query = load_wide(weights, bias + 2 * WIDTH)
    for number in range(WIDTH):
        x, row = filled(gate, room[np.uint64(at + X + number)]), start + 3 * WIDTH * number
        gate = multiply_add(x, load_wide(weights, row), gate)
        value = multiply_add(x, load_wide(weights, row + WIDTH), value)
        query = multiply_add(x, load_wide(weights, row + 2 * WIDTH), query)
    gate = gate / (magnitude(gate) + _ONE) * _HALF + _HALF
    store(room, at + GATE, gate)
    store(room, at + QUERY, at_least(query, _ZERO))
    store(room, at + state, value - gate * value)


@inline
def _scan(room: Array, stride: int, end: int, state: int) -> None:
    forward, backward = load(room, state), load(room, end + state + LANES)
    for at in range(stride, end, stride):
        forward = multiply_add(load(room, at + GATE), forward, load(room, at + state))
        store(room, at + state, forward)
        back = end - at + LANES
        backward = multiply_add(load(room, back + GATE), backward, load(room, back + state))
        store(room, back + state, backward)


@inline
def _product(inputs: Array, at: int, weights: Array, start: int, total: Any) -> Any:
    """`total + inputs[at : at + WIDTH] @ matrix`, in two sums that do not wait for each other."""
    other = filled(total, 0)
    for number in range(0, WIDTH, 2):
        row, place = start + WIDTH * number, np.uint64(at + number)
        total = multiply_add(filled(total, inputs[place]), load_wide(weights, row), total)
        other = multiply_add(
            filled(total, inputs[place + np.uint64(1)]), load_wide(weights, row + WIDTH), other
        )
    return total + other


@inline
def pool(network: Network, room: Array, first: int, last: int) -> tuple[Any, Any]:
    """The weighted sum of some tokens' `x`, and the sum of their weights."""
    stride, total, weights = stride_of(network), filled(load_wide(network.weights, 0), 0), _ZERO
    for at in range((first + 1) * stride, (last + 1) * stride, stride):
        x = load_wide(room, at + X)
        weight = lane(x, 0) / (abs(lane(x, 0)) + _ONE) * _HALF + _HALF
        total, weights = multiply_add(x, filled(x, weight), total), weights + weight
    return total, weights


@inline
def write_state(network: Network, total: Any, weights: Any, values: Array, at: int) -> None:
    """From a text's `pool`."""
    size, last_rows = weights + np.float32(PRIOR_WEIGHT), TEXT + WIDTH * WIDTH
    store(values, at, total / size)
    start = load_wide(network.weights, last_rows) * math.log(size) + load_wide(
        network.weights, last_rows + WIDTH
    )
    store(values, at, at_least(_product(values, at, network.weights, TEXT, start), _ZERO))


@inline
def aspect_logits(network: Network, room: Array, at: int) -> Any:
    bias = load_wide(network.weights, ASPECTS + WIDTH * WIDTH)
    return _product(room, at + X, network.weights, ASPECTS, bias)
