"""What every method has in common: the scikit-learn contract, on raw texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from tonemeter.arrays import Array, as_list
from tonemeter.bundle import Bundle, Card
from tonemeter.engine import corpus
from tonemeter.errors import DataError
from tonemeter.prediction import LABELS, TWO_LABELS
from tonemeter_training.ensemble.compiler import Compiler, commonest_first
from tonemeter_training.ensemble.members import ParallelFitter, repeatable
from tonemeter_training.features.views import texts_holding
from tonemeter_training.features.vocabulary import Matrix, Vocabulary


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A method. Its fields are its settings, in Python and in a recipe."""

    random_state: int = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, texts: Iterable[str], labels: Any) -> Self:
        """Fit on texts of two or three classes."""
        texts, labels = as_list(texts), column_or_1d(labels)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) not in (2, 3):
            raise DataError(f"Training needs two or three classes, not {len(self.classes_)}.")
        with repeatable():
            self.vocabulary_ = self._learn_vocabulary(texts)
            counts = self.vocabulary_.count(texts)[0]
            self.holding_ = texts_holding(counts)
            self._fit(texts, counts, labels)
        return self

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """A column for each of `classes_`; equal ones for a text on which it abstains."""
        return self.predict_members(texts)[0]

    def predict(self, texts: Iterable[str]) -> Array:
        choices = self.predict_proba(texts).argmax(axis=1)
        return np.asarray(self.classes_[choices])

    def predict_members(self, texts: Iterable[str]) -> tuple[Array, dict[str, Array]]:
        """The ensemble's probabilities, and each member's."""
        check_is_fitted(self)
        texts = as_list(texts)
        counts, is_known = self.vocabulary_.count(texts)
        keys = self.vocabulary_.keys
        if corpus.is_english(keys[commonest_first(keys, self.holding_)]):
            is_known = is_known & ~np.concatenate([c.other_language for c in corpus.tokens(texts)])
        answer, members = self._predict(counts)
        for probabilities in (answer, *members.values()):
            probabilities[~is_known] = 1 / len(self.classes_)
        return answer, members

    def compile(self, card: Card | None = None) -> Bundle:
        """The fitted model as a bundle, which gives the same probabilities."""
        check_is_fitted(self)
        labels = LABELS if len(self.classes_) == len(LABELS) else TWO_LABELS
        if tuple(self.classes_) != labels:
            raise DataError(f"A bundle's labels are {labels}, not {self.classes_.tolist()}.")
        compiler = Compiler(self.vocabulary_, self.holding_, labels)
        with repeatable():
            return compiler.bundle(self._compile(compiler), card or Card(type(self).__name__))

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
