"""What some labelled rows gain over `general`, and over training from nothing.

python benchmarks/adaptation.py DATA [ROWS...]
"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np

import corpus
import tonemeter
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model
from tonemeter_training import AdaptedClassifier, NgramStackClassifier
from tonemeter_training.ensemble.splits import MIN_IN_RARE_CLASS, take
from tonemeter_training.evaluation.trials import Trial

DRAWS = 5
MOST_ROWS = 1000  # the rest of each set is for testing


def accuracies(data: Labelled, rows: int) -> Iterator[list[float]]:
    """For each draw that `train` would accept: adapted, `general`, and with no base."""
    classes, truth = np.unique(data.labels, return_inverse=True)
    for seed in count(100):
        order = np.random.default_rng(seed).permutation(len(truth))
        train, test = order[:rows], order[max(rows, MOST_ROWS) :]
        if np.bincount(truth[train], minlength=len(classes)).min() >= MIN_IN_RARE_CLASS:
            adapted, own = (
                Model(method().fit(take(data.texts, train), classes[truth[train]]).compile(), "")
                for method in (AdaptedClassifier, NgramStackClassifier)
            )
            texts, models = take(data.texts, test), (adapted, tonemeter.load(), own)
            trials = (Trial.of(model, texts, classes.tolist()) for model in models)
            yield [100 * trial.outcome(truth[test]).accuracy for trial in trials]


def main(folder: Path, sizes: list[int]) -> None:
    print("| Rows | Adapted | `general` | `--base none` | The least gain on the better, by set |")
    for rows in sizes or (100, 300, 1000):
        draws = [list(islice(accuracies(data, rows), DRAWS)) for data in corpus.sets(folder, "dev")]
        means = np.mean(draws, axis=1)
        cells = [*means.mean(axis=0), min(means[:, 0] - means[:, 1:].max(axis=1))]
        print(f"| {rows:,} |", " | ".join(f"{cell:.1f}" for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])))
