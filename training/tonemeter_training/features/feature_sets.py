"""FBSEM's six feature sets: unigram TF and TF-IDF, and four kinds of word2vec document vector."""

import numpy as np
from gensim.models import Word2Vec

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter_training.features import views
from tonemeter_training.features.memoize import memoized
from tonemeter_training.features.vocabulary import Vocabulary, tokenized
from tonemeter_training.seeding import seed_for

UNIGRAMS = {"uni_tf": views.unscaled, "uni_tfidf": views.idf}
WORD2VEC = {
    "sg_ns": {"sg": 1, "hs": 0, "negative": 5},
    "sg_hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow_ns": {"sg": 0, "hs": 0, "negative": 5},
    "cbow_hs": {"sg": 0, "hs": 1, "negative": 0},
}
FEATURE_SETS = (*UNIGRAMS, *WORD2VEC)
MAX_WORDS = 30_000
DIMENSIONS = 100

_TOKENS_TO_SEE = 6_000_000  # small corpora are read more often, to about this many tokens
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 20


def unigrams(texts: list[str], most: int) -> Vocabulary:
    return Vocabulary.learn(texts, FeatureSettings(), max_features=most)


@memoized
def feature_set(
    name: str, vocabulary: Vocabulary, texts: list[str], dimensions: int, seed: int
) -> views.View:
    """One of the six views, fitted on the training texts without their labels."""
    counts = vocabulary.count(texts)[0]
    if name in UNIGRAMS:
        make = views.scaled(vocabulary, views.WORDS, "count", "l2", UNIGRAMS[name])
        return make(counts, np.zeros(len(texts)))
    epochs = int(np.clip(_TOKENS_TO_SEE // (counts.sum() + 1), _FEWEST_EPOCHS, _MOST_EPOCHS))
    settings = {"vector_size": dimensions, "epochs": epochs, "seed": seed_for(name, seed)}
    vectors = _word2vec(texts, vocabulary.words, WORD2VEC[name] | settings)
    means = views.of_words(vocabulary, vectors).transform(counts)
    spread = (means.std(axis=0) + 1e-6) * dimensions**0.5  # rows then have about unit length
    return views.of_words(vocabulary, (vectors - means.mean(axis=0)) / spread)


def _word2vec(texts: list[str], words: list[str], settings: dict[str, int]) -> Array:
    known = {word: word for word in words}  # one object for each word keeps the corpus small
    corpus = [[known[token] for token in tokens if token in known] for tokens in tokenized(texts)]
    rate = 0.025 if settings["sg"] else 0.05  # as in the original word2vec
    model = Word2Vec(corpus, min_count=1, alpha=rate, workers=1, **settings)  # more won't repeat
    return np.asarray(model.wv[words])
