"""The engine as Python calls it: texts in, and `Results` out."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tonemeter.arrays import Array, as_list
from tonemeter.bundle import Bundle
from tonemeter.engine.ngrams.explain import weigh_words
from tonemeter.engine.ngrams.features import is_english, make_featurizer
from tonemeter.engine.plan import make_plan
from tonemeter.engine.results import Layout, Results
from tonemeter.engine.scoring import score_texts
from tonemeter.engine.text.packing import as_column, pack, pack_one
from tonemeter.engine.text.sentences import sentence_spans
from tonemeter.prediction import Prediction, Sentence, Word

CHUNK_CHARACTERS = 400_000  # about this much is packed at a time, so that it stays in the cache
_FEW_TEXTS = 16


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    def __init__(self, bundle: Bundle, name: str, threads: int | None) -> None:
        graph, keys = bundle.graph, bundle.arrays["keys"]
        self._threads = threads
        self._featurizer = make_featurizer(graph.features, keys, is_english(keys))
        self._plan = make_plan(graph, bundle.arrays)
        self.layout = Layout(name, bundle.version, graph.labels, graph.members)

    def predict(self, text: str | None) -> Prediction:
        return self.layout.prediction(self.row(text).tolist()[0])

    def row(self, text: str | None) -> Array:
        """For the engine's own use, where `Results` would add a tenth to the time of a tweet."""
        rows = np.empty((1, self.layout.widths[True]))
        data, count, longest = pack_one(text)
        score_texts(data, count, longest, self._featurizer, self._plan, rows)
        return rows

    def many(self, texts: Iterable[str | None], per_model: bool) -> Results:
        return Results(self.layout, self._rows(as_column(texts), self.layout.widths[per_model]))

    def probabilities(self, texts: Iterable[str | None]) -> Array:
        return self._rows(as_column(texts), self.layout.size)

    def _rows(self, texts: Sequence[Any], width: int) -> Array:
        rows, size = np.empty((len(texts), width)), _chunk_size(texts)
        if len(texts) <= size:
            score_texts(*pack(texts), self._featurizer, self._plan, rows)
            return rows

        def score(start: int) -> None:
            chunk = slice(start, start + size)
            score_texts(*pack(texts[chunk]), self._featurizer, self._plan, rows[chunk])

        starts, threads = range(0, len(texts), size), self._threads or available_cores()
        with ThreadPoolExecutor(threads) as pool:
            list((pool.map if threads > 1 else map)(score, starts))
        return rows

    def words(self, text: str) -> list[Word]:
        data, _, length = pack_one(text)
        spans, weights = weigh_words(data, length, self._featurizer, self._plan)
        found = zip(*spans.T[:2].tolist(), weights.tolist(), strict=True)
        return [Word(text[start:end], start, end, weight) for start, end, weight in found]

    def sentences(self, text: str) -> list[Sentence]:
        """Each sentence, scored alone."""
        spans = list(sentence_spans(text))
        parts = [text[start:end] for start, end in spans]
        found = zip(parts, spans, self.many(parts, per_model=False).verdicts(), strict=True)
        return [Sentence(part, start, end, *verdict) for part, (start, end), verdict in found]


def _chunk_size(texts: Sequence[Any]) -> int:
    if len(texts) <= _FEW_TEXTS:
        return _FEW_TEXTS
    sample = as_list(texts[:: len(texts) // 8 + 1])
    characters = sum(len(text) for text in sample if isinstance(text, str))
    return 1 + CHUNK_CHARACTERS * len(sample) // (characters + 16 * len(sample))
