"""Where what is not a word ends: emoticons, shortcodes, runs, links, mentions and tags."""

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find, index_constants
from tonemeter.engine.hashing import SEED, hash_characters, mix
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.lexicon import shortcode_key
from tonemeter.engine.text.tokenizer.tokens import Scanner, is_digit, is_letter
from tonemeter.engine.text.unicode import (
    LETTER,
    LOWER_CASE,
    SPACE,
    SYMBOL,
    TERMINATOR,
    is_in_word,
    kind_of,
    read,
    starts_word,
    value_of,
)
from tonemeter.engine.text.word_lists import EMOTICONS, LINE_TAGS

LONGEST_TAG = 256

_LONGEST_EMOTICON = max(map(len, EMOTICONS))
_EMOTICON_INDEX = index_constants({hash_characters(e): n for n, e in enumerate(EMOTICONS)})
_LINE_TAGS = index_constants(dict.fromkeys(map(hash_characters, LINE_TAGS), 0))
_LONGEST_SHORTCODE = 80
_COLON, _SLASH, _UNDERSCORE, _LESS, _GREATER, _QUOTE = b':/_<>"'


@subroutine
def emoticon_at(data: bytes, at: int, unicode: Array, spaced: bool) -> tuple[int, int]:
    """The number and end of the longest emoticon here that does not run into a word."""
    found, end, state = MISSING, at, SEED
    for _ in range(_LONGEST_EMOTICON):
        entry, at = read(data, at, unicode)
        if kind_of(entry) >= SPACE:
            break
        state = mix(state, value_of(entry))
        number = find(_EMOTICON_INDEX, state)
        if number != MISSING:
            after = run_end(data, at, unicode, value_of(entry))
            runs_on = starts_word(read(data, after, unicode)[0])
            is_bracket = kind_of(entry) == SYMBOL and value_of(entry) != _SLASH
            is_mirrored = value_of(entry) == _COLON  # as at the end of "(see below):"
            if (spaced or not is_mirrored) and (is_bracket or not runs_on):
                found, end = number, after
    return found, end


@subroutine
def shortcode_at(scanner: Scanner, colon: int, is_joined: bool) -> tuple[int, int]:
    """The hash and end of a known shortcode such as `:+1:`, or an end of zero."""
    data, name = scanner.data, SEED
    for at in range(colon + 1, colon + _LONGEST_SHORTCODE):
        if data[at] == _COLON:
            is_inside = is_joined and (is_digit(data[colon - 1]) or is_letter(data[at + 1]))
            is_known = find(scanner.lexicon, shortcode_key(name, 0)) != MISSING
            return name, at + 1 if is_known and not is_inside else 0
        if data[at] >= 0x80 or kind_of(scanner.unicode[data[at]]) == SPACE:
            break
        name = mix(name, value_of(scanner.unicode[data[at]]))
    return name, 0


@inline
def run_end(data: bytes, at: int, unicode: Array, point: int) -> int:
    entry, after = read(data, at, unicode)
    while value_of(entry) == point:
        at = after
        entry, after = read(data, at, unicode)
    return at


@subroutine
def link_end(data: bytes, at: int, unicode: Array) -> int:
    while True:
        entry, after = read(data, at, unicode)
        in_link = is_in_word(entry) or kind_of(entry) == SYMBOL
        if not in_link or value_of(entry) in (_LESS, _QUOTE):
            return at
        at = after


@subroutine
def mention_end(data: bytes, at: int, unicode: Array) -> int:
    while True:
        entry, after = read(data, at, unicode)
        if not is_in_word(entry) and value_of(entry) != _UNDERSCORE:
            return at
        at = after


@subroutine
def tag_end(data: bytes, at: int, unicode: Array) -> int:
    """Where a tag ends, given the position after `<`; that same position if it is no tag."""
    name = at + (data[at] == _SLASH)
    if data[name] < 0x80 and kind_of(unicode[data[name]]) == LETTER:
        for end in range(name, name + LONGEST_TAG):
            if data[end] == _GREATER:
                return end + 1
            if data[end] == _LESS or data[end] == TERMINATOR:
                break
    return at


@subroutine
def tag_breaks_line(data: bytes, at: int) -> bool:
    at, name = at + (data[at] == _SLASH), SEED
    while is_letter(data[at]) or is_digit(data[at]):
        name, at = mix(name, data[at] | LOWER_CASE), at + 1
    return find(_LINE_TAGS, name) == 0
