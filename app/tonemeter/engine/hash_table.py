"""The table that finds a key's number.

It is a row of buckets, each one cache line of int32: the low halves of seven keys, a count, their
seven numbers, and what any other key gets. That is `MISSING`, or `SPILLED` if a key found the
bucket full and went on to the next. The rest of a key's hash chooses its bucket. About one
unknown key in a billion is taken for a known one.
"""

from collections.abc import Mapping

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.graph import KIND_SHIFT
from tonemeter.engine.native.intrinsics import CACHE_LINE, aligned_zeros, place_among_seven, usually
from tonemeter.engine.native.jit import inline, kernel

MISSING = -1

_SPILLED = -2
_PLACES = _COUNT = 7
_NUMBERS = 8
_HOME_BITS = KIND_SHIFT - 32


@inline
def home(table: Array, key: int) -> int:
    share = key >> 32 & (1 << _HOME_BITS) - 1
    return (share * (len(table) // CACHE_LINE) >> _HOME_BITS) * CACHE_LINE


@inline
def find(table: Array, key: int) -> int:
    """The number of a key, or `MISSING`. A hit and a miss take the same branches."""
    at = home(table, key)
    while True:
        number: int = table[np.uint64(at + _NUMBERS + place_among_seven(table, at, key))]
        if usually(number != _SPILLED):
            return number
        at = (at + CACHE_LINE) % len(table)


@inline
def _insert(keys: Array, numbers: Array, table: Array) -> None:
    for item in range(len(keys)):
        at = home(table, keys[item])
        while table[at + _COUNT] == _PLACES:
            table[at + _NUMBERS + _PLACES] = _SPILLED
            at = (at + CACHE_LINE) % len(table)
        place = at + table[at + _COUNT]
        table[place], table[place + _NUMBERS] = np.int32(keys[item]), numbers[item]
        table[at + _COUNT] += 1


def _empty(buckets: int) -> Array:
    table = aligned_zeros(buckets * CACHE_LINE, np.int32)
    table.reshape(buckets, CACHE_LINE)[:, _NUMBERS:] = MISSING
    return table


@kernel
def _fill(keys: Array, numbers: Array, table: Array) -> None:
    _insert(keys, numbers, table)


def index_keys(keys: Array, numbers: Array | None = None) -> Array:
    """A table that gives distinct keys their int32 `numbers`, or else numbers them in order."""
    table = _empty(len(keys) // 3 + 1)
    _fill(keys, np.arange(len(keys), dtype=np.int32) if numbers is None else numbers, table)
    return table


def index_constants(numbers: Mapping[int, int]) -> Array:
    """The same for a few constant words, made without compiling anything."""
    table = _empty(1 << (len(numbers) // 3).bit_length())
    _insert(np.array([*numbers]), np.array([*numbers.values()]), table)
    return table
