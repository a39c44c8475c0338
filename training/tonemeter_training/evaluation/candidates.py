"""What `compare` is asked to compare."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tonemeter.bundle import Bundle, read_bundle
from tonemeter.catalog import DEFAULT_MODEL, SHIPPED, find_bundles, locate
from tonemeter.errors import DataError
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.evaluation.baselines import BASELINES
from tonemeter_training.features.feature_sets import FEATURE_SETS
from tonemeter_training.methods import METHODS
from tonemeter_training.recipe import NO_BASE, Recipe, build, for_method

DEFAULT_CANDIDATES = ("ngram-stack", "lr-svm", "lr", "svm", "nb", "maxent", "frequency-lr")
ALL_BASELINES = "baselines"


@dataclass(frozen=True)
class Baseline:
    learner: str
    feature_set: str
    trees: int
    seed: int


Candidate = TextClassifier | Baseline | Bundle


def candidates(
    listed: str | None, recipe: Recipe, folders: Sequence[Path] = ()
) -> dict[str, Candidate]:
    """Candidates by name. Each of the recipe's settings goes to those that have it."""
    names = _names(listed) if listed else recipe.compare
    shipped = find_bundles([SHIPPED])
    grid = [f"{learner}:{features}" for features in FEATURE_SETS for learner in BASELINES]
    found: dict[str, Candidate] = {}
    unused = set(recipe.settings)
    names = [n for given in names for n in (grid if given == ALL_BASELINES else [given])]
    defaults = [*DEFAULT_CANDIDATES, *[DEFAULT_MODEL] * (recipe.base != NO_BASE)]
    for name in names or defaults:
        model = name.removeprefix(f"{SHIPPED}/")
        if name not in METHODS and (model in shipped or os.path.isdir(name)):
            found[name] = read_bundle(locate(model if model in shipped else name))
        elif ":" in name or (name in BASELINES and name not in METHODS):
            found[name] = _baseline(name, recipe)
            unused.discard("trees")
        else:
            own = for_method(recipe, name)
            found[name] = build(own, folders)
            unused -= set(own.settings)
    if unused:
        raise DataError(f"None of the methods compared has the setting {min(unused)}.")
    return found


def _names(listed: str) -> list[str]:
    """A folder keeps its case and its spaces."""
    parts = (part.strip() for part in listed.split(","))
    return [
        name for part in parts for name in ([part] if os.path.isdir(part) else part.lower().split())
    ]


def _baseline(name: str, recipe: Recipe) -> Baseline:
    learner, _, features = name.partition(":")
    if learner not in BASELINES or features not in ("", *FEATURE_SETS):
        raise DataError(
            f"There is no baseline {name}. Join one of {', '.join(BASELINES)} "
            f"to one of {', '.join(FEATURE_SETS)}, as in rf:uni_tfidf."
        )
    trees = recipe.settings.get("trees", 100)
    if type(trees) is not int or trees < 1:
        raise DataError("The setting trees must be a whole number above zero.")
    return Baseline(learner, features or "uni_tfidf", trees, recipe.seed)
