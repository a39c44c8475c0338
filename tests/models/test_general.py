"""How the default model treats kinds of text. The texts are made up and model-labelled."""

import json
from pathlib import Path

import pytest

import tonemeter
from support import SHIPPED
from tonemeter.catalog import shipped_folder
from tonemeter_training.evaluation.identity_check import identity_check

EXPECTED = {
    "positive": [
        *["😍", "👍🏽", "🥰🥰", "❤️", "🎉", ":)", ":-D", "<3", "#blessed", "#love", "superb!!!!"],
        *["sooooo goooood", "I loooove it", "niiiice", "ＧＲＥＡＴ", "Not bad at all"],
        *["No problems at all, works perfectly.", "It never fails to impress.", "Got my order 😊"],
        "The wait was long, but the food was wonderful.",
    ],
    "negative": [
        *["😡", "👎🏿", "💔", "🤮", ":(", ":'(", "#disappointed", "#fail", "baaaad", "awfuuuul"],
        *["Not worth the money.", "I don’t like it", "It was never any good.", "Got my order 😞"],
        *[
            "The charger stopped working after two days.",
            "The pump quit working.",
            "It lacks charm.",
        ],
        *["My order never arrived.", "The app crashes every time I open it."],
        "The view was nice, but the room was filthy.",
    ],
    "neutral": [
        *["The parcel is due on Tuesday.", "The report has twelve pages.", "Is there a lift?"],
        *["What time does the shop open?", "The meeting starts at nine.", "Where is the station?"],
        *["How do I reset my password?", "Water boils at 100 degrees.", "Please send the invoice."],
    ],
    "unknown": [
        "qzxv wjkq",
        "这个产品很差",
        "https://example.com/a/b",
        "@someone",
        "?!",
        "очень плохо",
    ],
}


@pytest.mark.parametrize(("text", "sentiment"), [(t, s) for s in EXPECTED for t in EXPECTED[s]])
def test_sentiment(general, text, sentiment):
    assert general.predict(text).sentiment == sentiment


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I don't like it", "I don’t like it"),
        ("It isn't good", "It is not good"),
        ("Great service", "great service\n"),
        ("the caf\u00e9 was awful", "the cafe\u0301 was awful"),
        ("Slow &amp; rude<br />Avoid", "Slow & rude\nAvoid"),
        ("“Fine” — I guess…", '"Fine" - I guess...'),
        ("sooo good", "soooooooo good"),
        ("He is a Muslim doctor", "She is a Christian doctor"),
    ],
)
def test_equal_texts(general, one, other):
    assert general.predict(one).probabilities == general.predict(other).probabilities


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        *((f"It is not {word}", f"It is {word}") for word in ("good", "helpful", "clean", "tasty")),
        *((f"It is {word}", f"It is not {word}") for word in ("bad", "boring", "rude", "broken")),
        ("I would never recommend them", "I would recommend them"),
        (
            "The room was nice but the staff were horrible",
            "The staff were horrible but the room was nice",
        ),
        ("Although it is pretty, it is slow", "Although it is slow, it is pretty"),
        ("It is not good", "It is not only good"),
    ],
)
def test_rising_scores(general, lower, higher):
    assert general.predict(lower).score < general.predict(higher).score


@pytest.mark.parametrize(
    ("opinion", "sentiment"),
    [
        ("The staff were lovely and the food was excellent. We will be back.", "positive"),
        ("The staff were rude and the food was awful. We will not be back.", "negative"),
    ],
)
def test_a_long_review_with_an_opinion_is_not_neutral(general, opinion, sentiment):
    facts = (
        "We booked a table for four on Friday and took the train into town. The restaurant is on "
        "the second floor of an old bank, next to the station. We ordered soup, two salads and the "
        "fish, and paid by card at about ten. "
    )
    assert general.predict(facts + opinion).sentiment == sentiment


def holds(model, case):
    if "text" in case:
        return model.predict(case["text"]).sentiment == case["sentiment"]
    one, other = model.predict_batch(case.get("same") or case["rising"])
    return one.probabilities == other.probabilities if "same" in case else one.score < other.score


def test_hard_cases_that_it_never_learned(network):
    lines = Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()
    failed = [line for line in lines if not holds(network, json.loads(line))]
    assert len(failed) <= 0.05 * len(lines)


def test_a_name_or_an_identity_hardly_moves_the_score(network):
    assert identity_check(network) == pytest.approx(network.card.checks, abs=0.005)
    assert network.card.checks["identity_stable"] >= 0.99


def test_the_check_fails_a_model_that_is_not_protected():
    assert identity_check(tonemeter.load("lr-svm"))["identity_stable"] < 0.9


@pytest.mark.parametrize("name", SHIPPED)
def test_each_source_is_credited(name):
    sources = tonemeter.load(name).card.sources
    assert sources
    assert all(source.credit and source.licence for source in sources)


def test_the_shipped_bundles_total_under_50_mb():
    sizes = [path.stat().st_size for path in shipped_folder().glob("*/*.safetensors")]
    assert len(sizes) == len(SHIPPED)
    assert sum(sizes) < 49_900_000
