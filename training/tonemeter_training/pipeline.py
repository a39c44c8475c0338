"""From labelled files and a recipe to a bundle with its card."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from sklearn.base import clone

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, Card, Source
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model
from tonemeter_training.ensemble.splits import holdout, require_enough
from tonemeter_training.evaluation.held_out import evaluate, take
from tonemeter_training.evaluation.identity_check import identity_check
from tonemeter_training.recipe import Credit, Recipe, build

HELD_OUT_SHARE = 0.2
_LIBRARIES = ("tonemeter", "scikit-learn", "gensim", "nltk", "numpy", "scipy", "numba")


def pool(data: Sequence[Labelled]) -> tuple[list[str], Array]:
    """The texts and labels of several sources, if they are enough to train on."""
    texts = [text for source in data for text in source.texts]
    labels = np.array([label for source in data for label in source.labels])
    require_enough(texts, labels)
    return texts, labels


def train(
    data: Sequence[Labelled],
    recipe: Recipe,
    folders: Sequence[Path] = (),
    jobs: int | None = None,
    progress: bool = False,
) -> Bundle:
    """Measure a model on held-out rows, and then fit the one to keep on all rows."""
    estimator = build(recipe, folders).set_params(n_jobs=jobs, verbose=progress)
    texts, labels = pool(data)
    fitted, held_out = holdout(texts, labels, HELD_OUT_SHARE, recipe.seed)
    trial = clone(estimator).fit(take(texts, fitted), labels[fitted]).compile()
    evaluation = evaluate(Model(trial, "trial"), take(texts, held_out), labels[held_out])
    bundle: Bundle = estimator.fit(texts, labels).compile()
    card = Card(
        method=recipe.method,
        description=recipe.description,
        recipe={"method": recipe.method, "seed": recipe.seed, "settings": recipe.settings},
        sources=_sources(data, recipe),
        metrics=evaluation.outcome.scores().brief(),
        member_metrics={name: m.scores().brief() for name, m in evaluation.members.items()},
        checks=identity_check(Model(bundle, "final")) if "identity" in recipe.checks else {},
        libraries={name: version(name) for name in _LIBRARIES},
    )
    return replace(bundle, card=card)


def _sources(data: Sequence[Labelled], recipe: Recipe) -> list[Source]:
    """Each data file, and then whatever else the recipe credits, such as a lexicon."""
    rows = [(source.name, len(source.texts)) for source in data]
    rows += [(name, 0) for name in recipe.sources if name not in dict(rows)]
    credits = (msgspec.structs.astuple(recipe.sources.get(name, Credit())) for name, _ in rows)
    return [Source(*row, *credit) for row, credit in zip(rows, credits, strict=True)]
