"""A summary as HTML: a part of the service's page, or a whole page that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from tonemeter import __version__
from tonemeter.disk import replacing
from tonemeter.summary.shapes import Summary

_pages = jinja2.Environment(
    loader=jinja2.PackageLoader("tonemeter.summary", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_pages.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format, "width": "{:.2%}".format}


def fragment(summary: Summary) -> str:
    return _pages.get_template("summary.html").render(summary=summary)


def report(summary: Summary, sources: Sequence[str]) -> str:
    title = ", ".join(Path(source).absolute().name for source in sources if source != "-")
    return _pages.get_template("report.html").render(
        summary=summary, title=title, version=__version__
    )


def write_report(summary: Summary, sources: Sequence[str], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(report(summary, sources), "utf-8", "replace")
