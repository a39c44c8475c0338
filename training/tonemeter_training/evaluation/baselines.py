"""The papers' baselines, which `compare` can run but the engine does not serve."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from tonemeter.arrays import Array
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.learners import Learner
from tonemeter_training.ensemble.members import ParallelFitter

BASELINES = ("lr", "svm", "mlp", "knn", "rf", "gnb", "voting", "stacking")

_NEIGHBOURS = 25
_DENSE_ROWS = 500  # Gaussian NB takes dense rows only, so it is given this many at a time


def _learner(name: str, rows: Any, trees: int) -> Learner:
    lr, mlp = learners.lr_and_mlp(not sparse.issparse(rows), rows.shape[0])
    svm, pair = learners.svm(0.3), [("lr", lr), ("mlp", mlp)]
    return {
        "lr": lr,
        "svm": svm,
        "mlp": mlp,
        "knn": KNeighborsClassifier(min(_NEIGHBOURS, rows.shape[0]), metric="cosine"),
        "rf": RandomForestClassifier(trees),
        "voting": VotingClassifier([*pair, ("svm", svm)]),
        "stacking": StackingClassifier(pair, LinearSVC(), cv=2),
    }[name]


def predict_baseline(
    name: str, train: Any, labels: Array, test: Any, fitter: ParallelFitter, trees: int
) -> Array:
    """Fit a baseline on some rows, and give its probabilities, uncalibrated, for others."""
    if name == "gnb":
        return _gaussian_bayes(train, labels, test)
    learner = fitter.fit(name, _learner(name, train, trees), train, labels)
    if name == "voting":
        return np.asarray(np.eye(len(learner.classes_))[learner.transform(test)].mean(axis=1))
    if hasattr(learner, "predict_proba"):
        return np.asarray(learner.predict_proba(test))
    margins = learner.decision_function(test)
    both = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return np.asarray(softmax(both, axis=1))


def _gaussian_bayes(train: Any, labels: Array, test: Any) -> Array:
    def dense(rows: Any, start: int) -> Any:
        part = rows[start : start + _DENSE_ROWS]
        return part.toarray() if sparse.issparse(part) else part

    learner, classes = GaussianNB(var_smoothing=1e-3), np.unique(labels)
    order = np.random.default_rng(0).permutation(len(labels))  # each part then holds every class
    train, labels = train[order], labels[order]
    for start in range(0, len(labels), _DENSE_ROWS):
        learner.partial_fit(dense(train, start), labels[start : start + _DENSE_ROWS], classes)
    starts = range(0, test.shape[0], _DENSE_ROWS)
    return np.vstack([learner.predict_proba(dense(test, start)) for start in starts])
