"""A trained model as data: its graph, its arrays and its card, and the folder that holds them."""

from tonemeter.bundle.card import Card, Metrics, Source
from tonemeter.bundle.graph import (
    Block,
    FeatureSettings,
    Graph,
    Kind,
    Layer,
    Norm,
    Output,
    Rule,
    Weighting,
)
from tonemeter.bundle.storage import Bundle, check_destination, read_bundle, write_bundle

__all__ = [
    "Block",
    "Bundle",
    "Card",
    "FeatureSettings",
    "Graph",
    "Kind",
    "Layer",
    "Metrics",
    "Norm",
    "Output",
    "Rule",
    "Source",
    "Weighting",
    "check_destination",
    "read_bundle",
    "write_bundle",
]
