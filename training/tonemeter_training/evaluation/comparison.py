"""Comparing candidates over folds, in parallel, and resuming if interrupted."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import joblib
import msgspec
import numpy as np
from tqdm import tqdm

from tonemeter.arrays import Array
from tonemeter.model import Model
from tonemeter.prediction import Label
from tonemeter_training.ensemble.splits import Split
from tonemeter_training.evaluation.candidates import Candidate
from tonemeter_training.evaluation.checkpoint import Checkpoint
from tonemeter_training.evaluation.held_out import take
from tonemeter_training.evaluation.metrics import Outcome, Scores, mcnemar, z_test
from tonemeter_training.evaluation.trials import Fold, Trial, run_trials

SIGNIFICANT = 0.05
_TIMED_SECONDS = 0.05


@dataclass(frozen=True)
class Result:
    """A candidate's results over all test rows. `model` is the first fold's, if servable."""

    name: str
    outcome: Outcome
    members: dict[str, Outcome]
    scores: Scores
    fold_accuracies: list[float]
    z_test: float
    mcnemar: float
    model: Model | None
    texts_per_second: float | None
    size_bytes: int | None

    @property
    def deviation(self) -> float | None:
        return float(np.std(self.fold_accuracies, ddof=1)) if self.fold_accuracies[1:] else None

    def summary(self) -> dict[str, Any]:
        members = {name: float(member.is_right.mean()) for name, member in self.members.items()}
        either = np.any([member.is_right for member in self.members.values()], axis=0)
        return {
            "method": self.name,
            **msgspec.structs.asdict(self.scores),
            "accuracy_deviation": self.deviation,
            "fold_accuracies": self.fold_accuracies,
            "z_test_p": self.z_test,
            "mcnemar_p": self.mcnemar,
            "member_accuracies": members,
            "any_member_right": float(either.mean()) if members else None,
            "texts_per_second": self.texts_per_second,
            "size_bytes": self.size_bytes,
        }


@dataclass(frozen=True)
class Comparison:
    labels: tuple[Label, ...]
    texts: list[str]  # the test rows of every fold, in the order of each outcome
    candidates: Mapping[str, Candidate]
    first_fold: Fold
    folds: int
    ranking: list[Result]
    resumed: int

    @property
    def choice(self) -> Result | None:
        """The most accurate candidate that can be served."""
        return next((result for result in self.ranking if result.model), None)

    def advice(self) -> str:
        if not (choice := self.choice):
            return "These are all baselines, which cannot be served."
        close = [
            other.name
            for other in self.ranking
            if other.model
            and other is not choice
            and mcnemar(choice.outcome, other.outcome) > SIGNIFICANT
        ]
        ties = f" Its lead over {', '.join(close)} could be chance." if close else ""
        accuracy = f"it is right on {choice.scores.accuracy:.1%} of rows"
        return f"Train with --method {choice.name}: {accuracy}.{ties}"

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.texts),
            "folds": self.folds,
            "labels": self.labels,
            "best": self.choice.name if self.choice else None,
            "methods": [result.summary() for result in self.ranking],
        }


def compare(
    texts: list[str],
    labels: Array,
    candidates: Mapping[str, Candidate],
    splits: Sequence[Split],
    jobs: int | None = None,
    on_dask: bool = False,
    progress: bool = False,
) -> Comparison:
    """Rank candidates by accuracy. With `on_dask`, folds go to the current Dask client."""
    checkpoint = Checkpoint("\0".join(texts), labels, splits, candidates)
    folds = [Fold(take(texts, train), labels[train], take(texts, test)) for train, test in splits]
    calls = [
        joblib.delayed(_run)(n, fold, candidates)
        for n, fold in enumerate(folds)
        if not checkpoint.has(n)
    ]
    with joblib.parallel_config("dask" if on_dask else "loky"):
        workers = -1 if on_dask else jobs if len(calls) > 1 else 1
        finished = joblib.Parallel(workers, return_as="generator_unordered")(calls)
        for number, trials in tqdm(
            finished, "Folds", len(calls), leave=False, disable=not progress
        ):
            checkpoint.add(number, trials)
    classes, places = np.unique(labels, return_inverse=True)
    truths = [places[test] for _, test in splits]
    ranking = _rank(list(map(checkpoint.trials, range(len(folds)))), truths, folds[0].test)
    shutil.rmtree(checkpoint.folder, ignore_errors=True)
    tested = [text for fold in folds for text in fold.test]
    resumed = (len(folds) - len(calls)) * len(candidates)
    return Comparison(
        tuple(classes.tolist()), tested, candidates, folds[0], len(folds), ranking, resumed
    )


def _run(number: int, fold: Fold, candidates: Mapping[str, Candidate]) -> tuple[int, Any]:
    return number, run_trials(fold, candidates, keep=number == 0)


def _rank(folds: list[dict[str, Trial]], truths: list[Array], sample: list[str]) -> list[Result]:
    truth, ends = np.concatenate(truths), np.cumsum([len(part) for part in truths])
    trials = {name: Trial.joined([fold[name] for fold in folds]) for name in folds[0]}
    outcomes = {n: Outcome.of(truth, t.probabilities, t.abstained) for n, t in trials.items()}
    names = sorted(trials, key=lambda name: -outcomes[name].is_right.mean())
    best = outcomes[names[0]]

    def result(name: str) -> Result:
        trial, outcome, bundle = trials[name], outcomes[name], trials[name].bundle
        model = Model(bundle, name, threads=1) if bundle else None
        return Result(
            name=name,
            outcome=outcome,
            members={m: Outcome.of(truth, p, trial.abstained) for m, p in trial.members.items()},
            scores=outcome.scores(),
            fold_accuracies=[float(part.mean()) for part in np.split(outcome.is_right, ends[:-1])],
            z_test=z_test(best, outcome),
            mcnemar=mcnemar(best, outcome),
            model=model,
            texts_per_second=_speed(model, sample) if model else None,
            size_bytes=sum(array.nbytes for array in bundle.arrays.values()) if bundle else None,
        )

    return list(map(result, names))


def _speed(model: Model, texts: list[str]) -> float:
    """Texts a second on one core, timed once the folds have stopped running."""
    model.predict_proba(texts)
    started, scored = perf_counter(), 0
    while (elapsed := perf_counter() - started) < _TIMED_SECONDS or not scored:
        scored += len(model.predict_proba(texts))
    return scored / elapsed
