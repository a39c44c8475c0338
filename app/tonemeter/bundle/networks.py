"""The blocks that read word order. Each names its arrays `NAME.PART`, and its output `NAME.state`.

Both find a word's row in the array `words`, which runs parallel to the keys of words and negated
words. Row 0 is that of unknown words, and `IGNORED` marks one that is read as such.
"""

from typing import Annotated

from msgspec import Meta, Struct

WIDTH = 16  # of the recurrence: one cache line, and one register of the widest processors
ASPECT_OUTPUTS = 4  # logits of negative, neutral and positive; and of being in an aspect
IGNORED = -1
WINDOW = 224  # WordPieces that a transformer reads at once, besides its first and last

Depth = Annotated[int, Meta(ge=1, le=24)]
Size = Annotated[int, Meta(ge=1, le=1 << 24)]
Shapes = dict[str, tuple[int, ...]]


class Recurrence(Struct, frozen=True, forbid_unknown_fields=True):
    """A two-way gated recurrence. The last row of `mix`, `text` and `aspects` is a bias."""

    name: str
    rows: Size
    layers: Depth

    @property
    def width(self) -> int:
        return WIDTH

    @property
    def shapes(self) -> Shapes:
        return {
            "pauses": (3, WIDTH),
            "text": (WIDTH + 2, WIDTH),
            "aspects": (WIDTH + 1, ASPECT_OUTPUTS),
            "mix": (self.layers, WIDTH + 1, 3 * WIDTH),
            "out": (self.layers, WIDTH, WIDTH),
            "embeddings": (self.rows, WIDTH),
        }


class Transformer(Struct, frozen=True, forbid_unknown_fields=True):
    """A BERT encoder. Each of `matrices` is int8, with its columns' scales and biases beside it."""

    name: str
    pieces: Size
    layers: Depth
    heads: Annotated[int, Meta(ge=1, le=32)]
    width: Annotated[int, Meta(ge=1, le=1024)]
    inner: Annotated[int, Meta(ge=1, le=4096)]

    @property
    def matrices(self) -> Shapes:
        width, inner = self.width, self.inner
        sizes = {"qkv": (width, 3 * width), "attended": (width, width)}
        sizes |= {"up": (width, inner), "down": (inner, width)}
        return {name: (self.layers, *size) for name, size in sizes.items()}

    @property
    def shapes(self) -> Shapes:
        """Those of its floats. `norms` has a gain and a bias for each normalisation."""
        return {
            "embeddings.scales": (self.pieces,),
            "positions": (WINDOW + 2, self.width),
            "norms": (1 + 2 * self.layers, 2, self.width),
            "aspects": (self.width + 1, ASPECT_OUTPUTS),
            **{f"{name}.columns": (n, 2, size) for name, (n, _, size) in self.matrices.items()},
        }


def state_of(network: Recurrence | Transformer) -> str:
    """The name by which layers read a network's output."""
    return f"{network.name}.state"
