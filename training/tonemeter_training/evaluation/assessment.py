"""How a model did on some rows, beside what a user could have without it; and what that means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

import tonemeter
from tonemeter.arrays import Array
from tonemeter.bundle import Card, Metrics
from tonemeter.bundle.card import wilson_interval
from tonemeter.catalog import DEFAULT_MODEL
from tonemeter.errors import DataError
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model
from tonemeter_training.ensemble.splits import take
from tonemeter_training.evaluation.metrics import Outcome, Scores, mcnemar
from tonemeter_training.evaluation.trials import Trial

SIGNIFICANT = 0.05
WANTED_ACCURACY = 0.9
_FEWEST_KEPT = 10


@dataclass(frozen=True)
class Assessment:
    """`texts` were tested, and are the data's `rows`. `model` may be that of one fold."""

    name: str
    protocol: str  # how it was tested
    texts: list[str]
    rows: Array
    outcome: Outcome
    members: dict[str, Outcome]
    model: Model | None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def scores(self) -> Scores:
        return self.outcome.scores()

    @cached_property
    def references(self) -> dict[str, Outcome]:
        """Always giving the commonest label; and `general`, if that is another model."""
        truth, labels, general = self.outcome.truth, self.outcome.labels, tonemeter.load()
        priors = np.bincount(truth, minlength=len(labels)) / len(truth)
        guess = Outcome.of(truth, np.tile(priors, (len(truth), 1)), np.zeros(len(truth), bool))
        found = {f"always {labels[priors.argmax()]}": guess}
        if not self.model or self.model.version != general.version:
            found[DEFAULT_MODEL] = Trial.of(general, self.texts, labels).outcome(truth)
        return found

    @property
    def beats_guessing(self) -> bool:
        return is_better(self.outcome, next(iter(self.references.values())))

    def member_metrics(self) -> dict[str, Metrics]:
        return {name: member.scores().brief() for name, member in self.members.items()}

    def verdict(self) -> list[str]:
        others = (against(self.outcome, name, other) for name, other in self.references.items())
        return [f"{self.name} is right on {described(self.outcome)}.", *others, *self._remarks()]

    def _remarks(self) -> list[str]:
        scores, remarks = self.scores, []
        for label, found in scores.classes.items():
            if found.rows and found.precision is None:
                remarks.append(f"It never answers {label}, which {found.rows:,} rows are.")
        if scores.abstentions and self.model:
            warned = self.model.predict_columns(self.texts).count_warnings()
            foreign = min(scores.abstentions, warned.get("other_language", 0))
            causes = {
                "are not in English": foreign,
                "hold no word it knows": scores.abstentions - foreign,
            }
            listed = ", and ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
            remarks.append(f"Of the rows that it could not read, {listed}. They count as errors.")
        return remarks

    def automation(self) -> str:
        """What can be left to the model."""
        wanted = f"{WANTED_ACCURACY:.0%}"
        for kept in self.outcome.thresholds():
            if kept.accuracy >= WANTED_ACCURACY and kept.rows >= _FEWEST_KEPT:
                if not kept.confidence:
                    return f"At least {wanted} of its answers are right, with no threshold."
                which = f"those with confidence {kept.confidence} or more"
                return f"For {wanted} right answers, keep {which}: {kept.coverage:.0%} of rows."
        return f"No threshold of confidence gives answers that are {wanted} right."

    def summary(self) -> dict[str, Any]:
        references = {
            name: _brief(other) | {"mcnemar_p": mcnemar(self.outcome, other)}
            for name, other in self.references.items()
        }
        return msgspec.structs.asdict(self.scores) | {
            "labels": self.outcome.labels,
            "members": {name: _brief(member) for name, member in self.members.items()},
            "references": references,
            "thresholds": self.outcome.thresholds(),
            "verdict": " ".join(self.verdict()),
            "notes": [self.protocol, *self.notes],
        }


def _brief(outcome: Outcome) -> dict[str, Any]:
    scores = outcome.scores()
    return msgspec.structs.asdict(scores.brief()) | {"accuracy_interval": scores.accuracy_interval}


def described(outcome: Outcome) -> str:
    low, high = wilson_interval(outcome.accuracy, len(outcome.truth))
    return f"{outcome.accuracy:.1%} of rows (95% interval {low:.1%} to {high:.1%})"


def is_better(one: Outcome, other: Outcome) -> bool:
    return one.accuracy > other.accuracy and mcnemar(one, other) < SIGNIFICANT


def against(own: Outcome, name: str, other: Outcome) -> str:
    """By McNemar's test."""
    rival = f"{name} ({other.accuracy:.1%})"
    if is_better(own, other):
        return f"It is better than {rival}, by more than chance."
    if is_better(other, own):
        return f"It is worse than {rival}, by more than chance."
    if own.accuracy > other.accuracy:
        return f"It is not clearly better than {rival}: its lead could be chance."
    return f"It is no better than {rival}."


def evaluate(model: Model, texts: Sequence[str], labels: Sequence[str] | Array) -> Assessment:
    """Score every row that has one of the model's labels."""
    kept = np.flatnonzero(np.isin(labels, model.labels))
    if not len(kept):
        raise DataError(f"No row is {' or '.join(model.labels)}, so there is nothing to evaluate.")
    truth, tested = np.searchsorted(model.labels, np.asarray(labels)[kept]), take(texts, kept)
    trial, left = Trial.of(model, tested, model.labels), len(labels) - len(kept)
    notes = [f"{left:,} neutral rows are left out, as the model has two classes."] if left else []
    protocol = f"Version {model.version}, tested on {len(kept):,} rows."
    outcomes = trial.outcome(truth), trial.member_outcomes(truth)
    return Assessment(model.name, protocol, tested, kept, *outcomes, model, notes)


def how_tested(rows: int, splits: Sequence[tuple[Array, Array]]) -> str:
    tested = sum(len(test) for _, test in splits)
    way = f"{len(splits)} folds of cross-validation" if len(splits) > 1 else "holding them out"
    return f"{tested:,} of {rows:,} rows were tested, by {way}."


def leak(name: str, card: Card, data: Labelled) -> list[str]:
    """A remark, if a model may have been trained on the data that it is tested on."""
    for source in card.sources:
        if source.digest == data.digest:
            return [f"{name} was trained on these very texts, so it scores too high."]
        # A file that has grown keeps its name; but a public set may share one by chance.
        if source.name == data.name and (not source.credit or source.rows == len(data.texts)):
            known = f"{name} was trained on data called {data.name}."
            return [f"{known} If these are its rows, it scores too high."]
    return []
