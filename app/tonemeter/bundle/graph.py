"""What a bundle computes: blocks that sum n-grams' rows, networks, and layers after them.

Values are wired by name. Fields named `scales`, `weights` and `bias` name the bundle's arrays.
"""

from enum import IntEnum
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, field

from tonemeter.arrays import Array
from tonemeter.bundle.networks import IGNORED, Recurrence, Transformer, state_of
from tonemeter.errors import BundleError
from tonemeter.prediction import LABELS, TWO_LABELS, Label

Arrays = dict[str, Array]
Weighting = Literal["count", "presence", "log"]
Norm = Literal["none", "l1", "l2"]
Width = Annotated[int, Meta(ge=1, le=4096)]

KIND_SHIFT = 60  # a key is its kind above a hash of this many bits
MAX_KEYS = 1 << 24
MAX_WEIGHT = 1_000_000
MAX_IGNORED = 100_000

_KEYS_PER_BAND, _MOST_IN_BAND = 48, 111
_FLOATS = np.float16, np.float32


class Kind(IntEnum):
    """The kinds of feature, in the order of their keys."""

    CHAR_NGRAM = 0  # a character n-gram of a word that is not known
    WORD = 1
    NEGATED = 2  # a word in the scope of a negator
    BIGRAM = 3
    TRIGRAM = 4


def rows_of(keys: Array, first: int, last: int) -> slice:
    """Where the features of a range of kinds lie among keys that are grouped by kind."""
    return slice(*np.searchsorted(keys, [first << KIND_SHIFT, (last + 1) << KIND_SHIFT]).tolist())


class _Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Defaults are not written, so that a new field changes no older bundle's version."""


class FeatureSettings(_Part, frozen=True):
    """Which features are read from a text. None holds an `ignored` word."""

    order: Annotated[int, Meta(ge=1, le=3)] = 1
    negation: bool = False
    contrast: bool = False
    char_ngrams: bool = field(default=False, name="pieces")
    emphasis: bool = False
    ignored: Annotated[tuple[str, ...], Meta(max_length=MAX_IGNORED)] = ()


class Output(_Part, frozen=True):
    """Some neighbouring values of a block's result."""

    name: str
    width: Width
    rectified: bool = False


class Block(_Part, frozen=True):
    """`normalised(weighted counts * scales) @ weights + bias`, over a range of kinds."""

    first: Kind
    last: Kind
    weighting: Weighting
    norm: Norm
    outputs: list[Output]
    scales: str
    weights: str
    bias: str

    @property
    def width(self) -> int:
        return sum(output.width for output in self.outputs)


class Layer(_Part, frozen=True, tag="layer"):
    """`softmax(inputs @ weights + bias)`"""

    name: str
    inputs: list[str]
    weights: str
    bias: str


class Rule(_Part, frozen=True, tag="rule"):
    """The first input, unless its confidence is in `[low, high)` and the second disagrees."""

    name: str
    inputs: tuple[str, str]
    low: float
    high: float


