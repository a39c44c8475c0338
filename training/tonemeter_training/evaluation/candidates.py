"""What `compare` is asked to compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from tonemeter.errors import DataError
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.evaluation.baselines import BASELINES
from tonemeter_training.features.feature_sets import FEATURE_SETS
from tonemeter_training.methods import METHODS
from tonemeter_training.recipe import Recipe, build, setting_names

DEFAULT_CANDIDATES = ("ngram-stack", "lr-svm", "lr", "svm", "nb", "maxent", "frequency-lr")
ALL_BASELINES = "baselines"


@dataclass(frozen=True)
class Baseline:
    learner: str
    feature_set: str
    trees: int
    seed: int


Candidate = TextClassifier | Baseline


def candidates(
    listed: str | None, recipe: Recipe, folders: Sequence[Path] = ()
) -> dict[str, Candidate]:
    """Candidates by name. Each of the recipe's settings goes to those that have it."""
    names = listed.lower().replace(",", " ").split() if listed else recipe.compare
    grid = [f"{learner}:{features}" for features in FEATURE_SETS for learner in BASELINES]
    found: dict[str, Candidate] = {}
    unused = set(recipe.settings)
    names = [n for given in names for n in (grid if given == ALL_BASELINES else [given])]
    for name in names or DEFAULT_CANDIDATES:
        if ":" in name or (name in BASELINES and name not in METHODS):
            found[name] = _baseline(name, recipe)
            unused.discard("trees")
        else:
            own = {key: v for key, v in recipe.settings.items() if key in setting_names(name)}
            found[name] = build(replace(recipe, method=name, settings=own), folders)
            unused -= set(own)
    if unused:
        raise DataError(f"None of the methods compared has the setting {min(unused)}.")
    return found


def _baseline(name: str, recipe: Recipe) -> Baseline:
    learner, _, features = name.partition(":")
    if learner not in BASELINES or features not in ("", *FEATURE_SETS):
        raise DataError(
            f"There is no baseline {name}. Join one of {', '.join(BASELINES)} "
            f"to one of {', '.join(FEATURE_SETS)}, as in rf:uni_tfidf."
        )
    return Baseline(
        learner, features or "uni_tfidf", recipe.settings.get("trees", 100), recipe.seed
    )
