"""Word weights: how far the score falls when one word's features leave the summed rows."""

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING
from tonemeter.engine.head import Sums, blank_sums, run_head
from tonemeter.engine.native.jit import allocator, kernel, subroutine
from tonemeter.engine.ngrams.counts import fill_slots, slot_of
from tonemeter.engine.ngrams.features import (
    CHAR_NGRAMS_PER_LETTER,
    LONGEST_SPELLED_WORD,
    Featurizer,
    extract,
    first_token,
    is_word_known,
    look_up,
    read_tokens,
    workspace_for,
)
from tonemeter.engine.ngrams.rows import add_rows
from tonemeter.engine.plan import Plan
from tonemeter.engine.results import rounded
from tonemeter.engine.text.listing import code_points
from tonemeter.engine.workspace import FEATURE, Workspace

_REACH = 2  # a trigram ends at most this many tokens after one that it covers
_MOST_PER_WORD = 2 * (LONGEST_SPELLED_WORD + 2) * CHAR_NGRAMS_PER_LETTER
_BEFORE, _AFTER = range(2)
_ROUNDING_ERROR = 1e-5  # a norm's sum that shrinks to this share of itself was all the word's


@kernel
def weigh_words(
    data: bytes, length: int, featurizer: Featurizer, plan: Plan
) -> tuple[Array, Array]:
    """For one text: each word's start and end in code points, and its weight."""
    work = workspace_for(featurizer, length)
    spans, weights = _list_words(data, featurizer, work)
    extracted = extract(data, 0, featurizer, work)
    totals = look_up(featurizer, work, extracted)
    fill_slots(work, totals.occurrences, featurizer.salt)
    whole, rest = blank_sums(plan), blank_sums(plan)
    _add(plan, work.features, totals.features, 1.0, whole)
    score = _score(plan, whole) if totals.known_words else 0.0
    if extracted.other_language:
        return spans, weights

    covering, changed = np.empty(_MOST_PER_WORD, np.int64), np.empty((2, _MOST_PER_WORD), FEATURE)
    ends = extracted.tokens, extracted.ngrams, totals.occurrences
    cursors = np.array([0, ends[0], ends[1]])
    tokens, word, first = work.tokens, 0, 0
    while first < extracted.tokens:
        last, known = first, 0 + is_word_known(work, first)
        while last + 1 < extracted.tokens and tokens[last + 1].start == tokens[first].start:
            last += 1
            known += is_word_known(work, last)
        while spans[word, 2] != tokens[first].start:
            word += 1
        count = _find_covering(work.occurrences, ends, first, last, cursors, covering)
        _list_changes(work, totals.occurrences, featurizer.salt, covering[:count], changed)
        _apply_changes(plan, changed, count, whole, rest)
        weights[word] = rounded(score - (_score(plan, rest) if totals.known_words > known else 0))
        first = last + 1
    return spans, weights


@allocator
def _list_words(data: bytes, featurizer: Featurizer, work: Workspace) -> tuple[Array, Array]:
    """All words, of the message or not: their spans and first bytes, and weights of zero."""
    count, words = read_tokens(data, 0, featurizer, work)[0], 0
    spans, byte, point = np.empty((count, 3), np.int64), 0, 0
    for token in work.tokens[:count]:
        if token.start >= byte:
            start = point + code_points(data, byte, token.start)
            point, byte = start + code_points(data, token.start, token.end), token.end
            spans[words, 0], spans[words, 1], spans[words, 2] = start, point, token.start
            words += 1
    return spans[:words], np.zeros(words)


@subroutine
def _add(plan: Plan, features: Array, count: int, sign: float, sums: Sums) -> None:
    add_rows(plan, features, count, np.float32(sign), sums)


@subroutine
def _score(plan: Plan, sums: Sums) -> float:
    run_head(plan, sums)
    start = plan.wires[plan.answers]
    return float(sums.values[start + plan.labels - 1]) - float(sums.values[start])


@subroutine
def _find_covering(
    occurrences: Array,
    ends: tuple[int, ...],
    first: int,
    last: int,
    cursors: Array,
    covering: Array,
) -> int:
    """List the known occurrences that touch some tokens.

    Each of the three parts is in the text's order, so its cursor only moves on.
    """
    count = 0
    for part, stop in enumerate(ends):
        while cursors[part] < stop and occurrences[cursors[part]].last_token < first:
            cursors[part] += 1
        for at in range(cursors[part], stop):
            if occurrences[at].last_token > last + _REACH:
                break
            if first_token(occurrences[at]) <= last and occurrences[at].row != MISSING:
                covering[count] = at
                count += 1
    return count


@subroutine
def _list_changes(
    work: Workspace, occurrences: int, salt: int, covering: Array, changed: Array
) -> None:
    """Each occurrence's feature, before and after it is taken out."""
    for at in range(len(covering)):
        occurrence = work.occurrences[covering[at]]
        slot = slot_of(work, occurrences, salt, occurrence.row)
        before, after = changed[_BEFORE, at], changed[_AFTER, at]
        before.row, before.count = occurrence.row, slot.count
        slot.count -= occurrence.weight
        after.row, after.count = occurrence.row, slot.count
    for at in covering:
        slot_of(work, occurrences, salt, work.occurrences[at].row).count += work.occurrences[
            at
        ].weight


@subroutine
def _apply_changes(plan: Plan, changed: Array, count: int, whole: Sums, rest: Sums) -> None:
    """Set `rest` to the whole with some features changed."""
    for column in range(plan.columns):
        rest.rows[column] = whole.rows[column]
    for block in range(len(plan.blocks)):
        rest.norm_sums[block] = whole.norm_sums[block]
    _add(plan, changed[_BEFORE], count, -1.0, rest)
    _add(plan, changed[_AFTER], count, 1.0, rest)
    for block in range(len(plan.blocks)):
        if rest.norm_sums[block] < _ROUNDING_ERROR * whole.norm_sums[block]:
            rest.norm_sums[block] = 0
