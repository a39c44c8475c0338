"""What training needs from the tokeniser and featuriser: their results for many texts, kept.

Ragged results are flat arrays with `ends`, where text `i` owns `[ends[i] : ends[i + 1]]`.
"""

import numpy as np

from tonemeter.engine.features import Reader, recognise, sheet_for, sight, sight_pieces
from tonemeter.engine.hashing import SEED, mix, word_key
from tonemeter.engine.jit import Array, allocator, kernel
from tonemeter.engine.scoring import weigh
from tonemeter.engine.sheet import blank_sheet
from tonemeter.engine.tally import tally
from tonemeter.engine.tokenizer import tokenize

_NEWLINE = ord("\n")
_AS_ROW = (1 << 31) - 1  # enough of a key to tell it from the others in one text


@allocator
def _with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for at in range(len(array)):
        larger[at] = array[at]
    return larger


@kernel
def list_features(
    data: bytes, count: int, longest: int, reader: Reader
) -> tuple[Array, Array, Array, Array]:
    """Each text's known rows, their counts, `ends`, and its number of known words."""
    sheet = sheet_for(reader, longest)
    rows, counts = np.empty(len(data) // 2, np.int32), np.empty(len(data) // 2, np.float32)
    ends, known_words = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
    at = size = 0
    for text in range(count):
        sighted = sight(data, at, reader, sheet)
        totals = recognise(reader, sheet, sighted)
        rows = _with_room(rows, size + totals.features)
        counts = _with_room(counts, size + totals.features)
        for feature in sheet.features[: totals.features]:
            rows[size], counts[size] = feature.row, feature.count
            size += 1
        at, ends[text + 1], known_words[text] = sighted.next_text, size, totals.known_words
    return rows[:size], counts[:size], ends, known_words


@kernel
def list_ngrams(data: bytes, count: int, longest: int, reader: Reader) -> Array:
    """The keys of words and n-grams, once for each text that holds them."""
    sheet, keys = sheet_for(reader, longest), np.empty(len(data) // 2, np.int64)
    at = size = 0
    for _ in range(count):
        at, _, ngrams = sight(data, at, reader, sheet)
        sightings, keys, first = sheet.sightings[:ngrams], _with_room(keys, size + ngrams), 0
        for number in range(ngrams):
            sightings[number].row = sightings[number].key & _AS_ROW
        for number in range(tally(sheet, ngrams, reader.salt)):
            while sightings[first].row != sheet.features[number].row:
                first += 1
            keys[size] = sightings[first].key
            size += 1
    return keys[:size]


@kernel
def list_tokens(data: bytes, count: int, longest: int, alphabet: Array) -> tuple[Array, ...]:
    """Every token's hash; `ends`; a hash of each text's tokens; and their spellings, one a line."""
    sheet = blank_sheet(longest, 0)
    hashes, letters = np.empty(len(data) // 4, np.int64), np.empty(len(data), np.uint8)
    ends, digests = np.zeros(count + 1, np.int64), np.full(count, SEED)
    at = size = spelled = 0
    for text in range(count):
        found, at = tokenize(data, at, alphabet, sheet)
        hashes = _with_room(hashes, size + found)
        letters = _with_room(
            letters, spelled + (sheet.tokens[found - 1].letters_end + found if found else 0)
        )
        for token in sheet.tokens[:found]:
            hashes[size], digests[text] = token.hash, mix(digests[text], token.hash)
            for letter in sheet.letters[token.letters_start : token.letters_end]:
                letters[spelled] = letter
                spelled += 1
            letters[spelled] = _NEWLINE
            size, spelled = size + 1, spelled + 1
        ends[text + 1] = size
    return hashes[:size], ends, digests, letters[:spelled]


@kernel
def list_pieces(data: bytes, count: int, longest: int, reader: Reader) -> tuple[Array, Array]:
    """The keys of the character n-grams of texts that are one word each, and `ends`."""
    sheet = sheet_for(reader, longest)
    keys, ends = np.empty(len(data), np.int64), np.zeros(count + 1, np.int64)
    at = size = 0
    for text in range(count):
        found, at = tokenize(data, at, reader.alphabet, sheet)
        pieces = sight_pieces(reader, sheet, 0, 0) if found else 0
        keys = _with_room(keys, size + pieces)
        for piece in range(pieces):
            keys[size + piece] = sheet.sightings[piece].key
        size = ends[text + 1] = size + pieces
    return keys[:size], ends


@kernel
def weigh_counts(counts: Array, weighting: int) -> Array:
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
