"""The one tokeniser, for training and serving. Its behaviour is part of the bundle format.

Each token is a `TOKEN` record. It spans `data[start:end]`, and its folded spelling is
`letters[first:last]`. `pause` is the strongest punctuation since the token before. The two tokens
of a contraction (`is` and `not` for `isn't`) share one span.
"""

from typing import NamedTuple

import numpy as np

from tonemeter.engine import alphabet as abc
from tonemeter.engine.alphabet import TERMINATOR, kind_of, length_of, read, value_of
from tonemeter.engine.index import MISSING, SEED, find, index_spellings, mix
from tonemeter.engine.jit import Array, allocator, inline, step
from tonemeter.engine.spellings import CONTRACTIONS, EMOTICONS

WORD, PICTURE, MARK = range(3)  # a picture is an emoji or an emoticon; a mark is !, ? or …
NO_PAUSE, CLAUSE, SENTENCE = range(3)

TOKEN = np.dtype(
    [
        ("hash", np.int64),
        ("start", np.int64),
        ("end", np.int64),
        ("first", np.int32),
        ("last", np.int32),
        ("weight", np.float32),
        ("kind", np.int8),
        ("pause", np.int8),
        ("negated", np.bool_),
    ],
    align=True,
)

LONGEST_TAG = 256
_LONGEST_EMOTICON = max(map(len, EMOTICONS))

# Tokens that are not spelled as they were typed: each row is a spelling, ended by a zero.
_REWRITTEN = [*CONTRACTIONS.values(), *EMOTICONS.values(), "not", "!", "!!", "?", "??", "…"]
_SPELLINGS = np.array([[*map(ord, spelling.ljust(8, "\0"))] for spelling in _REWRITTEN], np.int32)
_NOT, _EXCLAMATION, _QUESTION, _ELLIPSIS = map(_REWRITTEN.index, ("not", "!", "?", "…"))
_FIRST_EMOTICON = len(CONTRACTIONS)
_EMOTICON_INDEX = index_spellings(EMOTICONS)
_OPENS_EMOTICON = np.isin(np.arange(128), [ord(emoticon[0]) for emoticon in EMOTICONS])

_SPECIAL_INDEX = index_spellings([*CONTRACTIONS, "ww", "http", "https"])  # www, unstretched
_FIRST_LINK = _WWW = len(CONTRACTIONS)
_LOWER_CASE = 0x20
_APOSTROPHE, _DOT, _COMMA, _COLON, _SEMICOLON, _SLASH, _AT, _UNDERSCORE = b"'.,:;/@_"
_BANG, _QUERY, _LESS, _GREATER, _QUOTE, _BLANK, _A, _I, _Z = b'!?<>" aiz'
_DOTS, _DOT_ABOVE = map(ord, "…\N{COMBINING DOT ABOVE}")


class Tokens(NamedTuple):
    """Room for the tokens of one text."""

    items: Array
    letters: Array


@allocator
def room_for_tokens(length: int) -> Tokens:
    return Tokens(np.empty(length + 1, TOKEN), np.empty(abc.GROWTH * length + 8, np.int32))


@step
def tokenize(data: bytes, at: int, alphabet: Array, tokens: Tokens) -> tuple[int, int]:
    """Read the text at a position. Returns its token count and the next text's start."""
    count, letters, pause, origin = 0, 0, NO_PAUSE, at
    while True:
        at += data[np.uint64(at)] == _BLANK
        token = tokens.items[np.uint64(count)]
        token.start, token.first, token.pause = at, letters, pause
        token.weight, token.negated = 1.0, False
        if _is_plain(data[np.uint64(at)]) or kind_of(read(data, at, alphabet)[0]) <= abc.DIGIT:
            at, added = _word(data, at, alphabet, tokens, count)
            follows = NO_PAUSE
        elif data[np.uint64(at)] == TERMINATOR:
            return count, at + 1
        else:
            spaced = at == origin or data[np.uint64(at - 1)] <= _BLANK
            at, added, follows = _other(data, at, alphabet, tokens, count, spaced)
        if added:
            count += added
            letters, pause = _wide(tokens.items[np.uint64(count - 1)].last), follows
        else:
            pause = max(pause, follows)


class _Spelling(NamedTuple):
    """A word so far: where its letters end, their hash, and the last two of them."""

    last: int
    state: int
    previous: int
    before: int


