"""The n-gram student: multinomial logistic regression on the TF-IDF of words and bigrams."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from tonemeter.arrays import Array
from tonemeter.bundle import FeatureSettings
from tonemeter.bundle.graph import Kind
from tonemeter.engine import corpus
from tonemeter_training.distillation.data.dataset import Dataset
from tonemeter_training.distillation.data.examples import probabilities
from tonemeter_training.distillation.data.words import Words
from tonemeter_training.distillation.recipe import GeneralSettings
from tonemeter_training.features import views
from tonemeter_training.features.vocabulary import Matrix, Vocabulary, commonest, spell

FEATURES = FeatureSettings(order=2, negation=True, contrast=True)

_FEWEST_USES = 4
_ITERATIONS = 60


@dataclass(frozen=True)
class Ngrams:
    vocabulary: Vocabulary
    document_frequency: Array  # how many texts hold each feature
    view: views.View
    weights: Array
    bias: Array
    logits: Array  # for each of the dataset's texts; zeros if it has no rating


def _vocabulary(data: Dataset, words: Words, most: int) -> Vocabulary:
    """No bigram holds a name."""
    is_read, hashes = words.rows[data.words] > 0, corpus.hashes_of(data.spellings)[data.words]
    pairs = np.flatnonzero(is_read[:-1] & is_read[1:] & (data.pauses[1:] < corpus.SENTENCE_PAUSE))
    keys, uses = np.unique(corpus.bigram_keys(hashes[pairs], hashes[pairs + 1]), return_counts=True)
    spellings = spell([*words.known, *sorted(words.ignored)])
    return Vocabulary.of(FEATURES, spellings, keys[commonest(uses, _FEWEST_USES, most)])


def fit_ngrams(settings: GeneralSettings, data: Dataset, words: Words) -> Ngrams:
    vocabulary = _vocabulary(data, words, settings.max_bigrams)
    taught = np.flatnonzero(data.repeats * data.text_targets[:, 2])
    examples = [data.examples[number] for number in taught]
    counts = vocabulary.count([example.text for example in examples])[0]
    document_frequency = views.document_frequency_of(counts)
    is_ignored = np.array([word in words.ignored for word in vocabulary.words], np.float32)
    rarity = np.sqrt(np.log((1 + len(taught)) / (3 + document_frequency)).clip(1))
    scales = rarity * (1 - sum(form @ is_ignored for form in vocabulary.forms))
    columns = vocabulary.columns(Kind.WORD, Kind.BIGRAM)
    view = views.View(
        views.NGRAMS, columns, "log", "l2", views.as_stored(scales.astype(np.float32))
    )
    targets = probabilities(np.array([example.rating for example in examples]))
    targets[:, 1] *= [example.neutrality for example in examples]
    targets *= (data.repeats[taught] * np.sqrt(data.lengths[taught] / 16).clip(1))[:, None]
    rows, logits = view.transform(counts), np.zeros((len(data.examples), 3), np.float32)
    weights, bias = _regress(rows, targets.astype(np.float32), document_frequency, settings.penalty)
    logits[taught] = rows @ weights + bias
    return Ngrams(vocabulary, document_frequency, view, views.as_stored(weights), bias, logits)


def _regress(
    rows: Matrix, targets: Array, document_frequency: Array, penalty: float
) -> tuple[Array, Array]:
    """`targets` are weighted probabilities. Steps are scaled by how common each feature is."""
    uses = np.append(0.004 * document_frequency, 0.1 * len(targets))
    steps = 1 / np.sqrt(uses + penalty)[:, None]
    sizes = targets.sum(axis=1, keepdims=True)

    def loss(flat: Array) -> tuple[float, Array]:
        table = (flat.reshape(-1, 3) * steps).astype(np.float32)
        logs = log_softmax(rows @ table[:-1] + table[-1], axis=1)
        errors = np.exp(logs) * sizes - targets
        slopes = np.vstack([rows.T @ errors + penalty * table[:-1], errors.sum(axis=0)])
        total = penalty * np.square(table[:-1]).sum(dtype=float) / 2 - (targets * logs).sum(
            dtype=float
        )
        return total, (slopes * steps).ravel()

    found = optimize.minimize(
        loss,
        np.zeros(3 * len(steps)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS},
    )
    table = found.x.reshape(-1, 3) * steps
    return table[:-1], table[-1]
