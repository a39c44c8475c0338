"""One fold of a comparison: fit each candidate on its training rows, and predict the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import clone

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle
from tonemeter.engine import ABSTAINED
from tonemeter.model import Model
from tonemeter_training.ensemble.members import ParallelFitter
from tonemeter_training.ensemble.splits import Split, take
from tonemeter_training.evaluation.baselines import predict_baseline
from tonemeter_training.evaluation.candidates import Baseline, Candidate
from tonemeter_training.evaluation.metrics import Outcome
from tonemeter_training.features.feature_sets import DIMENSIONS, MAX_WORDS, feature_set, unigrams
from tonemeter_training.features.memoize import memoizing
from tonemeter_training.seeding import repeatable


@dataclass(frozen=True)
class Trial:
    """A candidate's probabilities for a fold's test rows, and those of its members."""

    probabilities: Array
    abstained: Array
    members: dict[str, Array] = field(default_factory=dict)
    bundle: Bundle | None = None

    @classmethod
    def of(cls, model: Model, texts: Sequence[str], labels: Sequence[str]) -> "Trial":
        """With a column for each of some labels. The model chooses among those alone."""
        results = model.predict_columns(texts, per_model=True)
        places = np.equal.outer(model.labels, labels)

        def among(probabilities: Array) -> Array:
            if model.labels == tuple(labels):
                return probabilities
            chosen = (probabilities + 1e-12) @ places
            return np.asarray(chosen / chosen.sum(1, keepdims=True))

        members = {name: among(member) for name, member in results.members.items()}
        return cls(among(results.probabilities), results.choices == ABSTAINED, members)

    def outcome(self, truth: Array) -> Outcome:
        return Outcome.of(truth, self.probabilities, self.abstained)

    def member_outcomes(self, truth: Array) -> dict[str, Outcome]:
        return {name: Outcome.of(truth, p, self.abstained) for name, p in self.members.items()}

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

    @classmethod
    def of(cls, texts: Sequence[str], labels: Array, split: Split) -> "Fold":
        train, test = split
        return cls(take(texts, train), labels[train], take(texts, test))


def run_trials(fold: Fold, candidates: Mapping[str, Candidate], keep: bool) -> dict[str, Trial]:
    """Try some candidates. No test label is in reach, and test texts are only ever predicted."""
    with memoizing(), repeatable():
        return {name: _try(fold, candidate, keep) for name, candidate in candidates.items()}


def _try(fold: Fold, candidate: Candidate, keep: bool) -> Trial:
    if isinstance(candidate, Baseline):
        return _try_baseline(fold, candidate)
    if isinstance(candidate, Bundle):
        bundle = candidate
    else:
        bundle = clone(candidate).fit(fold.train, fold.labels).compile()
    trial = Trial.of(Model(bundle, "trial", threads=1), fold.test, np.unique(fold.labels).tolist())
    return replace(trial, bundle=bundle) if keep else trial


def _try_baseline(fold: Fold, baseline: Baseline) -> Trial:
    fitter, vocabulary = ParallelFitter(baseline.seed, None, False), unigrams(fold.train, MAX_WORDS)
    view = feature_set(baseline.feature_set, vocabulary, fold.train, DIMENSIONS, baseline.seed)
    train, test = (view.transform(vocabulary.count(texts)[0]) for texts in (fold.train, fold.test))
    probabilities = predict_baseline(
        baseline.learner, train, fold.labels, test, fitter, baseline.trees
    )
    return Trial(probabilities, np.zeros(len(probabilities), bool))
