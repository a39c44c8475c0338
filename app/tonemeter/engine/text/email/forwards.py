"""A message that is only passed on. Its sender adds nothing, so it is the one to read."""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.complaints import (
    CLAUSE_COMPLAINS,
    PRAISES,
    TEXT_COMPLAINS,
    leaning_of,
)
from tonemeter.engine.text.email.ranks import MESSAGE, QUOTED
from tonemeter.engine.text.tokenizer.tokens import (
    COURTESY_CUE,
    PAUSE,
    PUNCTUATION,
    Scanner,
    is_capitalised,
    is_in,
    word_set,
)

_FORWARDED = word_set(["forwarded"])
_GREETINGS, _LEAD_INS = word_set(lists.GREETINGS), word_set(lists.LEAD_INS)


@subroutine
def is_passed_on(scanner: Scanner, start: int, count: int, says_so: bool) -> bool:
    """Whether to read the earlier message at `start`. A subject such as `Fwd:` `says_so`.

    A reply keeps any words of its own. Above a forwarded complaint, they must take a side.
    """
    if _only_introduces(scanner, start):
        return True
    if not says_so and not _has_banner(scanner.tokens, start, count):
        return False
    own = 0
    for number in range(start):
        is_thanks = scanner.tokens[number].role == COURTESY_CUE
        own += 0 if is_thanks else leaning_of(scanner, number, number + 1, MESSAGE)
    takes_no_side = PRAISES < own < CLAUSE_COMPLAINS
    return takes_no_side and leaning_of(scanner, start, count, QUOTED) >= TEXT_COMPLAINS


@inline
def _has_banner(tokens: Array, start: int, count: int) -> bool:
    """`Forwarded message`, or `Begin forwarded message`."""
    second = min(start + 1, count - 1)
    return is_in(_FORWARDED, tokens[start]) or is_in(_FORWARDED, tokens[second])


@inline
def _only_introduces(scanner: Scanner, end: int) -> bool:
    """Whether there is nothing but a greeting, or words such as "FYI"."""
    is_greeting = False
    for token in scanner.tokens[:end]:
        is_name = is_greeting and not token.gap & PAUSE and is_capitalised(scanner.data, token)
        is_greeting = is_name or is_in(_GREETINGS, token)
        if not is_greeting and token.kind != PUNCTUATION and not is_in(_LEAD_INS, token):
            return False
    return True
