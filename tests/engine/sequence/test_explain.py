import numpy as np
import pytest

from support import reviews


def weights_and_truth(model, text):
    whole = model.predict(text, explain=True)
    rests = model.predict_batch([text[: word.start] + text[word.end :] for word in whole.words])
    return np.array(
        [(w.weight, whole.score - r.score) for w, r in zip(whole.words, rests, strict=True)]
    ).T


def test_a_weight_is_what_the_score_loses_without_the_word(network):
    weights, truth = weights_and_truth(network, "Lovely. Rude. Lovely. Table.")
    assert weights == pytest.approx(truth, abs=1e-4)


def test_in_a_long_text_weights_are_close_to_true_deletion(network):
    weights, truth = weights_and_truth(network, " ".join(reviews()[0][:15]))
    assert len(weights) > 80
    assert np.corrcoef(weights, truth)[0, 1] > 0.8


def test_an_effect_does_not_vanish_where_the_score_is_at_its_limit(general):
    words = general.predict("Awful, terrible, horrible, rude and useless table", explain=True).words
    strongest = min(words, key=lambda word: word.effect)
    assert strongest.weight > -0.02
    assert strongest.effect < -0.1
