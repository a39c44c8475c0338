"""What others wrote: lines after `>`, and all below a reply's attribution or headers."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hashing import hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.headers import end_of_headers
from tonemeter.engine.text.email.ranks import QUOTED, demote
from tonemeter.engine.text.tokenizer.tokens import (
    COLON,
    LINE,
    QUOTE,
    RULE,
    Scanner,
    end_before,
    is_capitalised,
    is_digit,
    is_in,
    is_small,
    word_set,
)

_ON, _MESSAGE = map(hash_spelling, ("on", "message"))
_WROTE, _PRONOUNS = word_set(["wrote", "writes", "replied", "said"]), word_set(lists.PRONOUNS)
_FROM, _AFTER_FROM = word_set(lists.FROM), word_set(lists.AFTER_FROM)
_FORM_FIELDS, _EARLIER = word_set(lists.FORM_FIELDS), word_set(lists.EARLIER)
_WROTE_ABROAD = word_set(lists.WROTE_ABROAD)
_DETERMINERS = word_set(lists.DETERMINERS)
_LONGEST_ATTRIBUTION, _LONGEST_NAME, _LONGEST_HEADERS = 24, 5, 40  # in tokens
_BANNER = 2  # tokens, as in `Original Message`
_NONE = -1


@subroutine
def mark_quotations(scanner: Scanner, count: int) -> tuple[bool, int, int]:
    """Returns whether there are any; and of one that runs to the end, its start and its body's.

    Lines after `>` cannot be told apart further, so they have no body.
    """
    tokens, number, found = scanner.tokens, 0, False
    while number < count:
        first, gap = number, tokens[np.uint64(number)].gap
        number += 1
        if gap < QUOTE:
            continue
        start = _start_of_reply(scanner, first, count)
        if gap & QUOTE and (gap & LINE or not first):
            number, found = end_before(tokens, first, count, LINE), True
            demote(tokens, first if start == _NONE else start, number, QUOTED)
        elif start != _NONE:
            demote(tokens, start, count, QUOTED)
            return True, start, _start_of_body(tokens, start, first, count)
    start = count
    while found and start and tokens[start - 1].weight == QUOTED:
        start -= 1
    return found, start, count


@inline
def _start_of_body(tokens: Array, start: int, first: int, count: int) -> int:
    """After the words that introduce a message, given the token after their sign."""
    is_banner, is_header = start == first, start + 1 == first
    return end_of_headers(tokens, start + _BANNER if is_banner else first - is_header, count)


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
    if is_in(_FROM, tokens[number - 1]) and _are_headers(tokens, number, count):
        return number - 1 if _follows_text(tokens, number - 1) else _NONE
    if is_in(_WROTE, tokens[number - 1]) and not is_in(_PRONOUNS, tokens[number - 2]):
        start = _start_of_attribution(scanner, number)
        is_prose = start != _NONE and not gap & QUOTE and _is_prose(scanner, start, number)
        return _NONE if is_prose else start
    return _start_of_foreign_attribution(scanner, number) if gap & LINE else _NONE


@inline
def _are_headers(tokens: Array, start: int, count: int) -> bool:
    """Whether `Sent:` or `Subject:` follows `From:`, and no `Message:` as in a contact form."""
    found = False
    for at in range(start, min(start + _LONGEST_HEADERS, count - 1)):
        if tokens[at + 1].gap & COLON:
            if tokens[at].gap & LINE and is_in(_FORM_FIELDS, tokens[at]):
                return False
            found |= is_in(_AFTER_FROM, tokens[at])
    return found


@inline
def _start_of_foreign_attribution(scanner: Scanner, end: int) -> int:
    """Of a line such as `Am 4. Mai schrieb Ann:`, from a mail program in another language."""
    tokens, has_verb, has_date = scanner.tokens, False, False
    for at in range(end - 1, max(-1, end - _LONGEST_ATTRIBUTION), -1):
        has_verb |= is_in(_WROTE_ABROAD, tokens[at])
        has_date |= is_digit(scanner.data[tokens[at].start])
        if tokens[at].gap & LINE or not at:
            return at if has_verb and has_date else _NONE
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
