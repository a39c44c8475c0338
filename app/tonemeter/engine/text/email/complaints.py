"""The politeness around a complaint.

"Thanks!" after "It works now" says how the writer feels. After "It is broken" it does not, and nor
does a friendly word. Complaints are told by a logistic regression on words.
"""

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.ranks import COURTESY, MESSAGE, THANKS, demote
from tonemeter.engine.text.lexicon import COMPLAINT, field_of
from tonemeter.engine.text.tokenizer.tokens import SENTENCE, WORD, Scanner, is_in, word_set

OPENERS, _SUBJECTS = word_set(lists.OPENERS), word_set(lists.SUBJECTS)

_LETTER_COMPLAINS, _TEXT_COMPLAINS, CLAUSE_COMPLAINS = 2, 10, 6  # sums of weights
_LONGEST_SENTENCE, _LONGEST_ASIDE = 24, 3
_POLITE = (THANKS + MESSAGE) / 2  # a rank, until it is known whether the rest complains


@subroutine
def mark_politeness(scanner: Scanner, count: int, is_letter: bool) -> bool:
    """Settle the rank of thanks and of polite sentences. Returns whether any was passed over."""
    tokens, start, total = scanner.tokens, 0, 0
    while start < count:
        end = start + 1
        while end < count and not tokens[end].gap & SENTENCE:
            end += 1
        leaning = leaning_of(scanner, start, end)
        if leaning < CLAUSE_COMPLAINS and _seems_polite(tokens, start, end, is_letter):
            demote(tokens, start, end, _POLITE)
        else:
            total += leaning
        start = end
    complains = total >= (_LETTER_COMPLAINS if is_letter else _TEXT_COMPLAINS)
    for token in tokens[:count]:
        if THANKS <= token.weight < MESSAGE:
            is_courtesy = complains or (is_letter and token.weight == THANKS)
            token.weight = COURTESY if is_courtesy else MESSAGE
    return complains


@subroutine
def leaning_of(scanner: Scanner, start: int, end: int) -> int:
    total = 0
    for token in scanner.tokens[start:end]:
        value = find(scanner.lexicon, token.hash)
        total += 0 if value == MISSING or token.weight != MESSAGE else field_of(value, COMPLAINT)
    return total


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
