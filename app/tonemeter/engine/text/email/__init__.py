"""The writer's own message, without greetings, farewells, signatures and quoted replies.

While it is worked out, a token's weight holds its rank. The highest rank in a text is what counts,
so that a text of nothing but thanks, or nothing but a quotation, is still read.
"""

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.email.courtesy import mark_courtesy
from tonemeter.engine.text.email.quotations import mark_quotations
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.tokenizer.tokens import PUNCTUATION, SENTENCE, Scanner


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
    is_reply = mark_quotations(scanner, count)
    if not mark_courtesy(scanner, count) and not is_reply:
        return False
    highest = 0.0
    for token in scanner.tokens[:count]:
        highest = max(highest, token.weight if token.kind != PUNCTUATION else 0.0)
    for token in scanner.tokens[:count]:
        token.weight = token.weight >= highest
    return True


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
