"""From a text's sightings to its distinct features.

A slot's `name` is the complement of its row, or zero if it is free. The complement of `MISSING` is
zero too, so an unknown sighting leaves no trace, and needs no branch.
"""

import secrets
from typing import Any

import numpy as np

from tonemeter.engine.index import MISSING
from tonemeter.engine.jit import Array, inline
from tonemeter.engine.machine import clear, usually
from tonemeter.engine.sheet import CLEAN_SLOTS, Sheet, slots_for

_NOTHING = np.float32(0)


def new_salt() -> int:
    """A secret multiplier, so that no text can be built to collide."""
    return secrets.randbits(62) | 1 << 62 | 1


@inline
def tally(sheet: Sheet, sightings: int, salt: int) -> int:
    """List the known rows as features, in the order first seen. Returns how many there are."""
    total = fill_slots(sheet, sightings, salt)
    for number in range(total):
        feature = sheet.features[number]
        slot = sheet.slots[feature.slot]
        feature.count, slot.name, slot.count = slot.count, 0, 0
    return total


@inline
def fill_slots(sheet: Sheet, sightings: int, salt: int) -> int:
    """The first half of `tally`, which leaves the counts for `slot_of`."""
    size, total = slots_for(sightings), 0
    if size > CLEAN_SLOTS:
        clear(sheet.slots, size)
    for number in range(sightings):
        row, weight = sheet.sightings[number].row, sheet.sightings[number].weight
        at = _probe(sheet.slots, size, row, salt)
        slot, feature = sheet.slots[np.uint64(at)], sheet.features[np.uint64(total)]
        total += slot.name != ~row
        slot.name, slot.count = ~row, slot.count + (_NOTHING if row == MISSING else weight)
        feature.row, feature.slot = row, at
    return total


@inline
def slot_of(sheet: Sheet, sightings: int, salt: int, row: int) -> Any:
    return sheet.slots[_probe(sheet.slots, slots_for(sightings), row, salt)]


@inline
def _probe(slots: Array, size: int, row: int, salt: int) -> Any:
    at = np.int64(np.uint64(row) * np.uint64(salt) >> np.uint64(32)) & size - 1
    while True:
        name = slots[np.uint64(at)].name
        # One branch for a new row and an old one alike, as the processor cannot guess which.
        if usually(min(np.uint32(name), np.uint32(name ^ ~row)) == 0):
            return at
        at = at + 1 & size - 1
