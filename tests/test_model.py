import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tonemeter
from support import reviews

TEXTS = ["Great", None, "", "Awful 😡"]


def test_exports():
    assert tonemeter.__all__ == ["Prediction", "TonemeterError", "load", "to_columns"]


@pytest.mark.parametrize(
    "column",
    [
        tuple(TEXTS),
        list(pa.array(TEXTS)),
        np.array(TEXTS, object),
        pd.Series(TEXTS, index=[9, 8, 7, 6]),
        pd.Series(TEXTS, dtype="string"),
        pl.Series(TEXTS),
        pa.array(["skipped", *TEXTS])[1:],
        pa.array(TEXTS, pa.large_string()),
        pa.array(TEXTS).dictionary_encode(),
        pa.chunked_array([TEXTS[:1], TEXTS[1:]]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_any_column_is_scored_with_its_gaps_kept(general, column):
    assert np.array_equal(general.predict_proba(column), general.predict_proba(TEXTS))
    sentiments = [answer.sentiment for answer in general.predict_batch(column)]
    assert sentiments == ["positive", "unknown", "unknown", "negative"]


@pytest.mark.parametrize("wrong", ["one text", [5], pd.DataFrame({"text": ["a"]})])
def test_what_is_not_a_column_of_texts_is_refused(general, wrong):
    with pytest.raises(TypeError, match="text"):
        general.predict_proba(wrong)


def test_threads_change_no_answer():
    texts = reviews()[0] * 100
    one, three = (tonemeter.load(threads=threads).predict_proba(texts) for threads in (1, 3))
    assert np.array_equal(one, three)
    assert tonemeter.load().predict_proba([]).shape == (0, 3)


def test_the_end_of_a_long_text_counts(general):
    assert general.predict(" " * 2_000_000 + "awful").sentiment == "negative"


def test_a_text_past_the_limit_is_refused(general):
    assert general.predict_proba(["good" + " " * (16 * 2**20 - 5), "bad"]).shape == (2, 3)
    with pytest.raises(tonemeter.TonemeterError, match="16 MiB"):
        general.predict_proba(["bad", " " * 17 * 2**20])


def test_abstains_with_equal_probabilities(general):
    answer = general.predict("qzxv wjkq!?")
    assert (answer.sentiment, answer.score) == ("unknown", 0)
    assert len(set(answer.probabilities.values())) == 1


def test_warns_when_few_words_are_known(general):
    assert general.predict("qzxv wjkq hotel").warnings == ["few_known_words"]
    assert general.predict("This is a bad hotel").warnings == []


def test_a_contraction_is_one_word(general):
    assert [word.text for word in general.predict("It isn't", explain=True).words] == [
        "It",
        "isn't",
    ]


def test_sentences_are_scored_alone_and_can_be_mixed(general):
    answer = general.predict(
        "Dr. Lee was wonderful.  The bill was awful!\n\nSee you", sentences=True
    )
    texts = ["Dr. Lee was wonderful.", "The bill was awful!", "See you"]
    assert [(s.text, s.score) for s in answer.sentences] == [
        (t, general.predict(t).score) for t in texts
    ]
    assert answer.mixed is True
    assert general.predict("Lovely room. Great food.", sentences=True).mixed is False


def test_sentences_are_whole_in_a_long_text(general):
    sentence = "The rooms at No. 5 were small but very clean."
    found = general.predict(" ".join([sentence] * 500), sentences=True).sentences
    assert [s.text for s in found] == [sentence] * 500


def test_works_in_another_process_without_training_libraries(general):
    program = (
        "import pickle, sys\n"
        "sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'gensim', 'nltk', 'joblib']))\n"
        "print(pickle.load(sys.stdin.buffer).predict('Not bad').score)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(general))
    assert float(printed) == general.predict("Not bad").score
