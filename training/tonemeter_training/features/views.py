"""Views: the forms in which members see a text. Each compiles to one block, losing nothing.

A view weighs some features' counts, scales them and normalises the row, as the engine does. It
may then project the row: onto stems, character n-grams or word vectors. A projection is linear, so
it is multiplied into the member's weights and costs nothing when serving.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from tonemeter.arrays import Array
from tonemeter.bundle.graph import Kind, Norm, Weighting
from tonemeter.engine import corpus
from tonemeter_training.features.vocabulary import Matrix, Vocabulary

Kinds = tuple[Kind, Kind]
WORDS: Kinds = Kind.WORD, Kind.NEGATED
NGRAMS: Kinds = Kind.WORD, Kind.TRIGRAM

# Gives each column's scale, from the counts and labels of the rows being fitted.
Scaling = Callable[[Matrix, Array], Array]


def as_stored(numbers: Array) -> Array:
    """Round to what a bundle holds, so that whatever is fitted next sees what will be served."""
    return numbers.astype(np.float16).astype(numbers.dtype)


def document_frequency_of(counts: Matrix) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def unscaled(counts: Matrix, labels: Array) -> Array:
    return np.ones(counts.shape[1])


def idf(counts: Matrix, labels: Array) -> Array:
    """scikit-learn's smoothed inverse document frequency, and zero for what no text holds."""
    document_frequency = document_frequency_of(counts)
    return np.where(
        document_frequency, 1 + np.log((1 + counts.shape[0]) / (1 + document_frequency)), 0
    )


def naive_bayes(counts: Matrix, labels: Array, power: float = 1.0) -> Array:
    """How unevenly the classes hold a feature: for two, the size of NBSVM's log-count ratio."""
    document_frequency = np.array(
        [document_frequency_of(counts[labels == label]) for label in np.unique(labels)]
    )
    # Classes are brought to one size first, or smoothing alone would set rare features apart.
    sizes = document_frequency.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(
        np.ptp(np.log1p(document_frequency * (sizes.mean() / sizes)), axis=0) ** power
    )


@dataclass(frozen=True, eq=False)
class View:
    kinds: Kinds
    columns: slice
    weighting: Weighting
    norm: Norm
    scales: Array
    projection: Any = None  # dense or sparse, with a row for each of `columns`

    @property
    def width(self) -> int:
        return len(self.scales) if self.projection is None else int(self.projection.shape[1])

    def transform(self, counts: Matrix) -> Any:
        seen = select(counts, self.columns)
        values = corpus.term_frequencies(seen.data, self.weighting) * self.scales[seen.indices]
        rows = Matrix((values, seen.indices, seen.indptr), shape=seen.shape)
        if self.norm != "none" and min(rows.shape):
            rows = normalize(rows, self.norm, copy=False)
        return rows if self.projection is None else rows @ self.projection

    def unproject(self, weights: Array) -> Array:
        """A member's first weights, with a row for each feature."""
        return weights if self.projection is None else np.asarray(self.projection @ weights)


# Makes a view from the counts and labels of the rows being fitted, and from no others.
ViewMaker = Callable[[Matrix, Array], View]


def select(counts: Matrix, columns: slice) -> Matrix:
    return counts if columns == slice(0, counts.shape[1]) else counts[:, columns]


def scaled(
    vocabulary: Vocabulary, kinds: Kinds, weighting: Weighting, norm: Norm, scaling: Scaling
) -> ViewMaker:
    """Makes a view of the features themselves."""
    columns = vocabulary.columns(*kinds)

    def make(counts: Matrix, labels: Array) -> View:
        scales = as_stored(scaling(select(counts, columns), labels).astype(np.float32))
        return View(kinds, columns, weighting, norm, scales)

    return make


def fixed(view: View) -> ViewMaker:
    """Makes a view that owes nothing to the labels, and so is fitted once."""
    return lambda counts, labels: view


def of_words(
    vocabulary: Vocabulary, vectors: Any, weighting: Weighting = "count", norm: Norm = "l1"
) -> View:
    """A text's words' vectors, by default their mean. Negated words have columns of their own."""
    columns = vocabulary.columns(*WORDS)
    parts = [form[columns] @ vectors for form in vocabulary.forms]
    projection = np.hstack(parts) if len(parts) > 1 else parts[0]
    return View(
        WORDS, columns, weighting, norm, np.ones(projection.shape[0], np.float32), projection
    )


@dataclass(frozen=True)
class CharNgrams:
    """Makes a view of character n-grams: a known word stands for all of its own.

    Each word is scaled by its vector's length, so a row's norm is exact when no two words of the
    text share one.
    """

    columns: slice
    holds: Matrix  # from features to character n-grams; negated words have their own
    scaling: Scaling

    @classmethod
    def of(cls, vocabulary: Vocabulary, scaling: Scaling) -> "CharNgrams":
        char_ngrams = vocabulary.word_char_ngrams()
        columns = vocabulary.columns(Kind.CHAR_NGRAM, Kind.NEGATED)
        own = sparse.eye_array(len(vocabulary.keys), char_ngrams.shape[1], dtype=np.float32)
        plain, *negated = (form @ char_ngrams for form in vocabulary.forms)
        holds = sparse.hstack([own + plain, *negated], format="csr")[columns]
        return cls(columns, narrow_indices(holds), scaling)

    def __call__(self, counts: Matrix, labels: Array) -> View:
        weights = self.scaling(select(counts, self.columns) @ self.holds, labels)
        vectors = self.holds @ sparse.diags_array(weights.astype(np.float32))
        lengths = as_stored(sparse.linalg.norm(vectors, axis=1))
        projection = narrow_indices(normalize(vectors)) if vectors.shape[1] else vectors
        return View((Kind.CHAR_NGRAM, Kind.NEGATED), self.columns, "log", "l2", lengths, projection)


def narrow_indices(matrix: Any) -> Matrix:
    """liblinear takes 32-bit indices only."""
    matrix = Matrix(matrix)
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix
