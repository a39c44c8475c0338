"""The summed rows without a word: its features leave them, with the n-grams that hold it."""

from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING
from tonemeter.engine.head import Sums
from tonemeter.engine.native.jit import allocator, subroutine
from tonemeter.engine.ngrams.counts import slot_of
from tonemeter.engine.ngrams.features import (
    CHAR_NGRAMS_PER_LETTER,
    LONGEST_SPELLED_WORD,
    first_token,
)
from tonemeter.engine.ngrams.rows import add_rows
from tonemeter.engine.plan import Plan
from tonemeter.engine.workspace import FEATURE, Workspace

_REACH = 2  # a trigram ends at most this many tokens after one that it covers
_MOST_PER_WORD = 2 * (LONGEST_SPELLED_WORD + 2) * CHAR_NGRAMS_PER_LETTER
_BEFORE, _AFTER = range(2)
_ROUNDING_ERROR = 1e-5  # a norm's sum that shrinks to this share of itself was all the word's


class Removal(NamedTuple):
    """Room for a word's occurrences, and for their features before and after it is taken out."""

    cursors: Array
    covering: Array
    changed: Array


@allocator
def new_removal() -> Removal:
    covering, changed = np.empty(_MOST_PER_WORD, np.int64), np.empty((2, _MOST_PER_WORD), FEATURE)
    return Removal(np.zeros(3, np.int64), covering, changed)


@subroutine
def add_features(plan: Plan, features: Array, count: int, sign: float, sums: Sums) -> None:
    add_rows(plan, features, count, np.float32(sign), sums)


@subroutine
def sum_without(
    plan: Plan,
    work: Workspace,
    salt: int,
    ends: tuple[int, int, int],
    span: tuple[int, int],
    removal: Removal,
    whole: Sums,
    rest: Sums,
) -> None:
    """`span` is the word's first and last token. `ends` are those of the parts of `occurrences`."""
    count = _find_covering(work.occurrences, ends, span, removal)
    _list_changes(work, ends[2], salt, removal.covering[:count], removal.changed)
    _apply_changes(plan, removal.changed, count, whole, rest)


@subroutine
def _find_covering(
    occurrences: Array, ends: tuple[int, ...], span: tuple[int, int], removal: Removal
) -> int:
    """List the known occurrences that touch some tokens.

    Each of the three parts is in the text's order, so its cursor only moves on.
    """
    (first, last), cursors, covering, count = span, removal.cursors, removal.covering, 0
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
        occurrence = work.occurrences[at]
        slot_of(work, occurrences, salt, occurrence.row).count += occurrence.weight


@subroutine
def _apply_changes(plan: Plan, changed: Array, count: int, whole: Sums, rest: Sums) -> None:
    """Set `rest` to the whole with some features changed."""
    for column in range(plan.columns):
        rest.rows[column] = whole.rows[column]
    for block in range(len(plan.blocks)):
        rest.norm_sums[block] = whole.norm_sums[block]
    add_features(plan, changed[_BEFORE], count, -1.0, rest)
    add_features(plan, changed[_AFTER], count, 1.0, rest)
    for block in range(len(plan.blocks)):
        if rest.norm_sums[block] < _ROUNDING_ERROR * whole.norm_sums[block]:
            rest.norm_sums[block] = 0
