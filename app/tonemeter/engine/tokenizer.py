"""The one tokeniser, for training and serving. Its behaviour is part of the bundle format.

Each token is a `TOKEN` record. It spans `data[start:end]`, and its folded spelling is
`letters[first:last]`. `pause` is the strongest punctuation since the token before. The two tokens
of a contraction (`is` and `not` for `isn't`) share one span.
"""

from typing import NamedTuple

import numpy as np

from tonemeter.engine import alphabet as abc
from tonemeter.engine.alphabet import TERMINATOR, kind_of, length_of, read, value_of
from tonemeter.engine.index import MISSING, SEED, find, hash_of, index_spellings, mix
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
_CONTRACTION_INDEX = index_spellings(CONTRACTIONS)
_EMOTICON_INDEX = index_spellings(EMOTICONS)
_OPENS_EMOTICON = np.isin(np.arange(128), [ord(emoticon[0]) for emoticon in EMOTICONS])

_HTTP, _HTTPS, _WWW = map(hash_of, ("http", "https", "ww"))  # www, once unstretched
_APOSTROPHE, _DOT, _COMMA, _COLON, _SEMICOLON, _SLASH, _AT, _UNDERSCORE = b"'.,:;/@_"
_BANG, _QUERY, _LESS, _GREATER, _QUOTE, _BLANK, _I = b'!?<>" i'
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
    count, pause, origin = 0, NO_PAUSE, at
    while True:
        at += data[np.uint64(at)] == _BLANK
        entry, after = read(data, at, alphabet)
        kind = kind_of(entry)
        if kind == abc.END:
            return count, at + 1
        token = tokens.items[np.uint64(count)]
        token.first = tokens.items[np.uint64(count - 1)].last if count else 0
        token.start, token.pause, token.weight, token.negated = at, pause, 1.0, False
        if kind <= abc.DIGIT:
            after, added = _word(data, at, alphabet, tokens, count)
        elif kind == abc.SYMBOL:
            spaced = at == origin or data[at - 1] <= _BLANK
            after, added, new_pause = _symbol(data, at, alphabet, tokens, count, spaced)
            pause = max(new_pause, NO_PAUSE if added else pause)
        elif kind in (abc.EMOJI, abc.IDEOGRAPH):
            after, added = _single(data, entry, after, alphabet, tokens, count), 1
        else:
            added = 0
        if added and kind != abc.SYMBOL:
            pause = NO_PAUSE
        count += added
        at = after


@inline
def _word(data: bytes, at: int, alphabet: Array, tokens: Tokens, count: int) -> tuple[int, int]:
    """Read a word or a link. Returns its end and how many tokens it gave."""
    token = tokens.items[np.uint64(count)]
    last, state, previous, before = np.int64(token.first), SEED, 0, 0
    entry, after = read(data, at, alphabet)
    while kind_of(entry) <= abc.JOINER or _joins(data, entry, after, alphabet, previous):
        for part in range(length_of(entry)):
            point = value_of(entry) if length_of(entry) == 1 else alphabet[value_of(entry) + part]
            stretched = (point == previous) & (point == before) & (kind_of(entry) != abc.DIGIT)
            if not stretched and not (point == _DOT_ABOVE and previous == _I):
                tokens.letters[np.uint64(last)] = point
                last, state, before, previous = last + 1, mix(state, point), previous, point
        at = after
        entry, after = read(data, at, alphabet)
    if state in (_HTTP, _HTTPS, _WWW) and _opens_link(data, at, alphabet, state):
        return _link_end(data, at, alphabet), 0
    token.hash, token.last, token.end, token.kind = state, last, at, WORD
    contraction = find(_CONTRACTION_INDEX, state)
    if contraction == MISSING:
        return at, 1
    _rewrite(tokens, count, contraction, WORD, at)
    tokens.items[count + 1] = token
    tokens.items[count + 1].first, tokens.items[count + 1].pause = token.last, NO_PAUSE
    _rewrite(tokens, count + 1, _NOT, WORD, at)
    return at, 2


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
def _symbol(
    data: bytes, at: int, alphabet: Array, tokens: Tokens, count: int, spaced: bool
) -> tuple[int, int, int]:
    """Read what a symbol opens. Returns its end, how many tokens it gave, and the pause after."""
    entry, after = read(data, at, alphabet)
    point = value_of(entry)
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
