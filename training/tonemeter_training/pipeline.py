"""From labelled files and a recipe to a bundle with its card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, Card, Source
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model
from tonemeter_training.ensemble.splits import folds, holdout, require_enough, take
from tonemeter_training.evaluation.assessment import Assessment, how_tested, leak
from tonemeter_training.evaluation.identity_check import identity_check
from tonemeter_training.evaluation.trials import Fold, Trial, run_trials
from tonemeter_training.recipe import NO_BASE, Credit, Recipe, build, with_base

HELD_OUT_SHARE = 0.2
FOLDS, MOST_CROSS_VALIDATED = 5, 3000  # rows, beyond which a fifth of them is enough to test on
_LIBRARIES = ("tonemeter", "scikit-learn", "gensim", "nltk", "numpy", "scipy", "numba")


@dataclass(frozen=True)
class Job:
    """Rows that are enough to train on, and a recipe whose base is settled."""

    data: Sequence[Labelled]
    texts: list[str]
    labels: Array
    recipe: Recipe

    @classmethod
    def of(cls, data: Sequence[Labelled], recipe: Recipe) -> "Job":
        texts, labels = joined(data)
        recipe = with_base(recipe, texts)
        require_enough(texts, labels, recipe.base != NO_BASE)
        return cls(data, texts, labels, recipe)


def joined(data: Sequence[Labelled]) -> tuple[list[str], Array]:
    texts = [text for source in data for text in source.texts]
    return texts, np.array([label for source in data for label in source.labels])


def train(
    job: Job,
    name: str,
    folders: Sequence[Path] = (),
    jobs: int | None = None,
    progress: bool = False,
) -> tuple[Bundle, Assessment]:
    """Measure the method on rows that it was not fitted on, and then fit it on all rows."""
    texts, labels, recipe = job.texts, job.labels, job.recipe
    is_small = len(texts) <= MOST_CROSS_VALIDATED
    estimator = build(recipe, folders).set_params(n_jobs=jobs, verbose=progress and not is_small)
    splits = (
        folds(texts, labels, FOLDS, recipe.seed)
        if is_small
        else [holdout(texts, labels, HELD_OUT_SHARE, recipe.seed)]
    )
    steps = tqdm(splits, "Folds", leave=False, disable=not (progress and is_small))
    trials = [run_trials(Fold.of(texts, labels, s), {name: estimator}, False)[name] for s in steps]
    trial, rows = Trial.joined(trials), np.concatenate([test for _, test in splits])
    truth = np.unique(labels, return_inverse=True)[1][rows]
    bundle: Bundle = estimator.fit(texts, labels).compile()
    model, outcomes = Model(bundle, name), (trial.outcome(truth), trial.member_outcomes(truth))
    protocol, base = how_tested(len(texts), splits), f"The base {bundle.card.base}"
    leaks = [remark for source in job.data for remark in leak(base, bundle.card, source)]
    assessment = Assessment(name, protocol, take(texts, rows), rows, *outcomes, model, leaks)
    card = Card(
        method=recipe.method,
        description=recipe.description,
        recipe={"method": recipe.method, "seed": recipe.seed, "settings": recipe.settings},
        sources=[*_sources(job.data, recipe), *bundle.card.sources],
        metrics=assessment.scores.brief(),
        member_metrics=assessment.member_metrics(),
        checks=identity_check(model) if "identity" in recipe.checks else {},
        libraries={name: version(name) for name in _LIBRARIES},
        base=bundle.card.base,
        base_version=bundle.card.base_version,
        text_columns=_chosen_columns(job.data),
    )
    return replace(bundle, card=card), assessment


def _chosen_columns(data: Sequence[Labelled]) -> list[str]:
    chosen = [source.text_columns if source.are_chosen else [] for source in data]
    return chosen[0] if all(columns == chosen[0] for columns in chosen) else []


def _sources(data: Sequence[Labelled], recipe: Recipe) -> list[Source]:
    """Each data file, and then whatever else the recipe credits, such as a lexicon."""
    found = [(source.name, len(source.texts), source.digest) for source in data]
    found += [(name, 0, "") for name in recipe.sources if name not in {s.name for s in data}]
    credits = (recipe.sources.get(name, Credit()) for name, *_ in found)
    return [
        Source(name, rows, credit.credit, credit.licence, digest)
        for (name, rows, digest), credit in zip(found, credits, strict=True)
    ]
