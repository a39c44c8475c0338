"""The options for reading a file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about how to read a file."""

    text_columns: Sequence[str] = ()
    label_column: str | None = None
    labels: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
