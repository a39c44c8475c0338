"""Recipes: how to train, as a TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

import tonemeter
from tonemeter.catalog import DEFAULT_MODEL
from tonemeter.errors import DataError
from tonemeter_training.ensemble.classifier import RUN_OPTIONS, TextClassifier
from tonemeter_training.methods import DEFAULT_METHOD, METHODS
from tonemeter_training.methods.adapted import AdaptedClassifier

R = TypeVar("R")

NO_BASE = "none"
_MOST_UNREAD = 0.2  # of texts, beyond which they are not taken for English


class Credit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    credit: str = ""
    licence: str = ""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`settings` are the method's. `sources` credit data files by the name before the first dot."""

    method: str = DEFAULT_METHOD
    base: str | None = None
    compare: tuple[str, ...] = ()
    description: str = ""
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0
    settings: dict[str, Any] = {}
    sources: dict[str, Credit] = {}
    checks: tuple[Literal["identity"], ...] = ()


def read_recipe(path: Path | None, **choices: str | int | None) -> Recipe:
    """A recipe, or the default one, with the command line's choices laid over it."""
    chosen = {name: value for name, value in choices.items() if value is not None}
    return read_toml(path, Recipe, **chosen)


def read_toml(path: Path | None, shape: type[R], **overrides: object) -> R:
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
        return msgspec.convert(fields | overrides, shape)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, msgspec.ValidationError) as error:
        raise DataError(f"The recipe {path} is not valid: {error}.") from None


def setting_names(method: str) -> list[str]:
    if method not in METHODS:
        raise DataError(f"There is no method {method}. Choose from {', '.join(METHODS)}.")
    fixed = *RUN_OPTIONS, *getattr(METHODS[method], "keywords", ())  # which its name implies
    return [name for name in METHODS[method]().get_params() if name not in fixed]


def for_method(recipe: Recipe, method: str) -> Recipe:
    """The part of a recipe for several methods that concerns one."""
    settings = {name: v for name, v in recipe.settings.items() if name in setting_names(method)}
    base = recipe.base if method == DEFAULT_METHOD else NO_BASE
    return replace(recipe, method=method, settings=settings, base=base)


def without_others_settings(recipe: Recipe) -> Recipe:
    """So that a recipe for `compare` serves to train any of the methods that were compared."""
    others = {"trees", *(name for method in METHODS for name in setting_names(method))}
    others -= set(setting_names(recipe.method))
    return replace(recipe, settings={n: v for n, v in recipe.settings.items() if n not in others})


def with_base(recipe: Recipe, texts: list[str]) -> Recipe:
    """Unless a base was chosen, the default method gets `general` if that can read the texts."""
    if recipe.base:
        return replace(recipe, base=NO_BASE) if recipe.base.lower() == NO_BASE else recipe
    if recipe.method != DEFAULT_METHOD or not recipe.settings.get("english", True):
        return replace(recipe, base=NO_BASE)
    sample = tonemeter.load().predict_batch(texts[:: len(texts) // 2000 + 1], per_model=False)
    unread = sum(bool(answer.warnings) for answer in sample) / len(sample)
    return replace(recipe, base=DEFAULT_MODEL if unread <= _MOST_UNREAD else NO_BASE)


def build(recipe: Recipe, folders: Sequence[Path] = ()) -> TextClassifier:
    """The recipe's estimator. A file that a setting names is looked for in each of `folders`."""
    names = setting_names(recipe.method)
    if unknown := set(recipe.settings) - set(names):
        raise DataError(
            f"{recipe.method} has no setting {min(unknown)}. Its settings are {', '.join(names)}."
        )
    if recipe.base in (None, NO_BASE):
        estimator = METHODS[recipe.method](random_state=recipe.seed, **recipe.settings)
    elif recipe.method == DEFAULT_METHOD:
        estimator = AdaptedClassifier(base=recipe.base, random_state=recipe.seed, **recipe.settings)
    else:
        raise DataError(f"{recipe.method} takes no base. Only {DEFAULT_METHOD} does.")
    estimator.check_settings()
    estimator.ignored = [_found(entry, folders) for entry in estimator.ignored]
    return estimator


def _found(entry: str, folders: Sequence[Path]) -> str:
    if not entry.endswith(".txt"):
        return entry
    for path in filter(Path.is_file, (folder / entry for folder in folders)):
        return str(path.absolute())
    raise DataError(f"ignored: {entry} is beside neither the recipe nor the data.")
