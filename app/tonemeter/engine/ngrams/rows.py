"""Adding up the rows of a text's features."""

import math
from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine import plan as layout
from tonemeter.engine.head import Sums
from tonemeter.engine.native.intrinsics import CACHE_LINE, prefetch, usually
from tonemeter.engine.native.jit import inline, subroutine
from tonemeter.engine.native.simd import LANES, lane, load, store
from tonemeter.engine.plan import Plan

_AHEAD = 32  # features whose rows are on their way from memory
_ZERO, _ONE = np.float32(0), np.float32(1)


@subroutine
def _term_frequency(count: Any, weighting: int) -> Any:
    if weighting == layout.PRESENCE:
        return min(count, _ONE)
    if weighting == layout.LOG and count > _ONE:
        return _ONE + np.float32(math.log(count))
    return count


_TABULATED = 64
_COUNTS = np.arange(2 * _TABULATED, dtype=np.float32) / 2
_TERM_FREQUENCIES = np.array(
    [[_term_frequency(count, how) for count in _COUNTS] for how in layout.WEIGHTINGS.values()]
)


@inline
def weigh(count: Any, weighting: int) -> Any:
    """A count's term frequency. Counts go by halves, as conceded words count a half."""
    if usually(count < _TABULATED):
        return _TERM_FREQUENCIES[np.uint64(weighting), np.uint64(np.int32(count + count))]
    return _term_frequency(count, weighting)


@inline
def fetch_first_rows(plan: Plan, features: Array, count: int) -> None:
    for number in range(len(plan.blocks)):
        block = layout.block_at(plan, number)
        for at in range(min(count, _AHEAD)):
            _fetch(plan.numbers, block, features[at].row)


@inline
def _fetch(numbers: Array, block: Any, row: int) -> None:
    if usually(np.uint64(row - block.first) < np.uint64(block.rows)):
        place = block.start + (row - block.first) * block.stride
        prefetch(numbers, place)
        for line in range(CACHE_LINE, block.width, CACHE_LINE):
            prefetch(numbers, place + line)


@inline
def add_rows(plan: Plan, features: Array, count: int, sign: Any, sums: Sums) -> None:
    """Add the rows of some features to the sums, or with a negative sign take them out."""
    for number in range(len(plan.blocks)):
        block = layout.block_at(plan, number)
        norm_sum, leading = _ZERO, load(sums.rows, block.at)  # most blocks have no other lanes
        for at in range(count):
            if at + _AHEAD < count:
                _fetch(plan.numbers, block, features[np.uint64(at + _AHEAD)].row)
            row = features[at].row - block.first
            if usually(np.uint64(row) < np.uint64(block.rows)):
                place = block.start + row * block.stride
                factor = sign * weigh(features[at].count, block.weighting)
                scaled = load(plan.numbers, place) * factor
                leading, value = leading + scaled, lane(scaled, 0)
                norm_sum += value * (value * sign if block.norm == layout.L2 else _ONE)
                for column in range(LANES, block.width, LANES):
                    more = load(plan.numbers, place + column) * factor
                    store(sums.rows, block.at + column, load(sums.rows, block.at + column) + more)
        store(sums.rows, block.at, leading)
        sums.norm_sums[number] += norm_sum
