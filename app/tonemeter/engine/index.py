"""Hashes, and the table that finds a hash's number.

The table uses open addressing. A slot is `MISSING`, or holds a key's low 39 bits above a 24-bit
number. The key's high bits choose where probing starts, so they tell keys apart too.
"""

from collections.abc import Iterable

import numpy as np

from tonemeter.bundle.graph import KIND_SHIFT, MAX_KEYS
from tonemeter.engine.jit import Array, inline, kernel

HASH_BITS = KIND_SHIFT
HASH_MASK = (1 << HASH_BITS) - 1
SEED = 0x0B5A_D4EC_EDA1_CE2A
MULTIPLIER = 0x09E3_779B_97F4_A7C1

MISSING = -1
NUMBER_BITS = MAX_KEYS.bit_length() - 1
CHECK_MASK = (1 << 39) - 1
HOME_SHIFT = 34


@inline
def mix(state: int, value: int, multiplier: int = MULTIPLIER) -> int:
    # Unsigned, because numba lets the compiler assume that signed products never overflow.
    product = np.multiply(np.uint64(state ^ value), np.uint64(multiplier))
    return np.int64(product & np.uint64(HASH_MASK))  # type: ignore[return-value]


def hash_of(spelling: str) -> int:
    """The hash that the tokeniser gives to a token of this folded spelling."""
    state = SEED
    for character in spelling:
        state = mix(state, ord(character))
    return int(state)


@inline
def home(slots: Array, key: int) -> int:
    return (key >> HOME_SHIFT) & (len(slots) - 1)


@inline
def find(slots: Array, key: int) -> int:
    """The number of a key, or `MISSING`."""
    at = home(slots, key)
    while True:
        slot: int = slots[np.uint64(at)]
        # One branch for a hit and a miss alike, as the processor cannot guess which it will be.
        if min(np.uint64((slot >> NUMBER_BITS) ^ (key & CHECK_MASK)), np.uint64(~slot)) == 0:
            return slot & (MAX_KEYS - 1) | slot >> 63
        at = (at + 1) & (len(slots) - 1)


@inline
def _insert(keys: Array, slots: Array) -> None:
    for number in range(len(keys)):
        at = home(slots, keys[number])
        while slots[at] != MISSING:
            at = (at + 1) & (len(slots) - 1)
        slots[at] = (keys[number] & CHECK_MASK) << NUMBER_BITS | number


def _empty(keys: int, room: int) -> Array:
    return np.full(1 << (room * keys).bit_length(), MISSING, np.int64)


@kernel
def _fill(keys: Array, slots: Array) -> None:
    _insert(keys, slots)


def index_keys(keys: Array) -> Array:
    """A table that numbers distinct keys in the order given."""
    slots = _empty(len(keys), room=3)
    _fill(keys, slots)
    return slots


def index_spellings(spellings: Iterable[str]) -> Array:
    """The same for a few constant words, made without compiling anything."""
    keys = np.array([hash_of(spelling) for spelling in spellings])
    slots = _empty(len(keys), room=16)
    _insert(keys, slots)
    return slots
