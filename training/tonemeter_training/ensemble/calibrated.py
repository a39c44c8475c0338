"""Linear members, each with its margins calibrated out of fold."""

from collections.abc import Sequence
from dataclasses import dataclass

from tonemeter.arrays import Array
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.compiler import Compiler
from tonemeter_training.ensemble.learners import Learner, calibrate
from tonemeter_training.ensemble.members import Member, MemberGroup, ParallelFitter
from tonemeter_training.ensemble.splits import enough_of, folds
from tonemeter_training.features.vocabulary import Matrix

FOLDS = 5

# Some rows' numbers, and the margins that members gave them when fitted without them.
HeldOut = tuple[Array, dict[str, Array]]


@dataclass(frozen=True)
class CalibratedMembers:
    members: dict[str, Member]
    calibrations: dict[str, Learner]

    @classmethod
    def fit(
        cls,
        fitter: ParallelFitter,
        groups: Sequence[MemberGroup],
        texts: list[str],
        counts: Matrix,
        labels: Array,
        balanced: bool = False,
    ) -> tuple["CalibratedMembers", HeldOut]:
        splits = enough_of(folds(texts, labels, FOLDS, fitter.seed))
        rows, margins = fitter.out_of_fold(groups, counts, labels, splits)
        calibrations = {name: calibrate(margins[name], labels[rows], balanced) for name in margins}
        members = fitter.members(groups, counts, labels)
        return cls(members, calibrations), (rows, margins)

    def margins(self, counts: Matrix) -> dict[str, Array]:
        return {name: member.margins(counts) for name, member in self.members.items()}

    def probabilities(self, margins: dict[str, Array]) -> dict[str, Array]:
        return {name: self.calibrations[name].predict_proba(margins[name]) for name in margins}

    def compile(self, compiler: Compiler) -> list[str]:
        """Add each member's probabilities under its name. Returns the names of their margins."""
        margins = [compiler.member(name, member) for name, member in self.members.items()]
        for name, margin in zip(self.members, margins, strict=True):
            compiler.logistic(name, [margin], self.calibrations[name])
        return margins


class LoneMember(TextClassifier):
    """A method whose answer is that of its one member."""

    members_: CalibratedMembers

    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        members = self.members_.probabilities(self.members_.margins(counts))
        [answer] = members.values()
        return answer, members

    def _compile(self, compiler: Compiler) -> list[str]:
        self.members_.compile(compiler)
        return list(self.members_.members)
