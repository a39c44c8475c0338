import random

import numpy as np
import pytest

from support import FIXTURES, reviews
from tonemeter_training.ensemble.splits import folds, holdout
from tonemeter_training.evaluation import comparison
from tonemeter_training.evaluation.baselines import BASELINES
from tonemeter_training.evaluation.candidates import candidates
from tonemeter_training.evaluation.metrics import Outcome, mcnemar, z_test
from tonemeter_training.features import feature_sets
from tonemeter_training.recipe import Recipe

TEXTS, LABELS = reviews()[0], np.array(reviews()[1])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def compare(methods, texts=TEXTS, labels=LABELS, splits=None):
    splits = splits or folds(texts, labels, 3, 0)
    return comparison.compare(texts, labels, candidates(methods, Recipe()), splits, jobs=1)


def test_copies_of_a_text_never_straddle_a_split():
    texts, labels = TEXTS + [f"{text.upper()} @copy" for text in TEXTS], np.tile(LABELS, 2)
    for train, test in [*folds(texts, labels, 5, 0), holdout(texts, labels, 0.3, 0)]:
        assert len(train) + len(test) == len(texts)
        assert not set(train % len(TEXTS)) & set(test % len(TEXTS))


def test_nothing_fitted_sees_its_test_fold():
    methods, (train, test) = (
        "ngram-stack,lr-svm,fbsem,frequency-lr,mlp:sg_ns",
        folds(TEXTS, LABELS, 3, 0)[0],
    )
    texts, labels = list(TEXTS), LABELS.copy()
    for row in test[1:]:
        texts[row], labels[row] = f"great awful unseen{row}", random.Random(int(row)).choice(LABELS)

    def first_answers(*data):
        ranking = compare(methods, *data, [(train, test)]).ranking
        return {
            s.name: (s.outcome.probabilities[0].tolist(), s.model and s.model.version)
            for s in ranking
        }

    assert first_answers(TEXTS, LABELS) == first_answers(texts, labels)


def test_a_method_leaves_the_shared_counts_as_they_were():
    recipe, splits = Recipe(settings={"features": "tfidf"}), folds(TEXTS, LABELS, 3, 0)[:1]

    def svm_among(methods):
        result = comparison.compare(TEXTS, LABELS, candidates(methods, recipe), splits, jobs=1)
        return next(s.model.version for s in result.ranking if s.name == "svm")

    assert svm_among("lr,svm") == svm_among("svm")


def test_a_folds_word_vectors_are_trained_once_for_every_baseline(monkeypatch):
    calls, train = [], feature_sets.Word2Vec
    monkeypatch.setattr(feature_sets, "Word2Vec", lambda *a, **k: calls.append(1) or train(*a, **k))
    result = compare(",".join(f"{name}:cbow_ns" for name in BASELINES))
    assert (len(result.ranking), len(calls), result.choice) == (len(BASELINES), 3, None)


def test_an_interrupted_run_resumes(monkeypatch):
    whole, run, calls = compare("lr,nb"), comparison.run_trials, []

    def stop_at_the_third(*arguments, **options):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run(*arguments, **options)

    monkeypatch.setattr(comparison, "run_trials", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        compare("lr,nb")
    resumed = compare("lr,nb")
    assert (resumed.resumed, len(calls)) == (4, 4)
    assert [s.scores for s in resumed.ranking] == [s.scores for s in whole.ranking]


def outcome(truth, positive, abstained=False):
    return Outcome.of(
        np.array(truth), np.column_stack([1 - np.array(positive), positive]), abstained
    )


def test_scores_of_a_worked_example():
    scores = outcome([1, 1, 1, 0, 0], [0.95, 0.95, 0.25, 0.05, 0.5], np.arange(5) == 4).scores()
    assert scores.confusion == [[1, 0, 1], [1, 2, 0]]
    assert (scores.accuracy, scores.abstentions) == (0.6, 1)
    assert (scores.ppv, scores.npv, scores.tpr, scores.tnr) == pytest.approx((1, 0.5, 2 / 3, 0.5))
    assert scores.auroc == pytest.approx(5 / 6)
    assert scores.calibration_error == pytest.approx((3 * 0.05 + 0.75 + 0.5) / 5)


def test_an_abstention_lowers_recall_and_no_precision():
    scores = Outcome.of(np.array([0, 1, 2, 2]), np.eye(3)[[0, 1, 2, 0]], np.arange(4) == 3).scores()
    assert [(c.precision, c.recall) for c in scores.classes.values()] == [(1, 1), (1, 1), (1, 0.5)]
    assert (scores.ppv, scores.f1) == (1, scores.macro_f1)
    assert scores.accuracy_interval == pytest.approx((0.3006, 0.9544), abs=1e-4)


def test_thresholds_of_a_worked_example():
    found = outcome([1, 1, 0, 0], [0.97, 0.3, 0.15, 0.5], np.arange(4) == 3).thresholds()
    kept = {t.confidence: (t.coverage, t.accuracy, t.classes["negative"].precision) for t in found}
    assert (kept[0], kept[0.8], kept[0.95]) == ((0.75, 2 / 3, 0.5), (0.5, 1, 1), (0.25, 1, None))
    assert 0.99 not in kept


def test_on_random_labels_nothing_is_recommended():
    labels = np.random.default_rng(0).choice(["negative", "positive"], len(TEXTS), p=[0.86, 0.14])
    result = compare("lr,nb", labels=labels)
    assert result.recommended is None
    assert "better than always negative" in " ".join(result.verdict())


def test_trained_models_can_be_compared_and_need_no_training():
    result = compare(f"general,shipped/lr-svm,{FIXTURES / 'fbsem'},nb")
    assert (len(result.ranking), result.recommended) == (4, "general")
    assert result.verdict()[-1] == "Use general as it is."


def test_significance_of_a_worked_example():
    better, worse = outcome([1] * 100, [1] * 90 + [0] * 10), outcome([1] * 100, [1] * 80 + [0] * 20)
    assert mcnemar(better, worse) == pytest.approx(2 / 2**10)
    assert z_test(better, worse) == pytest.approx(0.0477, abs=1e-4)
    assert mcnemar(better, better) == z_test(better, better) == 1
