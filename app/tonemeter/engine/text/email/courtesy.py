"""Greetings, farewells, signatures and footers.

A logistic regression on a clause's words and pairs of words says which `kind` it is. To it, a word
that no such phrase holds is only a `NAME`, a `NUMBER` or `OTHER`.
"""

from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING, find
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.email.complaints import (
    CLAUSE_COMPLAINS,
    OPENERS,
    leaning_of,
    mark_politeness,
)
from tonemeter.engine.text.email.ranks import COURTESY, MESSAGE, QUOTED, SIGNATURE, THANKS, demote
from tonemeter.engine.text.lexicon import field_of, phrase_key
from tonemeter.engine.text.tokenizer.tokens import (
    CLOSING_CUE,
    COURTESY_CUE,
    LINE,
    PARAGRAPH,
    PAUSE,
    RULE,
    SENTENCE,
    WORD,
    Scanner,
    is_capitalised,
    is_digit,
    is_in,
    is_small,
    word_set,
)

PLEASANTRY, GRATITUDE, SIGN_OFF, FOOTER, NO_KIND = range(5)
ALONE, EDGE, NAME, NUMBER, OTHER = range(5)  # stand for words; `ALONE` pairs with a single word

_A, _Z = b"AZ"
_MOST_OTHERS, _HOPELESS = 2, -25  # past either, the rest of a clause is not read
_LONGEST_CLAUSE, _LONGEST_NAME, _LONGEST_SIGNATURE, _LONGEST_LEAD = 60, 8, 40, 5  # in tokens
_JOBS, _SMALL_WORDS = word_set(lists.JOB_WORDS), word_set(lists.SMALL_WORDS)
_FIRST_PERSON = word_set(lists.FIRST_PERSON)


@subroutine
def mark_courtesy(scanner: Scanner, count: int) -> bool:
    """Returns whether there is any. Thanks count, but in a letter or a complaint."""
    tokens, number, courteous_until, is_polite, is_letter = scanner.tokens, 0, 0, False, False
    while number < count:
        token = tokens[np.uint64(number)]
        if (token.role < CLOSING_CUE and token.gap < PARAGRAPH) or token.weight != MESSAGE:
            number += 1
            continue
        start, end = _clause_around(tokens, number, count)
        start = _first_capital(scanner, start, number)
        has_message = start > courteous_until
        is_last = number + 1 == end or tokens[number + 1].kind != WORD
        is_cue = token.role == COURTESY_CUE or (token.role == CLOSING_CUE and is_last)
        kind = kind_of_clause(scanner, start, end) if is_cue else NO_KIND
        if kind == NO_KIND and token.role == COURTESY_CUE:
            cut = _next_capital(scanner, number, end)
            kind = kind_of_clause(scanner, start, cut) if cut < end else NO_KIND
            end = end if kind == NO_KIND else cut
        if kind != NO_KIND and (kind != SIGN_OFF or start or token.role == COURTESY_CUE):
            end = _mark_phrase(scanner, kind, start, end, count, has_message)
            is_signed = tokens[end - 1].weight <= SIGNATURE
            is_letter |= kind != GRATITUDE or is_signed
            is_polite = True
            courteous_until = courteous_until if has_message else end
        elif has_message and _is_signature(scanner, number, count, is_letter):
            end, is_letter = _mark_signature(tokens, number, count), True
        elif is_cue:
            is_polite |= number <= start + 1 and is_in(OPENERS, token)
        else:
            end = number + 1
        number = end
    return ((is_polite or is_letter) and mark_politeness(scanner, count, is_letter)) or is_letter


@inline
def _clause_around(tokens: Array, number: int, count: int) -> tuple[int, int]:
    """A clause starts at a word after a pause or a line break, and has the emoji that trail it."""
    start, end = number, number + 1
    while start > max(0, number - _LONGEST_CLAUSE) and not _opens_clause(tokens[start]):
        start -= 1
    while end < min(count, number + _LONGEST_CLAUSE) and not _opens_clause(tokens[end]):
        end += 1
    return start, end


@inline
def _first_capital(scanner: Scanner, start: int, cue: int) -> int:
    """Where a phrase starts if its line was joined to another that had no full stop."""
    data, tokens = scanner.data, scanner.tokens
    for number in range(cue, max(start, cue - _LONGEST_LEAD), -1):
        if shape_of(data, tokens[number]) == NAME and shape_of(data, tokens[number - 1]) != NAME:
            return start if is_in(OPENERS, tokens[start]) else number
    return start


@inline
def _next_capital(scanner: Scanner, cue: int, end: int) -> int:
    """And where it ends, if the next line was joined to it."""
    for number in range(cue + 1, min(end, cue + 2 * _LONGEST_LEAD)):
        if is_capitalised(scanner.data, scanner.tokens[number]):
            return number
    return end


@inline
def _opens_clause(token: Any) -> bool:
    return bool(token.gap & PAUSE and (token.kind == WORD or token.gap & LINE))


@inline
def shape_of(data: bytes, token: Any) -> int:
    is_shouted = token.end - token.start > 1 and _A <= data[token.end - 1] <= _Z
    is_name = is_capitalised(data, token) and not is_shouted
    return NUMBER if is_digit(data[token.start]) else NAME if is_name else OTHER


