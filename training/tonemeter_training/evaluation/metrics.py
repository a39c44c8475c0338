"""How good some predictions are, and whether one method is better than another."""

import math
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from scipy import stats
from sklearn import metrics

from tonemeter.arrays import Array
from tonemeter.bundle import Metrics
from tonemeter.engine import ABSTAINED

CALIBRATION_BINS = 10


class Scores(Metrics, frozen=True):
    """PPV, NPV, TPR, TNR, F1 and the areas are for `positive`; with three classes, macro means."""

    abstentions: int
    accuracy_interval: tuple[float, float]
    ppv: float
    npv: float
    tpr: float
    tnr: float
    f1: float
    auroc: float | None
    auprc: float | None
    average_precision: float | None
    confusion: list[list[int]]  # true labels down; predicted labels, and then unknown, across

    def brief(self) -> Metrics:
        return Metrics(*(round(getattr(self, f.name), 4) for f in msgspec.structs.fields(Metrics)))


@dataclass(frozen=True)
class Outcome:
    """Predictions beside the truth. Labels are given by their place in a model's labels."""

    truth: Array
    probabilities: Array
    choices: Array

    @classmethod
    def of(cls, truth: Array, probabilities: Array, abstained: Array) -> "Outcome":
        return cls(truth, probabilities, np.where(abstained, ABSTAINED, probabilities.argmax(1)))

    @property
    def is_right(self) -> Array:
        return np.asarray(self.choices == self.truth)

    @property
    def judged(self) -> list[int]:
        """The labels that one-against-the-rest measures are taken for."""
        size = self.probabilities.shape[1]
        return [1] if size == 2 else np.unique(self.truth).tolist()

    @property
    def has_curves(self) -> bool:
        return len(np.unique(self.truth)) > 1

    def reliability(self) -> tuple[Array, Array, Array]:
        """For each band of confidence in use: its mean confidence, its accuracy and its size."""
        confidence = self.probabilities.max(axis=1)
        bands = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        sizes = np.bincount(bands)
        sure, right = (np.bincount(bands, w)[sizes > 0] for w in (confidence, self.is_right))
        return sure / sizes[sizes > 0], right / sizes[sizes > 0], sizes[sizes > 0]

    def scores(self) -> Scores:
        size, rows = self.probabilities.shape[1], len(self.truth)
        present = {"labels": np.unique(self.truth), "average": "macro", "zero_division": 0}
        _, recall, f1, _ = metrics.precision_recall_fscore_support(
            self.truth, self.choices, **present
        )
        confidence, accuracy, sizes = self.reliability()
        interval = stats.binomtest(int(self.is_right.sum()), rows).proportion_ci(method="wilson")
        confusion = metrics.confusion_matrix(
            self.truth, self.choices, labels=[*range(size), ABSTAINED]
        )
        rates = np.mean([self._rates(label) for label in self.judged], axis=0).tolist()
        areas: Any = [None] * 3
        if self.has_curves:
            areas = np.mean([self._areas(label) for label in self.judged], axis=0).tolist()
        return Scores(
            rows=rows,
            accuracy=float(self.is_right.mean()),
            macro_f1=float(f1),
            macro_recall=float(recall),
            calibration_error=float(np.average(np.abs(confidence - accuracy), weights=sizes)),
            abstentions=int(np.count_nonzero(self.choices == ABSTAINED)),
            accuracy_interval=(float(interval.low), float(interval.high)),
            confusion=confusion[:size].tolist(),
            **dict(zip(("ppv", "npv", "tpr", "tnr", "f1"), rates, strict=True)),
            **dict(zip(("auroc", "auprc", "average_precision"), areas, strict=True)),
        )

    def _rates(self, label: int) -> list[float]:
        """PPV, NPV, TPR, TNR and F1. An abstention is wrong either way."""
        actual = self.truth == label
        called = np.where(self.choices == ABSTAINED, ~actual, self.choices == label)
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            actual, called, labels=[True, False], zero_division=0
        )
        return [*precision, *recall, f1[0]]

    def _areas(self, label: int) -> list[float]:
        pair = self.truth == label, self.probabilities[:, label]
        precision, recall, _ = metrics.precision_recall_curve(*pair)
        area = metrics.auc(recall, precision)
        return [metrics.roc_auc_score(*pair), area, metrics.average_precision_score(*pair)]


def z_test(first: Outcome, second: Outcome) -> float:
    """The two-tailed p-value for a difference between two accuracies, taken as independent."""
    one, other = first.is_right.mean(), second.is_right.mean()
    pooled = (one + other) / 2
    spread = math.sqrt(2 * pooled * (1 - pooled) / len(first.truth))
    return float(2 * stats.norm.sf(abs(one - other) / spread)) if spread else 1.0


def mcnemar(first: Outcome, second: Outcome) -> float:
    """McNemar's exact p-value, from the rows on which only one of the two is right."""
    disputed = first.is_right[first.is_right != second.is_right]
    return float(stats.binomtest(disputed.sum(), len(disputed)).pvalue) if len(disputed) else 1.0
