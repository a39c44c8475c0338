"""The one featuriser: from a text to its distinct features and their counts.

A feature's key is its kind above a hash, so sorted keys are grouped by kind. Each time that a
feature occurs is a `SIGHTING`, which covers tokens `first` to `last`. Sightings of one key add
their weights into one `FEATURE`, whose `row` is the key's number in the vocabulary, or `MISSING`.
"""

import secrets
from typing import Any, NamedTuple

import numpy as np

from tonemeter.bundle import Kind, Reading
from tonemeter.engine import tokenizer
from tonemeter.engine.alphabet import load_alphabet
from tonemeter.engine.index import (
    HASH_BITS,
    HOME_SHIFT,
    MISSING,
    SEED,
    find,
    home,
    index_keys,
    index_spellings,
    mix,
)
from tonemeter.engine.jit import Array, allocator, inline, step
from tonemeter.engine.lanes import prefetch
from tonemeter.engine.spellings import CONCESSIONS, CONTRASTS, LIMITERS, NEGATORS, SHIFTERS
from tonemeter.engine.tokenizer import Tokens, room_for_tokens, tokenize

SIGHTING = np.dtype(
    [("key", "i8"), ("weight", "f4"), ("feature", "i4"), ("first", "i4"), ("last", "i4")],
    align=True,
)
FEATURE = np.dtype([("key", "i8"), ("count", "f4"), ("row", "i4")], align=True)

NEGATION_SCOPE = 4
CONCEDED_WEIGHT = 0.5
SHORTEST_PIECE, LONGEST_PIECE = 2, 5
LONGEST_SPELLED_WORD = 32
PIECES_PER_LETTER = LONGEST_PIECE - SHORTEST_PIECE + 1

_PIECE, _WORD, _NEGATED, _BIGRAM, _TRIGRAM = map(int, Kind)
_CUE_LISTS = NEGATORS, SHIFTERS, LIMITERS, CONCESSIONS, CONTRASTS
_NEGATOR, _SHIFTER, _LIMITER, _CONCESSION, _CONTRAST, _NO_CUE = range(6)
_CUE_INDEX = index_spellings(word for words in _CUE_LISTS for word in words)
_CUES = np.array([cue for cue, words in enumerate(_CUE_LISTS) for _ in words])
_UNSEEN = np.iinfo(np.int32).max
_EDGE = ord(" ")


class Reader(NamedTuple):
    """A `Reading` and a vocabulary, as kernels take them."""

    alphabet: Array
    slots: Array
    order: int
    negation: bool
    contrast: bool
    pieces: bool
    salt: int  # secret, so that no text can be built to collide in `_tally`


def make_reader(reading: Reading, keys: Array) -> Reader:
    switches = reading.negation, reading.contrast, reading.pieces
    salt = secrets.randbits(62) | 1 << 62 | 1
    return Reader(load_alphabet(), index_keys(keys), reading.order, *switches, salt)


class Sheet(NamedTuple):
    """Room for the work on one text."""

    tokens: Tokens
    sightings: Array
    features: Array
    seen: Array


class Totals(NamedTuple):
    """How much of a sheet a text filled."""

    next_text: int
    tokens: int
    phrases: int  # sightings of words and n-grams; those of pieces follow
    sightings: int
    features: int
    words: int
    known_words: int


@allocator
def blank_sheet(reader: Reader, length: int) -> Sheet:
    most = (length + 1) * (reader.order + 2 * PIECES_PER_LETTER * reader.pieces)
    seen = np.empty(_tally_size(most), np.int32)
    return Sheet(room_for_tokens(length), np.empty(most, SIGHTING), np.empty(most, FEATURE), seen)


@inline
def key_of(kind: int, state: int) -> int:
    return kind << HASH_BITS | mix(state ^ state >> 29, kind)


@inline
def featurize(data: bytes, at: int, reader: Reader, sheet: Sheet) -> Totals:
    """Fill the sheet for the text that starts at a position."""
    count, next_text = tokenize(data, at, reader.alphabet, sheet.tokens)
    if reader.negation or reader.contrast:
        _mark_scopes(sheet.tokens.items, count, reader.negation, reader.contrast)
    phrases = _sight_phrases(sheet.tokens.items, count, reader.order, sheet.sightings)
    features = _tally(reader, sheet, 0, phrases, 0)
    sightings, words, known_words = phrases, 0, 0
    for number in range(count):
        token = sheet.tokens.items[number]
        is_known = is_word_known(sheet, number)
        words += token.kind != tokenizer.MARK
        known_words += is_known
        if reader.pieces and not is_known and token.kind == tokenizer.WORD:
            sightings = sight_pieces(sheet, number, sightings)
    if sightings > phrases:
        features = _tally(reader, sheet, phrases, sightings, features)
    return Totals(next_text, count, phrases, sightings, features, words, known_words)


