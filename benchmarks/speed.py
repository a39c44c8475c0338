"""tonemeter and its peers side by side, as Markdown tables, and the README's chart.

python benchmarks/speed.py DATA [python] [http] [files] [training]
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

import accuracy
import corpus
import peers
import speed_files
import speed_http
import speed_python
import speed_training
from harness import HERE, Rates

PARTS = {
    "python": speed_python,
    "http": speed_http,
    "files": speed_files,
    "training": speed_training,
}


def draw(rates: Rates) -> None:
    """Speed against accuracy."""
    measured = json.loads(accuracy.FILE.read_text())
    axes = Figure((7.5, 3.6), layout="constrained").add_subplot(xscale="log", xlim=(20, 6e6))
    for name, rate in ((name, rates[name]) for name in measured if name in rates):
        colour, height = "#1d4ed8" if name in accuracy.MODELS else "#64748b", measured[name]["Mean"]
        axes.plot(rate, height, "o", color=colour, markersize=8)
        axes.annotate(name, (rate, height), (8, -3), textcoords="offset points", color=colour)
    axes.set(xlabel="Tweets a second, on one core", ylabel="Polarity accuracy, nine unseen sets")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.figure.savefig(HERE.parent / "docs" / "speed.png", dpi=130)


def main(data: Path, parts: list[str]) -> None:
    if not peers.PIPELINE.exists():
        peers.train(*corpus.training_rows(data))
    for part in parts or PARTS:
        if rates := PARTS[part].run(data):
            if not accuracy.FILE.exists():
                accuracy.main(data, [])
            draw(rates["tweets"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
