"""The model card: what was trained, on what, and how well it did."""

import math
from typing import Any

from msgspec import Struct


class Source(Struct, frozen=True):
    """One set of training data. `digest` recognises its texts under another name."""

    name: str
    rows: int
    credit: str = ""
    licence: str = ""
    digest: str = ""


class Metrics(Struct, frozen=True):
    """Results on rows that were held out, as fractions. Abstentions count as errors."""

    rows: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    calibration_error: float


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    """Where a share of some rows may truly lie, with 95% confidence."""
    prior = 1.959964**2 / rows
    middle, half = share + prior / 2, math.sqrt(prior * share * (1 - share) + prior**2 / 4)
    return max(0.0, (middle - half) / (1 + prior)), min(1.0, (middle + half) / (1 + prior))


class Card(Struct, frozen=True):
    """How a bundle was made. `text_columns` are those that its trainer chose by name."""

    method: str
    description: str = ""
    recipe: dict[str, Any] = {}
    sources: list[Source] = []
    metrics: Metrics | None = None
    member_metrics: dict[str, Metrics] = {}
    checks: dict[str, float] = {}
    libraries: dict[str, str] = {}
    base: str | None = None
    base_version: str | None = None
    text_columns: list[str] = []