@subroutine
def kind_of_clause(scanner: Scanner, start: int, end: int) -> int:
    pleasantry = gratitude = sign_off = footer = others = 0
    before = EDGE
    for number in range(start, end + 1):
        token = scanner.tokens[number]
        if number < end and token.kind != WORD:
            continue
        word = token.hash if number < end else EDGE
        alone = find(scanner.lexicon, phrase_key(ALONE, word))
        if alone == MISSING and number < end:
            word = shape_of(scanner.data, token)
            alone, others = find(scanner.lexicon, phrase_key(ALONE, word)), others + (word == OTHER)
        is_hopeless = max(pleasantry, gratitude, sign_off, footer) < _HOPELESS
        if is_hopeless or (others > _MOST_OTHERS and footer < 0):
            return NO_KIND
        for weights in (alone, find(scanner.lexicon, phrase_key(before, word))):
            if weights != MISSING:
                pleasantry += field_of(weights, PLEASANTRY)
                gratitude += field_of(weights, GRATITUDE)
                sign_off += field_of(weights, SIGN_OFF)
                footer += field_of(weights, FOOTER)
        before = word
    best = max(pleasantry, gratitude, sign_off, footer)
    if best <= 0:
        return NO_KIND
    if best == sign_off:
        return SIGN_OFF
    return PLEASANTRY if best == pleasantry else GRATITUDE if best == gratitude else FOOTER


@inline
def _mark_phrase(
    scanner: Scanner, kind: int, start: int, end: int, count: int, has_message: bool
) -> int:
    """Mark a courteous clause, and the name or signature after it. Returns their end."""
    tokens, rank = scanner.tokens, THANKS if kind == GRATITUDE else COURTESY
    if kind == FOOTER:
        demote(tokens, start, end, SIGNATURE)
        return _mark_signature(tokens, start, count) if start else end
    demote(tokens, start, end, rank)
    if kind == SIGN_OFF and has_message and end < count and _runs_into_name(scanner, tokens[end]):
        return _mark_signature(tokens, end, count)
    named = _end_of_name(scanner, end, count)
    if named == end:
        return end
    if (kind == SIGN_OFF and start) or (has_message and tokens[end].gap & LINE):
        return _mark_signature(tokens, end, count)
    last = _end_of_names(scanner, named, count)
    if _is_end(scanner, last, count) and (start or tokens[end].gap & LINE or last == named):
        demote(tokens, end, last, SIGNATURE if tokens[end].gap & LINE else rank)
        return last
    if tokens[end].gap & SENTENCE:
        return end
    demote(tokens, end, named, rank)
    return named


@inline
def _runs_into_name(scanner: Scanner, following: Any) -> bool:
    is_same_sentence = not following.gap & SENTENCE and not is_in(_FIRST_PERSON, following)
    return is_same_sentence and is_capitalised(scanner.data, following)


@subroutine
def _end_of_name(scanner: Scanner, start: int, count: int) -> int:
    """The end of a clause that reads as a name, a title or a number, or else its start."""
    tokens, data = scanner.tokens, scanner.data
    if start == count or tokens[start].weight != MESSAGE:
        return start
    end = _clause_around(tokens, start, count)[1]
    if end - start > _LONGEST_NAME or leaning_of(scanner, start, end, MESSAGE) >= CLAUSE_COMPLAINS:
        return start
    for token in tokens[start:end]:
        if token.role >= CLOSING_CUE and kind_of_clause(scanner, start, end) != NO_KIND:
            return start
    is_own_line = tokens[start].gap & LINE
    if end == count and end - start <= 2 and is_own_line and not tokens[start].gap & PARAGRAPH:
        return end
    for token in tokens[start:end]:
        is_small_word = token.kind != WORD or is_in(_SMALL_WORDS, token)
        is_plain = is_small(data[token.start]) if is_own_line else shape_of(data, token) == OTHER
        if is_plain and not is_small_word:
            return start
    return end


@inline
def _end_of_names(scanner: Scanner, start: int, count: int) -> int:
    end = start
    while end < start + _LONGEST_SIGNATURE:
        named = _end_of_name(scanner, end, count)
        if named == end:
            break
        end = named
    return end


@subroutine
def _is_end(scanner: Scanner, number: int, count: int) -> bool:
    """Whether the writer's own words end here."""
    if number == count or scanner.tokens[number].weight == QUOTED:
        return True
    _, end = _clause_around(scanner.tokens, number, count)
    return kind_of_clause(scanner, number, end) == FOOTER


@inline
def _is_signature(scanner: Scanner, start: int, count: int, is_letter: bool) -> bool:
    """Without a farewell: a name below `--`, or a last paragraph of names.

    That has a job among them, or else is a full name that ends a letter.
    """
    tokens = scanner.tokens
    if not tokens[start].gap & (PARAGRAPH | RULE) or not tokens[start].gap & LINE:
        return False
    end = _end_of_names(scanner, start, count)
    if end == start or (tokens[start].gap & RULE and count - start <= _LONGEST_SIGNATURE):
        return end > start
    has_job, is_name = False, is_letter and 2 <= end - start <= 3
    for number in range(start, end):
        has_job |= number > start and is_in(_JOBS, tokens[number])
        is_name &= shape_of(scanner.data, tokens[number]) == NAME
    return (has_job or is_name) and _is_end(scanner, end, count)


@subroutine
def _mark_signature(tokens: Array, start: int, count: int) -> int:
    """All to the end, or to a postscript: a sentence in the first person. Returns that place."""
    end = sentence = start
    while end < count and not (sentence > start and is_in(_FIRST_PERSON, tokens[end])):
        end += 1
        sentence = end if end == count or tokens[end].gap & SENTENCE else sentence
    demote(tokens, start, sentence, SIGNATURE)
    return sentence
