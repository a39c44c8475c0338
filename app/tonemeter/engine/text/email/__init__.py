"""The writer's own message, without greetings, farewells, signatures and quoted replies.

While it is worked out, a token's weight holds its rank. The highest rank in a text is what counts,
so that a text of nothing but thanks, or nothing but a quotation, is still read.
"""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.email.courtesy import mark_courtesy
from tonemeter.engine.text.email.forwards import is_passed_on
from tonemeter.engine.text.email.headers import FORWARD_PREFIXES, end_of_subject, mark_warning
from tonemeter.engine.text.email.quotations import mark_quotations
from tonemeter.engine.text.email.ranks import MESSAGE, QUOTED, demote
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.tokenizer.tokens import PUNCTUATION, SENTENCE, Scanner, is_in

_MOST_FORWARDS = 4  # within one another, which keeps the time linear


@inline
def read_message(scanner: Scanner, at: int) -> tuple[int, int]:
    """Tokenise a text, and keep its message. Returns the token count and the next text's start."""
    count, next_text, like_mail = tokenize(scanner, at)
    if like_mail and weigh_message(scanner, count):
        count = drop_weightless(scanner.tokens, count)
    return count, next_text


@subroutine
def weigh_message(scanner: Scanner, count: int) -> bool:
    """Leave the message's tokens their weight, and others none. Returns whether to look for any."""
    if not _rank(scanner, count):
        return False
    highest = 0.0
    for token in scanner.tokens[:count]:
        highest = max(highest, token.weight if token.kind != PUNCTUATION else 0.0)
    for token in scanner.tokens[:count]:
        token.weight = token.weight >= highest
    return True


@inline
def _rank(scanner: Scanner, count: int) -> bool:
    """Returns whether any token is less than the message."""
    data, unicode, lexicon, tokens, letters = scanner
    start = end_of_subject(tokens, count)
    is_forward = start > 0 and is_in(FORWARD_PREFIXES, tokens[0])
    found = mark_warning(tokens, count) or start > 0
    demote(tokens, 0, start, QUOTED)
    for forwards in range(_MOST_FORWARDS + 1):
        rest, size = Scanner(data, unicode, lexicon, tokens[start:], letters), count - start
        is_reply, earlier, body = mark_quotations(rest, size)
        found |= mark_courtesy(rest, size) or is_reply
        is_last = earlier == size or forwards == _MOST_FORWARDS
        if is_last or not is_passed_on(rest, earlier, size, is_forward):
            break
        for number in range(size):
            rest.tokens[number].weight = QUOTED if number < body else MESSAGE
        start, is_forward = start + body, False
    return found


@subroutine
def drop_weightless(tokens: Array, count: int) -> int:
    kept = gap = 0
    for number in range(count):
        if tokens[number].weight:
            tokens[kept] = tokens[number]
            tokens[kept].gap |= gap
            kept, gap = kept + 1, 0
        else:
            gap = SENTENCE
    return kept
