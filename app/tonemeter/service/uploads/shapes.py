"""What passes between the server and the process that works on a file."""

from typing import Any, Literal

from msgspec import Struct

from tonemeter.files.options import ReadOptions


class Job(Struct, frozen=True):
    task: Literal["inspect", "summarize", "score"]
    name: str
    reading: ReadOptions
    by: str | None = None
    targets: tuple[str, ...] = ()
    output: str = ""


class Columns(Struct, frozen=True):
    """A file's columns with their first cells, and the one that seems to hold the texts."""

    columns: dict[str, list[str]]
    text_column: str | None
    notes: list[str]
    sheet: str
    sheets: list[str]


class Summarized(Struct, frozen=True):
    """A summary; as a part of a page, and as a whole one; and the first rows of each aspect."""

    summary: dict[str, Any]
    html: str
    report: str
    mentions: dict[str, list[dict[str, Any]]]


class Event(Struct, frozen=True, omit_defaults=True):
    """The `rows` done so far, `of` how many if that is known; or, at last, any other."""

    rows: int | None = None
    of: int | None = None
    columns: Columns | None = None
    result: Summarized | None = None
    error: str | None = None
