"""The frequency paper's word-count table and its two scatter plots."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine import corpus
from tonemeter.errors import DataError
from tonemeter_training.ensemble.learners import first_layer
from tonemeter_training.ensemble.splits import require_enough, take
from tonemeter_training.methods.frequency import FrequencyClassifier
from tonemeter_training.report.charts import COLOURS, GUIDE, Chart, blank, finish

STEMS_LISTED = 12
STEMS_PLOTTED = 400
TEXTS_PLOTTED = 1000


@dataclass(frozen=True)
class Frequencies:
    texts: int
    stems: list[tuple[str, int, int]]  # each with its positive and negative count
    charts: list[Chart]


def frequencies(
    estimator: FrequencyClassifier, texts: list[str], labels: Array
) -> Frequencies | None:
    """Fit a frequency method on the positive and negative rows, if they are enough, and draw it."""
    polar = np.flatnonzero(labels != "neutral")
    texts, labels = take(texts, polar), labels[polar]
    try:
        require_enough(texts, labels)
    except DataError:
        return None
    estimator.fit(texts, labels)
    stems, table = _as_written(estimator, texts), estimator.table_
    common = np.argsort(-table.sum(axis=1), kind="stable")[:STEMS_PLOTTED]
    listed = [(stems[at], int(table[at, 1]), int(table[at, 0])) for at in common[:STEMS_LISTED]]
    words = _words([stems[at] for at in common], table[common])
    return Frequencies(len(texts), listed, [words, _texts(estimator, texts, labels)])


def _as_written(estimator: FrequencyClassifier, texts: list[str]) -> list[str]:
    """Each stem as its commonest word, in that word's commonest spelling."""
    spellings, first = Counter[tuple[str, str]](), 0
    for chunk in corpus.tokens(texts):
        owners = first + np.arange(len(chunk.ends) - 1).repeat(np.diff(chunk.ends))
        spans = zip(owners.tolist(), chunk.tokens[["start", "end"]].tolist(), strict=True)
        written = (texts[owner][start:end] for owner, (start, end) in spans)
        spellings.update(zip(chunk.spellings(), written, strict=True))
        first += len(chunk.ends) - 1
    stems, found = estimator.stem_counts_, dict[str, str]()
    for (word, spelling), _ in spellings.most_common():
        found.setdefault(stems.of_words.get(word, ""), spelling)
    return [found.get(stem, stem) for stem in stems.stems]


def _words(stems: list[str], counts: Array) -> Chart:
    axes = blank("Count in positive texts, plus 1", "Count in negative texts, plus 1", 4)
    negative, positive = counts.T + 1
    axes.loglog(positive, negative, ".", color="#94a3b8", markersize=4)
    axes.axline((1, 1), (10, 10), **GUIDE)
    leaning = np.argsort(np.log(positive / negative))
    for label, extremes in (("negative", leaning[:4]), ("positive", leaning[:-5:-1])):
        # Names are stacked in the corner and tied to their points, which often coincide.
        for rank, at in enumerate(extremes):
            place = (
                (0.14, 0.96 - 0.07 * rank) if label == "negative" else (0.76, 0.35 - 0.07 * rank)
            )
            tie = {"arrowstyle": "-", "color": COLOURS[label], "linewidth": 0.4}
            style = {"color": COLOURS[label], "size": 9, "parse_math": False, "arrowprops": tie}
            axes.annotate(
                stems[at][:15],
                (positive[at], negative[at]),
                place,
                textcoords="axes fraction",
                **style,
            )
    return finish("Words", axes)


def _texts(estimator: FrequencyClassifier, texts: list[str], labels: Array) -> Chart:
    axes = blank("Sum of positive counts", "Sum of negative counts", 4)
    sums = estimator.sums(texts)
    shown = slice(None, None, len(texts) // TEXTS_PLOTTED + 1)
    for label in estimator.classes_:
        negative, positive = sums[shown][labels[shown] == label].T
        axes.plot(
            positive, negative, ".", markersize=3, alpha=0.6, color=COLOURS[label], label=label
        )
    [member] = estimator.members_.members.values()
    [calibration] = estimator.members_.calibrations.values()
    (weights, bias), (slope, offset) = first_layer(member.learner), first_layer(calibration)
    # The line is where the calibrated margin is zero; the learner sees the sums over their spread.
    down, across = weights.ravel() / (sums.std() or 1.0)
    if down:
        height = -(bias.item() + offset.item() / slope.item()) / down
        axes.autoscale_view()
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        axes.axline(
            (0, height), slope=-across / down, color="#0f172a", linewidth=1, label="decision"
        )
    return finish("Texts", axes)
