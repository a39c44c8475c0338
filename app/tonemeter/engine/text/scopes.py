"""How a word counts where it stands: after a negator, in a concession, at an end of the text."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hashing import hash_spelling
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text import word_lists as lists
from tonemeter.engine.text.tokenizer.tokens import (
    BEFORE_GERUND,
    BEFORE_TO,
    CONCESSION,
    CONTRAST,
    LACK,
    LIMITER,
    NEGATOR,
    PAUSE,
    SENTENCE,
    WORD,
    is_in,
    word_set,
)

NEGATION_SCOPE = 4
CONCEDED_WEIGHT = 0.5
EMPHASIS = 2
TITLED_TEXT = 32  # tokens, from which a text's first clause may be its title or subject

_TO, _STOP, _STOPS, _CEASED = map(hash_spelling, ("to", "stop", "stops", "ceased"))
_NO_GERUNDS, _MAKE_A_NOUN = word_set(lists.NO_GERUNDS), word_set(lists.STOP_IS_A_NOUN_AFTER)
_ING, _SHORTEST_GERUND = tuple(b"ing"), len("using")


@subroutine
def mark_scopes(tokens: Array, letters: Array, count: int, negation: bool, contrast: bool) -> None:
    """Mark the words that a negator governs, and weigh down those that are conceded."""
    number = 0
    while number < count:
        if np.uint8(tokens[np.uint64(number)].role) > CONTRAST:
            number += 1
        else:
            number = _follow(tokens, letters, number, count, negation, contrast)


@inline
def _follow(
    tokens: Array, letters: Array, start: int, count: int, negation: bool, contrast: bool
) -> int:
    """Go on from a cue for as long as any has an effect. Returns the first token beyond."""
    scope, conceding = 0, False
    for number in range(start, count):
        token = tokens[number]
        if number > start and (token.gap & PAUSE or token.kind != WORD):
            return number
        role = token.role
        if conceding:
            token.weight = CONCEDED_WEIGHT
        token.negated = (scope > 0) & (role != NEGATOR) & (role != CONTRAST)
        if role == NEGATOR:
            scope = NEGATION_SCOPE * negation
        elif LIMITER <= role <= CONTRAST:
            scope, conceding = 0, conceding or (contrast and role == CONCESSION)
        elif NEGATOR < role <= LACK and _shifts(tokens, letters, number, count):
            scope = NEGATION_SCOPE * negation * (scope <= 0)
        else:
            scope -= 1
        if contrast and role == CONTRAST:
            _concede_before(tokens, number)
        if scope <= 0 and not conceding:
            return number + 1
    return count


@inline
def _shifts(tokens: Array, letters: Array, number: int, count: int) -> bool:
    """Whether a verb negates what follows: `stopped working` does, and `stopped for tea` not."""
    verb, following = tokens[number], tokens[number + 1]
    if number + 1 == count or following.gap & PAUSE:
        return False
    if verb.role != BEFORE_GERUND or (verb.hash == _CEASED and following.hash == _TO):
        return bool(verb.role != BEFORE_TO or following.hash == _TO)
    end = following.letters_end
    if end - following.letters_start < _SHORTEST_GERUND or is_in(_NO_GERUNDS, following):
        return False
    may_be_noun = verb.hash in (_STOP, _STOPS) and number > 0 and not verb.gap & PAUSE
    is_noun = may_be_noun and is_in(_MAKE_A_NOUN, tokens[number - 1])
    return (letters[end - 3], letters[end - 2], letters[end - 1]) == _ING and not is_noun


@inline
def _concede_before(tokens: Array, contrast: int) -> None:
    for number in range(contrast - 1, -1, -1):
        token = tokens[number]
        token.weight = CONCEDED_WEIGHT
        if token.gap & SENTENCE or token.role == CONTRAST:
            break


@inline
def emphasise(tokens: Array, count: int) -> None:
    """Weigh up where verdicts are given: the last of several sentences, and a long text's title."""
    last = count - 1
    while last > 0 and not tokens[np.uint64(last)].gap & SENTENCE:
        last -= 1
    last = last if last > 0 else count
    for number in range(last, count):
        tokens[np.uint64(number)].weight *= EMPHASIS
    for number in range(last if count >= TITLED_TEXT else 0):
        if number and tokens[number].gap & PAUSE:
            break
        tokens[number].weight *= EMPHASIS
