"""What the tokeniser knows of spellings: one hash table, which `scripts/lexicon.py` writes.

- A word has its Zipf frequency in English, in tenths; a weight as a sign of complaint; and a vote
  on its language.
- A shortcode has an entry for each code point of its emoji, and then a zero.
- A word or a pair of words in a courteous phrase has a weight for each kind of phrase.
"""

import functools
from pathlib import Path

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import find, index_keys
from tonemeter.engine.hashing import mix
from tonemeter.engine.native.jit import inline

FILE = Path(__file__).with_name("lexicon.npz")
WEIGHT_BITS = 7  # each is kept with `ZERO` added
ZERO = 64
WEIGHT_SCALE = 5  # for each unit of log-odds
VOTE, COMPLAINT = range(2)


@functools.cache
def load_lexicon() -> Array:
    with np.load(FILE) as stored:
        return index_keys(stored["keys"], stored["values"])


@inline
def english_frequency(lexicon: Array, word: int) -> int:
    return max(0, find(lexicon, word)) >> 2 * WEIGHT_BITS


@inline
def field_of(value: int, number: int) -> int:
    """One of a word's or a phrase's weights."""
    return (value >> number * WEIGHT_BITS & (1 << WEIGHT_BITS) - 1) - ZERO


@inline
def shortcode_key(name: int, place: int) -> int:
    return mix(name, -1 - place)


@inline
def phrase_key(before: int, word: int) -> int:
    return mix(mix(before, word), -1)
