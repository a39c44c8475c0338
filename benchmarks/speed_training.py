"""Speed and growth of training `lr-svm`, on one core."""

import json
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

import corpus
from harness import CORES, TONEMETER, interleaved, on_cores, print_table, run_command
from tonemeter_training import CombinerClassifier
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.learners import calibrate
from tonemeter_training.ensemble.splits import enough_of, folds
from tonemeter_training.features import views


def with_vectoriser(texts: list[str], labels: np.ndarray, splits: list) -> None:
    """The same members and solvers on scikit-learn's n-grams, calibrated on any splits given."""
    counts = CountVectorizer(ngram_range=(1, 2), min_df=2, binary=True).fit_transform(texts)
    for train, test in [(np.arange(len(texts)), None), *splits]:
        scales = views.naive_bayes(counts[train], labels[train])
        rows = normalize(counts.multiply(scales).tocsr())
        for learner in (learners.logistic(2.0), learners.svm(0.4)):
            learner.fit(rows[train], labels[train])
            if test is not None:
                calibrate(learners.margins(learner, rows[test]), labels[test])


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def run(data: Path) -> None:
    rows = {}
    with on_cores(CORES[:1]):
        for name in ("sentiment140_train", "imdb_train"):
            source = corpus.read(data, f"papers/{name}")
            texts, labels = source.texts, np.array(source.labels)
            splits = enough_of(folds(texts, labels, 5, 0))
            rows[name] = interleaved(
                {
                    "tonemeter": partial(seconds, CombinerClassifier().fit, texts, labels),
                    "scikit-learn": partial(seconds, with_vectoriser, texts, labels, splits),
                    "scikit-learn, uncalibrated": partial(
                        seconds, with_vectoriser, texts, labels, []
                    ),
                }
            )
        print_table("Seconds to fit", rows, against=None)

        source, growth = corpus.read(data, "papers/sentiment140_train"), {}
        pairs = random.Random(0).sample(
            list(zip(source.texts, source.labels, strict=True)), 190_000
        )
        with TemporaryDirectory() as folder:
            for size in (19_000, 190_000):
                file = Path(folder, "rows.jsonl")
                file.write_text(
                    "".join(json.dumps({"text": t, "label": y}) + "\n" for t, y in pairs[:size])
                )
                cost = run_command(
                    *TONEMETER,
                    "train",
                    file,
                    "--method=lr-svm",
                    "--jobs=1",
                    "--out",
                    Path(folder, "m"),
                )
                growth[f"{size:,} tweets"] = dict(zip(("seconds", "peak MB"), cost, strict=True))
        print_table("`tonemeter train`", growth, against=None)
