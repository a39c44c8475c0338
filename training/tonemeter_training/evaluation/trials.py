"""One fold of a comparison: fit each candidate on its training rows, and predict the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import clone

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle
from tonemeter.engine import ABSTAINED
from tonemeter.model import Model
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.members import ParallelFitter, repeatable
from tonemeter_training.evaluation.baselines import predict_baseline
from tonemeter_training.evaluation.candidates import Baseline, Candidate
from tonemeter_training.features.feature_sets import DIMENSIONS, MAX_WORDS, feature_set, unigrams
from tonemeter_training.features.memoize import memoizing


@dataclass(frozen=True)
class Trial:
    """A candidate's probabilities for a fold's test rows, and those of its members."""

    probabilities: Array
    abstained: Array
    members: dict[str, Array] = field(default_factory=dict)
    bundle: Bundle | None = None

    @classmethod
    def joined(cls, trials: list["Trial"]) -> "Trial":
        return cls(
            np.vstack([trial.probabilities for trial in trials]),
            np.concatenate([trial.abstained for trial in trials]),
            {name: np.vstack([t.members[name] for t in trials]) for name in trials[0].members},
            trials[0].bundle,
        )


@dataclass(frozen=True)
class Fold:
    train: list[str]
    labels: Array
    test: list[str]


def run_trials(fold: Fold, candidates: Mapping[str, Candidate], keep: bool) -> dict[str, Trial]:
    """Try some candidates. No test label is in reach, and test texts are only ever predicted."""
    with memoizing(), repeatable():
        return {
            name: _try_baseline(fold, c) if isinstance(c, Baseline) else _try_method(fold, c, keep)
            for name, c in candidates.items()
        }


def _try_method(fold: Fold, method: TextClassifier, keep: bool) -> Trial:
    bundle = clone(method).fit(fold.train, fold.labels).compile()
    results = Model(bundle, "trial", threads=1).predict_columns(fold.test, per_model=True)
    abstained = results.choices == ABSTAINED
    return Trial(results.probabilities, abstained, results.members, bundle if keep else None)


def _try_baseline(fold: Fold, baseline: Baseline) -> Trial:
    fitter, vocabulary = ParallelFitter(baseline.seed, None, False), unigrams(fold.train, MAX_WORDS)
    view = feature_set(baseline.feature_set, vocabulary, fold.train, DIMENSIONS, baseline.seed)
    train, test = (view.transform(vocabulary.count(texts)[0]) for texts in (fold.train, fold.test))
    probabilities = predict_baseline(
        baseline.learner, train, fold.labels, test, fitter, baseline.trees
    )
    return Trial(probabilities, np.zeros(len(probabilities), bool))
