"""What mail programs put above a message: its subject, its headers, and a gateway's warning."""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.ranks import QUOTED, demote
from tonemeter.engine.text.tokenizer.tokens import (
    COLON,
    LINE,
    PARAGRAPH,
    SENTENCE,
    end_before,
    is_in,
    word_set,
)

_FORWARDS = ["fwd", "fw"]
FORWARD_PREFIXES = word_set(_FORWARDS)

_PREFIXES, _HEADERS = word_set(["re", "aw", *_FORWARDS]), word_set(lists.HEADERS)
_ALERTS, _ORIGINS = word_set(["caution", "warning", "external"]), word_set(["outside", "external"])
_MAIL, _DANGERS = word_set(["email", "mail", "message"]), word_set(["links", "attachments"])
_LONGEST_WARNING = 60  # tokens


@inline
def end_of_subject(tokens: Array, count: int) -> int:
    """Of a first line such as `Re: Broken kettle`, which repeats an earlier message's; or zero."""
    if count < 2 or not is_in(_PREFIXES, tokens[0]) or not tokens[1].gap & COLON:
        return 0
    end = end_before(tokens, 0, count, LINE)
    return end if end < count else 0


@inline
def end_of_headers(tokens: Array, start: int, count: int) -> int:
    """Of lines such as `From: Ann`."""
    while start + 1 < count and is_in(_HEADERS, tokens[start]) and tokens[start + 1].gap & COLON:
        start = end_before(tokens, start, count, LINE)
    return start


@subroutine
def mark_warning(tokens: Array, count: int) -> bool:
    """That an e-mail came from outside, in its first or second line. Returns if there is one."""
    start = 0 if count and is_in(_ALERTS, tokens[0]) else end_before(tokens, 0, count, LINE)
    if start == count or not is_in(_ALERTS, tokens[start]):
        return False
    has_origin = has_mail = False
    for at in range(start, min(count, start + _LONGEST_WARNING)):
        if at > start and tokens[at].gap & PARAGRAPH:
            break
        has_origin |= is_in(_ORIGINS, tokens[at])
        has_mail |= is_in(_MAIL, tokens[at])
        if has_origin and has_mail and is_in(_DANGERS, tokens[at]):
            demote(tokens, start, end_before(tokens, at, count, SENTENCE), QUOTED)
            return True
    return False
