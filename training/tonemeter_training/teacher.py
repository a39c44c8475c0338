"""What a teacher model and lexicons know, read from the files that a recipe names."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from tonemeter.engine.jit import Array
from tonemeter_training.vocabulary import tokenized

_STRONG_RATING = 1.5
_EMBEDDING_DIMENSIONS = 32


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("# ")]


def read_words(path: Path) -> set[str]:
    return {word for line in _lines(path) for word in line.split()}


def read_lexicon(path: Path) -> dict[str, float]:
    """Ratings from -4 to 4, for the entries that read as one word, emoji or known emoticon."""
    entries, ratings = zip(*(line.split("\t")[:2] for line in _lines(path)), strict=True)
    rated = zip(entries, tokenized(entries), ratings, strict=True)
    return {entry: float(rating) for entry, tokens, rating in rated if tokens == [entry]}


def read_vectors(path: Path) -> dict[str, Array]:
    """For each word: its polarity logit, its neutrality logit, and then its embedding."""
    with np.load(path) as stored:
        return dict(
            zip(
                stored["words"].astype(str).tolist(), stored["steps"] * stored["scale"], strict=True
            )
        )


class Ratings:
    """The teacher's polarity and neutrality logits for the texts that it has rated."""

    def __init__(self, path: Path | None) -> None:
        self._logits: dict[int, Array] = {}
        if path:
            with np.load(path) as stored:
                self._logits = dict(zip(stored["digests"].tolist(), stored["logits"], strict=True))

    def get(self, text: str) -> Array | None:
        digest = hashlib.sha256(text.strip().encode(errors="replace")).digest()
        return self._logits.get(int.from_bytes(digest[:8], "little"))


class Priors:
    """What is known of words before any training text is read."""

    def __init__(self, vectors: Path | None, lexicons: Sequence[Path]) -> None:
        self.ratings = {word: r for path in lexicons for word, r in read_lexicon(path).items()}
        self._vectors = read_vectors(vectors) if vectors else {}
        self._impute_vectors()
        self._plain = {
            word[:at] + word[at - 1 :]: word  # "loooove" reads as "loove"
            for word, rating in self.ratings.items()
            if abs(rating) >= _STRONG_RATING and word.isalpha() and len(word) <= 9
            for at in range(1, len(word) + 1)
            if word[at - 1] in "aeiou" or at == len(word)
        }

    @property
    def words(self) -> list[str]:
        return [*self._vectors, *self.ratings, *self._plain]

    def features(self, words: Sequence[str]) -> Array:
        """A row for each word, of zeros where nothing is known."""
        words = [
            w if w in self._vectors or w in self.ratings else self._plain.get(w, w) for w in words
        ]
        ratings = np.array([self.ratings.get(word, 0) for word in words]) / 2
        columns = [ratings, np.abs(ratings), np.sign(ratings)]
        if self._vectors:
            blank = np.zeros_like(next(iter(self._vectors.values())))
            vectors = np.array([self._vectors.get(word, blank) for word in words])
            known, embeddings = vectors.any(axis=1), vectors[:, 2 : 2 + _EMBEDDING_DIMENSIONS]
            leaning, opinion = np.tanh(vectors[:, 0] / 2), expit(-vectors[:, 1]) * known
            columns += [known, leaning, opinion, leaning * opinion, np.abs(leaning) * opinion]
            columns += [vectors[:, 0] * opinion / 3, embeddings / embeddings.std(axis=0).mean() / 4]
        return np.column_stack(columns).astype(np.float32)

    def _impute_vectors(self) -> None:
        """Give each rated emoji the mean vector of the words that are rated most like it."""
        both = [word for word in self.ratings if word in self._vectors]
        ratings = np.array([self.ratings[word] for word in both])
        vectors = np.array([self._vectors[word] for word in both])
        for word, rating in self.ratings.items() if both else ():
            if word not in self._vectors:
                nearest = np.argsort(np.abs(ratings - rating), kind="stable")[:100]
                self._vectors[word] = vectors[nearest].mean(axis=0)
