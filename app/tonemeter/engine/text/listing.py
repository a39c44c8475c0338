"""Tokens for Python to keep, where the scorer would forget them after each text."""

from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import allocator, hot_kernel, inline, subroutine
from tonemeter.engine.text.email import drop_weightless, weigh_message
from tonemeter.engine.text.language import is_other_language
from tonemeter.engine.text.lexicon import load_lexicon
from tonemeter.engine.text.packing import Packed
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.tokenizer.tokens import PAUSE, PAUSES, SENTENCE, Scanner, is_capitalised
from tonemeter.engine.text.unicode import load_unicode_table, starts_character
from tonemeter.engine.workspace import TOKEN, new_workspace

_NEWLINE = ord("\n")


class Tokens(NamedTuple):
    """Text `i` has `tokens[ends[i] : ends[i + 1]]`, with offsets in its own code points.

    Those that are not of the writer's own message have no weight.
    """

    tokens: Array
    ends: Array
    letters: Array  # each token's spelling, one a line
    other_language: Array
    capitalised: Array

    def spellings(self) -> list[str]:
        return self.letters.tobytes().decode().split("\n")[:-1]

    def pauses(self) -> Array:
        """Before each token: none, a clause's, or a sentence's, as at a text's start."""
        pauses: Array = PAUSES[self.tokens["gap"] & PAUSE]
        pauses[self.ends[:-1][self.ends[:-1] < len(pauses)]] = PAUSES[SENTENCE]
        return pauses


def list_tokens(texts: Packed) -> Tokens:
    data, count, longest = texts
    return Tokens(*_list_tokens(data, count, longest, load_unicode_table(), load_lexicon()))


@allocator
def with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for at in range(len(array)):
        larger[at] = array[at]
    return larger


@subroutine
def in_code_points(data: bytes, origin: int, tokens: Array) -> None:
    """Change some tokens' offsets from bytes of the data to code points of their text."""
    byte, point, start = origin, 0, 0
    for token in tokens:
        if token.start >= byte:  # else it shares the span of the token before
            start = point + code_points(data, byte, token.start)
            point, byte = start + code_points(data, token.start, token.end), token.end
        token.start, token.end = start, point


@inline
def code_points(data: bytes, start: int, end: int) -> int:
    count = 0
    for at in range(start, end):
        count += starts_character(data[np.uint64(at)])
    return count


@hot_kernel
def _list_tokens(
    data: bytes, count: int, longest: int, unicode: Array, lexicon: Array
) -> tuple[Array, ...]:
    work = new_workspace(longest, 0, 0)
    scanner = Scanner(data, unicode, lexicon, work.tokens, work.letters)
    tokens, letters = np.empty(len(data) // 5, TOKEN), np.empty(len(data), np.uint8)
    ends, other_language = np.zeros(count + 1, np.int64), np.empty(count, np.bool_)
    capitalised = np.empty(len(data), np.bool_)
    at = size = spelled = 0
    for text in range(count):
        found, next_text, like_mail = tokenize(scanner, at)
        if like_mail:
            weigh_message(scanner, found)
        tokens = with_room(tokens, size + found)
        length = work.tokens[found - 1].letters_end if found else 0
        letters = with_room(letters, spelled + length + found)
        for token in work.tokens[:found]:
            tokens[size], capitalised[size] = token, is_capitalised(data, token)
            tokens[size].letters_start = spelled
            for letter in work.letters[token.letters_start : token.letters_end]:
                letters[spelled] = letter
                spelled += 1
            tokens[size].letters_end, letters[spelled] = spelled, _NEWLINE
            size, spelled = size + 1, spelled + 1
        in_code_points(data, at, tokens[size - found : size])
        other_language[text] = is_other_language(scanner, drop_weightless(work.tokens, found))
        at, ends[text + 1] = next_text, size
    return tokens[:size], ends, letters[:spelled], other_language, capitalised[:size]
