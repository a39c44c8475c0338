"""A text as one sum of word counts for each label (Lopes et al., 2024)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from nltk.stem.porter import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.svm import LinearSVC

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.engine import word_lists
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.calibrated import CalibratedMembers, LoneMember
from tonemeter_training.ensemble.members import MemberGroup
from tonemeter_training.features import views
from tonemeter_training.features.vocabulary import Matrix, Vocabulary

_DROPPED = (ENGLISH_STOP_WORDS - set(word_lists.NEGATORS)) | {"rt", "!", "!!", "?", "??", "…"}


@dataclass(frozen=True)
class StemCounts:
    """Makes a view with a column for each label: the summed counts of a text's stems under it."""

    stems: list[str]
    of_words: dict[str, str]
    view: views.View  # from words to their stems

    def table(self, counts: Matrix, labels: Array) -> Array:
        """How often each stem occurs under each label."""
        rows = self.view.transform(counts)
        return np.column_stack([rows[labels == label].sum(axis=0) for label in np.unique(labels)])

    def __call__(self, counts: Matrix, labels: Array) -> views.View:
        table = self.table(counts, labels)
        spread = (self.view.transform(counts) @ table).std() or 1.0  # solvers want values near 1
        return replace(self.view, projection=self.view.projection @ table / spread)


@dataclass(kw_only=True, eq=False, repr=False)
class FrequencyClassifier(LoneMember):
    """Logistic regression or an SVM on the sums. Without `emoticons`, those are dropped too."""

    learner: Literal["lr", "svm"] = "lr"
    emoticons: bool = True
    max_features: int = 500_000

    def _learn_vocabulary(self, texts: list[str]) -> Vocabulary:
        return Vocabulary.learn(texts, FeatureSettings(), max_features=self.max_features)

    def _fit(self, texts: list[str], counts: Matrix, labels: Array) -> None:
        self.stem_counts_ = self._stem_counts()
        self.table_ = self.stem_counts_.table(counts, labels)
        learner = learners.multinomial(100.0) if self.learner == "lr" else LinearSVC(dual=False)
        group = MemberGroup(self.stem_counts_, {self.learner: learner})
        self.members_, _ = CalibratedMembers.fit(self._fitter, [group], texts, counts, labels)

    def _stem_counts(self) -> StemCounts:
        dropped = _DROPPED if self.emoticons else _DROPPED | set(word_lists.EMOTICONS.values())
        stemmer, words = PorterStemmer(), self.vocabulary_.words
        kept = [place for place, word in enumerate(words) if word not in dropped]
        of_words = {words[place]: stemmer.stem(words[place]) for place in kept}
        stems, columns = np.unique(np.array([*of_words.values()], object), return_inverse=True)
        to_stems = Matrix((np.ones(len(kept)), (kept, columns)), shape=(len(words), len(stems)))
        return StemCounts(
            stems.tolist(), of_words, views.of_words(self.vocabulary_, to_stems, norm="none")
        )

    def sums(self, texts: list[str]) -> Array:
        """Each text's features: for each label, the summed counts of its stems."""
        rows = self.stem_counts_.view.transform(self.vocabulary_.count(texts)[0])
        return np.asarray(rows @ self.table_)
