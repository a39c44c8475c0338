"""A bundle's graph, laid out flat for the scoring kernel.

`numbers` holds every float. A block's row for a feature is its scale and then its scaled weights,
padded to whole lanes. Blocks over the same features lie side by side, so a feature is one fetch.

A text's `values` are the blocks' columns in that same layout, the networks' states, and then the
layers' outputs.
`biases` and `floors` (zero where a column is rectified) are offsets into `numbers` that run
parallel to the blocks' values. `wires` lists the values that each layer reads, and ends with where
the answer and then each member's probabilities start.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import Graph
from tonemeter.bundle.graph import Block, Kind, Layer, Rule, rows_of
from tonemeter.bundle.networks import state_of
from tonemeter.engine.native.intrinsics import aligned_zeros
from tonemeter.engine.native.jit import inline
from tonemeter.engine.native.simd import LANES, padded
from tonemeter.engine.sequence.weights import Network, make_network

COUNT, PRESENCE, LOG = range(3)
NO_NORM, L1, L2 = range(3)
WEIGHTINGS = {"count": COUNT, "presence": PRESENCE, "log": LOG}
_NORMS = {"none": NO_NORM, "l1": L1, "l2": L2}


class FlatBlock(NamedTuple):
    """Row `first + i` is at `numbers[start + i * stride]`, and sums into `values[at]`."""

    first: int
    rows: int
    start: int
    stride: int
    at: int
    width: int
    weighting: int
    norm: int


BLOCK = np.dtype([(name, "i8") for name in FlatBlock._fields])
# A layer reads `wires[wire : wire + inputs]`. Its bias and weights start at `numbers[start]`.
LAYER = np.dtype([(name, "i8") for name in "is_rule wire inputs start at".split()])


class Plan(NamedTuple):
    numbers: Array
    blocks: Array
    layers: Array
    wires: Array
    biases: int
    floors: int
    columns: int  # how many values the blocks fill
    values: int
    labels: int
    answers: int  # where the last part of `wires` starts
    network: Network


@inline
def block_at(plan: Plan, number: int) -> FlatBlock:
    """A copy, which can stay in registers."""
    b = plan.blocks[number]
    return FlatBlock(b.first, b.rows, b.start, b.stride, b.at, b.width, b.weighting, b.norm)


def make_plan(graph: Graph, arrays: dict[str, Array]) -> tuple[Plan, dict[str, range]]:
    """Also gives where each name's values are."""
    planner = _Planner(graph, arrays)
    return planner.plan(), planner.places


def reporting(plan: Plan, starts: Sequence[int]) -> Plan:
    """A plan that gives the values from some places on, where it would give each member's."""
    return plan._replace(wires=np.append(plan.wires[: plan.answers + 1], starts))


def _kinds(block: Block) -> tuple[Kind, Kind]:
    return block.first, block.last


def _width(block: Block) -> int:
    return padded(1 + block.width)


class _Planner:
    def __init__(self, graph: Graph, arrays: dict[str, Array]) -> None:
        self.graph, self.arrays = graph, arrays
        self.columns = self.values = sum(map(_width, graph.blocks))
        rows = sum(len(arrays[block.scales]) * _width(block) for block in graph.blocks)
        head = sum(len(self._numbers_of(layer)) for layer in graph.layers)
        self.numbers, self.used = aligned_zeros(rows + 2 * self.columns + head, np.float32), 0
        self.places: dict[str, range] = {}
        self.wires: list[int] = []
        for network in graph.networks:
            self.places[state_of(network)] = range(self.values, self.values + network.width)
            self.values += network.width

    def plan(self) -> Plan:
        blocks = self._add_blocks()
        biases, floors = self._add_columns()
        layers = [self._add_layer(layer) for layer in self.graph.layers]
        answers = [self.graph.layers[-1].name, *self.graph.members]
        wires = np.array(self.wires + [self.places[name].start for name in answers])
        tables = self.numbers, np.array(blocks, BLOCK), np.array(layers, LAYER), wires
        sizes = self.columns, self.values, len(self.graph.labels)
        network = make_network(self.graph, self.arrays)
        return Plan(*tables, biases, floors, *sizes, len(self.wires), network)

    def _take(self, size: int) -> tuple[int, Array]:
        start, self.used = self.used, self.used + size
        return start, self.numbers[start : self.used]

    def _add_blocks(self) -> list[FlatBlock]:
        records = []
        at = 0
        for kinds, group in groupby(self.graph.blocks, _kinds):
            blocks, rows = list(group), rows_of(self.arrays["keys"], *kinds)
            count, stride, column = rows.stop - rows.start, sum(map(_width, blocks)), 0
            start, room = self._take(count * stride)
            for block in blocks:
                table = room.reshape(count, stride)[:, column : column + 1 + block.width]
                table[:, 0], table[:, 1:] = self.arrays[block.scales], self.arrays[block.weights]
                table[:, 1:] *= table[:, :1].copy()
                rules = WEIGHTINGS[block.weighting], _NORMS[block.norm]
                place = start + column, stride, at, _width(block)
                records.append(FlatBlock(rows.start, count, *place, *rules))
                column, at = column + _width(block), at + _width(block)
        return records

    def _add_columns(self) -> tuple[int, int]:
        (first_bias, biases), (first_floor, floors) = map(self._take, [self.columns] * 2)
        origin = 0
        for block in self.graph.blocks:
            at, origin = origin + 1, origin + _width(block)
            biases[at : at + block.width] = self.arrays[block.bias]
            for output in block.outputs:
                floors[at : at + output.width] = 0 if output.rectified else -np.inf
                self.places[output.name] = range(at, at + output.width)
                at += output.width
        return first_bias, first_floor

    def _numbers_of(self, layer: Layer | Rule) -> Array:
        if isinstance(layer, Rule):
            return np.array([layer.low, layer.high])
        table = np.vstack([self.arrays[layer.bias], self.arrays[layer.weights]])
        lanes = np.pad(table, [(0, 0), (0, LANES - table.shape[1])])
        lanes[0, table.shape[1] :] = -np.inf  # what is no label has no probability
        return lanes.ravel()

    def _add_layer(self, layer: Layer | Rule) -> tuple[int, ...]:
        numbers = self._numbers_of(layer)
        start, room = self._take(len(numbers))
        room[:] = numbers
        inputs = [value for name in layer.inputs for value in self.places[name]]
        wire, at = len(self.wires), self.values
        self.wires += inputs
        self.values += LANES
        self.places[layer.name] = range(at, at + len(self.graph.labels))
        return isinstance(layer, Rule), wire, len(inputs), start, at
