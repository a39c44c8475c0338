"""A loaded model."""

from collections.abc import Iterable, Sequence
from typing import Any

from tonemeter.arrays import Array, as_builtin, as_list
from tonemeter.bundle import Bundle
from tonemeter.engine import Query, Results, Runner
from tonemeter.errors import AspectsUnsupportedError
from tonemeter.prediction import Prediction, is_mixed

_FOUND = Query()


class Model:
    """Scores texts. It is safe to share between threads, and can be pickled for another process.

    A missing or empty text gives `unknown`.
    """

    def __init__(self, bundle: Bundle, name: str, threads: int | None = None) -> None:
        self.name, self.bundle, self._threads = name, bundle, threads
        self.version, self.card = bundle.version, bundle.card
        self.labels, self.members = bundle.labels, bundle.members
        self.gives_aspects = bundle.gives_aspects
        self.is_slow = bundle.graph.transformer is not None
        self.runner = Runner(bundle, name, threads)
        self.reads_only_english = self.runner.is_english

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Model, (self.bundle, self.name, self._threads)

    def __repr__(self) -> str:
        return f"<tonemeter model {self.name} {self.version}>"

    def predict(
        self,
        text: str | None,
        *,
        explain: bool = False,
        sentences: bool = False,
        aspects: bool = False,
        targets: Sequence[str] = (),
    ) -> Prediction:
        """Score one text. `Details` says what the options add."""
        if aspects or targets:
            results = self.runner.score([text], True, self._query(aspects, targets))
            [prediction] = results.predictions()
        else:
            prediction = self.runner.predict(text)
        if explain or sentences:
            self._detail(prediction, text, explain, sentences)
        return prediction

    def predict_batch(
        self,
        texts: Iterable[str | None],
        *,
        explain: bool = False,
        sentences: bool = False,
        aspects: bool = False,
        targets: Sequence[str] = (),
        per_model: bool = True,
    ) -> list[Prediction]:
        """Score texts in order."""
        texts = as_list(texts)
        results = self.predict_columns(texts, per_model=per_model, aspects=aspects, targets=targets)
        return self.detailed(results, texts, explain, sentences)

    def predict_proba(self, texts: Iterable[str | None]) -> Array:
        """An array with a row for each text and a column for each of `labels`."""
        return self.runner.probabilities(texts)

    def predict_columns(
        self,
        texts: Iterable[str | None],
        *,
        per_model: bool = False,
        aspects: bool = False,
        targets: Sequence[str] = (),
    ) -> Results:
        """Every answer as arrays, for tables and metrics."""
        return self.runner.score(texts, per_model, self._query(aspects, targets))

    def detailed(
        self, results: Results, texts: Sequence[object], explain: bool, sentences: bool
    ) -> list[Prediction]:
        """Some texts' results, with their words and sentences if those are wanted."""
        predictions = results.predictions()
        if explain or sentences:
            for prediction, text in zip(predictions, texts, strict=True):
                self._detail(prediction, text, explain, sentences)
        return predictions

    def _query(self, aspects: bool, targets: Sequence[str]) -> Query | None:
        if not aspects and not targets:
            return None
        if not self.gives_aspects:
            raise AspectsUnsupportedError(f"{self.name} gives no aspects. Use general or precise.")
        return Query(bool(aspects), tuple(as_list(targets))) if targets else _FOUND

    def _detail(self, answer: Prediction, text: Any, explain: bool, sentences: bool) -> None:
        text = as_builtin(text) or ""
        if explain:
            answer.words = self.runner.words(text)
        if sentences:
            answer.sentences = self.runner.sentences(text)
            answer.mixed = answer.mixed or is_mixed(answer.sentences)
