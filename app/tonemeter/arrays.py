"""Arrays, and the columns of texts that users hand over."""

from collections.abc import Iterable, Mapping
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
    if isinstance(texts, str | bytes | Mapping) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"Expected a list or one column of texts, not {type(texts).__name__}.")
    for convert in ("to_pylist", "to_list", "tolist"):
        if hasattr(texts, convert):
            return list(getattr(texts, convert)())
    return list(texts)


def as_builtin(value: Any) -> Any:
    """A NumPy, Arrow or pandas value as Python's own, with `None` for one that is missing."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for convert in ("as_py", "tolist"):
        if hasattr(value, convert):
            return as_builtin(getattr(value, convert)())
    if isinstance(value, str):
        return str.__str__(value)
    return None if isinstance(value, float) and value != value else value
