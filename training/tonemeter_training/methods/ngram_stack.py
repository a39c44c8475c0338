"""Linear members on several views of a text, stacked by logistic regression on their margins.

Each view of n-grams has a firmly and a lightly penalised SVM. The stack weighs the two, which
tunes the penalty to the data with no search.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter_training.ensemble.calibrated import CalibratedMembers
from tonemeter_training.ensemble.classifier import TextClassifier
from tonemeter_training.ensemble.compiler import Compiler
from tonemeter_training.ensemble.learners import Learner, calibrate, svm
from tonemeter_training.ensemble.members import MemberGroup
from tonemeter_training.features import views
from tonemeter_training.features.opinions import opinionated_words, word_opinions
from tonemeter_training.features.vocabulary import Matrix, Vocabulary


@dataclass(kw_only=True, eq=False, repr=False)
class NgramStackClassifier(TextClassifier):
    """Word 1-3-grams and character 2-5-grams. `balanced` weighs the classes equally.

    With `english`, a further member reads built-in, model-labelled opinions of English words,
    which helps most on small sets and new subjects.
    """

    max_features: int = 1_000_000
    balanced: bool = False
    english: bool = True

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        settings = FeatureSettings(
            order=3, negation=True, contrast=True, char_ngrams=True, emphasis=True
        )
        seen = Vocabulary.learn(texts, settings, max_features=self.max_features)
        return seen.with_words(opinionated_words()) if self.english else seen

    def _svms(self, name: str, firm: float, light: float) -> dict[str, Learner]:
        return {
            f"{name}_firm": svm(firm, self.balanced),
            f"{name}_light": svm(light, self.balanced),
        }

    def _nbsvm(self) -> MemberGroup:
        view = views.scaled(self.vocabulary_, views.NGRAMS, "presence", "l2", views.naive_bayes)
        return MemberGroup(view, self._svms("nbsvm", 0.15, 2.0))

    def _char_svm(self) -> MemberGroup:
        view = views.CharNgrams.of(self.vocabulary_, partial(views.naive_bayes, power=0.5))
        return MemberGroup(view, self._svms("char_svm", 0.1, 0.4))

    def _groups(self) -> list[MemberGroup]:
        tfidf = views.scaled(self.vocabulary_, views.NGRAMS, "log", "l2", views.idf)
        learners = self._svms("tfidf_svm", 0.15, 2.0) | {"tfidf_nb": MultinomialNB(alpha=0.2)}
        groups = [self._nbsvm(), MemberGroup(tfidf, learners), self._char_svm()]
        if self.english:
            opinions = word_opinions(self.vocabulary_.words)
            view = views.fixed(views.of_words(self.vocabulary_, opinions, "log", "l2"))
            groups.append(MemberGroup(view, {"lexicon_svm": svm(0.1, self.balanced)}))
        return groups

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        self.members_, self.held_out_ = CalibratedMembers.fit(
            self._fitter, self._groups(), texts, counts, labels, self.balanced
        )
        rows, margins = self.held_out_
        self.stack_ = calibrate(np.hstack(list(margins.values())), labels[rows], self.balanced)

    def _predict(self, counts: Matrix) -> tuple[Array, dict[str, Array]]:
        margins = self.members_.margins(counts)
        answer = self.stack_.predict_proba(np.hstack(list(margins.values())))
        return answer, self.members_.probabilities(margins)

    def _compile(self, compiler: Compiler) -> list[str]:
        compiler.logistic("stack", self.members_.compile(compiler), self.stack_)
        return list(self.members_.members)
