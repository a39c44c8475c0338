"""A narrow two-way gated recurrence. For each token, a layer computes

    gate, value, query = x @ mix
    state = gate * previous state + (1 - gate) * value     half of the width runs each way
    x += (relu(query) * state) @ out

A text's state comes from the mean of its tokens' `x`, each weighed by its own first lane.

In `room`, each token has `stride` floats: its `X`, its `GATE` (later, what `out` takes) and
each layer's state. One more such slot lies at each end, where the states start from.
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
    load_square,
    load_wide,
    magnitude,
    multiply_add,
    product,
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

X, GATE, STATES = range(0, 3 * WIDTH, WIDTH)
PRIOR_WEIGHT = 0.1  # of a token of zeros, in every mean

_ZERO, _HALF, _ONE = map(np.float32, (0, 0.5, 1))


@inline
def stride_of(network: Network) -> int:
    return STATES + network.layers * WIDTH


@inline
def embed(network: Network, work: Workspace, number: int, gap: int, room: Array, at: int) -> None:
    """Start a token's `x` from its word, and from the gap before it."""
    row = work.occurrences[np.uint64(number)].row
    unknown = FIRST_LAYER + network.layers * LAYER_SIZE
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
    """Each pass over the tokens uses one square of weights."""
    stride, weights = stride_of(network), network.weights
    end = (count + 1) * stride
    for layer in range(network.layers):
        start, state = FIRST_LAYER + layer * LAYER_SIZE, STATES + layer * WIDTH
        square, bias = _part_of_mix(weights, start)
        for at in range(stride, end, stride):
            gate = product(room, at + X, square, bias)
            store(room, at + GATE, gate / (magnitude(gate) + _ONE) * _HALF + _HALF)
        square, bias = _part_of_mix(weights, start + WIDTH)
        for at in range(stride, end, stride):
            value = product(room, at + X, square, bias)
            store(room, at + state, value - load_wide(room, at + GATE) * value)
        _scan(room, stride, end, state)
        square, bias = _part_of_mix(weights, start + 2 * WIDTH)
        for at in range(stride, end, stride):
            query = at_least(product(room, at + X, square, bias), _ZERO)
            store(room, at + GATE, query * load_wide(room, at + state))
        square = load_square(weights, start + OUT, WIDTH)
        for at in range(stride, end, stride):
            store(room, at + X, product(room, at + GATE, square, load_wide(room, at + X)))


@inline
def _part_of_mix(weights: Array, start: int) -> tuple[Any, Any]:
    return load_square(weights, start, 3 * WIDTH), load_wide(weights, start + 3 * WIDTH * WIDTH)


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
    by_length = load_wide(network.weights, last_rows) * math.log(size)
    bias = by_length + load_wide(network.weights, last_rows + WIDTH)
    square = load_square(network.weights, TEXT, WIDTH)
    store(values, at, at_least(product(values, at, square, bias), _ZERO))


@inline
def write_aspect_logits(network: Network, room: Array, count: int) -> None:
    """In the place of each token's gate."""
    stride, square = stride_of(network), load_square(network.weights, ASPECTS, WIDTH)
    bias = load_wide(network.weights, ASPECTS + WIDTH * WIDTH)
    for at in range(stride, (count + 1) * stride, stride):
        store(room, at + GATE, product(room, at + X, square, bias))
