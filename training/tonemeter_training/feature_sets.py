"""FBSEM's six feature sets: unigram TF and TF-IDF, and four kinds of word2vec document vector."""

from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec

from tonemeter.engine.jit import Array
from tonemeter_training import views
from tonemeter_training.members import Workshop
from tonemeter_training.vocabulary import Matrix, Vocabulary, tokenized

WORD2VEC = {
    "sg_ns": {"sg": 1, "hs": 0, "negative": 5},
    "sg_hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow_ns": {"sg": 0, "hs": 0, "negative": 5},
    "cbow_hs": {"sg": 0, "hs": 1, "negative": 0},
}
FEATURE_SETS = ("uni_tf", "uni_tfidf", *WORD2VEC)

_TOKENS_TO_SEE = 6_000_000  # small corpora are read more often, to about this many tokens
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 20


def feature_sets(
    workshop: Workshop,
    vocabulary: Vocabulary,
    texts: list[str],
    counts: Matrix,
    dimensions: int,
    names: Sequence[str] = FEATURE_SETS,
) -> dict[str, views.View]:
    """Some of the six views, fitted on the training texts without their labels."""
    unlabelled = np.zeros(len(texts))
    sets = {
        name: views.scaled(vocabulary, views.WORDS, "count", "l2", scaling)(counts, unlabelled)
        for name, scaling in (("uni_tf", views.unscaled), ("uni_tfidf", views.idf))
    }
    epochs = int(np.clip(_TOKENS_TO_SEE // (counts.sum() + 1), _FEWEST_EPOCHS, _MOST_EPOCHS))
    kinds = [name for name in names if name in WORD2VEC]
    calls = [
        (texts, vocabulary.words, kind, dimensions, epochs, workshop.seed_for(kind))
        for kind in kinds
    ]
    trained = workshop.run("Word vectors", _word2vec, calls, counts.nnz * epochs)
    for kind, vectors in zip(kinds, trained, strict=True):
        means = views.of_words(vocabulary, vectors).transform(counts)
        spread = (means.std(axis=0) + 1e-6) * dimensions**0.5  # rows then have about unit length
        sets[kind] = views.of_words(vocabulary, (vectors - means.mean(axis=0)) / spread)
    return {name: sets[name] for name in names}


def _word2vec(
    texts: list[str], words: list[str], kind: str, dimensions: int, epochs: int, seed: int
) -> Array:
    known = {word: word for word in words}  # one object for each word keeps the corpus small
    corpus = [[known[token] for token in tokens if token in known] for tokens in tokenized(texts)]
    settings = WORD2VEC[kind] | {"vector_size": dimensions, "epochs": epochs, "seed": seed}
    rate = 0.025 if settings["sg"] else 0.05  # as in the original word2vec
    model = Word2Vec(
        corpus, min_count=1, alpha=rate, workers=1, **settings
    )  # more would not repeat
    return np.asarray(model.wv[words])
