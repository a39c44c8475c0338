"""How kernels are compiled and cached.

Numba checks no bounds, so whatever reaches a kernel is validated first.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, compiler, compiler_machinery, lowering, typed_passes
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


class _Compact(lowering.Lower):
    """Asks LLVM not to unroll loops. Ours are short, and each remainder is a branch to guess."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _CompactLowering(typed_passes.NativeLowering):
    _name, lowering_class = "tonemeter_lowering", _Compact


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        usual = typed_passes.NativeLowering
        manager.passes = [(_CompactLowering if p is usual else p, n) for p, n in manager.passes]
        manager.finalize()
        return [manager]


_OPTIONS = {"error_model": "numpy", "pipeline_class": _Pipeline}
# Counting references to arrays would cost more than the work, so steps may not allocate.
_STEP = {**_OPTIONS, "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def kernel(function: F) -> F:
    """An entry point from Python. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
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
    return cast(F, register_jitable(function))


def step(function: F) -> F:
    """A part of a kernel. Python can call it too, unless it uses the machine's instructions."""
    return cast(F, register_jitable(**_STEP)(function))


def inline(function: F) -> F:
    """A step that is too small, or too hot, to be worth a call."""
    return cast(F, register_jitable(**_STEP, forceinline=True)(function))


class _Locator(caching.InTreeCacheLocator):
    """Numba's own cache misses changes to a kernel's callees, and must be writable to be read."""

    def get_cache_path(self) -> str:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        digest = hashlib.sha256(_SOURCES).hexdigest()[:16]
        return os.path.join(os.environ.get("NUMBA_CACHE_DIR") or home, "tonemeter", digest)

    def get_source_stamp(self) -> str:
        return hashlib.sha256(Path(self._py_file).read_bytes()).hexdigest()

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        return cls(py_func, py_file)


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


@functools.cache
def _announce_compiling() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling tonemeter's engine for this machine, once…", file=sys.stderr)


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy. Compiled code needs only this.
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):
            if compiled := self._load_overload(sig, target_context):
                return compiled
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # on a read-only disk, the kernel lives in memory
            super().save_overload(sig, data)
