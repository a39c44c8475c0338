"""What a token can be, and how one is written into the workspace."""

from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import find, index_constants
from tonemeter.engine.hashing import hash_letters, hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.unicode import LOWER_CASE

WORD, EMOJI, PUNCTUATION = range(3)  # an emoticon is an `EMOJI` too; punctuation is !, ? or …

# The bits of a token's gap. A `QUOTE` is a line's opening `>`, and a `RULE` is a run of dashes.
CLAUSE, SENTENCE, LINE, PARAGRAPH, QUOTE, RULE, COLON = (1 << bit for bit in range(7))
PAUSE = CLAUSE | SENTENCE
PAUSES = np.array([0, 1, 2, 2], np.int8)  # what networks are told of `gap & PAUSE`

# A token's role, or `MISSING`. Those from `COURTESY_CUE` on take the tokeniser off its fast path.
NEGATOR, BEFORE_GERUND, BEFORE_TO, LACK, LIMITER, CONCESSION, CONTRAST = range(7)
CLOSING_CUE, COURTESY_CUE, WWW, LINK, LOOSE_NOT, FIRST_CONTRACTION = range(7, 13)
_ROLES = {
    NEGATOR: lists.NEGATORS,
    BEFORE_GERUND: lists.BEFORE_GERUND,
    BEFORE_TO: lists.BEFORE_TO,
    LACK: lists.LACKS,
    LIMITER: lists.LIMITERS,
    CONCESSION: lists.CONCESSIONS,
    CONTRAST: lists.CONTRASTS,
    CLOSING_CUE: lists.CLOSING_CUES,
    COURTESY_CUE: lists.COURTESY_CUES,
    WWW: ["ww"],  # as any stretched word, it has lost its third letter
    LINK: ["http", "https"],
    LOOSE_NOT: ["n't"],
    **{role: [word] for role, word in enumerate(lists.CONTRACTIONS, FIRST_CONTRACTION)},
}
_ROLE_INDEX = index_constants({hash_spelling(w): role for role in _ROLES for w in _ROLES[role]})

# Tokens that are not spelled as they were typed: each row is a spelling, ended by a zero.
REWRITTEN = [*lists.CONTRACTIONS.values(), *lists.EMOTICONS.values(), *"not ! !! ? ?? …".split()]
_SPELLINGS = np.array([[*spelling.encode().ljust(8, b"\0")] for spelling in REWRITTEN], np.uint8)

_ZERO, _NINE, _A, _Z = b"09az"


class Scanner(NamedTuple):
    """The packed texts, the tables that they are read by, and where a text's tokens go."""

    data: bytes
    unicode: Array
    lexicon: Array
    tokens: Array
    letters: Array


def word_set(words: list[str]) -> Array:
    return index_constants(dict.fromkeys(map(hash_spelling, words), 0))


@inline
def is_in(words: Array, token: Any) -> bool:
    return find(words, token.hash) == 0


@inline
def wide(number: int) -> int:
    return np.int64(number)  # type: ignore[return-value]


@inline
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@inline
def is_small(byte: int) -> bool:
    return _A <= byte <= _Z


@inline
def is_letter(byte: int) -> bool:
    """Of ASCII."""
    return is_small(byte | LOWER_CASE)


@inline
def is_capitalised(data: bytes, token: Any) -> bool:
    first = data[np.uint64(token.start)]
    return bool(token.kind == WORD) and not is_small(first) and not is_digit(first)


@subroutine
def end_before(tokens: Array, start: int, count: int, gap: int) -> int:
    """Where the line or sentence that a token is in ends: at the next gap of that kind."""
    end = start + 1
    while end < count and not tokens[end].gap & gap:
        end += 1
    return min(end, count)


@inline
def close(token: Any, letters: Array, last: int, kind: int, end: int) -> None:
    """Fill in a token whose letters have been written."""
    token.hash = hash_letters(letters, wide(token.letters_start), last)
    token.letters_end, token.end, token.role = last, end, find(_ROLE_INDEX, token.hash)
    token.weight, token.negated, token.kind = 1.0, False, kind


@inline
def open_next(tokens: Array, number: int, start: int) -> Any:
    """Begin one more token of what was typed as one."""
    token = tokens[number]
    token.start, token.letters_start, token.gap = start, tokens[number - 1].letters_end, 0
    return token


@subroutine
def rewrite(token: Any, letters: Array, spelling: int, kind: int, end: int) -> None:
    length = 0
    while _SPELLINGS[spelling, length]:
        letters[token.letters_start + length] = _SPELLINGS[spelling, length]
        length += 1
    close(token, letters, token.letters_start + length, kind, end)
