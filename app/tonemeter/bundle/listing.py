"""How models are described to users, by the service and by `tonemeter models`."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct, structs

from tonemeter.bundle import Bundle, Card, Metrics, read_bundle
from tonemeter.catalog import find_bundles
from tonemeter.errors import BundleError
from tonemeter.prediction import Label


class ModelSummary(Struct, frozen=True):
    """A model in brief. `aspects` says whether it gives them."""

    name: str
    version: str
    labels: tuple[Label, ...]
    members: tuple[str, ...]
    method: str
    description: str
    metrics: Metrics | None
    aspects: bool


class ModelCard(Card, frozen=True, kw_only=True):
    """All that is known of a model."""

    name: str
    version: str
    labels: tuple[Label, ...]
    members: tuple[str, ...]


class BrokenBundle(Struct, frozen=True):
    """A bundle that failed to load. If an older one had its name, that is still served."""

    name: str
    error: str


class ModelList(Struct, frozen=True):
    default: str | None
    models: list[ModelSummary]
    broken: list[BrokenBundle]

    @classmethod
    def of(cls, default: str | None, models: list[ModelSummary], faults: dict[str, str]) -> Self:
        return cls(default, models, [BrokenBundle(*fault) for fault in faults.items()])


def summarise(name: str, model: Bundle) -> ModelSummary:
    about = model.card.method, model.card.description, model.card.metrics
    return ModelSummary(
        name, model.version, model.labels, model.members, *about, model.gives_aspects
    )


def describe(name: str, model: Bundle) -> ModelCard:
    card = structs.asdict(model.card)
    return ModelCard(
        name=name, version=model.version, labels=model.labels, members=model.members, **card
    )


def read_folders(sources: Sequence[str]) -> tuple[list[ModelSummary], dict[str, str]]:
    """The usable bundles in some folders, and what is wrong with each of the others."""
    models, faults = [], {}
    for name, folder in find_bundles(sources).items():
        try:
            models.append(summarise(name, read_bundle(folder)))
        except BundleError as error:
            faults[name] = str(error)
    return models, faults
