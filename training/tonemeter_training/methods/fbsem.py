"""The feature-based stacked ensemble (Görmez et al., 2020).

A logistic regression and an MLP read each of six feature sets. Their twelve distributions, out of
fold, go with the feature sets themselves into a linear SVM, one-versus-one for three classes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsOneClassifier

from tonemeter.arrays import Array
from tonemeter_training.ensemble import grid_search, learners
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.compiler import Compiler
from tonemeter_training.ensemble.learners import Learner, calibrate
from tonemeter_training.ensemble.members import MemberGroup
from tonemeter_training.ensemble.splits import Split, enough_of, folds
from tonemeter_training.features import views
from tonemeter_training.features.feature_sets import (
    DIMENSIONS,
    FEATURE_SETS,
    MAX_WORDS,
    WORD2VEC,
    feature_set,
    unigrams,
)
from tonemeter_training.features.vocabulary import Matrix, Vocabulary

MEMBER_FOLDS = 2
SVM_FOLDS = 4
SVM_PENALTIES = (0.01, 0.04, 0.16)


@dataclass(kw_only=True, eq=False, repr=False)
class FBSEMClassifier(TextClassifier):
    """`grid_search` tunes every model as the paper does; else the SVM alone, out of fold."""

    max_features: int = MAX_WORDS
    dimensions: int = DIMENSIONS
    hidden: int = learners.HIDDEN
    grid_search: bool = False
    balanced: bool = False

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        return unigrams(texts, self.max_features)

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        fitter = self._fitter
        sets = [
            (name, self.vocabulary_, texts, self.dimensions, fitter.seed) for name in FEATURE_SETS
        ]
        fitted = fitter.run("Feature sets", feature_set, sets, counts.nnz * len(sets))
        self.views_ = dict(zip(FEATURE_SETS, fitted, strict=True))
        small = grid_search.small_split(texts, labels, fitter.seed) if self.grid_search else None
        groups = [self._group(name, counts, labels, small) for name in self.views_]
        halves = folds(texts, labels, MEMBER_FOLDS, fitter.seed)
        rows, probabilities = fitter.out_of_fold(groups, counts, labels, halves, _probabilities)
        self.members_ = fitter.members(groups, counts, labels)
        stacked = self._stack([part[np.argsort(rows)] for part in probabilities.values()], counts)
        candidates = [learners.svm(c) for c in SVM_PENALTIES]
        if small:
            grid = grid_search.SVM_GRID
            candidates = [grid_search.tune(fitter, candidates[0], grid, stacked, labels, small)]
        splits = enough_of(folds(texts, labels, SVM_FOLDS, fitter.seed))
        calls = [(OneVsOneClassifier(svm), stacked, labels, splits) for svm in candidates]
        trials = fitter.run("SVM", self._try_svm, calls, stacked.nnz)
        _, svm, self.calibration_ = min(trials, key=lambda trial: trial[0])
        self.svm_ = fitter.fit("svm", svm, stacked, labels)

    def _group(self, name: str, counts: Matrix, labels: Array, small: Split | None) -> MemberGroup:
        lr, mlp = learners.lr_and_mlp(name in WORD2VEC, len(labels), self.hidden)
        if small:
            rows = self.views_[name].transform(counts)
            lr = grid_search.tune(self._fitter, lr, grid_search.C_GRID, rows, labels, small)
            mlp = grid_search.tune(self._fitter, mlp, grid_search.MLP_GRID, rows, labels, small)
        return MemberGroup(views.fixed(self.views_[name]), {f"{name}_lr": lr, f"{name}_mlp": mlp})

    def _try_svm(
        self, svm: Learner, stacked: Matrix, labels: Array, splits: list[Split]
    ) -> tuple[float, Learner, Learner]:
        """An SVM's loss out of fold, the SVM, and its calibration."""
        fitted = (
            self._fitter.fit("svm", svm, stacked[train], labels[train]) for train, _ in splits
        )
        tests = [test for _, test in splits]
        margins = np.vstack(list(map(learners.margins, fitted, (stacked[test] for test in tests))))
        truth = labels[np.concatenate(tests)]
        calibration = calibrate(margins, truth, self.balanced)
        return log_loss(truth, calibration.predict_proba(margins)), svm, calibration

    def _stack(self, probabilities: list[Array], counts: Matrix) -> Matrix:
        parts = [
            np.hstack(probabilities),
            *(view.transform(counts) for view in self.views_.values()),
        ]
        return views.narrow_indices(sparse.hstack(list(map(Matrix, parts)), "csr", np.float32))

    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        members = {
            name: _probabilities(member.learner, member.view.transform(counts))
            for name, member in self.members_.items()
        }
        margins = learners.margins(self.svm_, self._stack(list(members.values()), counts))
        return self.calibration_.predict_proba(margins), members

    def _compile(self, compiler: Compiler) -> list[str]:
        size = len(self.classes_)
        for name, member in self.members_.items():
            first, learner = [compiler.member(name, member)], member.learner
            if name.endswith("_mlp"):
                compiler.layer(name, first, learner.coefs_[1], learner.intercepts_[1])
            else:
                width = len(learner.intercept_)
                compiler.layer(name, first, np.eye(width), np.zeros(width))

        # The SVM and its calibration are both linear, so they merge into one layer.
        weights, bias = learners.first_layer(self.svm_)
        widths = [size * len(self.members_), *(view.width for view in self.views_.values())]
        of_members, *of_sets = np.split(weights, np.cumsum(widths)[:-1])
        inputs = [
            compiler.read(f"svm.{name}", view, part, np.zeros_like(bias))
            for (name, view), part in zip(self.views_.items(), of_sets, strict=True)
        ]
        to_margins = np.vstack([of_members, *[np.eye(len(bias))] * len(inputs)])
        slope, offset = learners.first_layer(self.calibration_)
        compiler.layer(
            "fbsem", [*self.members_, *inputs], to_margins @ slope, bias @ slope + offset
        )
        return list(self.members_)


def _probabilities(learner: Learner, rows: Any) -> Array:
    return np.asarray(learner.predict_proba(rows))
