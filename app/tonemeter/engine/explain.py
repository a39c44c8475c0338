"""Word weights: how far the score falls when one word's features leave the summed rows."""

import numpy as np

from tonemeter.engine.features import (
    FEATURE,
    LONGEST_SPELLED_WORD,
    PIECES_PER_LETTER,
    Reader,
    Sheet,
    Totals,
    blank_sheet,
    featurize,
    is_word_known,
)
from tonemeter.engine.jit import Array, inline, kernel, step
from tonemeter.engine.plan import Plan
from tonemeter.engine.scoring import Sums, add_rows, blank_sums, rounded, run_head

_REACH = 2  # a trigram ends at most this many tokens after one that it covers
_MOST_PER_WORD = 2 * (LONGEST_SPELLED_WORD + 2) * PIECES_PER_LETTER
_ROUNDING_ERROR = 1e-5  # a mass that shrinks to this share of itself was all the word's


@kernel
def weigh_words(data: bytes, length: int, reader: Reader, plan: Plan) -> tuple[Array, Array]:
    """For one text: each word's start and end in code points, and its weight."""
    sheet = blank_sheet(reader, length)
    totals = featurize(data, 0, reader, sheet)
    whole, rest = blank_sums(plan, totals.features), blank_sums(plan, _MOST_PER_WORD)
    _add(plan, sheet.features, totals.features, 1.0, whole)
    score = _score(plan, whole) if totals.known_words else 0.0

    spans, weights = np.empty((totals.tokens, 2), np.int64), np.empty(totals.tokens)
    covering, changed = np.empty(_MOST_PER_WORD, np.int64), np.empty(2 * _MOST_PER_WORD, FEATURE)
    cursors = np.array([0, totals.tokens, totals.phrases])
    tokens, words, first, byte, point = sheet.tokens.items, 0, 0, 0, 0
    while first < totals.tokens:
        is_pair = first + 1 < totals.tokens and tokens[first + 1].start == tokens[first].start
        last = first + is_pair
        known = is_word_known(sheet, first) + (is_pair and is_word_known(sheet, last))
        count = _find_covering(sheet.sightings, totals, first, last, cursors, covering)
        _take_out(plan, sheet, covering[:count], changed, whole, rest)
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
        count += data[at] & 0xC0 != 0x80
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
    sightings: Array, totals: Totals, first: int, last: int, cursors: Array, covering: Array
) -> int:
    """List the sightings that touch some tokens.

    Words, n-grams and pieces are each in the text's order, so a cursor for each only moves on.
    """
    count = 0
    for part, stop in enumerate((totals.tokens, totals.phrases, totals.sightings)):
        while cursors[part] < stop and sightings[cursors[part]].last < first:
            cursors[part] += 1
        for at in range(cursors[part], stop):
            if sightings[at].last > last + _REACH:
                break
            if sightings[at].first <= last:
                covering[count] = at
                count += 1
    return count


@step
def _take_out(
    plan: Plan, sheet: Sheet, covering: Array, changed: Array, whole: Sums, rest: Sums
) -> None:
    """Set `rest` to the whole without some sightings."""
    before, after = changed[:_MOST_PER_WORD], changed[_MOST_PER_WORD:]
    for at in range(len(covering)):
        sighting = sheet.sightings[covering[at]]
        before[at] = sheet.features[sighting.feature]
        sheet.features[sighting.feature].count -= sighting.weight
        after[at] = sheet.features[sighting.feature]
    for at in covering:
        sheet.features[sheet.sightings[at].feature].count += sheet.sightings[at].weight
    for column in range(plan.columns):
        rest.rows[column] = whole.rows[column]
    for block in range(len(plan.blocks)):
        rest.masses[block] = whole.masses[block]
    _add(plan, before, len(covering), -1.0, rest)
    _add(plan, after, len(covering), 1.0, rest)
    for block in range(len(plan.blocks)):
        if rest.masses[block] < _ROUNDING_ERROR * whole.masses[block]:
            rest.masses[block] = 0
