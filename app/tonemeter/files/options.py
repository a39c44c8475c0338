"""The options for reading a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about how to read a file."""

    text_column: str | None = None
    label_column: str | None = None
    labels: str | None = None
    encoding: str | None = None
