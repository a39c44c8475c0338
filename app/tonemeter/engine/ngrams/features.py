"""The one featuriser: from a text to its distinct features and their counts.

A feature's key is its kind above a hash, so keys are grouped by kind. A text takes two
steps, `extract` and `look_up`; the first starts to fetch from memory what the second needs.
"""

from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import KIND_SHIFT, Kind, rows_of
from tonemeter.engine.hash_table import MISSING, find, home, index_keys
from tonemeter.engine.hashing import SEED, hash_spelling, key_of, word_key
from tonemeter.engine.native.intrinsics import prefetch
from tonemeter.engine.native.jit import allocator, inline, subroutine
from tonemeter.engine.ngrams.counts import count_features, new_salt
from tonemeter.engine.text.email import read_message
from tonemeter.engine.text.language import fetch_samples, is_other_language, knows_only_english
from tonemeter.engine.text.lexicon import load_lexicon
from tonemeter.engine.text.scopes import emphasise, mark_scopes
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.tokenizer.tokens import PUNCTUATION, SENTENCE, WORD, Scanner, wide
from tonemeter.engine.text.unicode import load_unicode_table, starts_character
from tonemeter.engine.workspace import Workspace, new_workspace

SHORTEST_CHAR_NGRAM, LONGEST_CHAR_NGRAM = 2, 5
LONGEST_SPELLED_WORD = 32
CHAR_NGRAMS_PER_LETTER = LONGEST_CHAR_NGRAM - SHORTEST_CHAR_NGRAM + 1

_CHAR_NGRAM, _WORD, _NEGATED, _BIGRAM, _TRIGRAM = map(int, Kind)
_EDGE = ord(" ")
_NO_KEY = -1


class Featurizer(NamedTuple):
    """A `FeatureSettings` and a vocabulary, as kernels take them."""

    unicode: Array
    lexicon: Array
    buckets: Array
    ignored: Array  # a table of words' hashes, or empty
    order: int
    negation: bool
    contrast: bool
    char_ngrams: bool
    emphasis: bool
    english: bool
    salt: int


def make_featurizer(settings: FeatureSettings, keys: Array, english: bool = False) -> Featurizer:
    switches = settings.negation, settings.contrast, settings.char_ngrams, settings.emphasis
    hashes = np.unique([hash_spelling(word) for word in settings.ignored])
    ignored = index_keys(hashes) if len(hashes) else np.empty(0, np.int32)
    tables = load_unicode_table(), load_lexicon(), index_keys(keys), ignored
    return Featurizer(*tables, settings.order, *switches, english, new_salt())


def is_english(keys: Array) -> bool:
    """Whether a vocabulary, with the commonest of each kind first, knows only English."""
    return knows_only_english(keys[rows_of(keys, _WORD, _WORD)] ^ word_key(_WORD, 0))


class Extracted(NamedTuple):
    """A text whose n-grams are in the workspace. The first of them are its tokens, one by one."""

    next_text: int
    tokens: int
    ngrams: int
    other_language: bool


class Totals(NamedTuple):
    """What was known of an extracted text."""

    occurrences: int  # those of character n-grams follow the n-grams
    features: int
    words: int
    known_words: int


@allocator
def workspace_for(featurizer: Featurizer, length: int, states_per_byte: int) -> Workspace:
    occurrences_per_byte = featurizer.order + 2 * CHAR_NGRAMS_PER_LETTER * featurizer.char_ngrams
    return new_workspace(length, occurrences_per_byte, states_per_byte)


@inline
def _scanner(data: bytes, featurizer: Featurizer, work: Workspace) -> Scanner:
    return Scanner(data, featurizer.unicode, featurizer.lexicon, work.tokens, work.letters)


@subroutine
def read_tokens(data: bytes, at: int, featurizer: Featurizer, work: Workspace) -> tuple[int, int]:
    """All of a text's tokens, of its message or not. Returns their count and the next start."""
    return tokenize(_scanner(data, featurizer, work), at)[:2]


@subroutine
def extract(data: bytes, at: int, featurizer: Featurizer, work: Workspace) -> Extracted:
    """The first step: list a text's tokens and n-grams. The last text's features stay."""
    scanner = _scanner(data, featurizer, work)
    count, next_text = read_message(scanner, at)
    tokens, total = work.tokens, count
    if featurizer.english:
        fetch_samples(scanner, count)
    if featurizer.negation or featurizer.contrast:
        mark_scopes(tokens, work.letters, count, featurizer.negation, featurizer.contrast)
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
            total += not token.gap & SENTENCE
            if featurizer.order > 2 and last > 1:
                key = key_of(_TRIGRAM, tokens[np.uint64(last - 2)].hash, key)
                _note(featurizer, work.occurrences[np.uint64(total)], key, token.weight, last)
                total += not (token.gap | before.gap) & SENTENCE
    if len(featurizer.ignored):
        _mask(featurizer.ignored, tokens, work.occurrences[:total])
    other_language = featurizer.english and is_other_language(scanner, count)
    return Extracted(next_text, count, total, other_language)


@subroutine
def _mask(ignored: Array, tokens: Array, occurrences: Array) -> None:
    for occurrence in occurrences:
        for number in range(first_token(occurrence), occurrence.last_token + 1):
            if find(ignored, tokens[number].hash) != MISSING:
                occurrence.key = _NO_KEY


@inline
def look_up(featurizer: Featurizer, work: Workspace, extracted: Extracted) -> Totals:
    """The second step: look the occurrences up, and count those that are known."""
    _, count, ngrams, _ = extracted
    _find_rows(featurizer, work.occurrences[:ngrams])
    words, known_words = 0, 0
    for number in range(count):
        words += work.tokens[number].kind != PUNCTUATION
        known_words += is_word_known(work, number)
    occurrences = ngrams
    for number in range(count if featurizer.char_ngrams and known_words < words else 0):
        if work.occurrences[number].row == MISSING and work.occurrences[number].key != _NO_KEY:
            occurrences = extract_char_ngrams(featurizer, work, number, occurrences)
    _find_rows(featurizer, work.occurrences[ngrams:occurrences])
    features = count_features(work, occurrences, featurizer.salt)
    return Totals(occurrences, features, words, known_words)


@inline
def is_word_known(work: Workspace, number: int) -> bool:
    row, kind = work.occurrences[number].row, work.tokens[number].kind
    return bool((row != MISSING) & (kind != PUNCTUATION))


@subroutine
def extract_char_ngrams(featurizer: Featurizer, work: Workspace, number: int, total: int) -> int:
    """List the character n-grams of a word with a space at each edge. Returns the new total."""
    token, letters, length = work.tokens[number], work.letters, 0
    if token.kind != WORD:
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
    character, at = wide(letters[np.uint64(at)]), at + 1
    while at < token.letters_end and not starts_character(letters[np.uint64(at)]):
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
