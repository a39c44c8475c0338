"""A linear student of a transformer: the method of the shipped `general` model.

Two ridge regressions learn how polar and how neutral the teacher found each text. One reads
n-grams as well as what is known of each word beforehand; the other reads that knowledge alone,
which carries to words and subjects that the training texts lack. A logistic regression joins them.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import Ridge

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter_training.distillation.examples import prepare
from tonemeter_training.distillation.teacher import Priors, Ratings, read_words
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.compiler import Compiler
from tonemeter_training.ensemble.members import enough_of
from tonemeter_training.ensemble.splits import folds
from tonemeter_training.features import views
from tonemeter_training.features.vocabulary import Matrix, Vocabulary

FEATURES = FeatureSettings(order=2, negation=True, contrast=True)
LONG_TEXT = 16.0  # a row's sum, about the root of its number of features, from which it is long

# The inputs that each head reads: two from each member, and then the text's shortness.
_HEADS = {"ngrams": [0, 1, 4], "lexicon": [2, 3, 4], "student": [0, 1, 2, 3, 4]}
_LATIN_OR_SYMBOL = re.compile(r"(?:[ -\u036f]|\W)+")


@dataclass(kw_only=True, eq=False, repr=False)
class DistilledClassifier(TextClassifier):
    """`ratings` holds the teacher's opinions of the texts; without it, their labels are taught.

    Words in the `ignored` files are known but carry no weight, alone or in a bigram.
    """

    ratings: Path | None = None
    lexicons: tuple[Path, ...] = ()
    ignored: tuple[Path, ...] = ()
    alpha: float = 2.0
    max_features: int = 300_000

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        self.priors_ = Priors(self.lexicons)
        listed = {word for path in self.ignored for word in read_words(path)}
        self.ignored_ = listed | {word + "'s" for word in listed}

        def keep(word: str) -> bool:
            return word not in self.ignored_ and bool(_LATIN_OR_SYMBOL.fullmatch(word))

        seen = Vocabulary.learn(texts, FEATURES, max_features=self.max_features, keep=keep)
        return seen.with_words([*self.priors_.words, *sorted(listed)])

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        examples = prepare(
            texts, labels, Ratings(self.ratings), self.priors_.ratings, self.random_state
        )
        counts = self.vocabulary_.count(examples.texts)[0]
        self.view_, self.views_ = self._views(counts[examples.whole])
        splits = enough_of(folds(texts, labels, 5, self.random_state))
        held_out = [np.isin(examples.origins, test) for _, test in splits]
        taught = [np.ones(len(examples.texts), bool), *(~rows for rows in held_out)]
        tests = [rows & examples.whole for rows in held_out]
        calls = [(counts[rows], examples.logits[rows], examples.weights[rows]) for rows in taught]
        self.members_, *others = self._fitter.run("Members", self._regress, calls, counts.nnz)
        inputs = np.vstack([self._inputs(m, counts[t]) for m, t in zip(others, tests, strict=True)])
        rows = np.concatenate([np.flatnonzero(test) for test in tests])
        self.heads_ = {
            name: self._head(inputs[:, columns], examples.logits[rows], examples.weights[rows])
            for name, columns in _HEADS.items()
        }

    def _views(self, counts: Matrix) -> tuple[views.View, dict[str, views.View]]:
        """The rows that both members read, and each member's projection of them."""
        vocabulary = self.vocabulary_
        is_ignored = np.array([word in self.ignored_ for word in vocabulary.words], np.float32)
        rarity = 1 + np.log((1 + counts.shape[0]) / (3 + views.texts_holding(counts)))
        scales = np.sqrt(rarity.clip(1)) * (1 - sum(form @ is_ignored for form in vocabulary.forms))
        stored = views.as_stored(scales.astype(np.float32))
        view = views.View(views.NGRAMS, slice(0, counts.shape[1]), "log", "l2", stored)
        priors = self.priors_.features(vocabulary.words)
        known = np.hstack([form @ priors for form in vocabulary.forms])
        both = sparse.hstack([sparse.eye_array(len(known), dtype=np.float32), Matrix(known)], "csr")
        return view, {
            "ngrams": replace(view, projection=both),
            "lexicon": replace(view, projection=known),
        }

    def _regress(self, counts: Matrix, logits: Array, weights: Array) -> dict[str, Ridge]:
        neutrality = expit(logits[:, 1])
        polarity = np.tanh(logits[:, 0] / 2) * (1 - neutrality)  # P(positive) - P(negative)
        targets = np.column_stack([polarity, neutrality])
        return {
            name: Ridge(self.alpha, solver="lsqr", tol=1e-5).fit(
                view.transform(counts), targets, weights
            )
            for name, view in self.views_.items()
        }

    def _inputs(self, members: dict[str, Ridge], counts: Matrix) -> Array:
        margins = [
            members[name].predict(view.transform(counts)) for name, view in self.views_.items()
        ]
        shortness = np.maximum(0, 1 - self.view_.transform(counts).sum(axis=1) / LONG_TEXT)
        return np.column_stack([*margins, shortness]).astype(np.float64)

    def _head(self, inputs: Array, logits: Array, weights: Array) -> learners.Learner:
        """Fit to the teacher's probabilities: each row once for each class, weighed by them."""
        positive, neutral = expit(logits.T)
        probabilities = [(1 - neutral) * (1 - positive), neutral, (1 - neutral) * positive]
        probabilities = probabilities if len(self.classes_) == 3 else probabilities[::2]
        rows, classes = (
            np.vstack([inputs] * len(probabilities)),
            np.repeat(self.classes_, len(inputs)),
        )
        return learners.multinomial(10.0).fit(
            rows, classes, (weights * np.array(probabilities)).ravel()
        )

    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        inputs = self._inputs(self.members_, counts)
        probabilities = {
            name: self.heads_[name].predict_proba(inputs[:, at]) for name, at in _HEADS.items()
        }
        return probabilities.pop("student"), probabilities

    def _compile(self, compiler: Compiler) -> list[str]:
        margins = [
            compiler.read(f"{name}.first", self.views_[name], *learners.first_layer(ridge))
            for name, ridge in self.members_.items()
        ]
        slope = np.full((self.view_.width, 1), -1 / LONG_TEXT)
        shortness = compiler.read("shortness", self.view_, slope, np.ones(1), rectified=True)
        for name, margin in zip(self.members_, margins, strict=True):
            compiler.logistic(name, [margin, shortness], self.heads_[name])
        compiler.logistic("student", [*margins, shortness], self.heads_["student"])
        return list(self.members_)
