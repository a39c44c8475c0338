"""Built-in opinions of English words.

They are model-labelled: the two logits, of polarity and of neutrality, that `intfloat/e5-small-v2`
gave each word alone, once fine-tuned on the open sets.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from tonemeter.arrays import Array

_OPINIONATED = 0.25


@cache
def _ratings() -> dict[str, Array]:
    with np.load(Path(__file__).with_name("word_ratings.npz")) as stored:
        ratings = stored["steps"] * stored["scale"]
        return dict(zip(stored["words"].astype(str).tolist(), ratings, strict=True))


@cache
def opinionated_words() -> list[str]:
    words = list(_ratings())
    return [words[at] for at in np.flatnonzero(word_opinions(words)[:, 0] > _OPINIONATED)]


def word_opinions(words: Sequence[str]) -> Array:
    """A few measures of each word's opinion; the first is its strength."""
    ratings = _ratings()
    polarity, neutrality = np.array([ratings.get(word, (0, 0)) for word in words]).T
    known = np.array([word in ratings for word in words])
    leaning, opinion = np.tanh(polarity / 2), expit(-neutrality) * known
    measures = [abs(leaning) * opinion, leaning * opinion, polarity * opinion / 3, leaning, opinion]
    return np.column_stack([*measures, known]).astype(np.float32)
