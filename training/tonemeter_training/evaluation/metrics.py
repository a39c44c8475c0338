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
from tonemeter.bundle.card import wilson_interval
from tonemeter.engine import ABSTAINED
from tonemeter.prediction import LABELS, TWO_LABELS, Label

CALIBRATION_BINS = 10
THRESHOLDS = 0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99


class ClassScores(msgspec.Struct, frozen=True):
    rows: int
    precision: float | None  # none if it is never the answer
    recall: float | None
    f1: float | None


class Kept(msgspec.Struct, frozen=True):
    """Some answers: their number, their share of all rows, and the share that is right."""

    rows: int
    coverage: float
    precision: float | None


class Threshold(msgspec.Struct, frozen=True):
    """The answers with at least some confidence, in all and by the label that they give."""

    confidence: float
    rows: int
    coverage: float
    accuracy: float
    accuracy_interval: tuple[float, float]
    classes: dict[str, Kept]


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
    classes: dict[str, ClassScores]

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
    def labels(self) -> tuple[Label, ...]:
        return LABELS if self.probabilities.shape[1] == len(LABELS) else TWO_LABELS

    @property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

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

    def thresholds(self) -> list[Threshold]:
        """Those that some answer reaches."""
        confidence, found = self.probabilities.max(axis=1), []
        for least in THRESHOLDS:
            is_kept = (confidence >= least) & (self.choices != ABSTAINED)
            rows, coverage, accuracy = msgspec.structs.astuple(self._kept(is_kept))
            if rows:
                classes: dict[str, Kept] = {
                    label: self._kept(is_kept & (self.choices == place))
                    for place, label in enumerate(self.labels)
                }
                interval = wilson_interval(accuracy, rows)
                found.append(Threshold(least, rows, coverage, accuracy, interval, classes))
        return found

    def _kept(self, is_kept: Array) -> Kept:
        right = self.is_right[is_kept]
        return Kept(len(right), float(is_kept.mean()), _share(right.sum(), len(right)))

    def scores(self) -> Scores:
        size, rows = self.probabilities.shape[1], len(self.truth)
        confidence, accuracy, sizes = self.reliability()
        classes: dict[str, ClassScores] = {
            label: self._class_scores(place) for place, label in enumerate(self.labels)
        }
        present = [(found.recall, found.f1) for found in classes.values() if found.rows]
        recall, f1 = np.mean(np.array(present), axis=0)
        confusion = metrics.confusion_matrix(
            self.truth, self.choices, labels=[*range(size), ABSTAINED]
        )
        rates = np.mean([self._rates(label) for label in self.judged], axis=0).tolist()
        areas: Any = [None] * 3
        if self.has_curves:
            areas = np.mean([self._areas(label) for label in self.judged], axis=0).tolist()
        return Scores(
            rows=rows,
            accuracy=self.accuracy,
            macro_f1=float(f1),
            macro_recall=float(recall),
            calibration_error=float(np.average(np.abs(confidence - accuracy), weights=sizes)),
            abstentions=int(np.count_nonzero(self.choices == ABSTAINED)),
            accuracy_interval=wilson_interval(self.accuracy, rows),
            confusion=confusion[:size].tolist(),
            classes=classes,
            **dict(zip(("ppv", "npv", "tpr", "tnr", "f1"), rates, strict=True)),
            **dict(zip(("auroc", "auprc", "average_precision"), areas, strict=True)),
        )

    def _class_scores(self, label: int) -> ClassScores:
        """An abstention lowers its own class's recall, and no class's precision."""
        actual, called = self.truth == label, self.choices == label
        rows, answers, hits = (int(part.sum()) for part in (actual, called, actual & called))
        return ClassScores(
            rows, _share(hits, answers), _share(hits, rows), _share(2 * hits, rows + answers)
        )

    def _rates(self, label: int) -> list[float]:
        """PPV, NPV, TPR, TNR and F1."""
        own, is_other = self._class_scores(label), self.truth != label
        denied = (self.choices != label) & (self.choices != ABSTAINED)
        npv, tnr = (_share(np.sum(denied & is_other), part.sum()) for part in (denied, is_other))
        return [rate or 0.0 for rate in (own.precision, npv, own.recall, tnr, own.f1)]

    def _areas(self, label: int) -> list[float]:
        pair = self.truth == label, self.probabilities[:, label]
        precision, recall, _ = metrics.precision_recall_curve(*pair)
        area = metrics.auc(recall, precision)
        return [metrics.roc_auc_score(*pair), area, metrics.average_precision_score(*pair)]


def _share(part: Any, whole: Any) -> float | None:
    return float(part / whole) if whole else None


def z_test(first: Outcome, second: Outcome) -> float:
    """The two-tailed p-value for a difference between two accuracies, taken as independent."""
    one, other = first.accuracy, second.accuracy
    pooled = (one + other) / 2
    spread = math.sqrt(2 * pooled * (1 - pooled) / len(first.truth))
    return float(2 * stats.norm.sf(abs(one - other) / spread)) if spread else 1.0


def mcnemar(first: Outcome, second: Outcome) -> float:
    """McNemar's exact p-value, from the rows on which only one of the two is right."""
    disputed = first.is_right[first.is_right != second.is_right]
    return float(stats.binomtest(disputed.sum(), len(disputed)).pvalue) if len(disputed) else 1.0
