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
    advice: str | None
    rows: list[_Row]
    subject: str
    labels: Sequence[str]
    texts: list[str]
    outcome: Outcome
    model: Model | None
    frequencies: Frequencies | None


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
    page = _Page(
        title=f"{model.name} on {data}",
        method=method,
        advice=None,
        rows=rows,
        subject=model.name,
        labels=model.labels,
        texts=texts,
        outcome=outcome,
        model=model,
        frequencies=counted,
    )
    _write(page, path)


def write_comparison(comparison: Comparison, data: str, path: Path) -> None:
    best, fold = comparison.choice or comparison.ranking[0], comparison.first_fold
    split = f"{comparison.folds} folds" if comparison.folds > 1 else "a held-out split"
    method = f"{len(comparison.texts):,} rows, tested by {split}. Nothing fitted saw its test rows."
    rows = [_Row(result.name, result.scores, result) for result in comparison.ranking]
    counting = [c for c in comparison.candidates.values() if isinstance(c, FrequencyClassifier)]
    counted = frequencies(clone(counting[0]), fold.train, fold.labels) if counting else None
    page = _Page(
        title=f"Which method suits {data}?",
        method=method,
        advice=comparison.advice(),
        rows=rows,
        subject=best.name,
        labels=comparison.labels,
        texts=comparison.texts,
        outcome=best.outcome,
        model=best.model,
        frequencies=counted,
    )
    _write(page, path)


def _write(page: _Page, path: Path) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["percent"] = lambda share: "–" if share is None else f"{100 * share:.1f}"
    pages.filters["thousands"] = "{:,.0f}".format
    html = pages.get_template("page.html").render(
        page=page,
        version=__version__,
        scores=page.outcome.scores(),
        curves=charts.curves(page.outcome, page.labels),
        words=evidence.telling_words(page.model, page.texts) if page.model else None,
        mistakes=evidence.confident_mistakes(page.outcome, page.texts, page.labels),
    )
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")
