"""Telling users which extra to install."""

from collections.abc import Iterator
from contextlib import contextmanager

from tonemeter.errors import TonemeterError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TonemeterError(
            f"This needs the `{extra}` extra, as {error.name} is not installed. "
            f"In tonemeter's folder, run: pip install '.[{extra}]'"
        ) from None
