"""Two bundles as one, which reads a text once."""

import numpy as np
from msgspec.structs import replace

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle
from tonemeter.bundle.graph import KIND_SHIFT, Arrays, Block, Kind, rows_of

PREFIX = "base."


def graft(base: Bundle, own: Bundle) -> tuple[list[Block], Arrays]:
    """The blocks and arrays of both, over all their keys. The base's blocks gain a `PREFIX`."""
    old, added = base.arrays["keys"], own.arrays["keys"]
    keys = np.append(old, added[~np.isin(added, old, assume_unique=True)])
    keys = keys[np.argsort(keys >> KIND_SHIFT, kind="stable")]
    order = np.argsort(keys)
    networks = tuple(f"{network.name}." for network in base.graph.networks)
    arrays = {name: array for name, array in base.arrays.items() if name.startswith(networks)}

    def spread(rows: Array, places: Array, first: Kind, last: Kind) -> Array:
        """A bundle's rows for some kinds of feature, with zeros for the keys that it lacks."""
        span = rows_of(keys, first, last)
        wider = np.zeros((span.stop - span.start, *rows.shape[1:]), rows.dtype)
        wider[places[(span.start <= places) & (places < span.stop)] - span.start] = rows
        return wider

    blocks = []
    for prefix, bundle in ((PREFIX, base), ("", own)):
        places = order[np.searchsorted(keys, bundle.arrays["keys"], sorter=order)]
        for block in bundle.graph.blocks:
            for name in (block.scales, block.weights):
                arrays[prefix + name] = spread(bundle.arrays[name], places, block.first, block.last)
            arrays[prefix + block.bias] = bundle.arrays[block.bias]
            blocks.append(_renamed(block, prefix))
        if "words" in bundle.arrays:
            arrays["words"] = spread(bundle.arrays["words"], places, Kind.WORD, Kind.NEGATED)
    return sorted(blocks, key=lambda block: (block.first, block.last)), arrays | {"keys": keys}


def _renamed(block: Block, prefix: str) -> Block:
    outputs = [replace(output, name=prefix + output.name) for output in block.outputs]
    names = {field: prefix + getattr(block, field) for field in ("scales", "weights", "bias")}
    return replace(block, outputs=outputs, **names)
