"""Scoring a model on labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine import ABSTAINED
from tonemeter.errors import DataError
from tonemeter.model import Model
from tonemeter_training.evaluation.metrics import Outcome


@dataclass(frozen=True)
class Evaluation:
    model: Model
    texts: list[str]
    outcome: Outcome
    members: dict[str, Outcome]
    neutral_left_out: int


def evaluate(model: Model, texts: Sequence[str], labels: Sequence[str] | Array) -> Evaluation:
    """Score every row that has one of the model's labels."""
    kept = np.flatnonzero(np.isin(labels, model.labels))
    if not len(kept):
        raise DataError(f"No row is {' or '.join(model.labels)}, so there is nothing to evaluate.")
    truth = np.searchsorted(model.labels, np.asarray(labels)[kept])
    texts = take(texts, kept)
    answers = model.predict_columns(texts, per_model=True)
    abstained = answers.choices == ABSTAINED
    members = {name: Outcome.of(truth, p, abstained) for name, p in answers.members.items()}
    outcome = Outcome(truth, answers.probabilities, answers.choices)
    return Evaluation(model, texts, outcome, members, len(labels) - len(kept))


def take(texts: Sequence[str], rows: Array) -> list[str]:
    return [texts[row] for row in rows.tolist()]
