"""What every method has in common: the scikit-learn contract, on raw texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, get_args, get_type_hints

import msgspec
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from tonemeter.arrays import Array, as_builtin, as_list
from tonemeter.bundle import Bundle, Card
from tonemeter.engine import corpus
from tonemeter.errors import DataError
from tonemeter.prediction import LABELS, TWO_LABELS
from tonemeter_training.ensemble.compiler import Compiler, commonest_first
from tonemeter_training.ensemble.members import ParallelFitter
from tonemeter_training.features.views import document_frequency_of
from tonemeter_training.features.vocabulary import Matrix, Vocabulary
from tonemeter_training.features.word_lists import ignored_words
from tonemeter_training.seeding import repeatable

RUN_OPTIONS = "random_state", "n_jobs", "verbose"  # fields that are not settings


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A method. Its fields are its settings, in Python and in a recipe.

    `ignored` are words that must carry no sentiment, or .txt files that list some.
    """

    ignored: Sequence[str] = ()
    random_state: int = 0
    n_jobs: int | None = None
    verbose: bool = False

    def check_settings(self) -> None:
        kinds = get_type_hints(type(self))
        for name in (field.name for field in fields(self) if field.name not in RUN_OPTIONS):
            try:
                value = msgspec.convert(as_builtin(getattr(self, name)), kinds[name])
            except msgspec.ValidationError as error:
                choices = ", ".join(dict.fromkeys(_choices(kinds[name])))
                remedy = f" Choose from {choices}." if choices else ""
                raise DataError(f"The setting {name} is not valid: {error}.{remedy}") from None
            if type(value) in (int, float) and not value > 0:
                raise DataError(f"The setting {name} must be above zero.")

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Fit on texts of two or three classes."""
        self.check_settings()
        texts, labels = as_list(X), column_or_1d(y)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) not in (2, 3):
            raise DataError(f"Training needs two or three classes, not {len(self.classes_)}.")
        with repeatable():
            self.vocabulary_ = self._learn_vocabulary(texts)
            if self.ignored:
                self.vocabulary_ = self.vocabulary_.ignoring(ignored_words(self.ignored))
            counts = self.vocabulary_.count(texts)[0]
            self.document_frequency_ = document_frequency_of(counts)
            self._fit(texts, counts, labels)
        return self

    def predict_proba(self, X: Iterable[str]) -> Array:
        """A column for each of `classes_`; equal ones for a text on which it abstains."""
        return self.predict_members(X)[0]

    def predict(self, X: Iterable[str]) -> Array:
        choices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[choices])

    def predict_members(self, texts: Iterable[str]) -> tuple[Array, dict[str, Array]]:
        """The ensemble's probabilities, and each member's."""
        check_is_fitted(self)
        texts = as_list(texts)
        counts, is_known = self.vocabulary_.count(texts)
        keys = self.vocabulary_.keys
        if corpus.is_english(keys[commonest_first(keys, self.document_frequency_)]):
            is_known = is_known & ~np.concatenate([c.other_language for c in corpus.tokens(texts)])
        answer, members = self._predict(counts)
        for probabilities in (answer, *members.values()):
            probabilities[~is_known] = 1 / len(self.classes_)
        return answer, members

    def compile(self) -> Bundle:
        """The fitted model as a bundle, which gives the same probabilities."""
        check_is_fitted(self)
        labels = LABELS if len(self.classes_) == len(LABELS) else TWO_LABELS
        if tuple(self.classes_) != labels:
            raise DataError(f"A bundle's labels are {labels}, not {self.classes_.tolist()}.")
        compiler = Compiler(self.vocabulary_, self.document_frequency_, labels)
        with repeatable():
            return compiler.bundle(self._compile(compiler), Card(type(self).__name__))

    @property
    def _fitter(self) -> ParallelFitter:
        return ParallelFitter(self.random_state, self.n_jobs, self.verbose)

    @abstractmethod
    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary: ...

    @abstractmethod
    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None: ...

    @abstractmethod
    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        """The ensemble's and the members' probabilities, from the scikit-learn models."""

    @abstractmethod
    def _compile(self, compiler: Compiler) -> list[str]:
        """Describe the same computation, ending with the answer. Returns the members' names."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _choices(kind: Any) -> list[str]:
    """The strings of any `Literal` within a type."""
    if isinstance(kind, str):
        return [kind]
    return [choice for part in get_args(kind) for choice in _choices(part)]
