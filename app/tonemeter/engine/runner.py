"""The engine as Python calls it: texts in, and `Results` out."""

import copy
import functools
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array, as_list
from tonemeter.bundle import Bundle
from tonemeter.engine.explain import weigh_words
from tonemeter.engine.ngrams.features import is_english, make_featurizer
from tonemeter.engine.plan import make_plan, reporting
from tonemeter.engine.results import ABSTAINED, Layout, Results
from tonemeter.engine.scoring import score_plainly, score_texts
from tonemeter.engine.sequence.aspects import ASPECT, Search
from tonemeter.engine.text.listing import list_tokens
from tonemeter.engine.text.packing import Packed, as_column, pack, pack_one
from tonemeter.engine.text.sentences import sentence_spans
from tonemeter.engine.transformer.block import TransformerBlock
from tonemeter.errors import InvalidRequestError
from tonemeter.prediction import Prediction, Sentence, Word

CHUNK_CHARACTERS = 400_000  # about this much is packed at a time, so that it stays in the cache
SLOW_CHUNK_CHARACTERS = 10_000  # with a transformer, so that threads share even a small batch
_FEW_TEXTS = 16
_BYTES_PER_ASPECT = 16  # if there are more, the texts are scored again with more room

_NO_STATES, _NO_LOGITS = np.empty((0, 0), np.float32), np.empty(0, np.float32)
_NO_SEARCH = Search(False, np.empty(0, np.int64), _NO_LOGITS, np.empty(0, ASPECT))


class Query(NamedTuple):
    """Which aspects are wanted: those that the model finds, and some terms."""

    finds: bool = True
    targets: tuple[str, ...] = ()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    def __init__(self, bundle: Bundle, name: str, threads: int | None) -> None:
        graph, arrays = bundle.graph, bundle.arrays
        english = is_english(arrays["keys"])
        self._threads, self.is_english = threads, english
        self._featurizer = make_featurizer(graph.features, arrays["keys"], english)
        self._plan, self._places = make_plan(graph, arrays)
        self._transformer = graph.transformer and TransformerBlock(
            graph.transformer, arrays, graph.features.ignored, english
        )
        self.layout = Layout(name, bundle.version, graph.labels, graph.members)

    def predict(self, text: str | None) -> Prediction:
        """Without `Results`, which would add a tenth to the time of a tweet."""
        rows = np.empty((1, self.layout.widths[True]))
        self._fill(pack_one(text), rows, None)
        return self.layout.prediction(rows.tolist()[0])

    def score(
        self, texts: Iterable[str | None], per_model: bool, query: Query | None = None
    ) -> Results:
        column = as_column(texts)
        rows, found = self._rows(column, self.layout.widths[per_model], query)
        return Results(self.layout, rows, column, found if query else None)

    def probabilities(self, texts: Iterable[str | None]) -> Array:
        return self._rows(as_column(texts), self.layout.size, None)[0]

    def values(self, texts: Sequence[str], names: Sequence[str]) -> tuple[Array, Array]:
        """Some of the graph's values for each text, side by side; and whether it is answered."""
        places, probe = [at for name in names for at in self._places[name]], copy.copy(self)
        probe._plan, first = reporting(self._plan, places), self.layout.widths[False]
        rows, _ = probe._rows(texts, first + len(places) * self.layout.size, None)
        is_answered = Results(self.layout, rows, (), None).choices != ABSTAINED
        return rows[:, first :: self.layout.size], is_answered

    def words(self, text: str) -> list[Word]:
        data, _, length = packed = pack_one(text)
        states = self._transformer.states_without(packed) if self._transformer else _NO_STATES
        found = weigh_words(data, length, self._featurizer, self._plan, states)
        starts, ends = found["start"].tolist(), found["end"].tolist()
        weights, effects = found["weight"].tolist(), found["effect"].tolist()
        spellings = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        return list(map(Word, spellings, starts, ends, weights, effects))

    def sentences(self, text: str) -> list[Sentence]:
        """Each sentence, scored alone."""
        spans = sentence_spans(text)
        parts = [text[start:end] for start, end in spans]
        found = zip(parts, spans, self.score(parts, per_model=False).verdicts(), strict=True)
        return [Sentence(part, start, end, *verdict) for part, (start, end), verdict in found]

    def _rows(self, texts: Sequence[Any], width: int, query: Query | None) -> tuple[Array, Array]:
        rows = np.empty((len(texts), width))
        if len(texts) <= _FEW_TEXTS or len(texts) <= (size := self._chunk_size(texts)):
            return rows, self._fill(pack(texts), rows, query)

        def score(start: int) -> Array:
            chunk = slice(start, start + size)
            found = self._fill(pack(texts[chunk]), rows[chunk], query)
            found["text"] += start
            return found

        starts, threads = range(0, len(texts), size), self._threads or available_cores()
        with ThreadPoolExecutor(threads) as pool:
            return rows, np.concatenate(list((pool.map if threads > 1 else map)(score, starts)))

    def _chunk_size(self, texts: Sequence[Any]) -> int:
        characters = SLOW_CHUNK_CHARACTERS if self._transformer else CHUNK_CHARACTERS
        sample = as_list(texts[:: len(texts) // 8 + 1])
        sampled = sum(len(text) for text in sample if isinstance(text, str))
        return 1 + characters * len(sample) // (sampled + 16 * len(sample))

    def _fill(self, texts: Packed, rows: Array, query: Query | None) -> Array:
        """Fill in the rows. Returns the aspects."""
        data, count, longest = texts
        if not query and not self._transformer:
            score_plainly(data, count, longest, self._featurizer, self._plan, None, None, rows)
            return _NO_SEARCH.found
        states, logits = _NO_STATES, _NO_LOGITS
        if self._transformer:
            states, logits = self._transformer.read(texts)
        search, room = _NO_SEARCH, len(data) // _BYTES_PER_ASPECT
        while True:
            if query:
                search = Search(query.finds, _hashed(query.targets), logits, np.empty(room, ASPECT))
            size = score_texts(*texts, self._featurizer, self._plan, states, search, rows)
            if size <= room:
                return search.found[:size] if query else search.found
            if size > len(data):
                raise InvalidRequestError(
                    "targets: they overlap too often in this text. Send fewer."
                )
            room = size


@functools.lru_cache(64)
def _hashed(targets: tuple[str, ...]) -> Array:
    """As `Search` holds them."""
    if not targets:
        return _NO_SEARCH.targets
    listed = list_tokens(pack(targets))
    terms = np.split(listed.tokens["hash"], listed.ends[1:-1])
    if not all(map(len, terms)):
        raise InvalidRequestError("targets: each must hold a word.")
    return np.concatenate([np.append(len(term), term) for term in terms])
