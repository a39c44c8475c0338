"""The one featuriser: from a text to its distinct features and their counts.

A feature's key is its kind above a hash, so keys are grouped by kind. A text takes two
steps, `extract` and `look_up`; the first starts to fetch from memory what the second needs.
"""

from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import KIND_SHIFT, Kind
from tonemeter.engine.hash_table import MISSING, find, home, index_keys
from tonemeter.engine.hashing import SEED, key_of, word_key
from tonemeter.engine.native.intrinsics import prefetch
from tonemeter.engine.native.jit import allocator, inline, subroutine
from tonemeter.engine.ngrams.counts import count_features, new_salt
from tonemeter.engine.text import tokenizer
from tonemeter.engine.text.scopes import emphasise, mark_scopes
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.unicode import load_unicode_table, starts_character
from tonemeter.engine.workspace import Workspace, new_workspace

SHORTEST_CHAR_NGRAM, LONGEST_CHAR_NGRAM = 2, 5
LONGEST_SPELLED_WORD = 32
CHAR_NGRAMS_PER_LETTER = LONGEST_CHAR_NGRAM - SHORTEST_CHAR_NGRAM + 1

_CHAR_NGRAM, _WORD, _NEGATED, _BIGRAM, _TRIGRAM = map(int, Kind)
_EDGE = ord(" ")


class Featurizer(NamedTuple):
    """A `FeatureSettings` and a vocabulary, as kernels take them."""

    unicode: Array
    buckets: Array
    order: int
    negation: bool
    contrast: bool
    char_ngrams: bool
    emphasis: bool
    salt: int


def make_featurizer(settings: FeatureSettings, keys: Array) -> Featurizer:
    switches = settings.negation, settings.contrast, settings.char_ngrams, settings.emphasis
    return Featurizer(load_unicode_table(), index_keys(keys), settings.order, *switches, new_salt())


class Extracted(NamedTuple):
    """A text whose n-grams are in the workspace. The first of them are its tokens, one by one."""

    next_text: int
    tokens: int
    ngrams: int


class Totals(NamedTuple):
    """What was known of an extracted text."""

    occurrences: int  # those of character n-grams follow the n-grams
    features: int
    words: int
    known_words: int


@allocator
def workspace_for(featurizer: Featurizer, length: int) -> Workspace:
    return new_workspace(
        length, featurizer.order + 2 * CHAR_NGRAMS_PER_LETTER * featurizer.char_ngrams
    )


@inline
def extract(data: bytes, at: int, featurizer: Featurizer, work: Workspace) -> Extracted:
    """The first step: list a text's tokens and n-grams. The last text's features stay."""
    count, next_text = tokenize(data, at, featurizer.unicode, work)
    tokens, total = work.tokens, count
    if featurizer.negation or featurizer.contrast:
        mark_scopes(tokens, count, featurizer.negation, featurizer.contrast)
    if featurizer.emphasis:
        emphasise(tokens, count)
    for last in range(count):
        token = tokens[last]
        key = word_key(_WORD + token.negated, token.hash)
        _note(featurizer, work.occurrences[last], key, token.weight, last)
        if featurizer.order > 1 and last > 0:
            before = tokens[np.uint64(last - 1)]
            key = key_of(_BIGRAM, before.hash, token.hash)
            _note(featurizer, work.occurrences[np.uint64(total)], key, token.weight, last)
            total += token.pause != tokenizer.SENTENCE
            if featurizer.order > 2 and last > 1:
                key = key_of(_TRIGRAM, tokens[np.uint64(last - 2)].hash, key)
                _note(featurizer, work.occurrences[np.uint64(total)], key, token.weight, last)
                total += max(token.pause, before.pause) != tokenizer.SENTENCE
    return Extracted(next_text, count, total)


@inline
def look_up(featurizer: Featurizer, work: Workspace, extracted: Extracted) -> Totals:
    """The second step: look the occurrences up, and count those that are known."""
    _, count, ngrams = extracted
    _find_rows(featurizer, work.occurrences[:ngrams])
    words, known_words = 0, 0
    for number in range(count):
        words += work.tokens[number].kind != tokenizer.PUNCTUATION
        known_words += is_word_known(work, number)
    occurrences = ngrams
    for number in range(count if featurizer.char_ngrams and known_words < words else 0):
        if work.occurrences[number].row == MISSING:
            occurrences = extract_char_ngrams(featurizer, work, number, occurrences)
    _find_rows(featurizer, work.occurrences[ngrams:occurrences])
    features = count_features(work, occurrences, featurizer.salt)
    return Totals(occurrences, features, words, known_words)


@inline
def is_word_known(work: Workspace, number: int) -> bool:
    row, kind = work.occurrences[number].row, work.tokens[number].kind
    return bool((row != MISSING) & (kind != tokenizer.PUNCTUATION))


@subroutine
def extract_char_ngrams(featurizer: Featurizer, work: Workspace, number: int, total: int) -> int:
    """List the character n-grams of a word with a space at each edge. Returns the new total."""
    token, letters, length = work.tokens[number], work.letters, 0
    if token.kind != tokenizer.WORD:
        return total
    for at in range(token.letters_start, token.letters_end):
        length += starts_character(letters[at])
    if length > LONGEST_SPELLED_WORD:
        return total
    start = token.letters_start - 1
    while start < token.letters_end:
        state, at = SEED, start
        for size in range(1, LONGEST_CHAR_NGRAM + 1):
            character, at = _character(token, letters, at)
            state = key_of(_CHAR_NGRAM, state, character)
            if size >= SHORTEST_CHAR_NGRAM:
                _note(featurizer, work.occurrences[total], state, token.weight, number)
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
def _note(featurizer: Featurizer, occurrence: Any, key: int, weight: float, last: int) -> None:
    occurrence.key, occurrence.weight, occurrence.last_token = key, weight, last
    prefetch(featurizer.buckets, home(featurizer.buckets, key))


@inline
def _find_rows(featurizer: Featurizer, occurrences: Array) -> None:
    for number in range(len(occurrences)):
        occurrences[number].row = find(featurizer.buckets, occurrences[number].key)


@inline
def first_token(occurrence: Any) -> int:
    return int(occurrence.last_token - max(0, (occurrence.key >> KIND_SHIFT) - _NEGATED))
