"""The words that students know, and the names among them, which carry no weight."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tonemeter.arrays import Array
from tonemeter_training.distillation.data.dataset import Dataset
from tonemeter_training.distillation.data.examples import probabilities
from tonemeter_training.distillation.data.synthetic import SOURCE
from tonemeter_training.features.word_lists import with_possessives

PRIOR_WIDTH = 128
_FEWEST_USES = 2
_PRIOR_USES, _FEW_USES = 3, 10  # what a word's state is worth, in uses that show its case
_OPINION = 0.5
_BARS = 0.17, 0.4, 0.6  # for a name: a rare plain word, a common one, and one with an opinion
_LAST_LATIN = "\u036f"


@dataclass(frozen=True)
class Words:
    """`rows` gives each of a dataset's spellings a row of `priors`. Row 0 is for all the rest."""

    known: list[str]
    ignored: set[str]
    rows: Array
    priors: Array  # what the teacher makes of each word alone


def candidates(data: Dataset, most: int) -> Array:
    """Places in the dataset's spellings, the commonest first."""
    uses = np.bincount(data.words)
    is_latin = np.array([word <= _LAST_LATIN or not word[0].isalpha() for word in data.spellings])
    order: Array = np.argsort(-uses, kind="stable")
    return np.asarray(order[(is_latin & (uses >= _FEWEST_USES))[order]][:most])


def choose_words(
    data: Dataset,
    most: int,
    embed: Callable[[list[str]], Array],
    identities: set[str],
    opinions: set[str],
) -> Words:
    """`opinions` are words that are never taken for names."""
    places = candidates(data, most)
    known = [data.spellings[place] for place in places]
    states = embed(known).astype(np.float32)
    found = set(compress(known, _are_names(data, places, states))) - opinions
    names = {word for word in found if word[0].isalpha() and word.partition("'")[0] != "i"}
    ignored = with_possessives(names | identities)
    is_read = np.array([word not in ignored for word in known])
    rows = np.zeros(len(data.spellings), np.int32)
    rows[places[is_read]] = 1 + np.arange(is_read.sum())
    return Words(known, ignored, rows, np.pad(_priors(states[is_read]), [(1, 0), (0, 0)]))


def _are_names(data: Dataset, places: Array, states: Array) -> Array:
    """Writers capitalise a name after a small word. Where few used it so, its state counts too."""
    capital, owners = data.capitalised, np.arange(len(data.examples)).repeat(data.lengths)
    share = (np.bincount(owners, capital, len(data.lengths)) / data.lengths.clip(1))[owners]
    is_start = np.roll(owners, 1) != owners
    tells = (share > 0) & (share < 0.35) & (data.pauses == 0) & ~is_start & ~np.roll(capital, 1)
    tells &= np.array([example.source != SOURCE for example in data.examples])[owners]
    uses, capitals = (np.bincount(data.words, w)[places] for w in (tells, tells & capital))
    is_sure = (uses >= 2) & ((capitals == 0) | (capitals == uses))
    chances = np.zeros(len(places))
    if len(set(capitals[is_sure] > 0)) == 2:
        judge = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=200))
        chances = judge.fit(states[is_sure], capitals[is_sure] > 0).predict_proba(states)[:, 1]
    evidence = (capitals + _PRIOR_USES * chances) / (uses + _PRIOR_USES)
    negative, _, positive = probabilities(states[:, :2]).T
    is_plain = np.abs(positive - negative) < _OPINION
    bar = np.where(is_plain, np.where(uses < _FEW_USES, *_BARS[:2]), _BARS[2])
    return np.asarray(evidence >= bar)


def _priors(states: Array) -> Array:
    ratings, rest = states[:, :2], states[:, 2:]
    reduced = PCA(min(PRIOR_WIDTH - 2, *rest.shape), random_state=0).fit_transform(rest)
    reduced /= np.sqrt(reduced.std(axis=0) + 1e-6)
    return np.hstack(
        [(ratings - ratings.mean(axis=0)) / ratings.std(axis=0), reduced / reduced.std()]
    )
