"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_DATA = "A labelled file, a folder, - for standard input, or nltk:NAME."
_READING = "Reading files"

Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
ManyData = Annotated[list[str], Argument(metavar="DATA...", help=_DATA)]
TextColumn = Annotated[str | None, Option(help="The column of texts.", rich_help_panel=_READING)]
LabelColumn = Annotated[str | None, Option(help="The column of labels.", rich_help_panel=_READING)]
Labels = Annotated[
    str | None, Option(help="Such as 0=negative,1=neutral,2=positive.", rich_help_panel=_READING)
]
Encoding = Annotated[
    str | None, Option(help="If not UTF-8, UTF-16 or Windows-1252.", rich_help_panel=_READING)
]
AsJSON = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with charts.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler.")]
RecipeFile = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings for training.")]
Seed = Annotated[int | None, Option(min=0, help="One seed gives one result. By default, 0.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes to use. By default, one for each core.")]
