"""Two classifiers and a threshold rule (Korovkinas and Garšva, 2018).

The leader's label stands, unless the other member disagrees while the leader's confidence lies in
a band. The paper gives that band by a formula; by default it is fitted out of fold.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tonemeter.arrays import Array
from tonemeter.errors import DataError
from tonemeter_training.ensemble.compiler import Compiler
from tonemeter_training.features.vocabulary import Matrix
from tonemeter_training.methods.single import LearnerName, NgramMethod

PRINTED_CEILING = 0.8
_EDGES = np.linspace(0.3, 1.0, 36)


@dataclass(kw_only=True, eq=False, repr=False)
class CombinerClassifier(NgramMethod):
    """Two `members`, of which one may overrule the other. `rule="printed"` is the paper's band."""

    members: tuple[LearnerName, LearnerName] = ("lr", "svm")
    rule: Literal["fitted", "printed"] = "fitted"

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        if len(set(self.members)) != 2:
            raise DataError(f"The combiner needs two different members, not {self.members}.")
        rows, margins = self._fit_members(self.members, texts, counts, labels)
        probabilities = self.members_.probabilities(margins)
        is_right = {
            name: self.classes_[probabilities[name].argmax(1)] == labels[rows]
            for name in probabilities
        }
        leader, second = sorted(self.members, key=lambda name: -is_right[name].mean())
        confidence = probabilities[leader].max(axis=1)
        self.order_ = leader, second
        if self.rule == "printed":
            self.band_ = printed_band(confidence)
        else:
            self.band_ = fitted_band(confidence, is_right[second].astype(int) - is_right[leader])

    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        members = self.members_.probabilities(self.members_.margins(counts))
        leader, second = (members[name] for name in self.order_)
        (low, high), confidence = self.band_, leader.max(axis=1)
        overruled = (
            (leader.argmax(1) != second.argmax(1)) & (low <= confidence) & (confidence < high)
        )
        return np.where(overruled[:, None], second, leader), members

    def _compile(self, compiler: Compiler) -> list[str]:
        self.members_.compile(compiler)
        compiler.rule("combiner", self.order_, *self.band_)
        return list(self.members)


def printed_band(confidence: Array) -> tuple[float, float]:
    """The paper's th3 and th2."""
    return float(confidence.min() + confidence.std() / 2 - 0.01), PRINTED_CEILING


def fitted_band(confidence: Array, gains: Array) -> tuple[float, float]:
    """The band in which overruling gains most, less one standard deviation of chance.

    A row's gain is 1 where only the second member is right, and -1 where only the leader is.
    """
    net, disputed = (
        np.append(0, np.histogram(confidence, _EDGES, weights=weights)[0].cumsum())
        for weights in (gains, np.abs(gains))
    )
    lows, highs = np.triu_indices(len(_EDGES))
    best = np.argmax(net[highs] - net[lows] - np.sqrt(disputed[highs] - disputed[lows]))
    return float(_EDGES[lows[best]]), float(_EDGES[highs[best]])
