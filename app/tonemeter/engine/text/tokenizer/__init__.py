"""The one tokeniser, for training and serving. Its behaviour is part of the bundle format."""

import numpy as np

from tonemeter.engine.hash_table import MISSING, find
from tonemeter.engine.native.intrinsics import copy_letters, usually
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.lexicon import shortcode_key
from tonemeter.engine.text.tokenizer import pauses, symbols
from tonemeter.engine.text.tokenizer.hashtags import read_hashtag
from tonemeter.engine.text.tokenizer.tokens import (
    CLAUSE,
    CLOSING_CUE,
    COLON,
    COURTESY_CUE,
    EMOJI,
    LINE,
    PARAGRAPH,
    PUNCTUATION,
    QUOTE,
    REWRITTEN,
    RULE,
    SENTENCE,
    WORD,
    WWW,
    Scanner,
    close,
    is_digit,
    open_next,
    rewrite,
    wide,
)
from tonemeter.engine.text.tokenizer.words import NO_LIMIT, finish_word, split_or_drop
from tonemeter.engine.text.unicode import (
    IDEOGRAPH,
    JOINER,
    LETTER,
    PICTOGRAPH,
    SYMBOL,
    TERMINATOR,
    kind_of,
    read,
    starts_word,
    value_of,
    write,
)
from tonemeter.engine.text.word_lists import CONTRACTIONS, EMOTICONS

_EXCLAMATION, _QUESTION, _ELLIPSIS = map(REWRITTEN.index, "!?…")
_FIRST_EMOTICON = len(CONTRACTIONS)
_OPENS_EMOTICON = np.isin(np.arange(128), [ord(emoticon[0]) for emoticon in EMOTICONS])
_DOT, _COMMA, _COLON, _AT, _LESS, _GREATER, _BANG, _QUERY, _BLANK, _HASH, _LOW_LINE = b".,:@<>!? #_"
_DOTS = ord("…")
_DASHES, _ENDS_CLAUSE = tuple(map(ord, "-–—―")), tuple(map(ord, ";()[]{}|•"))


@subroutine
def tokenize(scanner: Scanner, at: int) -> tuple[int, int, bool]:
    """Read the text at a position. Returns its token count, the next text's start, and whether
    anything in it could belong to an e-mail.

    Most words are a few ASCII letters and then a blank, and pass only the `usually` branches.
    """
    data, tokens, letters = scanner.data, scanner.tokens, scanner.letters
    count, first, gap, origin, like_mail = 0, 0, 0, at, False
    while True:
        token = tokens[np.uint64(count)]
        token.start, token.letters_start, token.gap = at, first, gap
        plain = copy_letters(data, at, letters, first)
        if usually(plain > 0) or starts_word(read(data, at, scanner.unicode)[0]):
            at, last = at + plain, first + plain
            if not usually(data[np.uint64(at)] == _BLANK):
                at, last = finish_word(scanner, at, first, last, NO_LIMIT)
            close(token, letters, last, WORD, at)
            if usually(token.role < COURTESY_CUE) and usually(data[np.uint64(at)] == _BLANK):
                at, count, first, gap = at + 1, count + 1, last, 0
                continue
            like_mail |= CLOSING_CUE <= token.role <= COURTESY_CUE
            at, added = (at, 1) if usually(token.role < WWW) else split_or_drop(scanner, count)
            follows = 0
        elif data[np.uint64(at)] == TERMINATOR:
            return count, at + 1, like_mail
        else:
            at, added, follows = _other(scanner, at, count, at == origin)
            like_mail |= follows >= PARAGRAPH
            if added and token.kind != WORD and gap & (SENTENCE | LINE) == SENTENCE:
                token.gap, follows = CLAUSE, follows | SENTENCE  # it trails the sentence before
        at += data[np.uint64(at)] == _BLANK
        if added:
            count += added
            first, gap = wide(tokens[np.uint64(count - 1)].letters_end), follows
        else:
            gap |= follows


