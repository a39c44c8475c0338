"""Word weights: how far the score falls when one word's features leave the summed rows."""

import numpy as np

from tonemeter.engine.alphabet import starts_character
from tonemeter.engine.features import (
    LONGEST_SPELLED_WORD,
    PIECES_PER_LETTER,
    Reader,
    first_token,
    is_word_known,
    recognise,
    sheet_for,
    sight,
)
from tonemeter.engine.index import MISSING
from tonemeter.engine.jit import Array, inline, kernel, step
from tonemeter.engine.plan import Plan
from tonemeter.engine.scoring import Sums, add_rows, blank_sums, rounded, run_head
from tonemeter.engine.sheet import FEATURE, Sheet
from tonemeter.engine.tally import fill_slots, slot_of

_REACH = 2  # a trigram ends at most this many tokens after one that it covers
_MOST_PER_WORD = 2 * (LONGEST_SPELLED_WORD + 2) * PIECES_PER_LETTER
_BEFORE, _AFTER = range(2)
_ROUNDING_ERROR = 1e-5  # a mass that shrinks to this share of itself was all the word's


@kernel
def weigh_words(data: bytes, length: int, reader: Reader, plan: Plan) -> tuple[Array, Array]:
    """For one text: each word's start and end in code points, and its weight."""
    sheet = sheet_for(reader, length)
    sighted = sight(data, 0, reader, sheet)
    totals = recognise(reader, sheet, sighted)
    fill_slots(sheet, totals.sightings, reader.salt)
    whole, rest = blank_sums(plan), blank_sums(plan)
    _add(plan, sheet.features, totals.features, 1.0, whole)
    score = _score(plan, whole) if totals.known_words else 0.0

    spans, weights = np.empty((sighted.tokens, 2), np.int64), np.empty(sighted.tokens)
    covering, changed = np.empty(_MOST_PER_WORD, np.int64), np.empty((2, _MOST_PER_WORD), FEATURE)
    ends = sighted.tokens, sighted.ngrams, totals.sightings
    cursors = np.array([0, ends[0], ends[1]])
    tokens, words, first, byte, point = sheet.tokens, 0, 0, 0, 0
    while first < sighted.tokens:
        is_pair = first + 1 < sighted.tokens and tokens[first + 1].start == tokens[first].start
        last = first + is_pair
        known = is_word_known(sheet, first) + (is_pair and is_word_known(sheet, last))
        count = _find_covering(sheet.sightings, ends, first, last, cursors, covering)
        _list_changes(sheet, totals.sightings, reader.salt, covering[:count], changed)
        _apply_changes(plan, changed, count, whole, rest)
        weights[words] = rounded(score - (_score(plan, rest) if totals.known_words > known else 0))
        spans[words, 0] = point + _code_points(data, byte, tokens[first].start)
        point = spans[words, 0] + _code_points(data, tokens[first].start, tokens[first].end)
        spans[words, 1], byte = point, tokens[first].end
        words, first = words + 1, last + 1
    return spans[:words], weights[:words]


@inline
def _code_points(data: bytes, start: int, end: int) -> int:
    count = 0
    for at in range(start, end):
        count += starts_character(data[at])
    return count


@step
def _add(plan: Plan, features: Array, count: int, sign: float, sums: Sums) -> None:
    add_rows(plan, features, count, np.float32(sign), sums)


@step
def _score(plan: Plan, sums: Sums) -> float:
    run_head(plan, sums)
    start = plan.wires[plan.answers]
    return float(sums.values[start + plan.labels - 1]) - float(sums.values[start])


@step
def _find_covering(
    sightings: Array, ends: tuple[int, ...], first: int, last: int, cursors: Array, covering: Array
) -> int:
    """List the known sightings that touch some tokens.

    Words, n-grams and pieces are each in the text's order, so a cursor for each only moves on.
    """
    count = 0
    for part, stop in enumerate(ends):
        while cursors[part] < stop and sightings[cursors[part]].last_token < first:
            cursors[part] += 1
        for at in range(cursors[part], stop):
            if sightings[at].last_token > last + _REACH:
                break
            if first_token(sightings[at]) <= last and sightings[at].row != MISSING:
                covering[count] = at
                count += 1
    return count


@step
def _list_changes(sheet: Sheet, sightings: int, salt: int, covering: Array, changed: Array) -> None:
    """Each sighting's feature, before and after it is taken out."""
    for at in range(len(covering)):
        sighting = sheet.sightings[covering[at]]
        slot = slot_of(sheet, sightings, salt, sighting.row)
        before, after = changed[_BEFORE, at], changed[_AFTER, at]
        before.row, before.count = sighting.row, slot.count
        slot.count -= sighting.weight
        after.row, after.count = sighting.row, slot.count
    for at in covering:
        slot_of(sheet, sightings, salt, sheet.sightings[at].row).count += sheet.sightings[at].weight


@step
def _apply_changes(plan: Plan, changed: Array, count: int, whole: Sums, rest: Sums) -> None:
    """Set `rest` to the whole with some features changed."""
    for column in range(plan.columns):
        rest.rows[column] = whole.rows[column]
    for block in range(len(plan.blocks)):
        rest.masses[block] = whole.masses[block]
    _add(plan, changed[_BEFORE], count, -1.0, rest)
    _add(plan, changed[_AFTER], count, 1.0, rest)
    for block in range(len(plan.blocks)):
        if rest.masses[block] < _ROUNDING_ERROR * whole.masses[block]:
            rest.masses[block] = 0
