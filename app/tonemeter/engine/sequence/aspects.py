"""What a text gives opinions of: runs of the tokens that are marked, and the terms asked for."""

from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.networks import ASPECT_OUTPUTS
from tonemeter.engine.hashing import SEED, mix
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.native.simd import filled, lane, load, softmax
from tonemeter.engine.results import rounded
from tonemeter.engine.sequence.recurrence import GATE, stride_of, write_aspect_logits
from tonemeter.engine.sequence.weights import Network
from tonemeter.engine.text.listing import code_points
from tonemeter.engine.text.tokenizer.tokens import PAUSE, SENTENCE, WORD
from tonemeter.engine.workspace import Workspace

# Offsets are in code points of the text whose number it has. `key` is a hash of its tokens.
ASPECT = np.dtype(
    [(name, "i8") for name in ("text", "start", "end", "key", "choice")]
    + [("score", "f8"), ("confidence", "f8")]
)
_LOGITS = GATE  # a token's, once its gates are no longer needed
_INSIDE = ASPECT_OUTPUTS - 1


class Search(NamedTuple):
    """`targets` holds each term's number of tokens, and then their hashes."""

    finds: bool
    targets: Array
    logits: Array  # a transformer's, for each token of each text, to add to the recurrence's
    found: Array


@subroutine
def list_aspects(
    data: bytes,
    network: Network,
    work: Workspace,
    search: Search,
    text: tuple[int, int, int, int],
    size: int,
) -> int:
    """Add those of a text: its number, first byte, first logit and token count. Returns how many
    have been found in all, of which those that `found` has no room for are not written.
    """
    number, byte, logit, count = text
    room, tokens, stride, point, marked_until = work.states, work.tokens, stride_of(network), 0, 0
    write_aspect_logits(network, room, count)
    for at in range(stride, (count + 1) * stride if len(search.logits) else 0, stride):
        for output in range(ASPECT_OUTPUTS):
            room[at + _LOGITS + output] += search.logits[logit]
            logit += 1
    for first in range(count):
        marked = first
        if search.finds and first >= marked_until:
            marked = marked_until = _end_of_run(work, stride, first, count)
        last = _next_end(search.targets, tokens, first, first, marked, count)
        while last > first and size <= len(data):  # more could only be of overlapping targets
            point, byte = point + code_points(data, byte, tokens[first].start), tokens[first].start
            if size < len(search.found):
                aspect = search.found[size]
                aspect.text, aspect.start = number, point
                aspect.end = point + code_points(data, byte, tokens[last - 1].end)
                aspect.key = SEED
                for token in tokens[first:last]:
                    aspect.key = mix(aspect.key, token.hash)
                _rate(room, stride, first, last, aspect)
            size, last = size + 1, _next_end(search.targets, tokens, first, last, marked, count)
    return size


@inline
def _end_of_run(work: Workspace, stride: int, first: int, count: int) -> int:
    for number in range(first, count):
        token = work.tokens[number]
        inside = work.states[np.uint64((number + 1) * stride + _LOGITS + _INSIDE)]
        if not inside > 0 or token.kind != WORD or (number > first and token.gap & PAUSE):
            return number
    return count


@inline
def _next_end(
    targets: Array, tokens: Array, first: int, after: int, marked: int, count: int
) -> int:
    """The nearest end beyond `after` of an aspect that starts at `first`; or else `first`."""
    nearest, at = marked if marked > after else first, 0
    while at < len(targets):
        length = targets[at]
        fits = after < first + length <= (count if nearest == first else nearest)
        for place in range(length if fits else 0):
            token = tokens[first + place]
            if token.hash != targets[at + 1 + place] or (place and token.gap & SENTENCE):
                fits = False
                break
        nearest, at = first + length if fits else nearest, at + 1 + length
    return nearest


@inline
def _rate(room: Array, stride: int, first: int, last: int, aspect: np.record) -> None:
    total = filled(load(room, 0), 0)
    for number in range(first, last):
        total = total + load(room, (number + 1) * stride + _LOGITS)
    chances = softmax(total / (last - first))
    negative, neutral, positive = lane(chances, 0), lane(chances, 1), lane(chances, 2)
    best = max(negative, neutral, positive)
    aspect.choice = 0 if negative == best else 1 if neutral == best else 2
    aspect.score, aspect.confidence = rounded(positive - negative), rounded(best)
