"""Recipes: how to train, as a TOML file."""

import dataclasses
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from tonemeter.errors import DataError
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.methods import DEFAULT_METHOD, METHODS

_RUN_OPTIONS = {field.name for field in dataclasses.fields(TextClassifier)}


class Credit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    credit: str = ""
    licence: str = ""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`settings` are the method's. `sources` credit data files by the name before the first dot."""

    method: str = DEFAULT_METHOD
    compare: tuple[str, ...] = ()
    description: str = ""
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0
    settings: dict[str, Any] = {}
    sources: dict[str, Credit] = {}
    checks: tuple[Literal["identity"], ...] = ()


def read_recipe(path: Path | None, method: str | None = None, seed: int | None = None) -> Recipe:
    """A recipe, or the default one, with the command line's choices laid over it."""
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
        chosen = {name: v for name, v in {"method": method, "seed": seed}.items() if v is not None}
        return msgspec.convert(fields | chosen, Recipe)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, msgspec.ValidationError) as error:
        raise DataError(f"The recipe {path} is not valid: {error}.") from None


def setting_names(method: str) -> list[str]:
    if method not in METHODS:
        raise DataError(f"There is no method {method}. Choose from {', '.join(METHODS)}.")
    return [name for name in METHODS[method]().get_params() if name not in _RUN_OPTIONS]


def build(recipe: Recipe, folders: Sequence[Path] = ()) -> TextClassifier:
    """The recipe's estimator. A file that a setting names is looked for in each of `folders`."""
    names = setting_names(recipe.method)
    if unknown := set(recipe.settings) - set(names):
        raise DataError(
            f"{recipe.method} has no setting {min(unknown)}. Its settings are {', '.join(names)}."
        )
    for name, value in recipe.settings.items():
        if type(value) in (int, float) and not value > 0:
            raise DataError(f"The setting {name} must be above zero.")

    def find(_: type, name: str) -> Path:
        for folder in folders:
            if (folder / name).is_file():
                return folder / name
        raise ValueError(f"{name} is beside neither the recipe nor the data")

    default = METHODS[recipe.method](random_state=recipe.seed)
    try:
        return msgspec.convert(default.get_params() | recipe.settings, type(default), dec_hook=find)
    except msgspec.ValidationError as error:
        raise DataError(f"A setting of {recipe.method} is not valid: {error}.") from None
