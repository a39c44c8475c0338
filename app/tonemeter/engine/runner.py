"""The engine as Python calls it: texts in, and arrays out."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tonemeter.bundle import Bundle
from tonemeter.engine.explain import weigh_words
from tonemeter.engine.features import make_reader
from tonemeter.engine.jit import Array
from tonemeter.engine.machine import realigned
from tonemeter.engine.plan import make_plan
from tonemeter.engine.scoring import SUMMARY, score_texts
from tonemeter.engine.texts import as_list, pack, pack_one

CHUNK_CHARACTERS = 400_000  # about this much is packed at a time, so that it stays in the cache
_FEW_TEXTS = 16


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    """Gives answers as rows, laid out as `scoring` says. A row's width decides what it holds."""

    def __init__(self, bundle: Bundle, threads: int | None) -> None:
        graph = bundle.graph
        self._threads = threads
        self._reader = make_reader(graph.reading, bundle.arrays["keys"])
        self._plan = make_plan(graph, bundle.arrays)
        self._narrow = len(graph.labels) + SUMMARY
        self._wide = self._narrow + len(graph.labels) * len(graph.members)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._reader = self._reader._replace(buckets=realigned(self._reader.buckets))
        self._plan = self._plan._replace(numbers=realigned(self._plan.numbers))

    def width(self, per_model: bool) -> int:
        """That of a row with a summary, and perhaps the members."""
        return self._wide if per_model else self._narrow

    def one(self, text: str | None) -> Array:
        """One row that holds everything."""
        answers = np.empty((1, self._wide))
        data, count, longest = pack_one(text)
        score_texts(data, count, longest, self._reader, self._plan, answers)
        return answers

    def many(self, texts: Sequence[Any], width: int) -> Array:
        answers, size = np.empty((len(texts), width)), _chunk_size(texts)
        if len(texts) <= size:
            score_texts(*pack(texts), self._reader, self._plan, answers)
            return answers

        def score(start: int) -> None:
            chunk = slice(start, start + size)
            score_texts(*pack(texts[chunk]), self._reader, self._plan, answers[chunk])

        starts, threads = range(0, len(texts), size), self._threads or available_cores()
        with ThreadPoolExecutor(threads) as pool:
            list((pool.map if threads > 1 else map)(score, starts))
        return answers

    def words(self, text: str) -> tuple[Array, Array]:
        """Each word's start and end in code points, and its weight."""
        data, _, length = pack_one(text)
        return weigh_words(data, length, self._reader, self._plan)


def _chunk_size(texts: Sequence[Any]) -> int:
    if len(texts) <= _FEW_TEXTS:
        return _FEW_TEXTS
    sample = as_list(texts[:: len(texts) // 8 + 1])
    characters = sum(len(text) for text in sample if isinstance(text, str))
    return 1 + CHUNK_CHARACTERS * len(sample) // (characters + 16 * len(sample))
