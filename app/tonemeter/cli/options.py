"""Options that several commands take."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tonemeter.errors import DataError
from tonemeter.files.options import ReadOptions

_DATA = "A labelled file, a folder, - for standard input, or nltk:NAME."
_READING: dict[str, tuple[Any, str, str]] = {
    "text_columns": (list[str], "--text-column", "The column of texts. Repeat it to join several."),
    "label_column": (str, "--label-column", "The column of labels."),
    "labels": (str, "--labels", "Such as 0-6=negative,7-8=neutral,9-10=positive."),
    "sheet": (str, "--sheet", "A workbook's sheet, or the path to the rows in JSON."),
    "header_row": (int, "--header-row", "Its number, or 0 if there is no header."),
    "encoding": (str, "--encoding", "If not UTF-8, UTF-16 or Windows-1252."),
}

Command = Callable[..., None]

Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
ManyData = Annotated[list[str], Argument(metavar="DATA...", help=_DATA)]
ModelName = Annotated[str, Option(help="A shipped model's name, or a bundle's folder.")]
Targets = Annotated[str, Option(metavar="A,B,...", help="Terms to rate wherever they stand.")]
AsJSON = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with charts.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler.")]
RecipeFile = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings for training.")]
Base = Annotated[
    str | None,
    Option(metavar="MODEL|none", help="What to build on. By default, general for English texts."),
]
Seed = Annotated[int | None, Option(min=0, help="One seed gives one result. By default, 0.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes to use. By default, one for each core.")]


def check_report(report: Path | None, sources: list[str]) -> None:
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise DataError("--report must be an .html file in a folder that exists.")
    if report and any(report.resolve() == Path(source).resolve() for source in sources):
        raise DataError("--report is one of the inputs. Choose another name.")


def listed(items: str) -> list[str]:
    return [item.strip() for item in items.split(",") if item.strip()]


def as_arguments(reading: ReadOptions) -> list[str]:
    """The options that give the same reading again."""
    given = ((flag, getattr(reading, name)) for name, (_, flag, _) in _READING.items())
    values = (
        (flag, value if isinstance(value, list | tuple) else [value]) for flag, value in given
    )
    return [f"{flag}={value}" for flag, some in values for value in some if value is not None]


def reads_files(labelled: bool) -> Callable[[Command], Command]:
    """Gives a command the options for reading files, as its keyword `reading`."""
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None, Option(flag, help=text, rich_help_panel="Reading files")
            ],
        )
        for name, (kind, flag, text) in _READING.items()
        if labelled or not name.startswith("label")
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            chosen = {option.name: given.pop(option.name) for option in added}
            reading = ReadOptions(**{name: v for name, v in chosen.items() if v is not None})
            command(**given, reading=reading)

        *own, _ = inspect.signature(command).parameters.values()
        vars(run)["__signature__"] = inspect.Signature([*own, *added])
        return run

    return decorate
