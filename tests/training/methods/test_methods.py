import random

import numpy as np
import pytest
from nltk.classify.maxent import BinaryMaxentFeatureEncoding, MaxentClassifier
from sklearn.model_selection import GridSearchCV

from support import reviews
from tonemeter_training import (
    CombinerClassifier,
    FBSEMClassifier,
    FrequencyClassifier,
    NgramClassifier,
    NgramStackClassifier,
)
from tonemeter_training.ensemble import members
from tonemeter_training.methods import METHODS
from tonemeter_training.methods.combiner import fitted_band, printed_band


def sampled(rows, seed):
    """Texts in which one word of two goes with the label."""
    rng = random.Random(seed)
    cues = {
        "negative": "awful poor rude",
        "neutral": "table paper shelf",
        "positive": "fine kind nice",
    }
    labels = rng.choices(list(cues), k=rows)
    words = [cue.split() for cue in map(cues.get, labels)]
    return [
        " ".join(f"{rng.choice(w)} w{rng.randrange(40)}" for _ in range(3)) for w in words
    ], labels


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns(method):
    assert METHODS[method]().fit(*sampled(400, 0)).score(*sampled(100, 1)) > 0.9


def test_maxent_agrees_with_iterative_scaling():
    rng = random.Random(0)
    rows = [
        [w for w in ("good", "bad", "cheap", "old", "big") if rng.random() < 0.5] + ["it"]
        for _ in range(120)
    ]
    labels = [
        "positive"
        if rng.random() < 0.45 + 0.3 * ("good" in r) - 0.25 * ("bad" in r)
        else "negative"
        for r in rows
    ]
    pairs = [(dict.fromkeys(row, True), label) for row, label in zip(rows, labels, strict=True)]
    encoding = BinaryMaxentFeatureEncoding.train(pairs)
    theirs = MaxentClassifier.train(pairs, "iis", trace=0, encoding=encoding, max_iter=200)
    texts = list(map(" ".join, rows))
    ours = NgramClassifier(learner="maxent", ngrams="unigram", c=1e6).fit(texts, labels)
    member = ours.members_.members["maxent"]
    shares = member.learner.predict_proba(member.view.transform(ours.vocabulary_.count(texts)[0]))
    expected = [theirs.prob_classify(features).prob("positive") for features, _ in pairs]
    assert shares[:, 1] == pytest.approx(expected, abs=0.005)


def test_the_printed_band_is_the_papers_formula():
    assert printed_band(np.array([0.5, 0.9])) == pytest.approx((0.59, 0.8))


def test_the_fitted_band_is_where_the_second_member_is_right():
    confidence = np.linspace(0.5, 0.99, 500)
    gains = np.where((confidence > 0.6) & (confidence < 0.7), 1, -1)
    assert fitted_band(confidence, gains) == pytest.approx((0.6, 0.7))
    low, high = fitted_band(confidence, -np.abs(gains))
    assert low == high


def test_frequency_features_are_sums_of_stem_counts():
    texts = [f"RT the loving loved w{n}" for n in range(5)] + [f"not loves w{n}x" for n in range(5)]
    fitted = FrequencyClassifier().fit(texts, ["positive"] * 5 + ["negative"] * 5)
    assert fitted.sums(["the loved", "not loved", "RT"]).tolist() == [[5, 10], [10, 10], [0, 0]]


def test_fbsem_has_twelve_members_and_can_search_a_grid():
    fitted = FBSEMClassifier(grid_search=True, dimensions=8).fit(*sampled(150, 0))
    assert len(fitted.members_) == 12
    assert {"uni_tfidf_lr", "sg_ns_mlp"} <= set(fitted.compile().members)
    assert fitted.members_["sg_ns_mlp"].learner.max_iter in (2, 10)


@pytest.mark.parametrize("method", [FBSEMClassifier, NgramStackClassifier])
def test_the_number_of_jobs_changes_nothing(method, monkeypatch):
    monkeypatch.setattr(members, "SMALL_JOB", 0)
    assert len({method(n_jobs=jobs).fit(*reviews()).compile().version for jobs in (1, 2)}) == 1


def test_estimators_work_in_scikit_learns_own_tools():
    texts, labels = sampled(200, 0)
    search = GridSearchCV(CombinerClassifier(), {"c": [0.1, 1.0]}, cv=2)
    assert search.fit(texts, np.array(labels) == "positive").best_score_ > 0.9


def test_a_dropped_token_is_in_no_bigram_either():
    texts = [f"day{number} went :{mouth}" for number in range(20) for mouth in "()"]
    model = METHODS["lr"](letters_only=True).fit(texts, ["negative", "positive"] * 20)
    sad, glad = model.predict_proba(["went :(", "went :)"]).tolist()
    assert sad == glad
