"""Showing how a model did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tonemeter.cli.terminal import harmless, interval, percent, print_table

if TYPE_CHECKING:
    from tonemeter_training.evaluation.assessment import Assessment
    from tonemeter_training.evaluation.comparison import Comparison, Result
    from tonemeter_training.evaluation.metrics import Scores, Threshold

_HEADER = "", "accuracy", "95%", "macro-F1", "macro recall", "ECE"


def show_assessment(assessment: "Assessment") -> None:
    members = {f"  {name}": member for name, member in assessment.members.items()}
    named = {assessment.name: assessment.outcome}, members, assessment.references
    print_table(_HEADER, (_cells(n, o.scores()) for part in named for n, o in part.items()))
    _show_details(assessment, assessment.verdict())


def show_comparison(comparison: "Comparison") -> None:
    best = comparison.assessment
    rows = [_cells(result.name, result.scores) + _costs(result) for result in comparison.ranking]
    for name, outcome in best.references.items():
        if name not in comparison.candidates:
            rows.append([*_cells(name, outcome.scores()), "-", "-", "-"])
    print_table((*_HEADER, "p", "texts/s", "MB"), rows)
    print(harmless(f"p is McNemar's test against {best.name}."))
    _show_details(best, comparison.verdict())


def _cells(name: str, scores: "Scores") -> list[str]:
    accuracy = percent(scores.accuracy), interval(scores.accuracy, scores.rows)
    others = map(percent, (scores.macro_f1, scores.macro_recall))
    return [name, *accuracy, *others, f"{scores.calibration_error:.3f}"]


def _costs(result: "Result") -> list[str]:
    speed, size = result.texts_per_second, result.size_bytes
    costs = [f"{round(speed, -2):,.0f}", f"{size / 1e6:.2f}"] if speed and size else ["-", "-"]
    return [f"{result.mcnemar:.3f}", *costs]


def _threshold_cells(kept: "Threshold") -> list[str]:
    return [
        f"{kept.confidence} or more" if kept.confidence else "any",
        f"{kept.coverage:.1%}",
        f"{kept.accuracy:.1%}",
        interval(kept.accuracy, kept.rows),
        *(
            "-" if found.precision is None else f"{found.precision:.1%} ({found.coverage:3.0%})"
            for found in kept.classes.values()
        ),
    ]


def _show_details(assessment: "Assessment", verdict: Sequence[str]) -> None:
    classes = (
        (label, f"{found.rows:,}", percent(found.precision), percent(found.recall))
        for label, found in assessment.scores.classes.items()
    )
    print()
    print_table(("label", "rows", "precision", "recall"), classes)
    header = "confidence", "rows kept", "right", "95%", *assessment.outcome.labels
    print()
    print_table(header, map(_threshold_cells, assessment.outcome.thresholds()))
    print("Under each label: how often that answer is right (and the share of rows that get it).")
    closing = assessment.protocol, *assessment.notes, *verdict, assessment.automation()
    print(harmless("\n" + "\n".join(closing)))
