"""Folds in which the copies of a text stay together, and what is too little to split."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tonemeter.arrays import Array
from tonemeter.errors import DataError
from tonemeter.prediction import LABELS, TWO_LABELS
from tonemeter_training.features.vocabulary import fingerprints

MIN_TEXTS_PER_CLASS = 10
MIN_WITH_BASE, MIN_IN_RARE_CLASS = 50, 3  # a base already knows a class that is rare
ENOUGH_HELD_OUT = 20_000  # rows, after which more folds no longer improve a calibration

Split = tuple[Array, Array]


def folds(texts: Sequence[str], labels: Array, count: int, seed: int) -> list[Split]:
    """The training rows and test rows of each of some stratified folds."""
    _, firsts, groups = np.unique(fingerprints(texts), return_index=True, return_inverse=True)
    classes, sizes = np.unique(labels[firsts], return_counts=True)
    if sizes.min() < 2 or sizes.max() < count:
        raise DataError(
            f"{count} folds need {count} different texts of one class and two of each, "
            f"and {classes[sizes.argmin()]} has {sizes.min()}."
        )
    fold_of = np.empty(len(firsts), int)
    splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for fold, (_, test) in enumerate(splitter.split(firsts, labels[firsts])):
            fold_of[test] = fold
    tests = [fold_of[groups] == fold for fold in range(count)]
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]


def enough_of(splits: list[Split]) -> list[Split]:
    """The first few splits that hold out enough rows between them."""
    return splits[: -(-ENOUGH_HELD_OUT // len(splits[0][1]))]


def holdout(texts: Sequence[str], labels: Array, share: float, seed: int) -> Split:
    """One split that holds out a share of the rows, to the nearest tenth."""
    tenths = folds(texts, labels, 10, seed)[: int(np.clip(round(share * 10), 1, 9))]
    test = np.sort(np.concatenate([test for _, test in tenths]))
    return np.setdiff1d(np.arange(len(texts)), test), test


def require_enough(texts: Sequence[str], labels: Array, has_base: bool = False) -> None:
    """Refuse data that lacks a class, or has too little of one."""
    firsts = np.unique(fingerprints(texts), return_index=True)[1]
    least = MIN_IN_RARE_CLASS if has_base and len(firsts) >= MIN_WITH_BASE else MIN_TEXTS_PER_CLASS
    for label in LABELS if "neutral" in labels else TWO_LABELS:
        found = np.count_nonzero(labels[firsts] == label)
        if found < least:
            raise DataError(
                f"Too few {label} rows: training needs at least {least} "
                f"different texts of each class, and {label} has {found}."
            )


def take(texts: Sequence[str], rows: Array) -> list[str]:
    return [texts[row] for row in rows.tolist()]
