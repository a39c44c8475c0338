"""The model card: what was trained, on what, and how well it did."""

from typing import Any

from msgspec import Struct


class Source(Struct, frozen=True):
    """One set of training data."""

    name: str
    rows: int
    credit: str = ""
    licence: str = ""


class Metrics(Struct, frozen=True):
    """Results on rows that were held out, as fractions. Abstentions count as errors."""

    rows: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    calibration_error: float


class Card(Struct, frozen=True):
    """How a bundle was made."""

    method: str
    description: str = ""
    recipe: dict[str, Any] = {}
    sources: list[Source] = []
    metrics: Metrics | None = None
    member_metrics: dict[str, Metrics] = {}
    checks: dict[str, float] = {}
    libraries: dict[str, str] = {}
