"""What a model goes by, and where it is most surely wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tonemeter.engine import ABSTAINED
from tonemeter.model import Model
from tonemeter_training.evaluation.assessment import Assessment
from tonemeter_training.features.vocabulary import fingerprints

WORDS_SHOWN = 12
MISTAKES_SHOWN = 10
FEWEST_TEXTS = 3

_CHARACTERS_READ, _SLOW_CHARACTERS_READ = 2_000_000, 40_000
_PRIOR_USES = 4  # of weight zero, so that a word must be heavy often


class TellingWord(NamedTuple):
    word: str
    weight: float
    texts: int


class TopWords(NamedTuple):
    sides: dict[str, list[TellingWord]]
    read: int
    of: int


class Mistake(NamedTuple):
    text: str
    lines: list[str]
    label: str
    predicted: str
    confidence: float


def top_words(model: Model, texts: Sequence[str]) -> TopWords:
    """The words with the heaviest mean weights each way, as they are most often written."""
    most = _SLOW_CHARACTERS_READ if model.is_slow else _CHARACTERS_READ
    sample = texts[:: sum(map(len, texts)) // most + 1]
    uses = [(n, word) for n, text in enumerate(sample) for word in model.runner.words(text)]
    groups = defaultdict(list)
    for key, use in zip(fingerprints([word.text for _, word in uses]).tolist(), uses, strict=True):
        groups[key].append(use)
    words = [
        TellingWord(
            Counter(word.text for _, word in group).most_common(1)[0][0],
            fmean(word.weight for _, word in group),
            len({number for number, _ in group}),
        )
        for group in groups.values()
    ]

    def heaviest(sign: int) -> list[TellingWord]:
        found = [
            word for word in words if word.texts >= FEWEST_TEXTS and sign * word.weight >= 0.005
        ]
        found.sort(key=lambda word: -abs(word.weight) * word.texts / (word.texts + _PRIOR_USES))
        return found[:WORDS_SHOWN]

    return TopWords({"negative": heaviest(-1), "positive": heaviest(1)}, len(sample), len(texts))


def confident_mistakes(subject: Assessment, lines: Sequence[str]) -> list[Mistake]:
    """Copies of a text with one label are one mistake. `lines` are those of all the data's rows."""
    outcome, found = subject.outcome, dict[tuple[int, int], Mistake]()
    confidence, labels = outcome.probabilities.max(axis=1), outcome.labels
    wrong = np.flatnonzero(~outcome.is_right & (outcome.choices != ABSTAINED))
    wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
    for row, key in zip(wrong, fingerprints([subject.texts[row] for row in wrong]), strict=True):
        truth, choice = outcome.truth[row], outcome.choices[row]
        mistake = Mistake(subject.texts[row], [], labels[truth], labels[choice], confidence[row])
        found.setdefault((key, truth), mistake).lines.append(lines[subject.rows[row]])
    return list(found.values())[:MISTAKES_SHOWN]
