"""What lexicons and the teacher model of `models/teacher.py` know of words and texts."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.special import expit

from tonemeter.arrays import Array
from tonemeter_training.features.vocabulary import tokenized

WORD_VECTORS = Path(__file__).with_name("word_vectors.npz")

_PHRASE_WORDS = 6
_OPINIONATED = 0.25
_STRONG_RATING = 1.5
_LONGEST_STRETCHED = 9
_NOT_ENGLISH = re.compile("aa|ii|uu")
_EMBEDDING_DIMENSIONS = 32


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("# ")]


def read_words(path: Path) -> set[str]:
    """The words of a list, spelled as they are once folded."""
    return {word for words in tokenized(_lines(path)) for word in words}


def read_lexicon(path: Path) -> dict[str, float]:
    """Ratings from -4 to 4, for the entries that read as one word, emoji or known emoticon."""
    entries, ratings = zip(*(line.split("\t")[:2] for line in _lines(path)), strict=True)
    rated = zip(entries, tokenized(entries), ratings, strict=True)
    return {entry: float(rating) for entry, tokens, rating in rated if tokens == [entry]}


@cache
def word_vectors() -> dict[str, Array]:
    """For English words: the teacher's polarity logit, its neutrality logit and its embedding."""
    with np.load(WORD_VECTORS) as stored:
        vectors = stored["steps"] * stored["scale"]
        return dict(zip(stored["words"].astype(str).tolist(), vectors, strict=True))


@cache
def opinionated_words() -> list[str]:
    words = list(word_vectors())
    strengths = word_opinions(words)[:, 0]
    return [
        word for word, strength in zip(words, strengths, strict=True) if strength > _OPINIONATED
    ]


def word_opinions(words: Sequence[str]) -> Array:
    """A few measures of the teacher's opinion of each word; the first is its strength."""
    return _opinions(_look_up(word_vectors(), words))


def _look_up(vectors: dict[str, Array], words: Sequence[str]) -> Array:
    blank = np.zeros_like(vectors["good"])
    return np.array([vectors.get(word, blank) for word in words])


def _opinions(vectors: Array) -> Array:
    known, polarity, neutrality = vectors.any(axis=1), vectors[:, 0], vectors[:, 1]
    leaning, opinion = np.tanh(polarity / 2), expit(-neutrality) * known
    measures = [abs(leaning) * opinion, leaning * opinion, polarity * opinion / 3, leaning, opinion]
    return np.column_stack([*measures, known]).astype(np.float32)


def phrases(text: str) -> list[str]:
    """A text in parts of a few words. Their ratings show which words its own rating came from."""
    words = text.split()
    count = round(len(words) / _PHRASE_WORDS)
    cuts = [len(words) * part // count for part in range(count + 1)] if count > 1 else []
    return [" ".join(words[start:end]) for start, end in pairwise(cuts)]


def digest(text: str) -> int:
    """What a text's rating is kept under."""
    hashed = hashlib.sha256(text.strip().encode(errors="replace")).digest()
    return int.from_bytes(hashed[:8], "little")


class Ratings:
    """The teacher's polarity and neutrality logits for the texts that it has rated."""

    def __init__(self, path: Path | None) -> None:
        self._logits: dict[int, Array] = {}
        if path:
            with np.load(path) as stored:
                self._logits = dict(zip(stored["digests"].tolist(), stored["logits"], strict=True))

    def get(self, text: str) -> Array | None:
        return self._logits.get(digest(text))


def _stretchings(word: str) -> list[str]:
    """How a word reads with a vowel or its last letter drawn out: "loooove" reads as "loove"."""
    places = [at for at, letter in enumerate(word) if letter in "aeiou" or at == len(word) - 1]
    return [word[: at + 1] + word[at:] for at in places if word[at] * 2 not in word]


class Priors:
    """What is known of words before any training text is read."""

    def __init__(self, lexicons: Sequence[Path]) -> None:
        self.ratings = {word: r for path in lexicons for word, r in read_lexicon(path).items()}
        self._vectors = dict(word_vectors())
        self._impute_vectors()
        self._plain = {
            stretched: word
            for word, rating in self.ratings.items()
            if abs(rating) >= _STRONG_RATING and word.isalpha() and len(word) <= _LONGEST_STRETCHED
            for stretched in _stretchings(word)
            if stretched not in self._vectors or _NOT_ENGLISH.search(stretched)
        }

    @property
    def words(self) -> list[str]:
        return [*self._vectors, *self.ratings, *self._plain]

    def features(self, words: Sequence[str]) -> Array:
        """A row for each word, of zeros where nothing is known."""
        words = [self._plain.get(word, word) for word in words]
        ratings = np.array([self.ratings.get(word, 0) for word in words]) / 2
        vectors = _look_up(self._vectors, words)
        embeddings = vectors[:, 2 : 2 + _EMBEDDING_DIMENSIONS]
        embeddings /= 4 * embeddings.std(axis=0).mean()
        columns = ratings, np.abs(ratings), np.sign(ratings), _opinions(vectors), embeddings
        return np.column_stack(columns).astype(np.float32)

    def _impute_vectors(self) -> None:
        """Give a rated entry with no vector, such as an emoji, the mean of words rated like it."""
        both = [word for word in self.ratings if word in self._vectors]
        ratings = np.array([self.ratings[word] for word in both])
        vectors = np.array([self._vectors[word] for word in both])
        for word, rating in self.ratings.items() if both else ():
            if word not in self._vectors:
                nearest = np.argsort(np.abs(ratings - rating), kind="stable")[:100]
                self._vectors[word] = vectors[nearest].mean(axis=0)
