"""The recurrence's weights, laid out flat: its parts in the order of the constants below."""

from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle import Graph
from tonemeter.bundle.graph import Kind, rows_of
from tonemeter.bundle.networks import ASPECT_OUTPUTS, WIDTH
from tonemeter.engine.native.intrinsics import aligned_zeros

PAUSE_ROWS, TEXT = 0, 3 * WIDTH
ASPECTS = TEXT + (WIDTH + 2) * WIDTH  # its rows are padded to the width
FIRST_LAYER = ASPECTS + (WIDTH + 1) * WIDTH
OUT = (WIDTH + 1) * 3 * WIDTH  # within a layer, after its `mix`
LAYER_SIZE = OUT + WIDTH * WIDTH


class Network(NamedTuple):
    """It has no `layers` if the bundle has no recurrence."""

    weights: Array
    embeddings: Array  # where each feature's starts in `weights`, for those from `first_word` on
    first_word: int
    layers: int


def make_network(graph: Graph, arrays: dict[str, Array]) -> Network:
    if not (recurrence := graph.recurrence):
        return Network(np.zeros(0, np.float32), np.zeros(0, np.int32), 0, 0)
    pauses, text, aspects, mix, out, embeddings = (
        arrays[f"{recurrence.name}.{part}"] for part in recurrence.shapes
    )
    parts = [pauses, text, np.pad(aspects, [(0, 0), (0, WIDTH - ASPECT_OUTPUTS)])]
    parts += [part for layer in zip(mix, out, strict=True) for part in layer]
    start = sum(part.size for part in parts)
    weights = aligned_zeros(start + embeddings.size, np.float32)
    np.concatenate([part.ravel() for part in (*parts, embeddings)], out=weights)
    first_word = rows_of(arrays["keys"], Kind.WORD, Kind.WORD).start
    starts = start + WIDTH * arrays["words"].clip(0)
    return Network(weights, starts.astype(np.int32), first_word, recurrence.layers)
