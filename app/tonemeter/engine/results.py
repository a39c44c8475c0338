"""The engine's results, and the one place that knows how their rows are laid out.

A row starts with the ensemble's probabilities. If it has room, a summary follows (the `SCORE`, the
`CONFIDENCE`, the `CHOICE` of label, and a bit for each of the `WARNINGS`), and then, if it has
more, each member's probabilities.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from tonemeter.arrays import Array, as_list
from tonemeter.engine.head import argmax
from tonemeter.engine.native.jit import inline
from tonemeter.engine.plan import Plan
from tonemeter.prediction import (
    LABELS,
    UNKNOWN,
    Aspect,
    Label,
    Prediction,
    Probabilities,
    Sentiment,
    is_mixed,
)

SCORE, CONFIDENCE, CHOICE, WARNED, SUMMARY = range(5)
ABSTAINED = -1
WARNINGS = ("few_known_words", "other_language")
FEW_KNOWN_WORDS, OTHER_LANGUAGE = 1, 2
PRECISION = 1e6  # answers are rounded here, so that every interface gives the same digits

WARNING_SETS = [
    [code for bit, code in enumerate(WARNINGS) if bits >> bit & 1]
    for bits in range(1 << len(WARNINGS))
]


class Layout:
    """What the rows of one model mean."""

    def __init__(
        self, name: str, version: str, labels: Sequence[Label], members: Sequence[str]
    ) -> None:
        self.name, self.version, self.size = name, version, len(labels)
        self.sentiments: tuple[Sentiment, ...] = (*labels, UNKNOWN)  # as `ABSTAINED` is -1
        self.starts = [(m, SUMMARY + self.size * place) for place, m in enumerate(members, 1)]
        self.widths = self.size + SUMMARY, self.size * (1 + len(members)) + SUMMARY
        self._by_label = _by_three_labels if self.size == 3 else _by_two_labels

    def prediction(self, row: list[Any]) -> Prediction:
        size, by_label, per_model = self.size, self._by_label, None
        if len(row) > size + SUMMARY:
            per_model = {}
            for name, at in self.starts:
                per_model[name] = by_label(row, at)
        return Prediction(
            self.sentiments[int(row[size + CHOICE])],
            row[size + SCORE],
            row[size + CONFIDENCE],
            by_label(row, 0),
            WARNING_SETS[int(row[size + WARNED])].copy(),
            per_model,
            self.name,
            self.version,
        )


class Results:
    """The answers for some texts, as arrays, as `Prediction`s or as a table's columns."""

    __slots__ = ("found", "layout", "rows", "texts")

    def __init__(self, layout: Layout, rows: Array, texts: Any, found: Array | None) -> None:
        """`found` are the texts' aspects, if they were asked for: records with the number of the
        `text`, `start`, `end`, a `key` for the spelling, a `choice` in `LABELS`, `score` and
        `confidence`.
        """
        self.layout, self.rows, self.found = layout, rows, found
        self.texts = () if found is None else texts

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        """Those of one model, without their members and aspects."""
        layout = parts[0].layout
        by_width = groupby((part.rows for part in parts), lambda rows: rows.shape[1])
        rows = [np.concatenate(list(some))[:, : layout.widths[False]] for _, some in by_width]
        return cls(layout, np.concatenate(rows), (), None)

    @property
    def confidences(self) -> Array:
        return self.rows[:, self.layout.size + CONFIDENCE]

    @property
    def probabilities(self) -> Array:
        return self.rows[:, : self.layout.size]

    @property
    def choices(self) -> Array:
        """Places in the model's labels, or `ABSTAINED`."""
        return self.rows[:, self.layout.size + CHOICE].astype(np.int8)

    @property
    def members(self) -> dict[str, Array]:
        size, width = self.layout.size, self.rows.shape[1]
        return {name: self.rows[:, at : at + size] for name, at in self.layout.starts if at < width}

    @property
    def _warned(self) -> Array:
        return self.rows[:, self.layout.size + WARNED].astype(np.int8)

    def count_warnings(self) -> dict[str, int]:
        warned = self._warned
        counts = {code: np.count_nonzero(warned >> bit & 1) for bit, code in enumerate(WARNINGS)}
        return {code: int(count) for code, count in counts.items() if count}

    def predictions(self) -> list[Prediction]:
        predictions = list(map(self.layout.prediction, self.rows.tolist()))
        if self.found is not None:
            for prediction, aspects in zip(predictions, self.aspects(), strict=True):
                prediction.aspects, prediction.mixed = aspects, is_mixed(aspects)
        return predictions

    def aspects(self) -> list[list[Aspect]]:
        """Each text's, if they were asked for."""
        found = self._aspects_by_text()
        return [found.get(number) or [] for number in range(len(self.texts))]

    def _aspects_by_text(self) -> dict[int, list[Aspect]]:
        texts = as_list(self.texts)
        aspects: dict[int, list[Aspect]] = {}
        found = () if self.found is None else self.found.tolist()
        for number, start, end, _, choice, score, confidence in found:
            text = str(texts[number])[start:end]
            aspect = Aspect(text, start, end, LABELS[choice], score, confidence)
            aspects.setdefault(number, []).append(aspect)
        return aspects

    def verdicts(self) -> Iterator[tuple[Sentiment, float, float]]:
        """Each text's sentiment, score and confidence."""
        summary = self.rows[:, self.layout.size :][:, :SUMMARY].T.tolist()
        sentiments = (self.layout.sentiments[int(choice)] for choice in summary[CHOICE])
        return zip(sentiments, summary[SCORE], summary[CONFIDENCE], strict=True)

    def count_sentiments(self) -> dict[Sentiment, int]:
        sentiments = self.layout.sentiments
        counts = np.bincount(self.choices % len(sentiments)).tolist()
        return {name: count for name, count in zip(sentiments, counts, strict=False) if count}

    def columns(self) -> dict[str, Any]:
        """Arrow arrays by name, as a scored file has them."""
        import pyarrow as pa

        size, sentiments = self.layout.size, self.layout.sentiments
        numbers = {"score": size + SCORE, "confidence": size + CONFIDENCE}
        numbers |= {f"probability_{label}": at for at, label in enumerate(sentiments[:size])}
        return {
            "sentiment": pa.array(sentiments).take(self.choices % len(sentiments)),
            **{name: pa.array(self.rows[:, at]) for name, at in numbers.items()},
            "warnings": pa.array(list(map(" ".join, WARNING_SETS))).take(self._warned),
            **({} if self.found is None else self._aspect_columns(self.found)),
        }

    def _aspect_columns(self, found: Array) -> dict[str, Any]:
        import pyarrow as pa

        aspects, mixed = self._aspects_by_text(), np.zeros(len(self.rows), bool)
        mixed[list(aspects)] = list(map(is_mixed, aspects.values()))
        fields = {name: pa.array(found[name]) for name in ("start", "end", "score", "confidence")}
        fields["text"] = pa.array([a.text for some in aspects.values() for a in some], pa.string())
        fields["sentiment"] = pa.array(LABELS).take(found["choice"])
        names = Aspect.__struct_fields__
        flat = pa.StructArray.from_arrays([fields[name] for name in names], names)
        ends = np.searchsorted(found["text"], np.arange(len(mixed) + 1)).astype(np.int32)
        return {"aspects": pa.ListArray.from_arrays(ends, flat), "mixed": pa.array(mixed)}


