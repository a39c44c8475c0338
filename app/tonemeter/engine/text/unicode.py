"""Characters: reading and writing UTF-8, and their kinds and normal forms in Unicode 18.0.0.

The table's first `SIZE` items are entries, `value << 8 | length << 4 | kind`, by code point.
`length` counts the code points of the normal form: decomposed, in lower case, with one apostrophe.
`value` is that form if the length is 1, and otherwise where it starts later in the table.
"""

import functools
from html.entities import name2codepoint
from pathlib import Path

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find, index_constants
from tonemeter.engine.hashing import SEED, hash_characters, mix
from tonemeter.engine.native.intrinsics import usually
from tonemeter.engine.native.jit import inline, subroutine

FILE = Path(__file__).with_name("unicode.npz")
SIZE = 0x20000
GROWTH = 2  # a normal form has at most this many code points for each byte read
TERMINATOR = 0xFF  # ends each text, as no UTF-8 holds this byte
LOWER_CASE = 0x20  # the bit that makes an ASCII letter small

# The kinds of character. Code compares them by this order.
LETTER, DIGIT, JOINER, IDEOGRAPH, PICTOGRAPH, SYMBOL, SPACE, END = range(8)

_LAST_IDEOGRAPH = 0x3FFFF
_ENTITIES = name2codepoint | {"apos": ord("'")}
_ENTITY_INDEX = index_constants({hash_characters(name): point for name, point in _ENTITIES.items()})
_LONGEST_ENTITY = 10
_AMPERSAND, _SEMICOLON, _HASH, _ZERO, _NINE, _A, _F, _X = b"&;#09afx"


@functools.cache
def load_unicode_table() -> Array:
    with np.load(FILE) as stored:
        return np.cumsum(stored["steps"], dtype=np.int32)


@inline
def kind_of(entry: int) -> int:
    return entry & 15


@inline
def starts_word(entry: int) -> bool:
    return kind_of(entry) <= DIGIT


@inline
def is_in_word(entry: int) -> bool:
    return kind_of(entry) <= JOINER


@inline
def length_of(entry: int) -> int:
    return entry >> 4 & 15


@inline
def value_of(entry: int) -> int:
    return entry >> 8


@inline
def read(data: bytes, at: int, unicode: Array) -> tuple[int, int]:
    """The entry of the character or HTML entity at a position, and the position after it."""
    byte = data[np.uint64(at)]
    if usually(byte < 0x80 and byte != _AMPERSAND):
        return np.int64(unicode[byte]), at + 1  # type: ignore[return-value]
    return (END, at) if byte == TERMINATOR else _read_longer(data, at, unicode)


@subroutine
def _read_longer(data: bytes, at: int, unicode: Array) -> tuple[int, int]:
    point, after = _entity(data, at) if data[at] == _AMPERSAND else _decode(data, at)
    if point < SIZE:
        return np.int64(unicode[point]), after  # type: ignore[return-value]
    return (point << 8 | 1 << 4 | IDEOGRAPH) if point <= _LAST_IDEOGRAPH else JOINER, after


@inline
def _decode(data: bytes, at: int) -> tuple[int, int]:
    length = 2 if data[at] < 0xE0 else 3 if data[at] < 0xF0 else 4
    point = data[at] & (0x7F >> length)
    for position in range(at + 1, at + length):
        point = point << 6 | data[position] & 0x3F
    return point, at + length


@inline
def write(point: int, letters: Array, at: int) -> int:
    """Write a code point as UTF-8. Returns the position after it."""
    if point < 0x80:
        letters[np.uint64(at)] = point
        return at + 1
    more = 1 if point < 0x800 else 2 if point < 0x10000 else 3
    letters[np.uint64(at)] = 0xFF80 >> more | point >> 6 * more
    for part in range(1, more + 1):
        letters[np.uint64(at + part)] = 0x80 | point >> 6 * (more - part) & 0x3F
    return at + more + 1


@inline
def starts_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@subroutine
def _entity(data: bytes, at: int) -> tuple[int, int]:
    end, name = at + 1, SEED
    while data[end] != _SEMICOLON:
        if data[end] == TERMINATOR or end - at > _LONGEST_ENTITY:
            return _AMPERSAND, at + 1
        name = mix(name, data[end])
        end += 1
    point = _number(data, at + 2, end) if data[at + 1] == _HASH else find(_ENTITY_INDEX, name)
    return (point, end + 1) if point > 0 else (_AMPERSAND, at + 1)


@inline
def _number(data: bytes, start: int, end: int) -> int:
    base = 16 if data[start] | LOWER_CASE == _X else 10
    number = 0
    for at in range(start + (base == 16), end):
        if _ZERO <= data[at] <= _NINE:
            number = number * base + data[at] - _ZERO
        elif base == 16 and _A <= data[at] | LOWER_CASE <= _F:
            number = number * base + (data[at] | LOWER_CASE) - _A + 10
        else:
            return MISSING
    return number
