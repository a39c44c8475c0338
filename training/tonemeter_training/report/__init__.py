"""Self-contained HTML reports for `evaluate` and `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from sklearn.base import clone

from tonemeter import __version__
from tonemeter.disk import replacing
from tonemeter.model import Model
from tonemeter_training.evaluation.comparison import Comparison, Result
from tonemeter_training.evaluation.held_out import Evaluation
from tonemeter_training.evaluation.metrics import Outcome, Scores
from tonemeter_training.methods import METHODS
from tonemeter_training.methods.frequency import FrequencyClassifier
from tonemeter_training.report import charts, evidence
from tonemeter_training.report.frequencies import Frequencies, frequencies


@dataclass(frozen=True)
class _Row:
    name: str
    scores: Scores
    result: Result | None = None


@dataclass(frozen=True)
class _Page:
    """`rows` are ranked; the rest of the page is about the `subject`."""

    title: str
    method: str
    rows: list[_Row]
    subject: str
    frequencies: Frequencies | None
    advice: str | None = None


def write_evaluation(evaluation: Evaluation, data: str, path: Path) -> None:
    model, outcome, texts = evaluation.model, evaluation.outcome, evaluation.texts
    members = [_Row(f"↳ {name}", member.scores()) for name, member in evaluation.members.items()]
    rows = [_Row(model.name, outcome.scores()), *sorted(members, key=lambda r: -r.scores.accuracy)]
    method = f"Version {model.version} and its members, on {len(texts):,} rows."
    if evaluation.neutral_left_out:
        method += f" {evaluation.neutral_left_out:,} neutral rows are left out: it has two classes."
    counted = None
    if model.card.method.startswith("frequency"):
        estimator = METHODS[model.card.method](**model.card.recipe.get("settings", {}))
        counted = frequencies(estimator, texts, np.array(model.labels)[outcome.truth])
    page = _Page(f"{model.name} on {data}", method, rows, model.name, counted)
    _write(page, model.labels, texts, outcome, model, path)


def write_comparison(comparison: Comparison, data: str, path: Path) -> None:
    best, fold = comparison.choice or comparison.ranking[0], comparison.first_fold
    split = f"{comparison.folds} folds" if comparison.folds > 1 else "a held-out split"
    method = f"{len(comparison.texts):,} rows, tested by {split}. Nothing fitted saw its test rows."
    rows = [_Row(result.name, result.scores, result) for result in comparison.ranking]
    counting = [c for c in comparison.candidates.values() if isinstance(c, FrequencyClassifier)]
    counted = frequencies(clone(counting[0]), fold.train, fold.labels) if counting else None
    page = _Page(
        f"Which method suits {data}?", method, rows, best.name, counted, comparison.advice()
    )
    _write(page, comparison.labels, comparison.texts, best.outcome, best.model, path)


def _write(
    page: _Page,
    labels: Sequence[str],
    texts: list[str],
    outcome: Outcome,
    model: Model | None,
    path: Path,
) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["percent"] = lambda share: "–" if share is None else f"{100 * share:.1f}"
    pages.filters["thousands"] = "{:,.0f}".format
    html = pages.get_template("page.html").render(
        page=page,
        labels=labels,
        version=__version__,
        scores=outcome.scores(),
        curves=charts.curves(outcome, labels),
        words=evidence.telling_words(model, texts) if model else None,
        mistakes=evidence.confident_mistakes(outcome, texts, labels),
    )
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")
