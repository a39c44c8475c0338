"""What training needs from the tokeniser and featuriser: their results for many texts, kept.

Ragged results are flat arrays with `ends`, where text `i` owns `[ends[i] : ends[i + 1]]`.
"""

import numpy as np

from tonemeter.engine.features import Reader, blank_sheet, featurize, key_of, sight_pieces
from tonemeter.engine.index import MISSING, SEED, mix
from tonemeter.engine.jit import Array, allocator, kernel
from tonemeter.engine.scoring import weigh
from tonemeter.engine.tokenizer import WORD, room_for_tokens, tokenize

_NEWLINE = ord("\n")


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
    data: bytes, count: int, longest: int, reader: Reader, by_row: bool
) -> tuple[Array, Array, Array, Array]:
    """Each text's known rows (or all its keys), their counts, `ends`, and its known words."""
    sheet = blank_sheet(reader, longest)
    names, counts = np.empty(len(data) // 2, np.int64), np.empty(len(data) // 2, np.float32)
    ends, known_words = np.zeros(count + 1, np.int64), np.empty(count, np.int64)
    at = size = 0
    for text in range(count):
        totals = featurize(data, at, reader, sheet)
        names = _with_room(names, size + totals.features)
        counts = _with_room(counts, size + totals.features)
        for feature in sheet.features[: totals.features]:
            names[size], counts[size] = feature.row if by_row else feature.key, feature.count
            size += names[size] != MISSING
        at, ends[text + 1], known_words[text] = totals.next_text, size, totals.known_words
    return names[:size], counts[:size], ends, known_words


@kernel
def list_tokens(data: bytes, count: int, longest: int, alphabet: Array) -> tuple[Array, ...]:
    """Every token's hash; `ends`; a hash of each text's tokens; and their spellings, one a line."""
    tokens = room_for_tokens(longest)
    hashes, letters = np.empty(len(data) // 4, np.int64), np.empty(len(data), np.int32)
    ends, digests = np.zeros(count + 1, np.int64), np.full(count, SEED)
    at = size = spelled = 0
    for text in range(count):
        found, at = tokenize(data, at, alphabet, tokens)
        hashes = _with_room(hashes, size + found)
        letters = _with_room(
            letters, spelled + (tokens.items[found - 1].last + found if found else 0)
        )
        for token in tokens.items[:found]:
            hashes[size], digests[text] = token.hash, mix(digests[text], token.hash)
            for letter in tokens.letters[token.first : token.last]:
                letters[spelled] = letter
                spelled += 1
            letters[spelled] = _NEWLINE
            size, spelled = size + 1, spelled + 1
        ends[text + 1] = size
    return hashes[:size], ends, digests, letters[:spelled]


@kernel
def list_pieces(data: bytes, count: int, longest: int, reader: Reader) -> tuple[Array, Array]:
    """The keys of the character n-grams of texts that are one word each, and `ends`."""
    sheet = blank_sheet(reader, longest)
    keys, ends = np.empty(len(data), np.int64), np.zeros(count + 1, np.int64)
    at = size = 0
    for text in range(count):
        found, at = tokenize(data, at, reader.alphabet, sheet.tokens)
        pieces = sight_pieces(sheet, 0, 0) if found and sheet.tokens.items[0].kind == WORD else 0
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
        keys[at] = key_of(kind, hashes[at])
    return keys
