"""Comparing candidates over folds, in parallel, and resuming if interrupted."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any

import joblib
import msgspec
import numpy as np
from tqdm import tqdm

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, read_bundle
from tonemeter.catalog import locate
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.splits import Split, take
from tonemeter_training.evaluation.assessment import Assessment, against, how_tested, leak
from tonemeter_training.evaluation.candidates import Candidate
from tonemeter_training.evaluation.checkpoint import Checkpoint
from tonemeter_training.evaluation.metrics import Outcome, Scores, mcnemar, z_test
from tonemeter_training.evaluation.trials import Fold, Trial, run_trials
from tonemeter_training.features.word_lists import ignored_words
from tonemeter_training.methods.adapted import AdaptedClassifier

_TIMED_SECONDS = 0.05


@dataclass(frozen=True)
class Result:
    """A candidate's results over all test rows. `model` is the first fold's, if servable.

    Its tests are against the best that can be served.
    """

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
        members = {name: member.accuracy for name, member in self.members.items()}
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
    texts: list[str]
    splits: Sequence[Split]
    candidates: Mapping[str, Candidate]
    ranking: list[Result]
    resumed: int

    @property
    def choice(self) -> Result | None:
        """The most accurate candidate that can be served."""
        return next((result for result in self.ranking if result.model), None)

    @cached_property
    def assessment(self) -> Assessment:
        """Of the choice; or, if all are baselines, of the best."""
        best, rows = self.choice or self.ranking[0], np.concatenate([t for _, t in self.splits])
        protocol, outcomes = how_tested(len(self.texts), self.splits), (best.outcome, best.members)
        return Assessment(best.name, protocol, take(self.texts, rows), rows, *outcomes, best.model)

    @property
    def recommended(self) -> str | None:
        return self.choice.name if self.choice and self.assessment.beats_guessing else None

    @property
    def needs_training(self) -> bool:
        name = self.recommended
        return name is not None and not isinstance(self.candidates[name], Bundle)

    def leaks(self, data: Labelled) -> list[str]:
        """A fold's model has no sources but those of its base."""
        remarks = []
        for name, model in ((result.name, result.model) for result in self.ranking):
            is_trained = isinstance(self.candidates[name], Bundle)
            if model:
                remarks += leak(name if is_trained else f"The base of {name}", model.card, data)
        return remarks

    def verdict(self) -> list[str]:
        lines, best = self.assessment.verdict(), self.assessment
        rival = next((r for r in self.ranking if r.model and r.name != best.name), None)
        if rival and rival.name not in best.references:
            lines.insert(1, against(best.outcome, f"the next best, {rival.name}", rival.outcome))
        if not self.choice:
            return [*lines, "These are all baselines, which cannot be served."]
        if not self.recommended:
            return [*lines, "None can be recommended. Check the labels, or label more rows."]
        return lines if self.needs_training else [*lines, f"Use {best.name} as it is."]

    def summary(self) -> dict[str, Any]:
        best = self.assessment.summary()
        return {
            **{key: best[key] for key in ("rows", "labels", "references", "thresholds", "notes")},
            "folds": len(self.splits),
            "best": self.recommended,
            "verdict": " ".join(self.verdict()),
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
    checkpoint = Checkpoint("\0".join(texts), labels, splits, candidates, _files_of(candidates))
    folds = [Fold.of(texts, labels, split) for split in splits]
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
    places = np.unique(labels, return_inverse=True)[1]
    truths = [places[test] for _, test in splits]
    ranking = _rank(list(map(checkpoint.trials, range(len(folds)))), truths, folds[0].test)
    shutil.rmtree(checkpoint.folder, ignore_errors=True)
    resumed = (len(folds) - len(calls)) * len(candidates)
    return Comparison(texts, splits, candidates, ranking, resumed)


def _files_of(candidates: Mapping[str, Candidate]) -> list[object]:
    """What their settings name on disk, which may change before a run resumes."""
    methods = [c for c in candidates.values() if isinstance(c, TextClassifier)]
    bases = {method.base for method in methods if isinstance(method, AdaptedClassifier)}
    versions = [read_bundle(locate(base)).version for base in sorted(bases)]
    return [*versions, *(sorted(ignored_words(method.ignored)) for method in methods)]


def _run(number: int, fold: Fold, candidates: Mapping[str, Candidate]) -> tuple[int, Any]:
    return number, run_trials(fold, candidates, keep=number == 0)


def _rank(folds: list[dict[str, Trial]], truths: list[Array], sample: list[str]) -> list[Result]:
    truth, ends = np.concatenate(truths), np.cumsum([len(part) for part in truths])
    trials = {name: Trial.joined([fold[name] for fold in folds]) for name in folds[0]}
    outcomes = {name: trial.outcome(truth) for name, trial in trials.items()}
    names = sorted(trials, key=lambda name: -outcomes[name].accuracy)
    best = outcomes[next((name for name in names if trials[name].bundle), names[0])]

    def result(name: str) -> Result:
        trial, outcome, bundle = trials[name], outcomes[name], trials[name].bundle
        model = Model(bundle, name, threads=1) if bundle else None
        return Result(
            name=name,
            outcome=outcome,
            members=trial.member_outcomes(truth),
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
