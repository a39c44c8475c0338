"""Charts, as SVG images that a page embeds."""

import base64
import io
import warnings
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from sklearn import metrics

from tonemeter_training.evaluation.metrics import Outcome

COLOURS = {"negative": "#c2410c", "neutral": "#64748b", "positive": "#0f766e"}
GUIDE: dict[str, Any] = {"color": "#94a3b8", "linestyle": ":", "linewidth": 1}


class Chart(NamedTuple):
    title: str
    source: str


def blank(across: str, up: str, size: float = 3.3) -> Any:
    axes = Figure((size, size * 0.92), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9, colors="#475569")
    return axes


def finish(title: str, axes: Any) -> Chart:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=9)
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        axes.figure.savefig(image, format="svg", metadata={"Date": None})
    return Chart(title, "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode())


def curves(outcome: Outcome) -> list[Chart]:
    labels, reliability = outcome.labels, blank("Confidence", "Share right")
    reliability.plot([1 / len(labels), 1], [1 / len(labels), 1], **GUIDE)
    reliability.plot(*outcome.reliability()[:2], marker="o", color="#1d4ed8")
    for confidence, accuracy, rows in zip(*outcome.reliability(), strict=True):
        above = {"textcoords": "offset points", "ha": "center", "size": 8}
        reliability.annotate(f"{rows:,}", (confidence, accuracy), (0, 7), **above)
    if not outcome.has_curves:
        return [finish("Reliability", reliability)]
    roc = blank("False positive rate", "True positive rate")
    precision = blank("Recall", "Precision")
    roc.plot([0, 1], [0, 1], **GUIDE)
    precision.set_ylim(0, 1.03)
    for place in outcome.judged:
        pair = outcome.truth == place, outcome.probabilities[:, place]
        style = {"label": labels[place], "color": COLOURS[labels[place]]}
        roc.plot(*metrics.roc_curve(*pair)[:2], **style)
        precision.plot(*metrics.precision_recall_curve(*pair)[1::-1], **style)
    return [
        finish("ROC", roc),
        finish("Precision and recall", precision),
        finish("Reliability", reliability),
    ]
