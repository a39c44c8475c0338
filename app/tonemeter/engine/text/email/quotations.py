"""What others wrote: lines after `>`, and all below a reply's attribution or headers."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hashing import hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.forwards import end_of_headers, end_of_line, only_introduces
from tonemeter.engine.text.email.ranks import QUOTED, demote
from tonemeter.engine.text.tokenizer.tokens import (
    COLON,
    LINE,
    QUOTE,
    RULE,
    Scanner,
    is_capitalised,
    is_in,
    is_small,
    word_set,
)

_ON, _FROM, _MESSAGE = map(hash_spelling, ("on", "from", "message"))
_WROTE, _PRONOUNS = word_set(["wrote", "writes", "replied", "said"]), word_set(lists.PRONOUNS)
_HEADERS, _EARLIER = word_set(["sent", "subject"]), word_set(lists.EARLIER)
_DETERMINERS = word_set(lists.DETERMINERS)
_LONGEST_ATTRIBUTION, _LONGEST_NAME, _LONGEST_HEADERS = 24, 5, 40  # in tokens
_BANNER = 2  # tokens, as in `Original Message`
_NONE = -1


@subroutine
def mark_quotations(scanner: Scanner, count: int) -> bool:
    """Returns whether there are any."""
    tokens, number, found = scanner.tokens, 0, False
    while number < count:
        first, gap = number, tokens[np.uint64(number)].gap
        number += 1
        if gap < QUOTE:
            continue
        start = _start_of_reply(scanner, first, count)
        if gap & QUOTE and (gap & LINE or not first):
            start, end = first if start == _NONE else start, end_of_line(tokens, first, count)
        elif start == _NONE:
            continue
        elif found or not only_introduces(scanner, start, count):
            end = count
        else:
            end = _start_of_body(tokens, start, first, count)
        demote(tokens, start, end, QUOTED)
        number, found = max(number, end), True
    if found:
        _demote_introduction(scanner, count)
    return found


@inline
def _start_of_body(tokens: Array, start: int, first: int, count: int) -> int:
    """After the words that introduce a message, given the token after their sign."""
    is_banner, is_header = start == first, start + 1 == first
    return end_of_headers(tokens, start + _BANNER if is_banner else first - is_header, count)


@inline
def _demote_introduction(scanner: Scanner, count: int) -> None:
    """If all the rest is quoted, so that the quotation is read."""
    end = count
    while end and scanner.tokens[end - 1].weight == QUOTED:
        end -= 1
    if end < count and only_introduces(scanner, end, count):
        demote(scanner.tokens, 0, end, QUOTED)


@inline
def _start_of_reply(scanner: Scanner, number: int, count: int) -> int:
    """Where the words that introduce an earlier message start, given the token after a sign."""
    tokens, gap = scanner.tokens, scanner.tokens[number].gap
    if gap & RULE and _is_banner(tokens, number, count):
        return number
    if not gap & COLON or number < 2:
        return _NONE
    if _is_banner(tokens, number - _BANNER, count):
        has_begin = number > _BANNER and not tokens[number - _BANNER].gap  # "Begin forwarded…"
        return number - _BANNER - has_begin
    if tokens[number - 1].hash == _FROM:
        for at in range(number, min(number + _LONGEST_HEADERS, count - 1)):
            if tokens[at + 1].gap & COLON and is_in(_HEADERS, tokens[at]):
                return number - 1 if _follows_text(tokens, number - 1) else _NONE
    if is_in(_WROTE, tokens[number - 1]) and not is_in(_PRONOUNS, tokens[number - 2]):
        start = _start_of_attribution(scanner, number)
        is_prose = start != _NONE and not gap & QUOTE and _is_prose(scanner, start, number)
        return _NONE if is_prose else start
    return _NONE


@inline
def _is_banner(tokens: Array, number: int, count: int) -> bool:
    is_pair = number + 1 < count and tokens[number + 1].hash == _MESSAGE
    return is_pair and is_in(_EARLIER, tokens[number])


@inline
def _follows_text(tokens: Array, number: int) -> bool:
    """Headers at the top are the writer's own."""
    is_far_down = tokens[number].gap >= LINE and number > _LONGEST_HEADERS // 2
    return is_far_down or not tokens[1].gap & COLON


@inline
def _start_of_attribution(scanner: Scanner, number: int) -> int:
    """Of `On 4 May, Support wrote:`, or of a line `Support wrote:`."""
    tokens, line = scanner.tokens, _NONE
    is_said = scanner.letters[tokens[number - 1].letters_start] != ord("w")
    if is_said and not tokens[number].gap & (LINE | QUOTE):
        return _NONE  # people report speech in the same words
    for at in range(number - 2, max(-1, number - _LONGEST_ATTRIBUTION), -1):
        if tokens[at].hash == _ON and is_capitalised(scanner.data, tokens[at]):
            return at
        if line == _NONE and (tokens[at].gap & LINE or not at):
            line = at
    is_line = line >= number - _LONGEST_NAME and tokens[number].gap & (QUOTE if is_said else LINE)
    return line if is_line else _NONE


@inline
def _is_prose(scanner: Scanner, start: int, end: int) -> bool:
    """A person writes `your agent wrote:`, where a mail program gives a name."""
    for number in range(start, end - 1):
        following = scanner.data[scanner.tokens[number + 1].start]
        if is_in(_DETERMINERS, scanner.tokens[number]) and is_small(following):
            return True
    return False
