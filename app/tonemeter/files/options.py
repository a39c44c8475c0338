"""The options for reading a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tonemeter.bundle import Card


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about how to read a file."""

    text_columns: Sequence[str] = ()
    label_column: str | None = None
    labels: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    learned_columns: Sequence[str] = ()

    def for_model(self, card: "Card") -> "ReadOptions":
        """Unless others are chosen, a model reads the columns that it was trained on."""
        return replace(self, learned_columns=card.text_columns)
