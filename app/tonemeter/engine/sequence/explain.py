"""The recurrence's state without a word.

Its gates forget, so in a long text only a window around the word is read again, from the states
that the whole text left at the window's edges.
"""

from typing import Any

from tonemeter.arrays import Array
from tonemeter.bundle.networks import WIDTH
from tonemeter.engine.native.jit import subroutine
from tonemeter.engine.native.simd import load_wide, store
from tonemeter.engine.sequence.recurrence import STATES, embed, pool, run_layers, stride_of
from tonemeter.engine.sequence.weights import Network
from tonemeter.engine.text.tokenizer.tokens import SENTENCE
from tonemeter.engine.workspace import Workspace

WHOLE_TEXT = 64  # tokens, up to which all are read again
REACH = 10  # tokens each way, in a longer text


@subroutine
def pool_change(
    network: Network, work: Workspace, count: int, first: int, last: int, room: Array
) -> tuple[Any, Any]:
    """What a text's `pool` gains when its tokens from `first` to `last` are deleted."""
    reach, stride = count if count <= WHOLE_TEXT else REACH, stride_of(network)
    start, end, size, gap = max(0, first - reach), min(count, last + reach), 0, 0
    for number in range(start, end):
        gap |= work.tokens[number].gap if number else SENTENCE
        if not first <= number < last:
            size += 1
            embed(network, work, number, gap, room, size * stride)
            gap = 0
    for state in range(STATES, stride, WIDTH):
        store(room, state, load_wide(work.states, start * stride + state))
        store(room, (size + 1) * stride + state, load_wide(work.states, (end + 1) * stride + state))
    run_layers(network, room, size)
    after, weight_after = pool(network, room, 0, size)
    before, weight = pool(network, work.states, start, end)
    return after - before, weight_after - weight