class Graph(_Part, frozen=True):
    """Each layer gives probabilities. The last is the answer; `members` are reported beside it."""

    labels: tuple[Label, ...]
    members: tuple[str, ...]
    features: FeatureSettings = field(name="reading")
    blocks: Annotated[list[Block], Meta(min_length=1)]
    layers: Annotated[list[Layer | Rule], Meta(min_length=1)]
    recurrence: Recurrence | None = None
    transformer: Transformer | None = None

    @property
    def networks(self) -> list[Recurrence | Transformer]:
        return [network for network in (self.recurrence, self.transformer) if network]

    def check(self, arrays: Arrays) -> None:
        """Refuse anything that could lead a kernel out of bounds, or to an answer that is none."""
        _require(self.labels in (LABELS, TWO_LABELS), "its labels are not a known set")
        keys = _check_keys(arrays)
        widths: dict[str, int] = {}
        for block in self.blocks:
            _require(block.first <= block.last, "a block covers no kind of feature")
            rows = len(keys[rows_of(keys, block.first, block.last)])
            _check_array(arrays, block.scales, rows)
            _check_array(arrays, block.weights, rows, block.width)
            _check_array(arrays, block.bias, block.width)
            widths |= {output.name: output.width for output in block.outputs}
        self._check_networks(arrays)
        widths |= {state_of(network): network.width for network in self.networks}
        probabilities: set[str] = set()
        for layer in self.layers:
            _require(layer.name not in widths, f"{layer.name} is defined twice")
            _require(set(layer.inputs) <= set(widths), f"{layer.name} reads an undefined value")
            if isinstance(layer, Rule):
                _require(
                    set(layer.inputs) <= probabilities, f"{layer.name} does not read probabilities"
                )
            else:
                inputs = sum(widths[name] for name in layer.inputs)
                _check_array(arrays, layer.weights, inputs, len(self.labels))
                _check_array(arrays, layer.bias, len(self.labels))
            widths[layer.name] = len(self.labels)
            probabilities.add(layer.name)
        for name in (*self.members, self.layers[-1].name):
            _require(name in probabilities, f"{name} does not give a probability for each label")

    def _check_networks(self, arrays: Arrays) -> None:
        for network in self.networks:
            for part, shape in network.shapes.items():
                _check_array(arrays, f"{network.name}.{part}", *shape)
        if self.recurrence:
            rows = len(arrays["keys"][rows_of(arrays["keys"], Kind.WORD, Kind.NEGATED)])
            words = _check_array(arrays, "words", rows, kinds=(np.int32,))
            is_row = (words >= IGNORED) & (words < self.recurrence.rows)
            _require(is_row.all(), "words names a row that is not there")
        if encoder := self.transformer:
            _require(self.recurrence is not None, "a transformer needs the words of a recurrence")
            _require(encoder.width % encoder.heads == 0, "its heads do not divide its width")
            whole = {"embeddings": (encoder.pieces, encoder.width), **encoder.matrices}
            for part, shape in whole.items():
                _check_array(arrays, f"{encoder.name}.{part}", *shape, kinds=(np.int8,))
            name = f"{encoder.name}.vocabulary"
            text = _check_array(arrays, name, np.size(arrays.get(name, ())), kinds=(np.uint8,))
            pieces = text.tobytes().decode(errors="replace").split("\n")
            _require(len(pieces) == encoder.pieces, f"{name} does not match its embeddings")
            _require({"[CLS]", "[SEP]", "[UNK]"} <= set(pieces), f"{name} lacks a special piece")


def _require(condition: bool | np.bool_, fault: str) -> None:
    if not condition:
        raise BundleError(fault)


def _check_keys(arrays: Arrays) -> Array:
    _require("keys" in arrays, "the array keys is missing")
    keys = arrays["keys"]
    _require(keys.dtype == np.int64 and keys.ndim == 1, "keys is not a list of int64")
    _require(0 < len(keys) <= MAX_KEYS, f"it must have from 1 to {MAX_KEYS:,} keys")
    is_grouped = np.all(np.diff(keys >> KIND_SHIFT, prepend=0) >= 0)
    _require(is_grouped, "its keys are not in the order of their kinds")
    _require(np.diff(np.sort(keys)).all(), "a key is listed twice")
    # Hashes are spread evenly. Keys that crowd together would take quadratic time to index.
    bits = KIND_SHIFT - 32
    bands = (keys >> 32 & (1 << bits) - 1) * (len(keys) // _KEYS_PER_BAND + 1) >> bits
    _require(np.bincount(bands).max() <= _MOST_IN_BAND, "its keys are not hashes")
    return keys


def _check_array(
    arrays: Arrays, name: str, *shape: int, kinds: tuple[type, ...] = _FLOATS
) -> Array:
    _require(name in arrays, f"the array {name} is missing")
    array = arrays[name]
    _require(array.shape == shape, f"{name} has the shape {array.shape}, not {shape}")
    _require(array.dtype in kinds, f"{name} does not hold {np.dtype(kinds[-1])}")
    if kinds is _FLOATS:  # a larger number could overflow a sum
        largest = np.abs(array, dtype=np.float32).max(initial=0)
        _require(largest <= MAX_WEIGHT, f"{name} holds a value that is not within ±{MAX_WEIGHT:,}")
    return array
