"""Computing a fold's features once, however many methods read them."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_kept: ContextVar[dict[Any, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def memoizing() -> Iterator[None]:
    """Within this block, a `memoized` function is run once for the same arguments."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def memoized(function: F) -> F:
    """Lists and arrays are the same only if they are one object; results must not be changed."""

    @functools.wraps(function)
    def once(*args: Any, **kwargs: Any) -> Any:
        if (kept := _kept.get()) is None:
            return function(*args, **kwargs)
        values = [*args, *kwargs, *kwargs.values()]
        key = function, *(value if value.__hash__ else id(value) for value in values)
        if key not in kept:
            kept[key] = function(*args, **kwargs), values  # held, so that no id is used again
        return kept[key][0]

    return cast(F, once)