@inline
def is_word_known(sheet: Sheet, number: int) -> bool:
    row = sheet.features[np.uint32(sheet.sightings[number].feature)].row
    return bool((row != MISSING) & (sheet.tokens.items[number].kind != tokenizer.MARK))


@step
def _mark_scopes(tokens: Array, count: int, negation: bool, contrast: bool) -> None:
    """Mark the words that a negator governs, and weigh down those that are conceded."""
    scope, opening, conceding = 0, 0, False
    for number in range(count):
        token = tokens[number]
        if token.pause != tokenizer.NO_PAUSE or token.kind != tokenizer.WORD:
            scope, conceding = 0, False
        found = find(_CUE_INDEX, token.hash)
        cue = _NO_CUE if found == MISSING else _CUES[found]
        if token.pause == tokenizer.SENTENCE and cue != _CONTRAST:
            opening = number
        if conceding:
            token.weight = CONCEDED_WEIGHT
        token.negated = (scope > 0) & (cue != _NEGATOR) & (cue != _CONTRAST)
        if cue == _NO_CUE:
            scope -= 1
        elif cue == _NEGATOR or (cue == _SHIFTER and scope <= 0):
            scope = NEGATION_SCOPE * negation
        else:
            scope, conceding = 0, conceding or (contrast and cue == _CONCESSION)
        if contrast and cue == _CONTRAST:
            for earlier in range(opening, number):
                tokens[earlier].weight = CONCEDED_WEIGHT
            opening = number


@inline
def _sight(sighting: Any, key: int, weight: float, first: int, last: int) -> None:
    sighting.key, sighting.weight, sighting.first, sighting.last = key, weight, first, last


@inline
def _sight_phrases(tokens: Array, count: int, order: int, sightings: Array) -> int:
    """List each token, and then the n-grams of each length that lie within a sentence."""
    for last in range(count):
        token = tokens[last]
        _sight(sightings[last], key_of(_WORD + token.negated, token.hash), token.weight, last, last)
    total = count
    for last in range(1, count if order > 1 else 0):
        token, before = tokens[last], tokens[last - 1]
        pair = mix(before.hash, SEED) ^ token.hash
        _sight(sightings[np.uint64(total)], key_of(_BIGRAM, pair), token.weight, last - 1, last)
        total += token.pause != tokenizer.SENTENCE
        if order > 2 and last > 1:
            key = key_of(_TRIGRAM, mix(pair, SEED) ^ tokens[last - 2].hash)
            _sight(sightings[np.uint64(total)], key, token.weight, last - 2, last)
            total += max(token.pause, before.pause) != tokenizer.SENTENCE
    return total


@step
def sight_pieces(sheet: Sheet, number: int, total: int) -> int:
    """List the character n-grams of a word with a space at each edge. Returns the new total."""
    token = sheet.tokens.items[number]
    if token.last - token.first > LONGEST_SPELLED_WORD:
        return total
    for start in range(token.first - 1, token.last):
        state = SEED
        for at in range(start, min(start + LONGEST_PIECE, token.last + 1)):
            inside = token.first <= at < token.last
            state = mix(state, sheet.tokens.letters[at] if inside else _EDGE)
            if at - start + 1 >= SHORTEST_PIECE:
                _sight(sheet.sightings[total], key_of(_PIECE, state), token.weight, number, number)
                total += 1
    return total


@inline
def _tally_size(sightings: int) -> int:
    """A power of two: sparse while that fits the cache, as collisions cost more than clearing."""
    size = 64
    while size < 2 * sightings or size < min(16 * sightings, 4096):
        size *= 2
    return size


@inline
def _tally(reader: Reader, sheet: Sheet, start: int, stop: int, known: int) -> int:
    """Add some sightings to the `known` features, and look the new ones up. Returns the total."""
    features, seen, total = sheet.features, sheet.seen, known
    mask = _tally_size(stop - start) - 1
    for at in range(mask + 1):
        seen[at] = _UNSEEN
    for number in range(start, stop):
        sighting = sheet.sightings[np.uint64(number)]
        key = sighting.key
        prefetch(reader.slots, home(reader.slots, key))
        # The key is put in the next free feature, and then found there unless it is an old one.
        features[np.uint64(total)].key, features[np.uint64(total)].count = key, 0.0
        at = mix(key, 0, reader.salt) >> HOME_SHIFT & mask
        while features[np.uint32(min(seen[at], total))].key != key:
            at = (at + 1) & mask
        found = min(seen[at], total)
        seen[at], sighting.feature = found, found
        features[np.uint32(found)].count += sighting.weight
        total += found == total
    for number in range(known, total):
        feature = features[np.uint64(number)]
        feature.row = find(reader.slots, feature.key)
    return total
