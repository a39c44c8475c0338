"""Reading a word: its letters, and then what a stretch, a contraction or a link makes of it."""

from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find, index_constants
from tonemeter.engine.hashing import hash_letters, hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.lexicon import english_frequency
from tonemeter.engine.text.tokenizer.symbols import link_end
from tonemeter.engine.text.tokenizer.tokens import (
    FIRST_CONTRACTION,
    LOOSE_NOT,
    REWRITTEN,
    WORD,
    WWW,
    Scanner,
    close,
    is_digit,
    open_next,
    rewrite,
    wide,
)
from tonemeter.engine.text.unicode import (
    DIGIT,
    LETTER,
    is_in_word,
    kind_of,
    length_of,
    read,
    starts_word,
    value_of,
    write,
)
from tonemeter.engine.text.word_lists import STEMS

NO_LIMIT = 1 << 62

_NOT = REWRITTEN.index("not")
_STEMS = index_constants({hash_spelling(s): REWRITTEN.index(verb) for s, verb in STEMS.items()})
_APOSTROPHE, _DOT, _COLON, _SLASH, _I = b"'.:/i"
_DOT_ABOVE = ord("\N{COMBINING DOT ABOVE}")
_WWW_LENGTH = len("www")
_LONGEST_STRETCHED = 24
_MOST_STRETCHES = 4
_FAVOUR_DOUBLE = 17  # tenths of a Zipf: "tooo" is "too", though "to" is commoner


@inline
def finish_word(scanner: Scanner, at: int, first: int, last: int, limit: int) -> tuple[int, int]:
    """Read on from a word's plain opening. Returns its end, and that of its letters."""
    data, unicode, letters = scanner.data, scanner.unicode, scanner.letters
    previous = wide(letters[np.uint64(last - 1)] if last > first else 0)
    before = wide(letters[np.uint64(last - 2)] if last > first + 1 else 0)
    stretches = 0  # a bit for each letter after which more of the same were dropped
    while at < limit:
        entry, after = read(data, at, unicode)
        if not is_in_word(entry) and not _joins(data, entry, after, unicode, previous):
            break
        for part in range(length_of(entry)):
            point = value_of(entry) if length_of(entry) == 1 else unicode[value_of(entry) + part]
            if (point ^ previous) | (point ^ before) == 0 and kind_of(entry) != DIGIT:
                stretches |= (point < 0x80) << min(last - 1 - first, _LONGEST_STRETCHED)
            elif point != _DOT_ABOVE or previous != _I:
                last, previous, before = write(point, letters, last), point, previous
        at = after
    if stretches and 2 < last - first <= _LONGEST_STRETCHED:
        last = _unstretch(scanner.lexicon, letters, first, last, stretches)
    return at, last


@inline
def _joins(data: bytes, entry: int, after: int, unicode: Array, previous: int) -> bool:
    """Whether a symbol lies within a word, as in `it's`, `3.5` and `9/10`."""
    is_apostrophe = value_of(entry) == _APOSTROPHE
    if is_apostrophe or (is_digit(previous) and value_of(entry) in (_DOT, _SLASH)):
        return kind_of(read(data, after, unicode)[0]) == (LETTER if is_apostrophe else DIGIT)
    return False


@subroutine
def _unstretch(lexicon: Array, letters: Array, first: int, last: int, stretches: int) -> int:
    """Make single those doubled letters that give the likeliest English word. Returns the end."""
    best, highest, singles = 0, 0, stretches
    for _ in range(1 << _MOST_STRETCHES):
        end = _without(letters, first, last, singles, last)
        frequency = english_frequency(lexicon, hash_letters(letters, last, end))
        if frequency and frequency + _FAVOUR_DOUBLE * (end - last) > highest:
            best, highest = singles, frequency + _FAVOUR_DOUBLE * (end - last)
        if not singles:
            break
        singles = singles - 1 & stretches  # the next subset
    return _without(letters, first, last, best, first)


@inline
def _without(letters: Array, first: int, last: int, dropped: int, to: int) -> int:
    for at in range(first, last):
        letters[to] = letters[at]
        to += 1 - (dropped >> at - first & 1)
    return to


@subroutine
def split_or_drop(scanner: Scanner, count: int) -> tuple[int, int]:
    """Split a contraction, or drop a link. Returns the end, and the number of tokens left."""
    token, letters = scanner.tokens[count], scanner.letters
    if token.role < WWW:
        return token.end, 1
    if token.role < LOOSE_NOT:
        if _opens_link(scanner, token):
            return link_end(scanner.data, token.end, scanner.unicode), 0
        return token.end, 1
    if token.role == LOOSE_NOT:
        stem = scanner.tokens[max(0, count - 1)]
        verb = find(_STEMS, stem.hash)
        if count and not token.gap and verb != MISSING:
            rewrite(stem, letters, verb, WORD, stem.end)
            token.letters_start = stem.letters_end
        rewrite(token, letters, _NOT, WORD, token.end)
        return token.end, 1
    rewrite(token, letters, token.role - FIRST_CONTRACTION, WORD, token.end)
    rewrite(open_next(scanner.tokens, count + 1, token.start), letters, _NOT, WORD, token.end)
    return token.end, 2


@inline
def _opens_link(scanner: Scanner, token: Any) -> bool:
    data, at = scanner.data, token.end
    if token.role == WWW:
        has_host = data[at] == _DOT and starts_word(read(data, at + 1, scanner.unicode)[0])
        return bool(has_host and at - token.start >= _WWW_LENGTH)
    return bool(data[at] == _COLON and data[at + 1] == _SLASH)


@subroutine
def read_word(scanner: Scanner, token: Any, limit: int) -> None:
    """Read the word that a token has been opened for, as far as a limit."""
    first = wide(token.letters_start)
    end, last = finish_word(scanner, token.start, first, first, limit)
    close(token, scanner.letters, last, WORD, end)
