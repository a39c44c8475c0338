"""The texts are made up and model-labelled."""

import pytest

import tonemeter
from support import SHIPPED, reviews
from tonemeter.model import Model
from tonemeter_training import NgramClassifier, NgramStackClassifier

TURKISH = {
    "positive": "bu film çok güzel|yemekler harika ve çok taze|her şey için teşekkür ederim",
    "negative": "bu film çok kötü|yemekler berbat ve çok soğuk|bir daha asla gelmem",
}


@pytest.mark.parametrize("name", SHIPPED)
def test_an_english_model_abstains_on_other_languages(name):
    texts = [
        "Die Suppe war super, die Bedienung war toll.",
        "Le service est lamentable et je ne reviendrai pas, une honte",
        "Il prodotto è arrivato rotto e nessuno risponde",
        "Muy buen servicio",
        "Hi team,\n\nDe app werkt niet meer sinds de update.\n\nBest regards,\nJan",
        "这个app太差了，非常失望，再也不用了",
        "Это очень плохой hotel",
    ]
    for answer in tonemeter.load(name).predict_batch(texts):
        assert (answer.sentiment, answer.warnings) == ("unknown", ["other_language"])
        assert len(set(answer.probabilities.values())) == 1


@pytest.mark.parametrize(
    "text",
    [
        "The crème brûlée and the pico de gallo were delicious",
        "Loved the 麻婆豆腐 here",
        "Juan Carlos de la Cruz was great",
        "paneer tikka masala was tasty",
        "vry gud servic, love it",
        "Great ¯\\_(ツ)_/¯",
        "It works now, great.\n\nOn 4 May, Ana wrote:\n> Hola, sentimos que no funcione el pedido",
    ],
)
def test_foreign_names_and_dishes_are_no_other_language(general, text):
    assert general.predict(text).sentiment == "positive"


@pytest.mark.parametrize("method", [NgramStackClassifier, NgramClassifier])
@pytest.mark.parametrize("with_english", [False, True])
def test_a_model_answers_the_language_that_it_was_trained_on(method, with_english):
    rows = [(f"{t} {n}", y) for y in TURKISH for t in TURKISH[y].split("|") for n in range(8)]
    rows += zip(*reviews(2), strict=True) if with_english else []
    model = Model(method().fit(*zip(*rows, strict=True)).compile(), "mine")
    assert model.predict("bu film çok kötü ve soğuk").sentiment == "negative"


def test_a_model_trained_on_english_abstains_as_its_estimator_does():
    estimator, text = NgramClassifier().fit(*reviews()), "Die Suppe war so gut, was in der Tat"
    assert Model(estimator.compile(), "mine").predict(text).warnings == ["other_language"]
    assert estimator.predict_proba([text])[0] == pytest.approx(1 / 3)
