"""What training needs from the tokeniser and featuriser: their results for many texts, kept.

Ragged results are flat arrays with `ends`, where text `i` owns `[ends[i] : ends[i + 1]]`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import Weighting
from tonemeter.engine.hashing import SEED, mix, word_key
from tonemeter.engine.native.jit import allocator, kernel
from tonemeter.engine.ngrams.counts import count_features
from tonemeter.engine.ngrams.features import (
    Featurizer,
    extract,
    extract_char_ngrams,
    look_up,
    make_featurizer,
    workspace_for,
)
from tonemeter.engine.ngrams.rows import weigh
from tonemeter.engine.plan import WEIGHTINGS
from tonemeter.engine.text.packing import Packed, pack
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.unicode import load_unicode_table
from tonemeter.engine.workspace import new_workspace

_NEWLINE = ord("\n")
_AS_ROW = (1 << 31) - 1  # enough of a key to tell it from the others in one text
_NO_KEYS = np.empty(0, np.int64)
_CHUNK = 5000  # texts at a time, which bounds the memory of work in progress


def _chunks(texts: Sequence[str]) -> Iterator[Packed]:
    return (pack(texts[start : start + _CHUNK]) for start in range(0, len(texts) or 1, _CHUNK))


def tokens(texts: Sequence[str]) -> Iterator[tuple[Array, ...]]:
    """By chunk: each token's hash; `ends`; a hash of each text; and the spellings, one a line."""
    return (_list_tokens(*chunk, load_unicode_table()) for chunk in _chunks(texts))


def features(
    texts: Sequence[str], settings: FeatureSettings, keys: Array
) -> Iterator[tuple[Array, ...]]:
    """By chunk: each text's known rows, their counts, `ends`, and its number of known words."""
    featurizer = make_featurizer(settings, keys)
    return (_list_features(*chunk, featurizer) for chunk in _chunks(texts))


def ngrams(texts: Sequence[str], settings: FeatureSettings) -> Array:
    """The keys of words and n-grams, once for each text that holds them."""
    featurizer = make_featurizer(settings, _NO_KEYS)
    return np.concatenate([_list_ngrams(*chunk, featurizer) for chunk in _chunks(texts)])


def char_ngrams(words: Sequence[str]) -> tuple[Array, Array]:
    """The keys of some words' character n-grams, and `ends`."""
    featurizer = make_featurizer(FeatureSettings(char_ngrams=True), _NO_KEYS)
    return _list_char_ngrams(*pack(words), featurizer)


def term_frequencies(counts: Array, weighting: Weighting) -> Array:
    return _weigh_counts(counts, WEIGHTINGS[weighting])


@allocator
def _with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for at in range(len(array)):
        larger[at] = array[at]
    return larger


@kernel
def _list_features(
    data: bytes, count: int, longest: int, featurizer: Featurizer
) -> tuple[Array, Array, Array, Array]:
    work = workspace_for(featurizer, longest)
    rows, counts = np.empty(len(data) // 2, np.int32), np.empty(len(data) // 2, np.float32)
    ends, known_words = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
    at = size = 0
    for text in range(count):
        extracted = extract(data, at, featurizer, work)
        totals = look_up(featurizer, work, extracted)
        rows = _with_room(rows, size + totals.features)
        counts = _with_room(counts, size + totals.features)
        for feature in work.features[: totals.features]:
            rows[size], counts[size] = feature.row, feature.count
            size += 1
        at, ends[text + 1], known_words[text] = extracted.next_text, size, totals.known_words
    return rows[:size], counts[:size], ends, known_words


@kernel
def _list_ngrams(data: bytes, count: int, longest: int, featurizer: Featurizer) -> Array:
    work, keys = workspace_for(featurizer, longest), np.empty(len(data) // 2, np.int64)
    at = size = 0
    for _ in range(count):
        at, _, ngrams = extract(data, at, featurizer, work)
        occurrences, keys, first = work.occurrences[:ngrams], _with_room(keys, size + ngrams), 0
        for number in range(ngrams):
            occurrences[number].row = occurrences[number].key & _AS_ROW
        for number in range(count_features(work, ngrams, featurizer.salt)):
            while occurrences[first].row != work.features[number].row:
                first += 1
            keys[size] = occurrences[first].key
            size += 1
    return keys[:size]


@kernel
def _list_tokens(data: bytes, count: int, longest: int, unicode: Array) -> tuple[Array, ...]:
    work = new_workspace(longest, 0)
    hashes, letters = np.empty(len(data) // 4, np.int64), np.empty(len(data), np.uint8)
    ends, digests = np.zeros(count + 1, np.int64), np.full(count, SEED)
    at = size = spelled = 0
    for text in range(count):
        found, at = tokenize(data, at, unicode, work)
        hashes = _with_room(hashes, size + found)
        letters = _with_room(
            letters, spelled + (work.tokens[found - 1].letters_end + found if found else 0)
        )
        for token in work.tokens[:found]:
            hashes[size], digests[text] = token.hash, mix(digests[text], token.hash)
            for letter in work.letters[token.letters_start : token.letters_end]:
                letters[spelled] = letter
                spelled += 1
            letters[spelled] = _NEWLINE
            size, spelled = size + 1, spelled + 1
        ends[text + 1] = size
    return hashes[:size], ends, digests, letters[:spelled]


@kernel
def _list_char_ngrams(
    data: bytes, count: int, longest: int, featurizer: Featurizer
) -> tuple[Array, Array]:
    work = workspace_for(featurizer, longest)
    keys, ends = np.empty(len(data), np.int64), np.zeros(count + 1, np.int64)
    at = size = 0
    for text in range(count):
        found, at = tokenize(data, at, featurizer.unicode, work)
        char_ngrams = extract_char_ngrams(featurizer, work, 0, 0) if found else 0
        keys = _with_room(keys, size + char_ngrams)
        for piece in range(char_ngrams):
            keys[size + piece] = work.occurrences[piece].key
        size = ends[text + 1] = size + char_ngrams
    return keys[:size], ends


@kernel
def _weigh_counts(counts: Array, weighting: int) -> Array:
    values = np.empty_like(counts)
    for at in range(len(counts)):
        values[at] = weigh(counts[at], weighting)
    return values


@kernel
def keys_of(kind: int, hashes: Array) -> Array:
    keys = np.empty_like(hashes)
    for at in range(len(hashes)):
        keys[at] = word_key(kind, hashes[at])
    return keys
