"""From a text's occurrences to its distinct features.

A slot's `name` is the complement of its row, or zero if it is free. The complement of `MISSING` is
zero too, so an unknown occurrence leaves no trace, and needs no branch.
"""

import secrets
from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.hash_table import MISSING
from tonemeter.engine.native.intrinsics import clear, usually
from tonemeter.engine.native.jit import inline
from tonemeter.engine.workspace import CLEAN_SLOTS, Workspace, slots_for

_NOTHING = np.float32(0)


def new_salt() -> int:
    """A secret multiplier, so that no text can be built to collide."""
    return secrets.randbits(62) | 1 << 62 | 1


@inline
def count_features(work: Workspace, occurrences: int, salt: int) -> int:
    """List the known rows as features, in the order first seen. Returns how many there are."""
    total = fill_slots(work, occurrences, salt)
    for number in range(total):
        feature = work.features[number]
        slot = work.slots[feature.slot]
        feature.count, slot.name, slot.count = slot.count, 0, 0
    return total


@inline
def fill_slots(work: Workspace, occurrences: int, salt: int) -> int:
    """The first half of `count_features`, which leaves the counts for `slot_of`."""
    size, total = slots_for(occurrences), 0
    if size > CLEAN_SLOTS:
        clear(work.slots, size)
    for number in range(occurrences):
        row, weight = work.occurrences[number].row, work.occurrences[number].weight
        at = _probe(work.slots, size, row, salt)
        slot, feature = work.slots[np.uint64(at)], work.features[np.uint64(total)]
        total += slot.name != ~row
        slot.name, slot.count = ~row, slot.count + (_NOTHING if row == MISSING else weight)
        feature.row, feature.slot = row, at
    return total


@inline
def slot_of(work: Workspace, occurrences: int, salt: int, row: int) -> Any:
    return work.slots[_probe(work.slots, slots_for(occurrences), row, salt)]


@inline
def _probe(slots: Array, size: int, row: int, salt: int) -> Any:
    at = np.int64(np.uint64(row) * np.uint64(salt) >> np.uint64(32)) & size - 1
    while True:
        name = slots[np.uint64(at)].name
        # One branch for a new row and an old one alike, as the processor cannot guess which.
        if usually(min(np.uint32(name), np.uint32(name ^ ~row)) == 0):
            return at
        at = at + 1 & size - 1
