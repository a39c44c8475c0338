"""What a model goes by, and where it is most surely wrong."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tonemeter.engine import ABSTAINED
from tonemeter.model import Model
from tonemeter_training.evaluation.metrics import Outcome

WORDS_SHOWN = 12
MISTAKES_SHOWN = 10
_CHARACTERS_READ = 2_000_000
_PRIOR_USES = 4  # of weight zero, so that a word must be heavy more than once


class TellingWord(NamedTuple):
    word: str
    weight: float
    uses: int


class Mistake(NamedTuple):
    text: str
    label: str
    predicted: str
    confidence: float


def telling_words(model: Model, texts: Sequence[str]) -> dict[str, list[TellingWord]]:
    """The words with the heaviest mean weights each way, in a sample of the texts."""
    weights = defaultdict(list)
    for text in texts[:: sum(map(len, texts)) // _CHARACTERS_READ + 1]:
        for word in model.runner.words(text):
            weights[word.text.lower()].append(word.weight)
    order = sorted(
        weights, key=lambda word: sum(weights[word]) / (len(weights[word]) + _PRIOR_USES)
    )

    def heaviest(words: list[str], sign: int) -> list[TellingWord]:
        found = (TellingWord(w, fmean(weights[w]), len(weights[w])) for w in words[:WORDS_SHOWN])
        return sorted((w for w in found if w.weight * sign > 0), key=lambda w: -abs(w.weight))

    return {"negative": heaviest(order, -1), "positive": heaviest(order[::-1], 1)}


def confident_mistakes(
    outcome: Outcome, texts: Sequence[str], labels: Sequence[str]
) -> list[Mistake]:
    confidence = outcome.probabilities.max(axis=1)
    wrong = np.flatnonzero(~outcome.is_right & (outcome.choices != ABSTAINED))
    return [
        Mistake(
            texts[row], labels[outcome.truth[row]], labels[outcome.choices[row]], confidence[row]
        )
        for row in wrong[np.argsort(-confidence[wrong], kind="stable")][:MISTAKES_SHOWN]
    ]
