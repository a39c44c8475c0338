"""A trained model as data: its graph, its arrays and its card, and the folder that holds them."""

from tonemeter.bundle.card import Card, Metrics, Source
from tonemeter.bundle.graph import FeatureSettings, Graph
from tonemeter.bundle.storage import Bundle, read_bundle, write_bundle

__all__ = [
    "Bundle",
    "Card",
    "FeatureSettings",
    "Graph",
    "Metrics",
    "Source",
    "read_bundle",
    "write_bundle",
]
