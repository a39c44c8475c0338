"""How kernels are compiled.

Numba checks no bounds, so whatever reaches a kernel is validated first.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from tonemeter.engine.native.cache import KernelCache
from tonemeter.engine.native.compilers import KernelCompiler, SubroutineCompiler

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Counting references to arrays would cost more than the work, so subroutines may not allocate,
# nor return an array to a kernel or an allocator.
_SUBROUTINE = {
    **_OPTIONS,
    "_nrt": False,
    "forceinline": False,  # else it is inherited from the caller
    "pipeline_class": SubroutineCompiler,
}
INLINE = {**_SUBROUTINE, "forceinline": True}


def kernel(function: F) -> F:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def hot_kernel(function: F) -> F:
    """A kernel whose arguments always have the types of its first call's.

    It skips numba's look at each argument's type, which takes longer than scoring a tweet.
    """
    compiled: Any = kernel(function)
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        entry = entry or compiled.compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(F, call)


def allocator(function: F) -> F:
    """A part of a kernel that makes arrays."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def subroutine(function: F) -> F:
    """A part of a kernel. Python can call it too, unless it uses an intrinsic."""
    return cast(F, register_jitable(**_SUBROUTINE)(function))


def inline(function: F) -> F:
    """A subroutine that is too small, or too hot, to be worth a call."""
    return cast(F, register_jitable(**INLINE)(function))
