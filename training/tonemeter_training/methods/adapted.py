"""A trained model, such as `general`, adapted to a user's labels."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from sklearn.utils.class_weight import compute_sample_weight

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, read_bundle
from tonemeter.bundle.graph import Layer
from tonemeter.bundle.networks import state_of
from tonemeter.catalog import DEFAULT_MODEL, locate
from tonemeter.errors import DataError
from tonemeter.model import Model
from tonemeter_training.ensemble.correction import Inputs, fit_correction
from tonemeter_training.ensemble.graft import PREFIX, graft
from tonemeter_training.ensemble.learners import first_layer, softmax_form
from tonemeter_training.ensemble.members import MemberGroup
from tonemeter_training.ensemble.splits import take
from tonemeter_training.features.vocabulary import Matrix, Vocabulary
from tonemeter_training.methods.ngram_stack import NgramStackClassifier

_BASE, _OWN = "base", "own_words"


@dataclass(kw_only=True, eq=False, repr=False)
class AdaptedClassifier(NgramStackClassifier):
    """`base`, a shipped model's name or a bundle's folder, corrected by members of the user's own.

    The labels must be `negative`, `positive` and perhaps `neutral`.
    """

    base: str = DEFAULT_MODEL

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        self.base_ = read_bundle(locate(self.base))
        settings = replace(self.base_.graph.features, order=3, char_ngrams=True)
        return Vocabulary.learn(texts, settings, max_features=self.max_features)

    def _groups(self) -> list[MemberGroup]:
        return [self._nbsvm(), self._char_svm()]  # others added nothing to a base

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        layer, graph = _last_linear_layer(self.base_, self.base), self.base_.graph
        if not set(self.classes_) <= set(graph.labels):
            raise DataError(f"{self.base} has only the labels {', '.join(graph.labels)}.")
        super()._fit(texts, counts, labels)
        table = np.vstack([self.base_.arrays[layer.weights], self.base_.arrays[layer.bias]])
        self.inputs_, self.head_ = layer.inputs, table[:, np.isin(graph.labels, self.classes_)]
        features = replace(graph.features, ignored=self.vocabulary_.settings.ignored)
        reading = dataclasses.replace(self.base_, graph=replace(graph, features=features))
        rows, margins = self.held_out_
        state, is_read = Model(reading, _BASE).runner.values(take(texts, rows), layer.inputs)
        if is_read.mean() < 0.5:
            raise DataError(f"{self.base} cannot read most of these texts. Give --base none.")
        truth = np.searchsorted(self.classes_, labels[rows][is_read])
        weights = compute_sample_weight("balanced" if self.balanced else None, truth)
        seen = Inputs(state[is_read], [margin[is_read] for margin in margins.values()])
        self.correction_ = fit_correction(self.head_, seen, truth, weights)

    def predict_members(self, texts: Iterable[str]) -> tuple[Array, dict[str, Array]]:
        results = Model(self.compile(), _OWN).predict_columns(texts, per_model=True)
        return results.probabilities, results.members

    def compile(self) -> Bundle:
        own, base = super().compile(), self.base_
        blocks, arrays = graft(base, own)
        states = {state_of(network) for network in base.graph.networks}
        inputs = [name if name in states else PREFIX + name for name in self.inputs_]
        margins = [f"{name}.first" for name in self.members_.members]
        tables = {
            _BASE: (inputs, self.head_[:-1], self.head_[-1]),
            _OWN: (margins, *softmax_form(*first_layer(self.stack_))),
            "adapted": (inputs + margins, *self.correction_),
        }
        layers = []
        for name, (sources, weights, bias) in tables.items():
            numbers = {f"{name}.weights": weights, f"{name}.bias": bias}
            arrays |= {
                key: np.ascontiguousarray(value, np.float32) for key, value in numbers.items()
            }
            layers.append(Layer(name, sources, *numbers))
        networks = {"recurrence": base.graph.recurrence, "transformer": base.graph.transformer}
        graph = replace(own.graph, members=(_BASE, _OWN), blocks=blocks, layers=layers, **networks)
        card = replace(own.card, base=locate(self.base).name, base_version=base.version)
        return Bundle(graph, arrays, replace(card, sources=[*card.sources, *base.card.sources]))


def _last_linear_layer(base: Bundle, name: str) -> Layer:
    """Of a combiner, its leader."""
    layers, last = {layer.name: layer for layer in base.graph.layers}, base.graph.layers[-1]
    layer = last if isinstance(last, Layer) else layers[last.inputs[0]]
    if not isinstance(layer, Layer) or not layers.keys().isdisjoint(layer.inputs):
        raise DataError(f"{name} cannot be a base. Use general, precise or a model built on them.")
    return layer
