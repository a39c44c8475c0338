"""A loaded model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from tonemeter.bundle import Bundle
from tonemeter.engine.explain import weigh_words
from tonemeter.engine.features import make_reader
from tonemeter.engine.jit import Array
from tonemeter.engine.plan import make_plan
from tonemeter.engine.scoring import (
    CHOICE,
    CONFIDENCE,
    FEW_KNOWN,
    PROBABILITIES,
    SCORE,
    score_texts,
)
from tonemeter.engine.texts import as_column, as_list, pack, pack_one
from tonemeter.prediction import UNKNOWN, Prediction, Probabilities, Sentence, Sentiment, Word
from tonemeter.sentences import sentence_spans

CLEAR_SCORE = 0.5  # a sentence beyond this is clearly positive or negative
CHUNK_CHARACTERS = 400_000  # about this much is packed at a time, so that it stays in the cache
_FEW_TEXTS = 16
_SLICE = 1024


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Columns:
    """Answers for many texts. A choice is a place in the model's `labels`, or -1 for `unknown`."""

    choices: Array
    scores: Array
    confidences: Array
    probabilities: Array
    members: dict[str, Array]


class Model:
    """Scores texts. It is safe to share between threads, and can be pickled for another process.

    A missing or empty text gives `unknown`.
    """

    def __init__(self, bundle: Bundle, name: str, threads: int | None = None) -> None:
        self.name = name
        self.version = bundle.version
        self.labels = bundle.graph.labels
        self.members = bundle.graph.members
        self.card = bundle.card
        self.threads = threads
        self._reader = make_reader(bundle.graph.reading, bundle.arrays["keys"])
        self._plan = make_plan(bundle.graph, bundle.arrays)
        self._sentiments: tuple[Sentiment, ...] = (*self.labels, UNKNOWN)  # abstaining is -1
        size = len(self.labels)
        self._shares = _three_shares if size == 3 else _two_shares
        self._narrow = PROBABILITIES + size
        self._wide = self._narrow + size * len(self.members)
        self._member_starts = list(
            zip(self.members, range(self._narrow, self._wide, size), strict=True)
        )

    def __repr__(self) -> str:
        return f"<tonemeter model {self.name} {self.version}>"

    def predict(
        self, text: str | None, *, explain: bool = False, sentences: bool = False
    ) -> Prediction:
        """Score one text; `explain` adds each word's weight, and `sentences` each sentence."""
        answer = np.empty((1, self._wide))
        score_texts(*pack_one(text), self._reader, self._plan, answer)
        prediction = self._prediction(answer.tolist()[0], self.name, self.version)
        if explain or sentences:
            self._detail(prediction, text, explain, sentences)
        return prediction

    def predict_batch(
        self,
        texts: Iterable[str | None],
        *,
        explain: bool = False,
        sentences: bool = False,
        per_model: bool = True,
        named: bool = True,
    ) -> list[Prediction]:
        """Score texts in order. Without `named`, `model` and `version` are left out of each."""
        texts = as_list(texts)
        name, version = (self.name, self.version) if named else (None, None)
        answers = self._score(texts, self._wide if per_model else self._narrow).tolist()
        predictions = [self._prediction(answer, name, version) for answer in answers]
        if explain or sentences:
            for prediction, text in zip(predictions, texts, strict=True):
                self._detail(prediction, text, explain, sentences)
        return predictions

    def predict_proba(self, texts: Iterable[str | None]) -> Array:
        """An array with a row for each text and a column for each of `labels`."""
        return self._score(as_column(texts), self._narrow)[:, PROBABILITIES:].copy()

    def predict_columns(self, texts: Iterable[str | None], *, per_model: bool = False) -> Columns:
        """Every answer as arrays, for tables and metrics."""
        answers = self._score(as_column(texts), self._wide if per_model else self._narrow)
        return Columns(
            choices=answers[:, CHOICE].astype(np.int8),
            scores=answers[:, SCORE],
            confidences=answers[:, CONFIDENCE],
            probabilities=answers[:, PROBABILITIES : self._narrow],
            members={
                member: answers[:, start : start + len(self.labels)]
                for member, start in self._member_starts
                if per_model
            },
        )

    def words(self, text: str) -> Iterator[Word]:
        """Each word with its weight, as `explain` gives them."""
        data, _, length = pack_one(text)
        spans, weights = weigh_words(data, length, self._reader, self._plan)
        for (start, end), weight in zip(_items(spans), _items(weights), strict=True):
            yield Word(text[start:end], start, end, weight)

    def sentences(self, text: str) -> Iterator[Sentence]:
        """Each sentence, scored alone."""
        remaining = sentence_spans(text)
        while spans := list(islice(remaining, _SLICE)):
            parts = [text[start:end] for start, end in spans]
            answers = self._score(parts, self._narrow).tolist()
            for part, span, row in zip(parts, spans, answers, strict=True):
                sentiment = self._sentiments[int(row[CHOICE])]
                yield Sentence(part, *span, sentiment, row[SCORE], row[CONFIDENCE])

    def _score(self, texts: Sequence[Any], width: int) -> Array:
        answers = np.empty((len(texts), width))
        size = _chunk_size(texts)
        if len(texts) <= size:
            score_texts(*pack(texts), self._reader, self._plan, answers)
            return answers

        def score(start: int) -> None:
            chunk = slice(start, start + size)
            score_texts(*pack(texts[chunk]), self._reader, self._plan, answers[chunk])

        starts, threads = range(0, len(texts), size), self.threads or available_cores()
        with ThreadPoolExecutor(threads) as pool:
            list((pool.map if threads > 1 else map)(score, starts))
        return answers

    def _prediction(self, row: list[float], name: str | None, version: str | None) -> Prediction:
        shares, members = self._shares, None
        if len(row) > self._narrow:
            members = {}
            for member, start in self._member_starts:  # a comprehension would cost a call
                members[member] = shares(row, start)
        return Prediction(
            self._sentiments[int(row[CHOICE])],
            row[SCORE],
            row[CONFIDENCE],
            shares(row, PROBABILITIES),
            ["few_known_words"] if row[FEW_KNOWN] else [],
            members,
            name,
            version,
        )

    def _detail(self, prediction: Prediction, text: Any, explain: bool, sentences: bool) -> None:
        text = text if isinstance(text, str) else ""
        if explain:
            prediction.words = list(self.words(text))
        if sentences:
            prediction.sentences = list(self.sentences(text))
            prediction.mixed = is_mixed([sentence.score for sentence in prediction.sentences])


def is_mixed(scores: Sequence[float]) -> bool:
    """Whether some of a text's sentences are clearly positive, and others clearly negative."""
    return max(scores, default=0) >= CLEAR_SCORE and min(scores) <= -CLEAR_SCORE


def _two_shares(row: list[float], at: int) -> Probabilities:
    return {"negative": row[at], "positive": row[at + 1]}


def _three_shares(row: list[float], at: int) -> Probabilities:
    return {"negative": row[at], "neutral": row[at + 1], "positive": row[at + 2]}


def _chunk_size(texts: Sequence[Any]) -> int:
    if len(texts) <= _FEW_TEXTS:
        return _FEW_TEXTS
    sample = as_list(texts[:: len(texts) // 8 + 1])
    characters = sum(len(text) for text in sample if isinstance(text, str))
    return 1 + CHUNK_CHARACTERS * len(sample) // (characters + 16 * len(sample))


def _items(array: Array) -> Iterator[Any]:
    """An array's items as Python values, a few at a time, so that other threads get turns."""
    for start in range(0, len(array), _SLICE):
        yield from array[start : start + _SLICE].tolist()
