"""One fold of a comparison: fit each candidate on its training rows, and predict the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle
from tonemeter.disk import replacing
from tonemeter.engine import ABSTAINED
from tonemeter.model import Model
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

    @classmethod
    def joined(cls, trials: list["Trial"]) -> "Trial":
        return cls(
            np.vstack([trial.probabilities for trial in trials]),
            np.concatenate([trial.abstained for trial in trials]),
            {name: np.vstack([t.members[name] for t in trials]) for name in trials[0].members},
        )

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            members: Any = {
                f"member {name}": probabilities for name, probabilities in self.members.items()
            }
            np.savez(draft, probabilities=self.probabilities, abstained=self.abstained, **members)

    @classmethod
    def load(cls, path: Path) -> "Trial":
        with np.load(path) as stored:
            members = {name.split()[1]: stored[name] for name in stored if " " in name}
            return cls(stored["probabilities"], stored["abstained"], members)


@dataclass(frozen=True)
class Fold:
    train: list[str]
    labels: Array
    test: list[str]


def run_trials(
    fold: Fold, candidates: Mapping[str, Candidate], with_bundles: bool
) -> dict[str, tuple[Trial, Bundle | None]]:
    """Try some candidates. No test label is in reach, and test texts are only ever predicted."""
    results: dict[str, tuple[Trial, Bundle | None]] = {}
    with memoizing(), repeatable():
        for name, candidate in candidates.items():
            if isinstance(candidate, Baseline):
                results[name] = _try_baseline(fold, candidate), None
            else:
                bundle = clone(candidate).fit(fold.train, fold.labels).compile()
                results[name] = _try_bundle(fold, bundle), bundle if with_bundles else None
    return results


def _try_bundle(fold: Fold, bundle: Bundle) -> Trial:
    answers = Model(bundle, "trial", threads=1).predict_columns(fold.test, per_model=True)
    return Trial(answers.probabilities, answers.choices == ABSTAINED, answers.members)


def _try_baseline(fold: Fold, baseline: Baseline) -> Trial:
    fitter, vocabulary = ParallelFitter(baseline.seed, None, False), unigrams(fold.train, MAX_WORDS)
    view = feature_set(baseline.feature_set, vocabulary, fold.train, DIMENSIONS, baseline.seed)
    train, test = (view.transform(vocabulary.count(texts)[0]) for texts in (fold.train, fold.test))
    probabilities = predict_baseline(
        baseline.learner, train, fold.labels, test, fitter, baseline.trees
    )
    return Trial(probabilities, np.zeros(len(probabilities), bool))