@inline
def _is_plain(byte: int) -> bool:
    """Whether a byte is an ASCII letter, which needs no decoding and no table."""
    return bool(np.uint8((byte | _LOWER_CASE) - _A) <= _Z - _A)


@inline
def _with(word: _Spelling, point: int, can_stretch: bool, letters: Array) -> _Spelling:
    """Add a folded letter, unless it would be the third in a row."""
    if can_stretch and (point ^ word.previous) | (point ^ word.before) == 0:
        return word
    letters[np.uint64(word.last)] = point
    return _Spelling(word.last + 1, mix(word.state, point), point, word.previous)


@inline
def _word(data: bytes, at: int, alphabet: Array, tokens: Tokens, count: int) -> tuple[int, int]:
    """Read a word or a link. Returns its end and how many tokens it gave."""
    token = tokens.items[np.uint64(count)]
    word = _Spelling(_wide(token.first), _wide(SEED), _wide(0), _wide(0))
    while True:
        while _is_plain(data[np.uint64(at)]):
            word = _with(word, _wide(data[np.uint64(at)] | _LOWER_CASE), True, tokens.letters)
            at += 1
        if data[np.uint64(at)] == _BLANK:
            break
        entry, after = read(data, at, alphabet)
        if kind_of(entry) > abc.JOINER and not _joins(data, entry, after, alphabet, word.previous):
            break
        for part in range(length_of(entry)):
            point = value_of(entry) if length_of(entry) == 1 else alphabet[value_of(entry) + part]
            if point != _DOT_ABOVE or word.previous != _I:
                word = _with(word, point, kind_of(entry) != abc.DIGIT, tokens.letters)
        at = after
    token.hash, token.last, token.end, token.kind = word.state, word.last, at, WORD
    special = find(_SPECIAL_INDEX, word.state)
    return (at, 1) if special == MISSING else _special(data, special, alphabet, tokens, count)


@inline
def _wide(number: int) -> int:
    return np.int64(number)  # type: ignore[return-value]


@step
def _special(
    data: bytes, word: int, alphabet: Array, tokens: Tokens, count: int
) -> tuple[int, int]:
    """Split a contraction, or drop a link, whose first word has just been read."""
    token = tokens.items[count]
    if word >= _FIRST_LINK:
        is_link = _opens_link(data, token.end, alphabet, word)
        return (_link_end(data, token.end, alphabet), 0) if is_link else (token.end, 1)
    _rewrite(tokens, count, word, WORD, token.end)
    tokens.items[count + 1] = token
    tokens.items[count + 1].first, tokens.items[count + 1].pause = token.last, NO_PAUSE
    _rewrite(tokens, count + 1, _NOT, WORD, token.end)
    return token.end, 2


@inline
def _joins(data: bytes, entry: int, after: int, alphabet: Array, previous: int) -> bool:
    """Whether a symbol lies within a word, as in `it's`, `3.5` and `9/10`."""
    if value_of(entry) == _APOSTROPHE:
        return kind_of(read(data, after, alphabet)[0]) == abc.LETTER
    if previous < _COLON and value_of(entry) in (_DOT, _SLASH):
        return kind_of(read(data, after, alphabet)[0]) == abc.DIGIT
    return False


@step
def _opens_link(data: bytes, at: int, alphabet: Array, word: int) -> bool:
    if word == _WWW:
        return data[at] == _DOT and kind_of(read(data, at + 1, alphabet)[0]) <= abc.DIGIT
    return data[at] == _COLON and data[at + 1] == _SLASH


@step
def _link_end(data: bytes, at: int, alphabet: Array) -> int:
    while True:
        entry, after = read(data, at, alphabet)
        in_link = kind_of(entry) <= abc.JOINER or kind_of(entry) == abc.SYMBOL
        if not in_link or value_of(entry) in (_LESS, _QUOTE):
            return at
        at = after


@inline
def _single(data: bytes, entry: int, end: int, alphabet: Array, tokens: Tokens, count: int) -> int:
    """Take an emoji or an ideograph, with any skin tone or selector. Returns its end."""
    following, after = read(data, end, alphabet)
    while kind_of(following) == abc.JOINER:
        end = after
        following, after = read(data, end, alphabet)
    token = tokens.items[count]
    tokens.letters[token.first] = value_of(entry)
    token.hash, token.last, token.end = mix(SEED, value_of(entry)), token.first + 1, end
    token.kind = PICTURE if kind_of(entry) == abc.EMOJI else WORD
    return end


