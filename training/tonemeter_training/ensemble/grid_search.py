"""The FBSEM paper's tuning: fit on 20% of the training rows, and score on 5% of the rest."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from tonemeter.arrays import Array
from tonemeter_training.ensemble.learners import Learner
from tonemeter_training.ensemble.members import ParallelFitter
from tonemeter_training.ensemble.splits import Split, folds

Grid = dict[str, list[Any]]

# The paper names these settings, but not the values that it tried.
C_GRID: Grid = {"C": [0.01, 0.1, 1.0, 10.0]}
SVM_GRID: Grid = {**C_GRID, "max_iter": [100, 1000]}
MLP_GRID: Grid = {
    "max_iter": [2, 10],
    "hidden_layer_sizes": [(16,), (32,)],
    "learning_rate_init": [0.001, 0.005],
    "beta_1": [0.8, 0.9],
    "beta_2": [0.99, 0.999],
}


def small_split(texts: list[str], labels: Array, seed: int) -> Split:
    rest, train = folds(texts, labels, 5, seed)[0]
    test = np.random.default_rng(seed).permutation(rest)[: max(1, len(rest) // 20)]
    return train, test


def tune(
    fitter: ParallelFitter, learner: Learner, grid: Grid, rows: Any, labels: Array, split: Split
) -> Learner:
    """The learner, unfitted, with the settings of the grid that score best."""
    train, test = split

    def accuracy(candidate: Learner) -> float:
        fitted = fitter.fit("grid", candidate, rows[train], labels[train])
        return float(fitted.score(rows[test], labels[test]))

    return max((clone(learner).set_params(**point) for point in ParameterGrid(grid)), key=accuracy)
