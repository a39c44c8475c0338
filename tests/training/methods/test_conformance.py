"""What holds for every method, with two classes and with three."""

import numpy as np
import pytest
from sklearn.base import clone

from support import reviews
from tonemeter.bundle import read_bundle, write_bundle
from tonemeter.model import Model
from tonemeter_training.methods import METHODS

VARIANTS = {
    "bigram": ("maxent", {"ngrams": "bigram"}),
    "printed": ("lr-svm", {"rule": "printed", "features": "tfidf", "ngrams": "unigram"}),
    "balanced": ("ngram-stack", {"balanced": True, "english": False}),
}
CASES = {name: (name, {}) for name in METHODS} | VARIANTS
ODD_TEXTS = ["", "zzqx", "great " * 50, "Goodish, but not lovelyy :( 😍", " ".join(reviews()[0])]


@pytest.fixture(scope="module", params=[(c, n) for c in CASES for n in (2, 3)], ids=str)
def fitted(request, tmp_path_factory):
    (method, settings), (texts, labels) = CASES[request.param[0]], reviews(request.param[1])
    training = texts[40:], labels[40:]
    estimator = METHODS[method](random_state=3, **settings).fit(*training)
    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(estimator.compile(), folder)
    return estimator, Model(read_bundle(folder), method), texts[:40] + ODD_TEXTS, training


def test_the_bundle_agrees_with_scikit_learn(fitted):
    estimator, model, texts, _ = fitted
    answer, members = estimator.predict_members(texts)
    served = model.predict_columns(texts, per_model=True)
    assert np.abs(served.probabilities - answer).max() < 0.002
    assert set(served.members) == set(members)
    for name, shares in members.items():
        assert np.abs(served.members[name] - shares).max() < 0.002, name


def test_the_sentiment_is_the_most_probable_label(fitted):
    _, model, texts, _ = fitted
    for answer in model.predict_batch(texts):
        shares = answer.probabilities
        assert sum(shares.values()) == pytest.approx(1, abs=1e-4)
        assert answer.score == pytest.approx(shares["positive"] - shares["negative"])
        assert answer.confidence == max(shares.values())
        assert answer.sentiment == "unknown" or shares[answer.sentiment] == answer.confidence


def test_a_text_scores_the_same_alone_and_in_a_batch(fitted):
    _, model, texts, _ = fitted
    alone = [model.predict(text, explain=True) for text in texts]
    assert model.predict_batch(texts[::-1], explain=True) == alone[::-1]


def test_a_words_weight_is_its_effect_on_the_score(fitted):
    _, model, _, _ = fitted
    text = "Great. Awful. Lovelyy. The end."  # no word's place changes when another is deleted
    whole = model.predict(text, explain=True)
    for word in whole.words[:3]:
        rest = model.predict(text[: word.start] + text[word.end :])
        assert word.weight == pytest.approx(whole.score - rest.score, abs=1e-3)


def test_one_seed_gives_one_version(fitted):
    estimator, model, _, training = fitted
    assert clone(estimator).fit(*training).compile().version == model.version


@pytest.mark.parametrize("method", METHODS)
def test_an_ignored_word_carries_no_sentiment(method):
    texts, labels = reviews()
    named = {"negative": "Misery", "neutral": "Plain", "positive": "Delight"}
    texts = [f"The {named[label]} {text}" for text, label in zip(texts, labels, strict=True)]

    def gap(**settings):
        model = Model(METHODS[method](**settings).fit(X=texts, y=labels).compile(), method)
        return model.predict("The Delight room").score - model.predict("The Misery room").score

    assert gap(ignored=list(named.values())) == 0 < gap()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"ngrams": "trigram"}, "unigram, bigram, both"),
        ({"features": "tf-idf"}, "tfidf"),
        ({"c": 0}, "above zero"),
        ({"rule": "paper"}, "fitted, printed"),
        ({"ignored": "Delight"}, "array"),
        ({"ignored": ["Happy Meal"]}, "one word"),
    ],
)
def test_a_setting_that_is_not_known_is_refused(settings, remedy):
    with pytest.raises(ValueError, match=remedy):
        METHODS["lr-svm"](**settings).fit(*reviews())


def test_numpys_numbers_are_settings_too():
    METHODS["lr-svm"](
        c=np.float64(2), max_features=np.int64(99), members=["lr", "nb"]
    ).check_settings()
