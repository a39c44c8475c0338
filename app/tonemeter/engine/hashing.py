"""The hashes of spellings and of features. They are part of the bundle format."""

from typing import Any

import numpy as np

from tonemeter.bundle.graph import KIND_SHIFT
from tonemeter.engine.native.intrinsics import eight_bytes, multiply_mix, usually
from tonemeter.engine.native.jit import inline

SEED = 0
STRIDE = 16  # bytes hashed at a time; a spelling needs this much room after it

_LEFT, _RIGHT = 0x2545_F491_4F6C_DD1D, 0x5851_F42D_4C95_7F2D
_HASH_MASK = (1 << KIND_SHIFT) - 1
# Row `n` is two numbers that keep the first `n` bytes of a stride.
_KEEP = (np.tri(STRIDE + 1, STRIDE, -1, np.uint8) * 0xFF).view(np.int64)


@inline
def mix(state: int, value: int) -> int:
    mixed: int = multiply_mix(state ^ _LEFT, value ^ _RIGHT)
    return mixed


@inline
def key_of(kind: int, state: int, value: int) -> int:
    return kind << KIND_SHIFT | mix(state, value) & _HASH_MASK


@inline
def word_key(kind: int, word: int) -> int:
    """A word's hash is mixed already, and only has to differ by kind."""
    return kind << KIND_SHIFT | (word ^ kind * _LEFT) & _HASH_MASK


@inline
def hash_letters(letters: Any, first: int, last: int) -> int:
    """The hash of the UTF-8 spelling in `letters[first:last]`."""
    state = SEED
    while not usually(last - first <= STRIDE):
        state = mix(eight_bytes(letters, first) ^ state, eight_bytes(letters, first + 8))
        first += STRIDE
    keep = _KEEP[np.uint64(last - first)]
    low, high = eight_bytes(letters, first) & keep[0], eight_bytes(letters, first + 8) & keep[1]
    return mix(low ^ state, high)


def hash_spelling(spelling: str) -> int:
    """The hash that the tokeniser gives to a token of this normalised spelling."""
    letters = spelling.encode()
    return hash_letters(letters, 0, len(letters))


def hash_characters(spelling: str) -> int:
    """The hash that a kernel reaches by mixing in one character at a time."""
    state = SEED
    for character in spelling:
        state = mix(state, ord(character))
    return state
