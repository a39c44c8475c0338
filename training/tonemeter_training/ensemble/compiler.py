"""Compiling fitted scikit-learn models into a bundle's graph and arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, Card, Graph
from tonemeter.bundle.graph import KIND_SHIFT, Block, Kind, Layer, Output, Rule
from tonemeter.bundle.networks import Recurrence, Transformer, state_of
from tonemeter.prediction import Label
from tonemeter_training.ensemble.learners import Learner, first_layer, softmax_form
from tonemeter_training.ensemble.members import Member
from tonemeter_training.features.views import View
from tonemeter_training.features.vocabulary import Vocabulary


@dataclass
class _Draft:
    """A block that is still gaining columns."""

    view: View
    outputs: list[Output] = field(default_factory=list)
    weights: list[Array] = field(default_factory=list)
    biases: list[Array] = field(default_factory=list)

    def takes(self, view: View) -> bool:
        own = self.view
        same_rules = (own.kinds, own.weighting, own.norm) == (view.kinds, view.weighting, view.norm)
        return same_rules and np.array_equal(own.scales, view.scales)


def commonest_first(keys: Array, document_frequency: Array) -> Array:
    """The order of a bundle's keys, by kind, in which the rows most read share the cache."""
    return np.lexsort([-document_frequency, keys >> KIND_SHIFT])


class Compiler:
    """Collects what a method computes. Each step returns the name of the values that it gives."""

    def __init__(
        self, vocabulary: Vocabulary, document_frequency: Array, labels: Sequence[Label]
    ) -> None:
        self._order = commonest_first(vocabulary.keys, document_frequency)
        self._networks: dict[str, Any] = {}
        self._vocabulary, self._labels = vocabulary, tuple(labels)
        self._drafts: list[_Draft] = []
        self._layers: list[Layer | Rule] = []
        self._arrays = {"keys": vocabulary.keys[self._order]}

    def read(
        self, name: str, view: View, weights: Array, bias: Array, rectified: bool = False
    ) -> str:
        """`view.transform(counts) @ weights + bias`"""
        draft = next((draft for draft in self._drafts if draft.takes(view)), None)
        if draft is None:
            self._drafts.append(draft := _Draft(view))
        draft.outputs.append(Output(name, len(bias), rectified))
        draft.weights.append(view.unproject(weights))
        draft.biases.append(bias)
        return name

    def member(self, name: str, member: Member) -> str:
        """A member's first layer: its margins, or an MLP's hidden units."""
        is_mlp = isinstance(member.learner, MLPClassifier)
        return self.read(f"{name}.first", member.view, *first_layer(member.learner), is_mlp)

    def network(self, network: Recurrence | Transformer, arrays: dict[str, Array]) -> str:
        """Its state. `words` must be given too."""
        self._networks[type(network).__name__.lower()] = network
        self._store(network.name, **arrays)
        return state_of(network)

    def words(self, rows: Array) -> None:
        """The networks' row for each of the vocabulary's words."""
        columns = self._vocabulary.columns(Kind.WORD, Kind.NEGATED)
        of_features = np.sum([form @ rows for form in self._vocabulary.forms], axis=0)
        self._arrays["words"] = of_features[self._order[columns]].astype(np.int32)

    def layer(self, name: str, inputs: Sequence[str], weights: Array, bias: Array) -> str:
        """`softmax(inputs @ weights + bias)`"""
        weights, bias = softmax_form(weights, bias)
        arrays = self._store(name, weights=weights.astype(np.float32), bias=bias.astype(np.float32))
        self._layers.append(Layer(name, list(inputs), *arrays))
        return name

    def logistic(self, name: str, inputs: Sequence[str], regression: Learner) -> str:
        """The probabilities of a multinomial logistic regression."""
        return self.layer(name, inputs, *first_layer(regression))

    def rule(self, name: str, inputs: tuple[str, str], low: float, high: float) -> str:
        self._layers.append(Rule(name, inputs, low, high))
        return name

    def bundle(self, members: Sequence[str], card: Card) -> Bundle:
        """The bundle whose answer is the last layer's."""
        drafts = sorted(self._drafts, key=lambda draft: draft.view.kinds)
        blocks = [self._block(f"block{number}", draft) for number, draft in enumerate(drafts)]
        graph = Graph(
            self._labels,
            tuple(members),
            self._vocabulary.settings,
            blocks,
            self._layers,
            **self._networks,
        )
        graph.check(self._arrays)
        return Bundle(graph, self._arrays, card)

    def _block(self, name: str, draft: _Draft) -> Block:
        view = draft.view
        rows = self._order[view.columns] - view.columns.start
        arrays = self._store(
            name,
            scales=view.scales[rows].astype(np.float16),
            weights=np.hstack(draft.weights)[rows].astype(np.float16),
            bias=np.concatenate(draft.biases).astype(np.float32),
        )
        return Block(*view.kinds, view.weighting, view.norm, draft.outputs, *arrays)

    def _store(self, owner: str, **arrays: Array) -> list[str]:
        named = {f"{owner}.{name}": np.ascontiguousarray(array) for name, array in arrays.items()}
        self._arrays |= named
        return list(named)
