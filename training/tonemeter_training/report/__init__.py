"""Self-contained HTML reports for `train`, `evaluate` and `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from sklearn.base import clone

from tonemeter import __version__
from tonemeter.bundle import Card
from tonemeter.disk import replacing
from tonemeter.files.labelled import Labelled
from tonemeter_training.evaluation.assessment import Assessment
from tonemeter_training.evaluation.comparison import Comparison, Result
from tonemeter_training.evaluation.metrics import Scores
from tonemeter_training.methods import METHODS
from tonemeter_training.methods.frequency import FrequencyClassifier
from tonemeter_training.pipeline import joined
from tonemeter_training.report import charts, evidence
from tonemeter_training.report.frequencies import frequencies


@dataclass(frozen=True)
class _Row:
    name: str
    scores: Scores
    result: Result | None = None


@dataclass(frozen=True)
class _Page:
    title: str
    rows: list[_Row]
    verdict: list[str]
    frequency_model: FrequencyClassifier | None
    command: str | None = None


def write_assessment(assessment: Assessment, data: Sequence[Labelled], path: Path) -> None:
    members = [_Row(f"↳ {name}", member.scores()) for name, member in assessment.members.items()]
    rows = [
        _Row(assessment.name, assessment.scores),
        *sorted(members, key=lambda r: -r.scores.accuracy),
    ]
    counter = _frequency_model(assessment.model.card) if assessment.model else None
    title = f"{assessment.name} on {', '.join(source.name for source in data)}"
    _write(_Page(title, rows, assessment.verdict(), counter), assessment, data, path)


def _frequency_model(card: Card) -> FrequencyClassifier | None:
    estimator = METHODS[card.method]() if card.method in METHODS else None
    if not isinstance(estimator, FrequencyClassifier):
        return None
    estimator.emoticons = card.recipe.get("settings", {}).get("emoticons", estimator.emoticons)
    return estimator


def write_comparison(
    comparison: Comparison, data: Labelled, command: str | None, path: Path
) -> None:
    rows = [_Row(result.name, result.scores, result) for result in comparison.ranking]
    counters = (c for c in comparison.candidates.values() if isinstance(c, FrequencyClassifier))
    title, counter = f"Which method suits {data.name}?", next(map(clone, counters), None)
    page = _Page(title, rows, comparison.verdict(), counter, command)
    _write(page, comparison.assessment, [data], path)


def _write(page: _Page, subject: Assessment, data: Sequence[Labelled], path: Path) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["percent"] = lambda share: "–" if share is None else f"{100 * share:.1f}"
    pages.filters["thousands"] = "{:,.0f}".format
    texts, labels = joined(data)
    lines = [f"{s.name} {n}" if data[1:] else str(n) for s in data for n in s.lines]
    shown = {row.name for row in page.rows}
    others = [_Row(n, o.scores()) for n, o in subject.references.items() if n not in shown]
    html = pages.get_template("page.html").render(
        page=page,
        rows=page.rows + others,
        subject=subject,
        version=__version__,
        curves=charts.curves(subject.outcome),
        words=subject.model and evidence.top_words(subject.model, texts),
        frequencies=page.frequency_model and frequencies(page.frequency_model, texts, labels),
        mistakes=evidence.confident_mistakes(subject, lines),
    )
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")
