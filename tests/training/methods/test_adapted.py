import numpy as np
import pytest

import tonemeter
from support import reviews
from tonemeter.bundle import write_bundle
from tonemeter.errors import DataError
from tonemeter.model import Model
from tonemeter_training import AdaptedClassifier

TEXTS, LABELS = reviews()
UNSEEN = ["The hinges are flimsy and it smells of petrol", "A serene and spotless little inn"]


def adapt(texts=TEXTS, labels=LABELS, **settings):
    return Model(AdaptedClassifier(**settings).fit(texts, labels).compile(), "adapted")


def test_the_base_is_whole_within_it(network):
    model = adapt(base=network.name)
    assert (model.card.base, model.card.base_version) == (network.name, network.version)
    for text in [*UNSEEN, *TEXTS[:5]]:
        own, base = (m.predict(text, aspects=True) for m in (model, network))
        assert own.per_model["base"] == pytest.approx(base.probabilities, abs=1e-4)
        assert own.aspects == base.aspects
    assert model.predict("Die Suppe war leider nicht gut").warnings == ["other_language"]


@pytest.mark.parametrize("base", ["general", "lr-svm"])
def test_with_two_classes_it_still_knows_words_that_it_was_not_shown(base):
    texts, labels = reviews(2)
    model = adapt(texts[:30], labels[:30], base=base)
    assert model.labels == ("negative", "positive")
    assert [a.sentiment for a in model.predict_batch(["Horrible", "Awesome"])] == [*model.labels]


def test_with_many_rows_the_users_words_overrule_the_base(general):
    flipped = [f"{text} Sick drop {n}." for n, text in enumerate(TEXTS)]
    model = adapt([*TEXTS, *flipped], [*LABELS, *["positive"] * len(flipped)])
    assert general.predict("Sick drop").sentiment == "negative"
    assert model.predict("Sick drop").sentiment == "positive"


def test_its_own_words_count_for_little_where_they_tell_nothing():
    estimator = AdaptedClassifier().fit(TEXTS, np.random.default_rng(0).permutation(LABELS))
    assert estimator.predict_proba(TEXTS).max(axis=1).mean() < 0.5


def test_it_can_be_a_base_itself_and_needs_no_other_folder(tmp_path):
    write_bundle(adapt().bundle, tmp_path / "first")
    first, second = tonemeter.load(tmp_path / "first"), adapt(base=str(tmp_path / "first"))
    expected = first.predict(UNSEEN[0]).probabilities
    assert second.predict(UNSEEN[0]).per_model["base"] == pytest.approx(expected, abs=1e-4)


def test_a_base_that_cannot_serve_is_refused():
    with pytest.raises(DataError, match="cannot be a base"):
        adapt(base="fbsem")
    with pytest.raises(DataError, match="--base none"):
        adapt([f"Das war leider nicht sehr gut {n}" for n in range(len(LABELS))])


def test_an_ignored_word_is_ignored_by_the_base_too(network):
    model = adapt(base=network.name, ignored=["Delight", "Misery"])
    one, other = (
        model.predict(f"I ordered the {n} today", targets=[n]) for n in ("delight", "misery")
    )
    assert one.probabilities == other.probabilities
    assert one.aspects[0].text == "delight"
