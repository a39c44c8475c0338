"""What training needs from the tokeniser and featuriser: their results for many texts, kept.

Ragged results are flat arrays with `ends`, where text `i` owns `[ends[i] : ends[i + 1]]`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import Kind, Weighting
from tonemeter.engine.hashing import SEED, hash_spelling, key_of, mix, word_key
from tonemeter.engine.native.jit import kernel
from tonemeter.engine.ngrams.counts import count_features
from tonemeter.engine.ngrams.features import (
    Featurizer,
    extract,
    extract_char_ngrams,
    look_up,
    make_featurizer,
    read_tokens,
    workspace_for,
)
from tonemeter.engine.ngrams.features import is_english as is_english
from tonemeter.engine.ngrams.rows import weigh
from tonemeter.engine.plan import WEIGHTINGS
from tonemeter.engine.text.listing import Tokens, list_tokens, with_room
from tonemeter.engine.text.packing import Packed, pack
from tonemeter.engine.text.tokenizer.tokens import PAUSES, SENTENCE

SENTENCE_PAUSE = PAUSES[SENTENCE]

_BIGRAM = int(Kind.BIGRAM)
_AS_ROW = (1 << 31) - 1  # enough of a key to tell it from the others in one text
_NO_KEYS = np.empty(0, np.int64)
_CHUNK = 5000  # texts at a time, which bounds the memory of work in progress


def _chunks(texts: Sequence[str]) -> Iterator[Packed]:
    return (pack(texts[start : start + _CHUNK]) for start in range(0, len(texts) or 1, _CHUNK))


def tokens(texts: Sequence[str]) -> Iterator[Tokens]:
    """By chunk."""
    return map(list_tokens, _chunks(texts))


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


def hashes_of(spellings: Sequence[str]) -> Array:
    """Of tokens, as the tokeniser has spelled them."""
    return np.array(list(map(hash_spelling, spellings)))


def term_frequencies(counts: Array, weighting: Weighting) -> Array:
    return _weigh_counts(counts, WEIGHTINGS[weighting])


@kernel
def _list_features(
    data: bytes, count: int, longest: int, featurizer: Featurizer
) -> tuple[Array, Array, Array, Array]:
    work = workspace_for(featurizer, longest, 0)
    rows, counts = np.empty(len(data) // 2, np.int32), np.empty(len(data) // 2, np.float32)
    ends, known_words = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
    at = size = 0
    for text in range(count):
        extracted = extract(data, at, featurizer, work)
        totals = look_up(featurizer, work, extracted)
        rows = with_room(rows, size + totals.features)
        counts = with_room(counts, size + totals.features)
        for feature in work.features[: totals.features]:
            rows[size], counts[size] = feature.row, feature.count
            size += 1
        at, ends[text + 1], known_words[text] = extracted.next_text, size, totals.known_words
    return rows[:size], counts[:size], ends, known_words


@kernel
def _list_ngrams(data: bytes, count: int, longest: int, featurizer: Featurizer) -> Array:
    work, keys = workspace_for(featurizer, longest, 0), np.empty(len(data) // 2, np.int64)
    at = size = 0
    for _ in range(count):
        at, _, ngrams, _ = extract(data, at, featurizer, work)
        occurrences, keys, first = work.occurrences[:ngrams], with_room(keys, size + ngrams), 0
        for number in range(ngrams):
            occurrences[number].row = occurrences[number].key & _AS_ROW
        for number in range(count_features(work, ngrams, featurizer.salt)):
            while occurrences[first].row != work.features[number].row:
                first += 1
            keys[size] = occurrences[first].key
            size += 1
    return keys[:size]


@kernel
def fingerprints(hashes: Array, ends: Array) -> Array:
    """A hash of each text's tokens."""
    digests = np.full(len(ends) - 1, SEED)
    for text in range(len(digests)):
        for at in range(ends[text], ends[text + 1]):
            digests[text] = mix(digests[text], hashes[at])
    return digests


@kernel
def _list_char_ngrams(
    data: bytes, count: int, longest: int, featurizer: Featurizer
) -> tuple[Array, Array]:
    work = workspace_for(featurizer, longest, 0)
    keys, ends = np.empty(len(data), np.int64), np.zeros(count + 1, np.int64)
    at = size = 0
    for text in range(count):
        found, at = read_tokens(data, at, featurizer, work)
        char_ngrams = extract_char_ngrams(featurizer, work, 0, 0) if found else 0
        keys = with_room(keys, size + char_ngrams)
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


@kernel
def bigram_keys(firsts: Array, seconds: Array) -> Array:
    keys = np.empty_like(firsts)
    for at in range(len(keys)):
        keys[at] = key_of(_BIGRAM, firsts[at], seconds[at])
    return keys
