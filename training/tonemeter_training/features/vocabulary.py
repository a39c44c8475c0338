"""The features that a model knows, and matrices of their counts, made by the engine's kernels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import KIND_SHIFT, Kind, rows_of
from tonemeter.engine import corpus
from tonemeter.errors import DataError
from tonemeter_training.features.memoize import memoized

Matrix: TypeAlias = sparse.csr_array

_RECENT_WORDS = 1 << 18


def _matrix(values: Array, columns: Array, ends: Array, width: int) -> Matrix:
    parts = values, columns.astype(np.int32), ends.astype(np.int32)
    return Matrix(parts, shape=(len(ends) - 1, width))


@memoized
def fingerprints(texts: Sequence[str]) -> Array:
    """A number for each text, the same for texts that read the same."""
    return np.concatenate(
        [
            corpus.fingerprints(chunk.tokens["hash"].copy(), chunk.ends)
            for chunk in corpus.tokens(texts)
        ]
    )


def tokenized(texts: Sequence[str]) -> Iterator[list[str]]:
    """Each text's tokens, as they are spelled once normalised."""
    for chunk in corpus.tokens(texts):
        spellings = chunk.spellings()
        yield from (spellings[start:end] for start, end in pairwise(chunk.ends.tolist()))


def spell(texts: Sequence[str]) -> dict[int, str]:
    """The spelling of each distinct token, by its hash."""
    spellings: dict[int, str] = {}
    recent = np.zeros(_RECENT_WORDS, np.int64)  # spares most tokens a sort and a decoding
    for tokens, _, letters, *_ in corpus.tokens(texts):
        hashes = tokens["hash"]
        text, ends = letters.tobytes(), np.append(-1, np.flatnonzero(letters == ord("\n")))
        fresh = np.flatnonzero(recent[hashes % _RECENT_WORDS] != hashes)
        distinct, firsts = np.unique(hashes[fresh], return_index=True)
        recent[distinct % _RECENT_WORDS], places = distinct, fresh[firsts]
        spans = zip(
            distinct.tolist(), ends[places].tolist(), ends[places + 1].tolist(), strict=True
        )
        spellings |= {key: text[start + 1 : end].decode() for key, start, end in spans}
    return spellings


def word_keys(hashes: Array, settings: FeatureSettings) -> Array:
    """The keys of some words: one row, and a second for their negated forms if those are read."""
    kinds = [Kind.WORD, Kind.NEGATED][: 1 + settings.negation]
    return np.array([corpus.keys_of(int(kind), hashes) for kind in kinds])


def document_frequencies(texts: Sequence[str], settings: FeatureSettings) -> tuple[Array, Array]:
    """The sorted keys of all words and n-grams, and how many texts hold each."""
    keys = corpus.ngrams(texts, replace(settings, char_ngrams=False))
    return np.unique(keys, return_counts=True)


def commonest(frequencies: Array, least: int, most: int) -> Array:
    """The places of at most `most` frequencies that reach `least`."""
    frequent = np.flatnonzero(frequencies >= least)
    return frequent[np.argsort(-frequencies[frequent], kind="stable")[:most]]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Sorted keys, whose places are the columns of every matrix, and the words among them."""

    settings: FeatureSettings
    keys: Array
    hashes: Array
    words: list[str]

    @classmethod
    @memoized
    def learn(
        cls,
        texts: Sequence[str],
        settings: FeatureSettings,
        *,
        max_features: int,
        keep: Callable[[str], bool] | None = None,
    ) -> "Vocabulary":
        """Take the commonest features: words that pass `keep`, and their n-grams that recur."""
        keys, frequencies = document_frequencies(texts, settings)
        spellings = {key: word for key, word in spell(texts).items() if not keep or keep(word)}
        if not spellings:
            raise DataError("The training texts hold no words.")
        hashes = np.array(sorted(spellings))
        forms = word_keys(hashes, settings)
        places = np.searchsorted(keys, forms).clip(max=len(keys) - 1)
        uses = np.where(keys[places] == forms, frequencies[places], 0).sum(axis=0)
        ngrams = np.flatnonzero((keys >> KIND_SHIFT >= Kind.BIGRAM) & (frequencies > 1))
        if keep and settings.order > 1:
            kept = [" ".join(t if keep(t) else "." for t in tokens) for tokens in tokenized(texts)]
            ngrams = ngrams[np.isin(keys[ngrams], document_frequencies(kept, settings)[0])]
        taken = commonest(np.append(uses, frequencies[ngrams]), 1, max_features)
        hashes = hashes[np.sort(taken[taken < len(uses)])]
        ngrams = ngrams[taken[taken >= len(uses)] - len(uses)]
        return cls.of(settings, {key: spellings[key] for key in hashes.tolist()}, keys[ngrams])

    @classmethod
    def of(
        cls, settings: FeatureSettings, spellings: dict[int, str], ngrams: Array
    ) -> "Vocabulary":
        """A vocabulary of some words, their shared character n-grams, and some n-grams' keys."""
        hashes, words = np.array(list(spellings)), list(spellings.values())
        parts = [word_keys(hashes, settings).ravel(), ngrams]
        if settings.char_ngrams:
            char_ngrams, uses = np.unique(corpus.char_ngrams(words)[0], return_counts=True)
            parts.append(char_ngrams[uses > 1])
        return cls(settings, np.sort(np.concatenate(parts)), hashes, words)

    def with_words(self, words: Sequence[str]) -> "Vocabulary":
        spellings = dict(zip(self.hashes.tolist(), self.words, strict=True)) | spell(words)
        return self.of(self.settings, spellings, self.keys[self.columns(Kind.BIGRAM, Kind.TRIGRAM)])

    def ignoring(self, words: set[str]) -> "Vocabulary":
        ignored = tuple(sorted(words.union(self.settings.ignored)))
        return Vocabulary(
            replace(self.settings, ignored=ignored), self.keys, self.hashes, self.words
        )

    def columns(self, first: Kind, last: Kind) -> slice:
        return rows_of(self.keys, first, last)

    @memoized
    def count(self, texts: Sequence[str]) -> tuple[Matrix, Array]:
        """How often each text holds each feature, and whether it holds a known word."""
        matrices, known = [], []
        for columns, counts, ends, known_words in corpus.features(texts, self.settings, self.keys):
            matrices.append(_matrix(counts, columns, ends, len(self.keys)))
            known.append(known_words > 0)
        matrix = sparse.vstack(matrices, format="csr")
        matrix.sort_indices()  # else scikit-learn would, in place, in views that share them
        return matrix, np.concatenate(known)

    @cached_property
    def forms(self) -> list[Matrix]:
        """Matrices from features to `words`: for plain words, and then for any negated ones."""
        size = len(self.words)
        ones, shape = np.ones(size, np.float32), (len(self.keys), size)
        return [
            Matrix((ones, (np.searchsorted(self.keys, keys), np.arange(size))), shape=shape)
            for keys in word_keys(self.hashes, self.settings)
        ]

    def word_char_ngrams(self) -> Matrix:
        """Which of the known character n-grams each of `words` holds."""
        known = self.keys[self.columns(Kind.CHAR_NGRAM, Kind.CHAR_NGRAM)]
        keys, ends = corpus.char_ngrams(self.words)
        places = np.searchsorted(self.keys, keys)
        held = _matrix(np.ones(len(keys), np.float32), places, ends, len(self.keys))
        held.data *= self.keys[places] == keys
        held.eliminate_zeros()
        held.sum_duplicates()
        return held[:, : len(known)].sign()