@inline
def _other(
    data: bytes, at: int, alphabet: Array, tokens: Tokens, count: int, spaced: bool
) -> tuple[int, int, int]:
    """Read what is not a word. Returns its end, how many tokens it gave, and the pause after."""
    entry, after = read(data, at, alphabet)
    point = value_of(entry)
    if kind_of(entry) in (abc.EMOJI, abc.IDEOGRAPH):
        return _single(data, entry, after, alphabet, tokens, count), 1, NO_PAUSE
    if kind_of(entry) != abc.SYMBOL:
        return after, 0, NO_PAUSE
    if point < len(_OPENS_EMOTICON) and _OPENS_EMOTICON[point]:
        emoticon, end = _emoticon(data, at, alphabet, spaced)
        if emoticon != MISSING:
            _rewrite(tokens, count, _FIRST_EMOTICON + emoticon, PICTURE, end)
            return end, 1, CLAUSE
    if point in (_DOT, _DOTS, _BANG, _QUERY):
        end = _run_end(data, after, alphabet, point)
        if point == _DOT and end == after:
            return end, 0, SENTENCE
        mark = _EXCLAMATION if point == _BANG else _QUESTION if point == _QUERY else _ELLIPSIS
        _rewrite(tokens, count, mark + (mark != _ELLIPSIS and end > after), MARK, end)
        return end, 1, CLAUSE if mark == _ELLIPSIS else SENTENCE
    if point == _AT:
        return _mention_end(data, after, alphabet), 0, NO_PAUSE
    if data[at] == _LESS:
        return _tag_end(data, after, alphabet), 0, NO_PAUSE
    return after, 0, CLAUSE if point in (_COMMA, _COLON, _SEMICOLON) else NO_PAUSE


@step
def _emoticon(data: bytes, at: int, alphabet: Array, spaced: bool) -> tuple[int, int]:
    """The number and end of the longest emoticon here that does not run into a word."""
    found, end, state = MISSING, at, SEED
    for _ in range(_LONGEST_EMOTICON):
        entry, at = read(data, at, alphabet)
        if kind_of(entry) >= abc.SPACE:
            break
        state = mix(state, value_of(entry))
        number = find(_EMOTICON_INDEX, state)
        if number != MISSING:
            run_end = _run_end(data, at, alphabet, value_of(entry))
            following = kind_of(read(data, run_end, alphabet)[0])
            is_bracket = kind_of(entry) == abc.SYMBOL and value_of(entry) != _SLASH
            is_mirrored = value_of(entry) == _COLON  # as at the end of "(see below):"
            if (spaced or not is_mirrored) and (following > abc.DIGIT or is_bracket):
                found, end = number, run_end
    return found, end


@inline
def _run_end(data: bytes, at: int, alphabet: Array, point: int) -> int:
    entry, after = read(data, at, alphabet)
    while value_of(entry) == point:
        at = after
        entry, after = read(data, at, alphabet)
    return at


@step
def _mention_end(data: bytes, at: int, alphabet: Array) -> int:
    while True:
        entry, after = read(data, at, alphabet)
        if kind_of(entry) > abc.JOINER and value_of(entry) != _UNDERSCORE:
            return at
        at = after


@step
def _tag_end(data: bytes, at: int, alphabet: Array) -> int:
    """Where a tag ends, given the position after `<`; that same position if it is no tag."""
    name = at + (data[at] == _SLASH)
    if data[name] < 0x80 and kind_of(alphabet[data[name]]) == abc.LETTER:
        for end in range(name, name + LONGEST_TAG):
            if data[end] == _GREATER:
                return end + 1
            if data[end] == _LESS or data[end] == TERMINATOR:
                break
    return at


@inline
def _rewrite(tokens: Tokens, count: int, spelling: int, kind: int, end: int) -> None:
    token = tokens.items[count]
    state, length = SEED, 0
    while _SPELLINGS[spelling, length]:
        tokens.letters[token.first + length] = _SPELLINGS[spelling, length]
        state = mix(state, _SPELLINGS[spelling, length])
        length += 1
    token.hash, token.last, token.end, token.kind = state, token.first + length, end, kind
