"""One model on word n-grams: logistic regression, an SVM, Naive Bayes or maximum entropy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from sklearn.naive_bayes import MultinomialNB

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import Kind
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.calibrated import CalibratedMembers, HeldOut, LoneMember
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.members import MemberGroup
from tonemeter_training.features import views
from tonemeter_training.features.vocabulary import Matrix, Vocabulary

LearnerName = Literal["lr", "svm", "nb", "maxent"]
Features = Literal["nb-weighted", "tfidf", "presence"]

_OWN_FEATURES: dict[LearnerName, Features] = {"nb": "presence", "maxent": "presence"}
_OWN_C = {"lr": 2.0, "svm": 0.4, "maxent": 0.3}


@dataclass(kw_only=True, eq=False, repr=False)
class NgramMethod(TextClassifier):
    """The settings and members that single models and the combiner share.

    `features` and `c` default to what suits each learner. `letters_only` drops every token that
    is not a plain word.
    """

    ngrams: Literal["unigram", "bigram", "both"] = "both"
    features: Features | None = None
    c: float | None = None
    negation: bool = True
    letters_only: bool = False
    max_features: int = 500_000
    balanced: bool = False

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        settings = FeatureSettings(
            order=1 if self.ngrams == "unigram" else 2, negation=self.negation
        )
        keep = _is_plain_word if self.letters_only else None
        return Vocabulary.learn(texts, settings, max_features=self.max_features, keep=keep)

    def _fit_members(
        self, names: Sequence[LearnerName], texts: list[str], counts: Matrix, labels: Array
    ) -> HeldOut:
        groups: dict[Features, MemberGroup] = {}
        for name in names:
            features = self.features or _OWN_FEATURES.get(name, "nb-weighted")
            group = groups.setdefault(features, MemberGroup(self._view(features), {}))
            group.learners[name] = self._learner(name)
        self.members_, held_out = CalibratedMembers.fit(
            self._fitter, list(groups.values()), texts, counts, labels, self.balanced
        )
        return held_out

    def _view(self, features: Features) -> views.ViewMaker:
        kinds = (Kind.BIGRAM, Kind.BIGRAM) if self.ngrams == "bigram" else views.NGRAMS
        view = partial(views.scaled, self.vocabulary_, kinds)
        if features == "tfidf":
            return view("count", "l2", views.idf)
        if features == "presence":
            return view("presence", "none", views.unscaled)
        return view("presence", "l2", views.naive_bayes)

    def _learner(self, name: LearnerName) -> learners.Learner:
        if name == "nb":
            return MultinomialNB(alpha=1.0)
        make = {"lr": learners.logistic, "svm": learners.svm, "maxent": learners.multinomial}[name]
        return make(self.c or _OWN_C[name], self.balanced)


@dataclass(kw_only=True, eq=False, repr=False)
class NgramClassifier(NgramMethod, LoneMember):
    """One calibrated model on the unigrams of a text, its bigrams, or both."""

    learner: LearnerName = "lr"

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        self._fit_members([self.learner], texts, counts, labels)


def _is_plain_word(token: str) -> bool:
    return token[0].isalpha()
