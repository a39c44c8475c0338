"""A loaded model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from tonemeter.bundle import Bundle
from tonemeter.engine.jit import Array
from tonemeter.engine.runner import Runner
from tonemeter.engine.scoring import CHOICE, CONFIDENCE, FEW_KNOWN, SCORE, SUMMARY
from tonemeter.engine.texts import as_column, as_list
from tonemeter.prediction import UNKNOWN, Prediction, Probabilities, Sentence, Sentiment, Word
from tonemeter.sentences import sentence_spans

CLEAR_SCORE = 0.5  # a sentence beyond this is clearly positive or negative
_SLICE = 1024
_ENSEMBLE = [("", 0)]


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
        self.sentiments: tuple[Sentiment, ...] = (*self.labels, UNKNOWN)  # abstaining is -1
        self.runner = Runner(bundle, threads)
        size = len(self.labels)
        self._shares = _three_shares if size == 3 else _two_shares
        self._member_starts = [
            (member, SUMMARY + size * place) for place, member in enumerate(self.members, 1)
        ]

    def __repr__(self) -> str:
        return f"<tonemeter model {self.name} {self.version}>"

    def predict(
        self, text: str | None, *, explain: bool = False, sentences: bool = False
    ) -> Prediction:
        """Score one text; `explain` adds each word's weight, and `sentences` each sentence."""
        prediction = self.prediction(self.runner.one(text).tolist()[0])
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
    ) -> list[Prediction]:
        """Score texts in order."""
        texts = as_list(texts)
        answers = self.runner.many(texts, self.runner.width(per_model))
        predictions = list(map(self.prediction, answers.tolist()))
        if explain or sentences:
            for prediction, text in zip(predictions, texts, strict=True):
                self._detail(prediction, text, explain, sentences)
        return predictions

    def predict_proba(self, texts: Iterable[str | None]) -> Array:
        """An array with a row for each text and a column for each of `labels`."""
        return self.runner.many(as_column(texts), len(self.labels))

    def predict_columns(self, texts: Iterable[str | None], *, per_model: bool = False) -> Columns:
        """Every answer as arrays, for tables and metrics."""
        answers = self.runner.many(as_column(texts), self.runner.width(per_model))
        size = len(self.labels)
        probabilities, summaries, shares = np.hsplit(answers, [size, size + SUMMARY])
        members = np.hsplit(shares, len(self.members)) if shares.shape[1] else []
        return Columns(
            choices=summaries[:, CHOICE].astype(np.int8),
            scores=summaries[:, SCORE],
            confidences=summaries[:, CONFIDENCE],
            probabilities=probabilities,
            members=dict(zip(self.members, members, strict=False)),
        )

    def words(self, text: str) -> Iterator[Word]:
        """Each word with its weight, as `explain` gives them."""
        spans, weights = self.runner.words(text)
        for (start, end), weight in zip(_items(spans), _items(weights), strict=True):
            yield Word(text[start:end], start, end, weight)

    def sentences(self, text: str) -> Iterator[Sentence]:
        """Each sentence, scored alone."""
        remaining = sentence_spans(text)
        while spans := list(islice(remaining, _SLICE)):
            parts = [text[start:end] for start, end in spans]
            answers = self.runner.many(parts, self.runner.width(per_model=False))
            for part, span, row in zip(parts, spans, answers[:, -SUMMARY:].tolist(), strict=True):
                sentiment = self.sentiments[int(row[CHOICE])]
                yield Sentence(part, *span, sentiment, row[SCORE], row[CONFIDENCE])

    def prediction(self, row: list[float]) -> Prediction:
        """What one of the runner's rows says."""
        size = len(self.labels)
        members = self._shares(row, self._member_starts) if len(row) > size + SUMMARY else None
        return Prediction(
            self.sentiments[int(row[size + CHOICE])],
            row[size + SCORE],
            row[size + CONFIDENCE],
            self._shares(row, _ENSEMBLE)[""],
            ["few_known_words"] if row[size + FEW_KNOWN] else [],
            members,
            self.name,
            self.version,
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


def _two_shares(row: list[float], starts: list[tuple[str, int]]) -> dict[str, Probabilities]:
    shares = {}
    for name, at in starts:
        shares[name] = {"negative": row[at], "positive": row[at + 1]}
    return shares


def _three_shares(row: list[float], starts: list[tuple[str, int]]) -> dict[str, Probabilities]:
    shares = {}
    for name, at in starts:
        shares[name] = {"negative": row[at], "neutral": row[at + 1], "positive": row[at + 2]}
    return shares


def _items(array: Array) -> Iterator[Any]:
    """An array's items as Python values, a few at a time, so that other threads get turns."""
    for start in range(0, len(array), _SLICE):
        yield from array[start : start + _SLICE].tolist()
