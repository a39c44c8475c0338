"""The texts are made up and model-labelled."""

import pytest

import tonemeter
from support import reviews
from tonemeter.errors import AspectsUnsupportedError, InvalidRequestError


def rated(answer):
    return [(aspect.text, aspect.sentiment) for aspect in answer.aspects]


def test_each_thing_that_is_judged_is_found_and_rated(network):
    text = "😀 The food was great but the service was terrible"
    answer = network.predict(text, aspects=True)
    assert rated(answer) == [("food", "positive"), ("service", "negative")]
    assert [text[aspect.start : aspect.end] for aspect in answer.aspects] == ["food", "service"]
    assert answer.mixed is True
    assert answer.probabilities == network.predict(text).probabilities
    assert network.predict("Great food and lovely staff", aspects=True).mixed is False


def test_targets_are_rated_wherever_they_stand(network):
    text = "The CAFÉ was lovely. The battery life is awful, and so is the battery."
    answer = network.predict(text, targets=["battery", "Café", "battery life", "café", "absent"])
    assert [aspect.text for aspect in answer.aspects] == [
        "CAFÉ",
        "battery",
        "battery life",
        "battery",
    ]
    assert [aspect.sentiment for aspect in answer.aspects] == ["positive", *["negative"] * 3]


def test_a_target_that_is_also_found_is_listed_once(general):
    assert rated(general.predict("Great food", aspects=True, targets=["food"])) == [
        ("food", "positive")
    ]


@pytest.mark.parametrize(
    "text",
    ["", None, "Das Essen war sehr gut und die food auch", "Any news?\n> The food was great"],
)
def test_what_is_not_read_has_no_aspects(network, text):
    assert network.predict(text, targets=["food"]).aspects == []


def test_a_phrase_does_not_span_sentences(general):
    assert general.predict("Bad battery. Life goes on", targets=["battery life"]).aspects == []


def test_a_text_has_the_same_aspects_alone_and_in_a_batch(network):
    texts = [
        *reviews()[0][:60],
        None,
        "Hi team,\nGreat pizza, rude staff.\nRegards, Jo",
        "food " * 300,
    ]
    alone = [network.predict(text, aspects=True, targets=["food"]) for text in texts]
    assert network.predict_batch(texts * 3, aspects=True, targets=["food"]) == alone * 3
    assert len(alone[-1].aspects) >= 300


def test_chunks_keep_their_texts_aspects(general):
    texts = ["Great food", "No opinion", "Rude staff"] * 30_000
    found = general.predict_columns(texts, targets=["food", "staff"]).found
    assert found["text"].tolist() == [n for n in range(len(texts)) if n % 3 != 1]


@pytest.mark.parametrize("targets", [[" , "], [" ".join("a" * n) for n in range(1, 20)]])
def test_useless_targets_are_refused(general, targets):
    with pytest.raises(InvalidRequestError, match="targets"):
        general.predict("a " * 500, targets=targets)


def test_a_model_without_aspects_says_which_have_them():
    with pytest.raises(AspectsUnsupportedError, match="general"):
        tonemeter.load("lr-svm").predict("Great food", aspects=True)
