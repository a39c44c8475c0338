"""How to distil, as a TOML file. Data files are given as patterns within a folder."""

from pathlib import Path
from typing import Annotated

import msgspec

from tonemeter_training.recipe import Credit, read_toml

Count = Annotated[int, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0)]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class LabelledSource(_Table, frozen=True):
    """Texts that people labelled, and how often one pass takes each of them."""

    files: str
    teacher: Share = 1.0
    students: Share = 1.0
    neutrality: Share = 1.0  # how far the source's idea of neutral is ours


class TeacherSettings(_Table, frozen=True):
    encoder: str
    rate: float = 4.5e-5
    batch_tokens: Count = 1800
    frozen_layers: int = 4


class WrittenSettings(_Table, frozen=True):
    """How many examples to make from templates, and from rated sentences."""

    templates: str  # beside the recipe
    lexicons: tuple[str, ...] = ()
    messages: int = 70_000
    letters: int = 35_000
    reviews: int = 15_000
    review_sources: tuple[str, ...] = ()


class EnsembleSettings(_Table, frozen=True, kw_only=True):
    """How a bundle's members are joined. The biases are added to logits after calibration."""

    weights: tuple[float, ...]  # of the transformer if there is one, the recurrence and the n-grams
    description: str = ""
    neutral_bias: float = 0.0
    aspect_bias: float = 0.0


class GeneralSettings(EnsembleSettings, frozen=True, kw_only=True):
    weights: tuple[float, float] = (0.5, 0.5)
    max_words: Count = 60_000
    max_bigrams: Count = 140_000
    layers: Count = 2
    tokens: Count = 90_000_000
    rate: float = 1.6e-2
    word_decay: float = 0.08
    penalty: float = 1.0  # on the n-grams' weights


class PreciseSettings(EnsembleSettings, frozen=True, kw_only=True):
    encoder: str
    tokens: Count = 8_000_000
    rate: float = 1.6e-4
    batch_tokens: Count = 1600
    weights: tuple[float, float, float] = (0.7, 0.15, 0.15)


class DistillationRecipe(_Table, frozen=True):
    teacher: TeacherSettings
    written: WrittenSettings
    general: GeneralSettings
    precise: PreciseSettings
    labelled: tuple[LabelledSource, ...]
    unrated: tuple[str, ...] = ()
    rated: tuple[str, ...] = ()
    identities: tuple[str, ...] = ()  # lists of words to ignore, beside the names that are found
    held_out: tuple[str, ...] = ()  # lists of texts that no student may learn from
    sources: dict[str, Credit] = {}


def read_recipe(path: Path) -> DistillationRecipe:
    return read_toml(path, DistillationRecipe)