def _by_two_labels(row: list[float], at: int) -> Probabilities:
    return {"negative": row[at], "positive": row[at + 1]}


def _by_three_labels(row: list[float], at: int) -> Probabilities:
    return {"negative": row[at], "neutral": row[at + 1], "positive": row[at + 2]}


@inline
def rounded(value: Any) -> Any:
    return np.rint(np.float64(value) * PRECISION) / PRECISION + 0.0  # the sum turns -0 into 0


@inline
def write_row(plan: Plan, values: Array, answers: bool, warnings: int, row: Array) -> None:
    """Unless the model `answers`, it abstains, with equal probabilities."""
    size = plan.labels
    _write_probabilities(plan, values, 0, answers, row)
    if len(row) > size:
        summary, members, choice = row[size:], row[size + SUMMARY :], argmax(row[:size])
        summary[SCORE], summary[CONFIDENCE] = rounded(row[size - 1] - row[0]), row[choice]
        summary[CHOICE], summary[WARNED] = choice if answers else ABSTAINED, warnings
        for member, at in enumerate(range(0, len(members), size)):
            _write_probabilities(plan, values, 1 + member, answers, members[at:])


@inline
def _write_probabilities(plan: Plan, values: Array, whose: int, answers: bool, out: Array) -> None:
    start = plan.wires[np.uint64(plan.answers + whose)]
    for label in range(plan.labels):
        out[label] = rounded(values[np.uint64(start + label)] if answers else 1 / plan.labels)
