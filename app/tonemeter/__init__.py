"""Self-hosted sentiment analysis.

>>> import tonemeter
>>> tonemeter.load().predict("The battery is superb.").sentiment
'positive'
"""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from tonemeter.catalog import DEFAULT_MODEL, locate
from tonemeter.errors import TonemeterError
from tonemeter.prediction import Prediction, to_columns

if TYPE_CHECKING:
    from tonemeter.model import Model

__all__ = ["Prediction", "TonemeterError", "load", "to_columns"]
__version__ = "0.2.0"


def load(model: str | PathLike[str] = DEFAULT_MODEL, *, threads: int | None = None) -> Model:
    """Load a shipped model by its name, or a bundle by its folder.

    Large batches are scored on `threads` threads; by default, one for each core.
    """
    from tonemeter.bundle import read_bundle
    from tonemeter.model import Model  # imports numba, which the client and `--help` do without

    folder = locate(model)
    return Model(read_bundle(folder), folder.name, threads)
