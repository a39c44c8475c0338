"""A trained model as data: its graph, its arrays and its card, and the folder that holds them."""

from tonemeter.bundle.card import Card, Metrics, Source
from tonemeter.bundle.graph import Block, Graph, Kind, Layer, Norm, Output, Reading, Rule, Weighting
from tonemeter.bundle.storage import Bundle, check_destination, read_bundle, write_bundle

__all__ = [
    "Block",
    "Bundle",
    "Card",
    "Graph",
    "Kind",
    "Layer",
    "Metrics",
    "Norm",
    "Output",
    "Reading",
    "Rule",
    "Source",
    "Weighting",
    "check_destination",
    "read_bundle",
    "write_bundle",
]
