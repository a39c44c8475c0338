"""Compiled kernels on disk."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

from tonemeter.disk import cache_folder

_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:16]


class _Locator(caching.InTreeCacheLocator):
    """Numba's own cache misses changes to a kernel's callees, and must be writable to be read."""

    def get_cache_path(self) -> str:
        return os.path.join(os.environ.get("NUMBA_CACHE_DIR") or cache_folder(), _DIGEST)

    def get_source_stamp(self) -> str:
        return _DIGEST

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        return cls(py_func, py_file)


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012

    def reduce(self, compiled: Any) -> Any:
        """Without its callees' Python environments, which none uses, and are slow to restore."""
        *payload, _environments = super().reduce(compiled)
        return (*payload, ())


class KernelCache(caching.FunctionCache):
    _impl_class = _Implementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy. Compiled code needs only this.
        rtsys.initialize(target_context)
        with contextlib.suppress(Exception):  # a damaged pickle can raise anything
            return self._load_overload(sig, target_context)
        with contextlib.suppress(OSError):
            self.flush()  # else a damaged index would stop the next save too
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # on a read-only disk, the kernel lives in memory
            super().save_overload(sig, data)
