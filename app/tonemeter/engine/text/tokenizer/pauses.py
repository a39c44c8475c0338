"""Whether a full stop, a line break or a dash ends a clause or a sentence."""

import numpy as np

from tonemeter.engine.hash_table import find
from tonemeter.engine.hashing import hash_letters
from tonemeter.engine.native.intrinsics import copy_letters
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.tokenizer.tokens import (
    CLAUSE,
    LINE,
    PARAGRAPH,
    SENTENCE,
    WORD,
    Scanner,
    is_capitalised,
    is_digit,
    is_in,
    is_letter,
    is_small,
    wide,
    word_set,
)
from tonemeter.engine.text.unicode import SPACE, kind_of, read, starts_word, value_of

LINE_BREAKS = tuple(map(ord, "\n\r\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}"))

_TITLES, _ABBREVIATIONS = word_set(lists.TITLES), word_set(lists.ABBREVIATIONS)
_NUMBERED, _DOMAINS = word_set(lists.NUMBERED), word_set(lists.DOMAINS)
_UNFINISHED = word_set(lists.UNFINISHED)
_FULL_LINE = 56  # bytes; mail programs wrap at 60 or more
_PHRASE = 3  # words, up to which a line stands alone
_BLANK, _DOT, _FEED, _RETURN, _GREATER, _COMMA, _I = b" .\n\r>,I"


@subroutine
def after_full_stop(scanner: Scanner, at: int, count: int) -> int:
    """The gap that a lone full stop makes: none in `Dr. Lee`, `No. 5`, `e.g.` or `shop.com`."""
    data, word = scanner.data, scanner.tokens[np.uint64(max(0, count - 1))]
    if not count or word.end != at or word.kind != WORD or data[at] != _DOT:
        return SENTENCE
    if data[at + 1] != _BLANK:
        first = wide(word.letters_end)
        length = copy_letters(data, at + 1, scanner.letters, first)
        is_initial = length == 1 and at - word.start == 1
        if is_initial or find(_DOMAINS, hash_letters(scanner.letters, first, first + length)) == 0:
            return 0
    following = data[at + 1 + (data[at + 1] == _BLANK)]
    goes_on = is_small(following) or is_digit(following)
    if is_digit(data[word.start]):
        is_bullet = at - word.start <= 2 and word.gap & LINE
        return CLAUSE if is_bullet or (count == 1 and at - word.start == 1) else SENTENCE
    if at - word.start == 1 and count > 1:
        before = scanner.tokens[count - 2]
        is_dotted = before.end == word.start - 1 and data[before.end] == _DOT
        is_name = is_capitalised(data, before) and is_capitalised(data, word)
        return 0 if (goes_on if is_dotted else is_name and data[word.start] != _I) else SENTENCE
    is_numbered = is_in(_NUMBERED, word) and is_digit(following)
    is_abbreviation = is_in(_TITLES, word) or (goes_on and is_in(_ABBREVIATIONS, word))
    return 0 if is_numbered or is_abbreviation else SENTENCE


@subroutine
def after_line_break(scanner: Scanner, at: int, count: int, gap: int) -> tuple[int, int]:
    """Read the white space from a line break on. Returns its end, and the gap that it makes."""
    data, start, breaks = scanner.data, at, 0
    entry, after = read(data, at, scanner.unicode)
    while kind_of(entry) == SPACE:
        is_half = data[at] == _RETURN and data[after] == _FEED
        breaks += value_of(entry) in LINE_BREAKS and not is_half
        at = after
        entry, after = read(data, at, scanner.unicode)
    if breaks > 1 or gap & LINE:
        return at, SENTENCE | LINE | PARAGRAPH
    following = at
    while data[following] == _GREATER or data[following] == _BLANK:
        following += 1
    is_wrapped = count > 0 and not gap & SENTENCE and _is_wrapped(scanner, start, following, count)
    return at, LINE if is_wrapped else SENTENCE | LINE


@inline
def _is_wrapped(scanner: Scanner, at: int, following: int, count: int) -> bool:
    """A sentence goes on if it is plainly unfinished, or the next line starts as none would."""
    data, tokens, last = scanner.data, scanner.tokens, scanner.tokens[count - 1]
    if last.kind != WORD or not starts_word(read(data, following, scanner.unicode)[0]):
        return False
    first = count - 1
    while first and not tokens[first].gap & LINE:
        first -= 1
    is_full = at - tokens[first].start >= _FULL_LINE
    if not is_small(data[following]):
        return is_in(_UNFINISHED, last) and (is_full or count - first > _PHRASE)
    continues_sentence = first > 0 and not tokens[first].gap & SENTENCE
    has_capitals = continues_sentence or is_capitalised(data, tokens[first])
    return is_full or is_in(_UNFINISHED, last) or (has_capitals and count - first > _PHRASE)


@inline
def after_dash(scanner: Scanner, at: int, end: int, count: int) -> int:
    """A hyphen within a word and a minus sign make no gap."""
    is_joined = count > 0 and scanner.tokens[np.uint64(count - 1)].end == at
    following = scanner.data[np.uint64(end)]
    is_hyphen = is_joined and end == at + 1 and (is_letter(following) or following > 0x7F)
    return 0 if is_hyphen or is_digit(following) else CLAUSE
