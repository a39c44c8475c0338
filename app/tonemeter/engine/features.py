"""The one featuriser: from a text to its distinct features and their counts.

A feature's key is its kind above a hash, so sorted keys are grouped by kind. A text takes two
steps, `sight` and `recognise`; the first starts to fetch from memory what the second needs.
"""

from typing import Any, NamedTuple

import numpy as np

from tonemeter.bundle import Kind, Reading
from tonemeter.bundle.graph import KIND_SHIFT
from tonemeter.engine import tokenizer
from tonemeter.engine.alphabet import load_alphabet, starts_character
from tonemeter.engine.hashing import SEED, key_of, word_key
from tonemeter.engine.index import MISSING, find, home, index_keys
from tonemeter.engine.jit import Array, allocator, inline, step
from tonemeter.engine.machine import prefetch
from tonemeter.engine.scopes import emphasise, mark_scopes
from tonemeter.engine.sheet import Sheet, blank_sheet
from tonemeter.engine.tally import new_salt, tally
from tonemeter.engine.tokenizer import tokenize

SHORTEST_PIECE, LONGEST_PIECE = 2, 5
LONGEST_SPELLED_WORD = 32
PIECES_PER_LETTER = LONGEST_PIECE - SHORTEST_PIECE + 1

_PIECE, _WORD, _NEGATED, _BIGRAM, _TRIGRAM = map(int, Kind)
_EDGE = ord(" ")


class Reader(NamedTuple):
    """A `Reading` and a vocabulary, as kernels take them."""

    alphabet: Array
    buckets: Array
    order: int
    negation: bool
    contrast: bool
    pieces: bool
    emphasis: bool
    salt: int


def make_reader(reading: Reading, keys: Array) -> Reader:
    switches = reading.negation, reading.contrast, reading.pieces, reading.emphasis
    return Reader(load_alphabet(), index_keys(keys), reading.order, *switches, new_salt())


class Sighted(NamedTuple):
    """A text whose n-grams are on the sheet. The first of them are its tokens, one by one."""

    next_text: int
    tokens: int
    ngrams: int


class Totals(NamedTuple):
    """What was known of a sighted text."""

    sightings: int  # those of pieces follow the n-grams
    features: int
    words: int
    known_words: int


@allocator
def sheet_for(reader: Reader, length: int) -> Sheet:
    return blank_sheet(length, reader.order + 2 * PIECES_PER_LETTER * reader.pieces)


@inline
def sight(data: bytes, at: int, reader: Reader, sheet: Sheet) -> Sighted:
    """The first step: list a text's tokens and n-grams. It leaves the sheet's features alone."""
    count, next_text = tokenize(data, at, reader.alphabet, sheet)
    tokens, total = sheet.tokens, count
    if reader.negation or reader.contrast:
        mark_scopes(tokens, count, reader.negation, reader.contrast)
    if reader.emphasis:
        emphasise(tokens, count)
    for last in range(count):
        token = tokens[last]
        key = word_key(_WORD + token.negated, token.hash)
        _sight(reader, sheet.sightings[last], key, token.weight, last)
        if reader.order > 1 and last > 0:
            before = tokens[np.uint64(last - 1)]
            key = key_of(_BIGRAM, before.hash, token.hash)
            _sight(reader, sheet.sightings[np.uint64(total)], key, token.weight, last)
            total += token.pause != tokenizer.SENTENCE
            if reader.order > 2 and last > 1:
                key = key_of(_TRIGRAM, tokens[np.uint64(last - 2)].hash, key)
                _sight(reader, sheet.sightings[np.uint64(total)], key, token.weight, last)
                total += max(token.pause, before.pause) != tokenizer.SENTENCE
    return Sighted(next_text, count, total)


@inline
def recognise(reader: Reader, sheet: Sheet, sighted: Sighted) -> Totals:
    """The second step: look the sightings up, and tally those that are known."""
    _, count, ngrams = sighted
    _look_up(reader, sheet.sightings[:ngrams])
    words, known_words = 0, 0
    for number in range(count):
        words += sheet.tokens[number].kind != tokenizer.MARK
        known_words += is_word_known(sheet, number)
    sightings = ngrams
    for number in range(count if reader.pieces and known_words < words else 0):
        if sheet.sightings[number].row == MISSING:
            sightings = sight_pieces(reader, sheet, number, sightings)
    _look_up(reader, sheet.sightings[ngrams:sightings])
    features = tally(sheet, sightings, reader.salt)
    return Totals(sightings, features, words, known_words)


@inline
def is_word_known(sheet: Sheet, number: int) -> bool:
    row, kind = sheet.sightings[number].row, sheet.tokens[number].kind
    return bool((row != MISSING) & (kind != tokenizer.MARK))


@step
def sight_pieces(reader: Reader, sheet: Sheet, number: int, total: int) -> int:
    """List the character n-grams of a word with a space at each edge. Returns the new total."""
    token, letters, length = sheet.tokens[number], sheet.letters, 0
    for at in range(token.letters_start, token.letters_end):
        length += starts_character(letters[at])
    if token.kind != tokenizer.WORD or length > LONGEST_SPELLED_WORD:
        return total
    start = token.letters_start - 1
    while start < token.letters_end:
        state, at = SEED, start
        for size in range(1, LONGEST_PIECE + 1):
            character, at = _character(token, letters, at)
            state = key_of(_PIECE, state, character)
            if size >= SHORTEST_PIECE:
                _sight(reader, sheet.sightings[total], state, token.weight, number)
                total += 1
            if at > token.letters_end:
                break
        start = _character(token, letters, start)[1]
    return total


@inline
def _character(token: Any, letters: Array, at: int) -> tuple[int, int]:
    """The bytes of a word's character as one number, and the position after them."""
    if not token.letters_start <= at < token.letters_end:
        return _EDGE, at + 1
    character = 0
    while not character or (
        at < token.letters_end and not starts_character(letters[np.uint64(at)])
    ):
        character, at = character << 8 | letters[np.uint64(at)], at + 1
    return character, at


@inline
def _sight(reader: Reader, sighting: Any, key: int, weight: float, last: int) -> None:
    sighting.key, sighting.weight, sighting.last_token = key, weight, last
    prefetch(reader.buckets, home(reader.buckets, key))


@inline
def _look_up(reader: Reader, sightings: Array) -> None:
    for number in range(len(sightings)):
        sightings[number].row = find(reader.buckets, sightings[number].key)


@inline
def first_token(sighting: Any) -> int:
    return int(sighting.last_token - max(0, (sighting.key >> KIND_SHIFT) - _NEGATED))
