"""A message that is only passed on. Its sender adds nothing, so it is the one to read."""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.complaints import CLAUSE_COMPLAINS, leaning_of
from tonemeter.engine.text.tokenizer.tokens import (
    COLON,
    LINE,
    PARAGRAPH,
    PAUSE,
    PUNCTUATION,
    Scanner,
    is_capitalised,
    is_in,
    word_set,
)

_PREFIXES, _FORWARDED = word_set(["fwd", "fw"]), word_set(["forwarded"])
_GREETINGS, _LEAD_INS = word_set(lists.GREETINGS), word_set(lists.LEAD_INS)
_HEADERS = word_set(lists.HEADERS)
_LONGEST_SUBJECT = 16  # tokens


@subroutine
def only_introduces(scanner: Scanner, end: int, count: int) -> bool:
    """Whether all before an earlier message is a subject, a greeting, or words such as "FYI"."""
    tokens, is_greeting = scanner.tokens, False
    for token in tokens[_end_of_subject(scanner, end, count) : end]:
        is_name = is_greeting and not token.gap & PAUSE and is_capitalised(scanner.data, token)
        is_greeting = is_name or is_in(_GREETINGS, token)
        if not is_greeting and token.kind != PUNCTUATION and not is_in(_LEAD_INS, token):
            return False
    return True


@inline
def _end_of_subject(scanner: Scanner, end: int, count: int) -> int:
    """A first line is one after `Fwd:`; or right above `Forwarded message`, if it takes no side."""
    tokens, line = scanner.tokens, end_of_line(scanner.tokens, 0, end)
    if line > 1 and is_in(_PREFIXES, tokens[0]) and tokens[1].gap & COLON:
        return line if tokens[line].gap & LINE else 0
    if line < end or line > _LONGEST_SUBJECT or tokens[end].gap & (LINE | PARAGRAPH) != LINE:
        return 0
    is_forwarded = False
    for token in tokens[end : min(end + 2, count)]:
        is_forwarded |= is_in(_FORWARDED, token)
    return line if is_forwarded and abs(leaning_of(scanner, 0, line)) < CLAUSE_COMPLAINS else 0


@subroutine
def end_of_line(tokens: Array, start: int, count: int) -> int:
    end = start + 1
    while end < count and not tokens[end].gap & LINE:
        end += 1
    return min(end, count)


@inline
def end_of_headers(tokens: Array, start: int, count: int) -> int:
    """Of lines such as `From: Ann`."""
    while start + 1 < count and is_in(_HEADERS, tokens[start]) and tokens[start + 1].gap & COLON:
        start = end_of_line(tokens, start, count)
    return start
