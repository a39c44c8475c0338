"""Room for the work on one text, which the next text uses again.

A `TOKEN` spans `data[start:end]`, and has its normalised spelling in `letters`, in UTF-8.
`gap` says what lay between it and the token before, and `role` what the rules know of it; see
`tokenizer/tokens.py`. The two tokens of a contraction (`is` and `not` for `isn't`) share one span.

An `OCCURRENCE` is one occurrence of a feature. A text's first occurrences are its tokens, in order.
Once it is looked up, `row` is its number in the vocabulary, or `MISSING`.

A `FEATURE` is a distinct row and its count, which was added up in a `SLOT` of a hash table.
"""

from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hashing import STRIDE
from tonemeter.engine.native.intrinsics import CACHE_LINE, clear
from tonemeter.engine.native.jit import allocator, inline
from tonemeter.engine.text.unicode import GROWTH

TOKEN = np.dtype(
    [
        ("hash", np.int64),
        ("start", np.int64),
        ("end", np.int64),
        ("letters_start", np.int32),
        ("letters_end", np.int32),
        ("weight", np.float32),
        ("negated", np.bool_),
        ("kind", np.int8),
        ("gap", np.int8),
        ("role", np.int8),
    ],
    align=True,
)
OCCURRENCE = np.dtype(
    [("key", "i8"), ("weight", "f4"), ("row", "i4"), ("last_token", "i8")], align=True
)
FEATURE = np.dtype([("row", "i4"), ("count", "f4"), ("slot", "u4")], align=True)
SLOT = np.dtype([("name", "i4"), ("count", "f4")], align=True)

CLEAN_SLOTS = 2048  # these are zero between texts, and only a long text touches the rest

_SIZES = tuple(kind.itemsize for kind in (TOKEN, OCCURRENCE, SLOT, FEATURE))


class Workspace(NamedTuple):
    tokens: Array
    occurrences: Array
    slots: Array
    features: Array
    states: Array  # the recurrence's
    letters: Array


@inline
def slots_for(occurrences: int) -> int:
    """A power of two: sparse while that fits the cache, as collisions are slow."""
    size = 512
    while size < max(2 * occurrences, min(8 * occurrences, CLEAN_SLOTS)):
        size *= 2
    return size


@allocator
def new_workspace(length: int, occurrences_per_byte: int, states_per_byte: int) -> Workspace:
    """Few allocations: glibc would hand many back to the system, to be faulted in each time.

    So it does with any of over 32 MiB, which is why the states have one of their own.
    """
    most = (length + 1) * occurrences_per_byte
    tokens = _SIZES[0] * (length + 1)
    occurrences = tokens + _SIZES[1] * most
    slots = occurrences + _SIZES[2] * slots_for(most)
    features = slots + _SIZES[3] * (most + 1)
    room: Any = np.empty(features + 4 * GROWTH * length + 2 * STRIDE, np.uint8)
    states = np.empty(states_per_byte * (length + 2) + CACHE_LINE, np.float32)
    aligned = -np.int64(states.ctypes.data) % (4 * CACHE_LINE) // 4
    work = Workspace(
        room[:tokens].view(TOKEN),
        room[tokens:occurrences].view(OCCURRENCE),
        room[occurrences:slots].view(SLOT),
        room[slots:features].view(FEATURE),
        states[aligned:],
        room[features:],
    )
    clear(work.slots, min(len(work.slots), CLEAN_SLOTS))
    return work
