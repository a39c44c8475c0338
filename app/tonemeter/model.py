"""A loaded model."""

from collections.abc import Iterable
from typing import Unpack

from tonemeter.arrays import Array, as_list
from tonemeter.bundle import Bundle
from tonemeter.engine import Results, Runner
from tonemeter.prediction import Details, Prediction

CLEAR_SCORE = 0.5  # a sentence beyond this is clearly positive or negative


class Model:
    """Scores texts. It is safe to share between threads, and can be pickled for another process.

    A missing or empty text gives `unknown`.
    """

    def __init__(self, bundle: Bundle, name: str, threads: int | None = None) -> None:
        self.name, self.bundle, self._threads = name, bundle, threads
        self.version, self.card = bundle.version, bundle.card
        self.labels, self.members = bundle.labels, bundle.members
        self.runner = Runner(bundle, name, threads)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Model, (self.bundle, self.name, self._threads)

    def __repr__(self) -> str:
        return f"<tonemeter model {self.name} {self.version}>"

    def predict(self, text: str | None, **details: Unpack[Details]) -> Prediction:
        """Score one text; `explain` adds each word's weight, and `sentences` each sentence."""
        prediction = self.runner.predict(text)
        if details:
            self._detail(prediction, text, **details)
        return prediction

    def predict_batch(
        self, texts: Iterable[str | None], *, per_model: bool = True, **details: Unpack[Details]
    ) -> list[Prediction]:
        """Score texts in order."""
        texts = as_list(texts)
        predictions = self.runner.many(texts, per_model).predictions()
        if details:
            for prediction, text in zip(predictions, texts, strict=True):
                self._detail(prediction, text, **details)
        return predictions

    def predict_proba(self, texts: Iterable[str | None]) -> Array:
        """An array with a row for each text and a column for each of `labels`."""
        return self.runner.probabilities(texts)

    def predict_columns(self, texts: Iterable[str | None], *, per_model: bool = False) -> Results:
        """Every answer as arrays, for tables and metrics."""
        return self.runner.many(texts, per_model)

    def _detail(
        self, answer: Prediction, text: object, explain: bool = False, sentences: bool = False
    ) -> None:
        text = text if isinstance(text, str) else ""
        if explain:
            answer.words = self.runner.words(text)
        if sentences:
            answer.sentences = self.runner.sentences(text)
            scores = [sentence.score for sentence in answer.sentences]
            answer.mixed = max(scores, default=0) >= CLEAR_SCORE and min(scores) <= -CLEAR_SCORE
