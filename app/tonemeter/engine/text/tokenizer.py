"""The one tokeniser, for training and serving. Its behaviour is part of the bundle format."""

from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find, index_constants
from tonemeter.engine.hashing import hash_letters, hash_spelling
from tonemeter.engine.native.intrinsics import copy_letters, usually
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import symbols
from tonemeter.engine.text.unicode import (
    DIGIT,
    IDEOGRAPH,
    JOINER,
    LETTER,
    PICTOGRAPH,
    SYMBOL,
    TERMINATOR,
    is_in_word,
    kind_of,
    length_of,
    read,
    starts_word,
    value_of,
    write,
)
from tonemeter.engine.text.word_lists import CONTRACTIONS, EMOTICONS, LINKS, LISTED
from tonemeter.engine.workspace import Workspace

WORD, EMOJI, PUNCTUATION = range(3)  # an emoticon is an `EMOJI` too; punctuation is !, ? or …
NO_PAUSE, CLAUSE, SENTENCE = range(3)

# Tokens that are not spelled as they were typed: each row is a spelling, ended by a zero.
_REWRITTEN = [*CONTRACTIONS.values(), *EMOTICONS.values(), "not", "!", "!!", "?", "??", "…"]
_SPELLINGS = np.array([[*spelling.encode().ljust(8, b"\0")] for spelling in _REWRITTEN], np.uint8)
_NOT, _EXCLAMATION, _QUESTION, _ELLIPSIS = map(_REWRITTEN.index, ("not", "!", "?", "…"))
_FIRST_EMOTICON = len(CONTRACTIONS)
_OPENS_EMOTICON = np.isin(np.arange(128), [ord(emoticon[0]) for emoticon in EMOTICONS])

_LISTED_INDEX = index_constants(map(hash_spelling, LISTED))
_FIRST_LINK = _WWW = len(LISTED) - len(LINKS)
_FIRST_CONTRACTION = _FIRST_LINK - len(CONTRACTIONS)

_APOSTROPHE, _DOT, _COMMA, _COLON, _SEMICOLON, _SLASH, _AT, _LESS = b"'.,:;/@<"
_BANG, _QUERY, _BLANK, _I, _ZERO, _NINE = b"!? i09"
_DOTS, _DOT_ABOVE = map(ord, "…\N{COMBINING DOT ABOVE}")


@subroutine
def tokenize(data: bytes, at: int, unicode: Array, work: Workspace) -> tuple[int, int]:
    """Read the text at a position. Returns its token count and the next text's start.

    Most words are a few ASCII letters and then a blank, and pass only the `usually` branches.
    """
    count, first, pause, origin = 0, 0, NO_PAUSE, at
    while True:
        token = work.tokens[np.uint64(count)]
        token.start, token.letters_start, token.pause = at, first, pause
        plain = copy_letters(data, at, work.letters, first)
        if usually(plain > 0) or starts_word(read(data, at, unicode)[0]):
            at, last = at + plain, first + plain
            if not usually(data[np.uint64(at)] == _BLANK):
                at, last = _finish_word(data, at, unicode, work.letters, first, last)
            _close(token, work.letters, last, WORD, at)
            if usually(_stands(token)) and usually(data[np.uint64(at)] == _BLANK):
                at, count, first, pause = at + 1, count + 1, last, NO_PAUSE
                continue
            at, added = _split_or_drop(data, unicode, work, count)
            follows = NO_PAUSE
        elif data[np.uint64(at)] == TERMINATOR:
            return count, at + 1
        else:
            spaced = at == origin or data[np.uint64(at - 1)] <= _BLANK
            at, added, follows = _other(data, at, unicode, work, count, spaced)
        at += data[np.uint64(at)] == _BLANK
        if added:
            count += added
            first, pause = _wide(work.tokens[np.uint64(count - 1)].letters_end), follows
        else:
            pause = max(pause, follows)


@inline
def _finish_word(
    data: bytes, at: int, unicode: Array, letters: Array, first: int, last: int
) -> tuple[int, int]:
    """Read on from a word's plain opening. Returns its end, and that of its letters."""
    previous = _wide(letters[np.uint64(last - 1)] if last > first else 0)
    before = _wide(letters[np.uint64(last - 2)] if last > first + 1 else 0)
    while True:
        entry, after = read(data, at, unicode)
        if not is_in_word(entry) and not _joins(data, entry, after, unicode, previous):
            return at, last
        for part in range(length_of(entry)):
            point = value_of(entry) if length_of(entry) == 1 else unicode[value_of(entry) + part]
            is_third = (point ^ previous) | (point ^ before) == 0 and kind_of(entry) != DIGIT
            if not is_third and (point != _DOT_ABOVE or previous != _I):
                last, previous, before = write(point, letters, last), point, previous
        at = after


