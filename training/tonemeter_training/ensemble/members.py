"""Fitting an ensemble's members: on all rows, and out of fold for whatever is fitted after them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from tqdm import tqdm

from tonemeter.arrays import Array
from tonemeter_training.ensemble.learners import Learner, margins, round_weights
from tonemeter_training.ensemble.splits import Split
from tonemeter_training.features.views import View, ViewMaker
from tonemeter_training.features.vocabulary import Matrix
from tonemeter_training.seeding import repeatable, seed_for

T = TypeVar("T")
Output = Callable[[Learner, Any], Array]

SMALL_JOB = 1_000_000  # counts, below which starting processes costs more than it saves


@dataclass(frozen=True)
class MemberGroup:
    """Learners that share a view, by member name."""

    view: ViewMaker
    learners: dict[str, Learner]


@dataclass(frozen=True)
class Member:
    view: View
    learner: Learner

    def margins(self, counts: Matrix) -> Array:
        return margins(self.learner, self.view.transform(counts))


def _repeatably(task: Callable[..., T], *arguments: Any) -> T:
    with repeatable():
        return task(*arguments)


@dataclass(frozen=True)
class ParallelFitter:
    """Runs fits side by side, with results that do not depend on how many run at once."""

    seed: int
    jobs: int | None
    progress: bool

    def run(self, title: str, task: Callable[..., T], calls: Sequence[Any], size: int) -> list[T]:
        """Call a task with each tuple of arguments, in processes: liblinear has one global seed."""
        parallel = Parallel(self.jobs if size > SMALL_JOB else 1, return_as="generator")
        results = parallel(delayed(_repeatably)(task, *arguments) for arguments in calls)
        return list(tqdm(results, title, len(calls), leave=False, disable=not self.progress))

    def fit(self, name: str, learner: Learner, rows: Any, labels: Array) -> Learner:
        learner = clone(learner)
        seeds = [key for key in learner.get_params() if key.endswith("random_state")]
        learner.set_params(**dict.fromkeys(seeds, seed_for(name, self.seed)))
        return learner.fit(rows, labels)

    def fit_group(self, group: MemberGroup, counts: Matrix, labels: Array) -> dict[str, Member]:
        view = group.view(counts, labels)
        rows = view.transform(counts)
        members = {}
        for name, learner in group.learners.items():
            members[name] = Member(view, self.fit(name, learner, rows, labels))
            if view.projection is None:
                round_weights(members[name].learner)
        return members

    def members(
        self, groups: Sequence[MemberGroup], counts: Matrix, labels: Array
    ) -> dict[str, Member]:
        """Each member, fitted on all rows."""
        calls = [(group, counts, labels) for group in groups]
        fitted = self.run("Members", self.fit_group, calls, counts.nnz * len(calls))
        return {name: member for members in fitted for name, member in members.items()}

    def out_of_fold(
        self,
        groups: Sequence[MemberGroup],
        counts: Matrix,
        labels: Array,
        splits: Sequence[Split],
        output: Output = margins,
    ) -> tuple[Array, dict[str, Array]]:
        """The splits' test rows, and each member's outputs for them when fitted without them."""
        calls = [(group, counts, labels, split, output) for group in groups for split in splits]
        results = self.run("Folds", self._test_group, calls, counts.nnz * len(calls))
        outputs = {
            name: np.vstack([result[name] for result in results if name in result])
            for group in groups
            for name in group.learners
        }
        return np.concatenate([test for _, test in splits]), outputs

    def _test_group(
        self, group: MemberGroup, counts: Matrix, labels: Array, split: Split, output: Output
    ) -> dict[str, Array]:
        train, test = split
        members = self.fit_group(group, counts[train], labels[train])
        rows = next(iter(members.values())).view.transform(counts[test])
        return {name: output(member.learner, rows) for name, member in members.items()}
