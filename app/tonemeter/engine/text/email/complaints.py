"""The politeness around a complaint.

"Thanks!" after "It works now" says how the writer feels. After "It is broken" it does not, and nor
does a friendly word. Complaints are told by a logistic regression on words.
"""

from typing import Any

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find
from tonemeter.engine.hashing import hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.ranks import COURTESY, MESSAGE, THANKS, demote
from tonemeter.engine.text.lexicon import COMPLAINT, field_of
from tonemeter.engine.text.tokenizer.tokens import (
    SENTENCE,
    WORD,
    Scanner,
    end_before,
    is_in,
    word_set,
)

OPENERS, _SUBJECTS = word_set(lists.OPENERS), word_set(lists.SUBJECTS)

_LETTER_COMPLAINS, TEXT_COMPLAINS, CLAUSE_COMPLAINS = 2, 10, 6  # sums of weights
PRAISES, _FOR = -6, hash_spelling("for")
_LONGEST_SENTENCE, _LONGEST_ASIDE = 24, 3
_POLITE, _PRAISE = 0.875, 0.9375  # ranks above thanks, until it is known if the rest complains


@subroutine
def mark_politeness(scanner: Scanner, count: int, is_letter: bool) -> bool:
    """Settle the rank of thanks and of polite sentences. Returns whether any was passed over."""
    tokens, start, total = scanner.tokens, 0, 0
    while start < count:
        end = end_before(tokens, start, count, SENTENCE)
        leaning = leaning_of(scanner, start, end, MESSAGE)
        if leaning < CLAUSE_COMPLAINS and _seems_polite(tokens, start, end, is_letter):
            demote(tokens, start, end, _POLITE)
        else:
            total += leaning
        if total and _thanks_with_praise(scanner, start, end):
            for token in tokens[start:end]:
                token.weight = _PRAISE if THANKS <= token.weight < MESSAGE else token.weight
        start = end
    complains = total >= (_LETTER_COMPLAINS if is_letter else TEXT_COMPLAINS)
    for token in tokens[:count]:
        if THANKS <= token.weight < MESSAGE:
            is_courtesy = complains or (is_letter and token.weight == THANKS)
            is_courtesy &= token.weight != _PRAISE or total >= TEXT_COMPLAINS
            token.weight = COURTESY if is_courtesy else MESSAGE
    return complains


@subroutine
def leaning_of(scanner: Scanner, start: int, end: int, rank: float) -> int:
    """How far the tokens of one rank complain."""
    total = 0
    for token in scanner.tokens[start:end]:
        total += _leaning(scanner, token) if token.weight == rank else 0
    return total


@inline
def _leaning(scanner: Scanner, token: Any) -> int:
    value = find(scanner.lexicon, token.hash)
    return 0 if value == MISSING else field_of(value, COMPLAINT)


@inline
def _thanks_with_praise(scanner: Scanner, start: int, end: int) -> bool:
    """As in "thank you for the excellent service". After a message, it is part of that."""
    is_for = False
    for token in scanner.tokens[start:end]:
        if is_for and token.weight < MESSAGE and _leaning(scanner, token) <= PRAISES:
            return True
        is_for |= token.hash == _FOR
    return False


@inline
def _seems_polite(tokens: Array, start: int, end: int, is_letter: bool) -> bool:
    """It greets or thanks; or it trails a phrase that does, or is a few words in a letter."""
    has_phrase = has_subject = False
    words = 0
    for number in range(start, min(end, start + _LONGEST_SENTENCE)):
        token = tokens[number]
        if token.weight != MESSAGE:
            has_phrase = True
        elif token.kind == WORD:
            if words < 2 and is_in(OPENERS, token):
                return end - start <= _LONGEST_SENTENCE
            has_subject, words = has_subject or is_in(_SUBJECTS, token), words + 1
    is_aside = has_phrase or (is_letter and words <= _LONGEST_ASIDE)
    return is_aside and not has_subject and end - start <= _LONGEST_SENTENCE
