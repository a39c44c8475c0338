from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonemeter.bundle import FeatureSettings
from tonemeter_training.features.vocabulary import Vocabulary


def word_counts(text, **switches):
    vocabulary = Vocabulary.learn([text], FeatureSettings(**switches), max_features=10**6)
    counts = vocabulary.count([text])[0]
    return [
        {w: n for w, n in zip(vocabulary.words, (counts @ form).toarray()[0], strict=True) if n}
        for form in vocabulary.forms
    ]


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_words_are_counted_exactly(length, variety):
    words = [f"w{number}" for number in np.random.default_rng(0).integers(variety, size=length)]
    assert word_counts(" ".join(words)) == [Counter(words)]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("not a b c d e", "a b c d"),
        ("never a, b", "a"),
        ("not a but b", "a"),
        ("not only a", "only"),
        ("it stopped working", "working"),
        ("it fails to a", "to a"),
        ("it lacks a", "a"),
        ("never fails to a", "fails"),
        ("the bus stop is a", ""),
        ("one stop shopping", ""),
        ("we stopped for a", ""),
        ("bus stopped amazing a", ""),
        ("it failed a", ""),
        ("no a\nB", "a"),
        ("no a<br>b", "a"),
        ("no a - b", "a"),
        ("no a—b", "a"),
        ("no a (b)", "a"),
        ("not so-so", "so"),
        ("it was not\na", "a"),
    ],
)
def test_a_negator_reaches_four_words_within_its_clause(text, negated):
    assert set(word_counts(text, negation=True)[1]) == set(negated.split())


def test_what_is_conceded_counts_a_half():
    [counts] = word_counts("a. b c but d. Although e, f", contrast=True)
    assert {word for word, count in counts.items() if count == 0.5} == set("bce")


def test_a_last_sentence_and_a_long_texts_title_count_double():
    assert word_counts("a, b", emphasis=True) == [{"a": 1, "b": 1}]
    assert word_counts("a, b. c d", emphasis=True) == [{"a": 1, "b": 1, "c": 2, "d": 2}]
    assert word_counts("a: " + "b " * 40, emphasis=True) == [{"a": 2, "b": 40}]
