"""A loaded model."""

from collections.abc import Iterable

from tonemeter.arrays import Array, as_list
from tonemeter.bundle import Bundle
from tonemeter.engine import Results, Runner
from tonemeter.prediction import Prediction

CLEAR_SCORE = 0.5  # a sentence beyond this is clearly positive or negative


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
        self.runner = Runner(bundle, name, threads)

    def __repr__(self) -> str:
        return f"<tonemeter model {self.name} {self.version}>"

    def predict(
        self, text: str | None, *, explain: bool = False, sentences: bool = False
    ) -> Prediction:
        """Score one text; `explain` adds each word's weight, and `sentences` each sentence."""
        prediction = self.runner.one(text).predictions()[0]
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
        predictions = self.runner.many(texts, per_model).predictions()
        if explain or sentences:
            for prediction, text in zip(predictions, texts, strict=True):
                self._detail(prediction, text, explain, sentences)
        return predictions

    def predict_proba(self, texts: Iterable[str | None]) -> Array:
        """An array with a row for each text and a column for each of `labels`."""
        return self.runner.probabilities(texts)

    def predict_columns(self, texts: Iterable[str | None], *, per_model: bool = False) -> Results:
        """Every answer as arrays, for tables and metrics."""
        return self.runner.many(texts, per_model)

    def _detail(self, prediction: Prediction, text: object, explain: bool, sentences: bool) -> None:
        text = text if isinstance(text, str) else ""
        if explain:
            prediction.words = self.runner.words(text)
        if sentences:
            prediction.sentences = self.runner.sentences(text)
            scores = [sentence.score for sentence in prediction.sentences]
            prediction.mixed = max(scores, default=0) >= CLEAR_SCORE and min(scores) <= -CLEAR_SCORE
