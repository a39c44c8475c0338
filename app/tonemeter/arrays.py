"""Arrays, and the columns of texts that users hand over."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = Any  # the client does without numpy


def as_list(texts: Iterable[Any]) -> list[Any]:
    """The items of a list, an array, or a pandas, polars or Arrow column."""
    if isinstance(texts, list):
        return texts
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"Expected a list or one column of texts, not {type(texts).__name__}.")
    for convert in ("to_pylist", "to_list", "tolist"):
        if hasattr(texts, convert):
            return list(getattr(texts, convert)())
    return list(texts)
