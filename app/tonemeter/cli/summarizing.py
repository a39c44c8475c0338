"""`summarize`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import tonemeter
from tonemeter.catalog import DEFAULT_MODEL
from tonemeter.cli import options
from tonemeter.cli.terminal import counting, harmless, note, print_json, print_table
from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions

if TYPE_CHECKING:
    from tonemeter.summary.shapes import AspectCounts, Group, Summary

_SHOWN = 10


@options.reads_files(labelled=False)
def summarize(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Files, folders, or - for standard input.")
    ],
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Split by this column, or by day, week or month."),
    ] = None,
    targets: options.Targets = "",
    model: options.ModelName = DEFAULT_MODEL,
    as_json: options.AsJSON = False,
    report: options.Report = None,
    *,
    reading: ReadOptions,
) -> None:
    """Say what people praise and complain of in some files."""
    from tonemeter.engine import available_cores
    from tonemeter.files.rows import open_rows
    from tonemeter.summary import Summarizer
    from tonemeter.summary.page import write_report

    if by and len(by) > 1:
        raise DataError("--by takes one column. With any, --report shows the trend by date too.")
    options.check_report(report, files)
    loaded = tonemeter.load(model, threads=1)
    with open_rows(files, reading.for_model(loaded.card)) as found, counting(found) as rows:
        summarizer = Summarizer(loaded, rows, by[0] if by else None, options.listed(targets))
        summary = summarizer.run(available_cores())
    note(rows.account())
    print_json(summary) if as_json else _show(summary)
    if not loaded.gives_aspects:
        note(f"{loaded.name} gives no aspects. For those, use general or precise.")
    if report:
        write_report(summary, files, report)
        note(f"Wrote {report}.")


def _show(summary: "Summary") -> None:
    print(harmless(summary.headline))
    for reason, count in summary.unread.items():
        print(f"  {count:,} not read: {reason}")
    for title, side in (("Complaints", "negative"), ("Praise", "positive")):
        if rows := [_aspect_row(aspect, side) for aspect in summary.leading(side, _SHOWN)]:
            print()
            print_table((title, "rows", "for example"), rows, left=3)
    if summary.groups:
        print()
        header = summary.by or "", "complaints", "rows", "negative"
        print_table(header, map(_group_row, summary.groups), left=2)
        differences = "\n".join(found.description for found in summary.differences)
        print(harmless(f"\n{differences or 'No difference is more than chance.'}"))


def _aspect_row(aspect: "AspectCounts", side: str) -> list[str]:
    share = f"{getattr(aspect, side):,} of {aspect.mentions:,}"
    return [aspect.name, share, next(iter(aspect.quotations(side)), "")]


def _group_row(group: "Group") -> list[str]:
    complaints = ", ".join(aspect.name for aspect in group.leading("negative", 3))
    return [group.name, complaints, f"{group.rows:,}", f"{group.share('negative'):.0%}"]
