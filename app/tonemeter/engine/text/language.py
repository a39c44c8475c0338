"""Whether a text is mostly in another language than English.

Each word votes, by how much commoner it is in some other language. English borrows names and
dishes freely, and lends few of its small words, so their votes are the heaviest.
"""

from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find, home
from tonemeter.engine.native.intrinsics import prefetch
from tonemeter.engine.native.jit import inline, kernel, subroutine
from tonemeter.engine.text.lexicon import VOTE, field_of, load_lexicon
from tonemeter.engine.text.tokenizer.tokens import PAUSE, WORD, Scanner, is_capitalised, is_digit

FOREIGN = 20  # the vote of a common word that English lacks
_ENOUGH = 26
_UNKNOWN, _ACCENTED, _IDEOGRAPH = 4, 12, 8
_SAMPLES, _MOST_VOTES = 4, 256
_PLAINLY_ENGLISH = -3 * FOREIGN // 2
_FIRST_OTHER_SCRIPT = 0xCE  # the first byte of Greek; Latin letters and their accents lie below
_IDEOGRAPHS = 0xE4, 0xE9
_JUDGED_WORDS, _ENGLISH_SHARE, _FOREIGN_SHARE = 500, 0.4, 0.015


@inline
def fetch_samples(scanner: Scanner, count: int) -> None:
    """Start to fetch from memory what `is_other_language` needs."""
    for sample in range(_SAMPLES if count >= _SAMPLES else 0):
        prefetch(scanner.lexicon, home(scanner.lexicon, _sampled_word(scanner, count, sample)))


@inline
def is_other_language(scanner: Scanner, count: int) -> bool:
    """A few words from across the text settle most cases."""
    total = 0
    for sample in range(_SAMPLES if count >= _SAMPLES else 0):
        value = find(scanner.lexicon, _sampled_word(scanner, count, sample))
        total += FOREIGN // 2 if value == MISSING else field_of(value, VOTE)
    return total > _PLAINLY_ENGLISH and _count_votes(scanner, count) >= _ENOUGH


@inline
def _sampled_word(scanner: Scanner, count: int, sample: int) -> Any:
    return scanner.tokens[np.uint64((2 * sample + 1) * count // (2 * _SAMPLES))].hash


@subroutine
def _count_votes(scanner: Scanner, count: int) -> int:
    data, letters, total = scanner.data, scanner.letters, 0
    for number in range(0, count, count // _MOST_VOTES + 1):
        token = scanner.tokens[number]
        value = find(scanner.lexicon, token.hash)
        vote = _vote_by_letters(letters, token) if value == MISSING else field_of(value, VOTE)
        is_mid_sentence = number > 0 and not token.gap & PAUSE
        may_be_name = is_mid_sentence and is_capitalised(data, token) and data[token.start] < 0x80
        total += vote // 2 if vote > 0 and may_be_name else vote
    return total


@inline
def _vote_by_letters(letters: Array, token: Any) -> int:
    first, length = letters[token.letters_start], token.letters_end - token.letters_start
    if token.kind != WORD or is_digit(first):
        return 0
    if _IDEOGRAPHS[0] <= first <= _IDEOGRAPHS[1]:
        return _IDEOGRAPH
    if first >= _FIRST_OTHER_SCRIPT:
        return int(3 * length)  # some scripts put no spaces between words
    for at in range(token.letters_start, token.letters_end):
        if letters[at] >= 0x80:
            return _ACCENTED
    return _UNKNOWN


def knows_only_english(commonest_words: Array) -> bool:
    """Judges a model by the hashes of the words that its training texts held most often."""
    votes = _votes(load_lexicon(), np.ascontiguousarray(commonest_words[:_JUDGED_WORDS]))
    english, foreign = np.count_nonzero(votes < 0), np.count_nonzero(votes >= FOREIGN)
    return bool(english > _ENGLISH_SHARE * len(votes) and foreign <= _FOREIGN_SHARE * len(votes))


@kernel
def _votes(lexicon: Array, words: Array) -> Array:
    votes = np.zeros(len(words), np.int64)
    for at in range(len(words)):
        value = find(lexicon, words[at])
        votes[at] = 0 if value == MISSING else field_of(value, VOTE)
    return votes
