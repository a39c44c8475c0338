"""Distillation examples, their files, and the targets that they set.

A rating is two logits: positive against negative, and neutral against the rest.
"""

import gzip
import lzma
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import expit

from tonemeter.arrays import Array
from tonemeter.disk import replacing
from tonemeter.errors import DataError
from tonemeter.prediction import Label

Rating = tuple[float, float]
RATINGS: dict[Label, Rating] = {
    "negative": (-4.5, -4.0),
    "neutral": (0.0, 3.5),
    "positive": (4.5, -4.0),
}

_NEUTRALITY_WEIGHT = 0.8
_OPENERS = {".gz": gzip.decompress, ".xz": lzma.decompress}


class Example(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """`rated_aspects` are spans with ratings. Unless `complete`, there may be others."""

    text: str
    source: str = ""
    rating: Rating | None = None
    rated_aspects: list[tuple[int, int, float, float]] | None = None
    complete: bool = True
    neutrality: float = 1.0  # how far its source's idea of neutral is ours


class _Term(msgspec.Struct):
    start: int
    end: int
    label: Label


class _Line(Example, frozen=True):
    """An example, or a text that people have labelled."""

    label: Label | None = None
    aspects: list[_Term] | None = None


def read_examples(path: Path, neutrality: float = 1.0) -> list[Example]:
    content = _OPENERS.get(path.suffix, bytes)(path.read_bytes())
    try:
        lines = msgspec.json.Decoder(_Line).decode_lines(content)
    except msgspec.DecodeError as error:
        raise DataError(f"{path} does not hold JSON Lines of texts: {error}.") from None

    def example(line: _Line) -> Example:
        rating, aspects = RATINGS[line.label] if line.label else line.rating, line.rated_aspects
        if line.aspects is not None:
            aspects = [(term.start, term.end, *RATINGS[term.label]) for term in line.aspects]
        source = line.source or path.name.split(".")[0]
        return Example(line.text, source, rating, aspects, line.complete, neutrality)

    return list(map(example, lines))


def write_examples(examples: Iterable[Example], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(lzma.compress(msgspec.json.Encoder().encode_lines(examples), preset=1))


def probabilities(ratings: Array) -> Array:
    """Of negative, neutral and positive."""
    positive, neutral = expit(ratings.T)
    return np.column_stack([(1 - neutral) * (1 - positive), neutral, (1 - neutral) * positive])


def _targets(ratings: Array) -> Array:
    """Two targets, and then their weights. A neutral text's polarity counts for little."""
    positive, neutral = expit(ratings.T)
    return np.column_stack(
        [positive, neutral, 1.1 - neutral, np.full(len(neutral), _NEUTRALITY_WEIGHT)]
    )


def text_targets(examples: list[Example]) -> Array:
    targets = _targets(np.array([example.rating or (0, 0) for example in examples]))
    targets[:, 2:] *= np.array([[example.rating is not None] for example in examples])
    targets[:, 3] *= [example.neutrality for example in examples]
    return targets.astype(np.float32)


def token_targets(examples: list[Example], starts: Array, ends: Array, owners: Array) -> Array:
    """For tokens in order: an aspect's rating, whether in one, and then the three's weights."""
    origins = np.cumsum([0, *(len(example.text) + 1 for example in examples)])
    spans = [(n, *span) for n, e in enumerate(examples) for span in e.rated_aspects or ()]
    targets = np.zeros((len(starts), 6), np.float16)
    targets[:, 5] = np.array([e.complete and e.rated_aspects is not None for e in examples])[owners]
    if spans:
        table = np.array(spans)
        offsets = origins[table[:, 0].astype(int)]
        firsts = np.searchsorted(ends + origins[owners], table[:, 1] + offsets, "right")
        lasts = np.searchsorted(starts + origins[owners], table[:, 2] + offsets)
        sizes = (lasts - firsts).clip(0)
        rated = _targets(table[:, 3:])
        rated[:, 2:] /= sizes.clip(1)[:, None]  # an aspect counts once, however long it is
        inside = ranges(firsts, sizes)
        targets[inside[:, None], [0, 1, 3, 4]] = rated.repeat(sizes, axis=0)
        targets[inside, 2] = 1
    return targets


def ranges(starts: Array, sizes: Array) -> Array:
    """Each `range(start, start + size)`, end to end."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - sizes.cumsum() + sizes, sizes))
