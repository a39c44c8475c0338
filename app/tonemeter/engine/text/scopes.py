"""How a word counts where it stands: after a negator, in a concession, at an end of the text."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.text.tokenizer import NO_PAUSE, SENTENCE, WORD
from tonemeter.engine.text.word_lists import CUES, LISTED

NEGATION_SCOPE = 4
CONCEDED_WEIGHT = 0.5
EMPHASIS = 2
TITLED_TEXT = 32  # tokens, from which a text's first clause may be its title or subject

_NEGATOR, _SHIFTER, _LIMITER, _CONCESSION, _CONTRAST, _NO_CUE = range(6)
_CUE_OF = {word: cue for cue, words in enumerate(CUES) for word in words}
_CUES = np.array([*(_CUE_OF.get(word, _NO_CUE) for word in LISTED), _NO_CUE])  # `MISSING` is last


@subroutine
def mark_scopes(tokens: Array, count: int, negation: bool, contrast: bool) -> None:
    """Mark the words that a negator governs, and weigh down those that are conceded."""
    number = 0
    while number < count:
        if tokens[np.uint64(number)].listed == MISSING:
            number += 1
        else:
            number = _follow(tokens, number, count, negation, contrast)


@inline
def _follow(tokens: Array, start: int, count: int, negation: bool, contrast: bool) -> int:
    """Go on from a cue for as long as any has an effect. Returns the first token beyond."""
    scope, conceding = 0, False
    for number in range(start, count):
        token = tokens[number]
        if number > start and (token.pause != NO_PAUSE or token.kind != WORD):
            return number
        cue = _CUES[token.listed]
        if conceding:
            token.weight = CONCEDED_WEIGHT
        token.negated = (scope > 0) & (cue != _NEGATOR) & (cue != _CONTRAST)
        if cue == _NO_CUE:
            scope -= 1
        elif cue == _NEGATOR or (cue == _SHIFTER and scope <= 0):
            scope = NEGATION_SCOPE * negation
        else:
            scope, conceding = 0, conceding or (contrast and cue == _CONCESSION)
        if contrast and cue == _CONTRAST:
            _concede_before(tokens, number)
        if scope <= 0 and not conceding:
            return number + 1
    return count


@inline
def _concede_before(tokens: Array, contrast: int) -> None:
    for number in range(contrast - 1, -1, -1):
        token = tokens[number]
        token.weight = CONCEDED_WEIGHT
        if token.pause == SENTENCE or _CUES[token.listed] == _CONTRAST:
            break


@inline
def emphasise(tokens: Array, count: int) -> None:
    """Weigh up where verdicts are given: the last of several sentences, and a long text's title."""
    last = count - 1
    while last > 0 and tokens[np.uint64(last)].pause != SENTENCE:
        last -= 1
    last = last if last > 0 else count
    for number in range(last, count):
        tokens[np.uint64(number)].weight *= EMPHASIS
    for number in range(last if count >= TITLED_TEXT else 0):
        if number and tokens[number].pause != NO_PAUSE:
            break
        tokens[number].weight *= EMPHASIS