@inline
def _close(token: Any, letters: Array, last: int, kind: int, end: int) -> None:
    """Fill in a token whose letters have been written."""
    token.hash = hash_letters(letters, _wide(token.letters_start), last)
    token.letters_end, token.end, token.listed = last, end, find(_LISTED_INDEX, token.hash)
    token.weight, token.negated, token.kind = 1.0, False, kind


@inline
def _wide(number: int) -> int:
    return np.int64(number)  # type: ignore[return-value]


@inline
def _stands(token: Any) -> bool:
    """Whether a word stands as it is: contractions and links are the last to be `LISTED`."""
    return bool(token.listed < _FIRST_CONTRACTION)


@inline
def _split_or_drop(data: bytes, unicode: Array, work: Workspace, count: int) -> tuple[int, int]:
    """Split a word if it is a contraction, or drop a link. Returns the end and the tokens left."""
    token = work.tokens[np.uint64(count)]
    if _stands(token):
        return token.end, 1
    if token.listed >= _FIRST_LINK:
        is_link = _opens_link(data, token, unicode)
        return (symbols.link_end(data, token.end, unicode), 0) if is_link else (token.end, 1)
    _rewrite(work, count, token.listed - _FIRST_CONTRACTION, WORD, token.end)
    second = work.tokens[count + 1]
    second.start, second.letters_start, second.pause = token.start, token.letters_end, NO_PAUSE
    _rewrite(work, count + 1, _NOT, WORD, token.end)
    return token.end, 2


@inline
def _joins(data: bytes, entry: int, after: int, unicode: Array, previous: int) -> bool:
    """Whether a symbol lies within a word, as in `it's`, `3.5` and `9/10`."""
    if value_of(entry) == _APOSTROPHE:
        return kind_of(read(data, after, unicode)[0]) == LETTER
    if _ZERO <= previous <= _NINE and value_of(entry) in (_DOT, _SLASH):
        return kind_of(read(data, after, unicode)[0]) == DIGIT
    return False


@subroutine
def _opens_link(data: bytes, token: Any, unicode: Array) -> bool:
    at = token.end
    if token.listed == _WWW:
        has_host = data[at] == _DOT and starts_word(read(data, at + 1, unicode)[0])
        return bool(has_host and at - token.start >= len("www"))
    return bool(data[at] == _COLON and data[at + 1] == _SLASH)


@inline
def _single(data: bytes, entry: int, end: int, unicode: Array, work: Workspace, count: int) -> int:
    """Take an emoji or an ideograph, with any skin tone or selector. Returns its end."""
    following, after = read(data, end, unicode)
    while kind_of(following) == JOINER:
        end = after
        following, after = read(data, end, unicode)
    token = work.tokens[count]
    last = write(value_of(entry), work.letters, _wide(token.letters_start))
    _close(token, work.letters, last, EMOJI if kind_of(entry) == PICTOGRAPH else WORD, end)
    return end


@inline
def _other(
    data: bytes, at: int, unicode: Array, work: Workspace, count: int, spaced: bool
) -> tuple[int, int, int]:
    """Read what is not a word. Returns its end, how many tokens it gave, and the pause after."""
    entry, after = read(data, at, unicode)
    point = value_of(entry)
    if kind_of(entry) in (PICTOGRAPH, IDEOGRAPH):
        return _single(data, entry, after, unicode, work, count), 1, NO_PAUSE
    if kind_of(entry) != SYMBOL:
        return after, 0, NO_PAUSE
    if point < len(_OPENS_EMOTICON) and _OPENS_EMOTICON[point]:
        emoticon, end = symbols.emoticon_at(data, at, unicode, spaced)
        if emoticon != MISSING:
            _rewrite(work, count, _FIRST_EMOTICON + emoticon, EMOJI, end)
            return end, 1, CLAUSE
    if point in (_DOT, _DOTS, _BANG, _QUERY):
        end = symbols.run_end(data, after, unicode, point)
        if point == _DOT and end == after:
            return end, 0, SENTENCE
        mark = _EXCLAMATION if point == _BANG else _QUESTION if point == _QUERY else _ELLIPSIS
        _rewrite(work, count, mark + (mark != _ELLIPSIS and end > after), PUNCTUATION, end)
        return end, 1, CLAUSE if mark == _ELLIPSIS else SENTENCE
    if point == _AT:
        return symbols.mention_end(data, after, unicode), 0, NO_PAUSE
    if data[at] == _LESS:
        return symbols.tag_end(data, after, unicode), 0, NO_PAUSE
    return after, 0, CLAUSE if point in (_COMMA, _COLON, _SEMICOLON) else NO_PAUSE


@subroutine
def _rewrite(work: Workspace, count: int, spelling: int, kind: int, end: int) -> None:
    token, length = work.tokens[count], 0
    while _SPELLINGS[spelling, length]:
        work.letters[token.letters_start + length] = _SPELLINGS[spelling, length]
        length += 1
    _close(token, work.letters, token.letters_start + length, kind, end)