@inline
def _other(scanner: Scanner, at: int, count: int, is_first: bool) -> tuple[int, int, int]:
    """Read what is not a word. Returns its end, how many tokens it gave, and the gap after."""
    data, unicode, token = scanner.data, scanner.unicode, scanner.tokens[np.uint64(count)]
    entry, after = read(data, at, unicode)
    point = value_of(entry)
    if point == _COMMA:
        return after, 0, CLAUSE
    if point in (_DOT, _DOTS, _BANG, _QUERY):
        end = symbols.run_end(data, after, unicode, point)
        if point == _DOT and end == after:
            return end, 0, pauses.after_full_stop(scanner, at, count)
        mark = _EXCLAMATION if point == _BANG else _QUESTION if point == _QUERY else _ELLIPSIS
        is_repeated = mark != _ELLIPSIS and end > after
        rewrite(token, scanner.letters, mark + is_repeated, PUNCTUATION, end)
        return end, 1, CLAUSE if mark == _ELLIPSIS else SENTENCE
    if point == _AT:
        return symbols.mention_end(data, after, unicode), 0, 0
    if point == _BLANK:
        return after, 0, 0
    return _rare(scanner, at, count, is_first)


@subroutine
def _rare(scanner: Scanner, at: int, count: int, is_first: bool) -> tuple[int, int, int]:
    data, unicode, token = scanner.data, scanner.unicode, scanner.tokens[count]
    entry, after = read(data, at, unicode)
    point, is_joined = value_of(entry), count > 0 and scanner.tokens[count - 1].end == at
    if kind_of(entry) in (PICTOGRAPH, IDEOGRAPH):
        return _single(scanner, entry, after, count), 1, 0
    if point in pauses.LINE_BREAKS:
        end, gap = pauses.after_line_break(scanner, at, count, token.gap)
        return end, 0, gap
    if kind_of(entry) != SYMBOL:
        return after, 0, 0
    if point == _COLON:
        name, end = symbols.shortcode_at(scanner, at, is_joined)
        if end:
            return end, _shortcode(scanner, name, end, count), 0
    if point < len(_OPENS_EMOTICON) and _OPENS_EMOTICON[point]:
        emoticon, end = symbols.emoticon_at(data, at, unicode, is_first or data[at - 1] <= _BLANK)
        if emoticon != MISSING:
            rewrite(token, scanner.letters, _FIRST_EMOTICON + emoticon, EMOJI, end)
            return end, 1, CLAUSE
    if point == _HASH and kind_of(read(data, after, unicode)[0]) == LETTER:
        end, added = read_hashtag(scanner, after, count)
        return end, added, 0
    if data[at] == _LESS:
        end = symbols.tag_end(data, after, unicode)
        breaks = end > after and symbols.tag_breaks_line(data, after)
        return end, 0, (SENTENCE | LINE | (PARAGRAPH if token.gap & LINE else 0)) * breaks
    if point in _DASHES or point == _LOW_LINE:
        end = symbols.run_end(data, after, unicode, point)
        if end > after:
            return end, 0, CLAUSE | RULE
        return end, 0, 0 if point == _LOW_LINE else pauses.after_dash(scanner, at, end, count)
    if point == _GREATER:
        is_comparison = is_digit(data[after + (data[after] == _BLANK)])
        is_quote = (is_first or token.gap & (LINE | COLON)) and not is_comparison
        return after, 0, QUOTE if is_quote else 0
    return after, 0, CLAUSE | COLON if point == _COLON else CLAUSE * (point in _ENDS_CLAUSE)


@inline
def _single(scanner: Scanner, entry: int, end: int, count: int) -> int:
    """Take an emoji or an ideograph, with any skin tone or selector. Returns its end."""
    following, after = read(scanner.data, end, scanner.unicode)
    while kind_of(following) == JOINER:
        end = after
        following, after = read(scanner.data, end, scanner.unicode)
    token = scanner.tokens[count]
    last = write(value_of(entry), scanner.letters, wide(token.letters_start))
    close(token, scanner.letters, last, EMOJI if kind_of(entry) == PICTOGRAPH else WORD, end)
    return end


@inline
def _shortcode(scanner: Scanner, name: int, end: int, count: int) -> int:
    """Give the tokens of a shortcode's emoji. Returns how many."""
    added, token = 0, scanner.tokens[count]
    while True:
        point = find(scanner.lexicon, shortcode_key(name, added))
        if point <= 0:
            return added
        if added:
            token = open_next(scanner.tokens, count + added, token.start)
        last = write(point, scanner.letters, wide(token.letters_start))
        close(token, scanner.letters, last, EMOJI, end)
        added += 1
