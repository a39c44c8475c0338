"""What makes one seed give one model."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits


@contextmanager
def repeatable() -> Iterator[None]:
    """One BLAS thread, so that sums keep their order; and iteration limits are settings here."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Got `batch_size` less than 1 or larger")
        yield


def seed_for(name: str, seed: int) -> int:
    """Each fit's own seed, which does not depend on the order in which fits run."""
    return zlib.crc32(f"{seed} {name}".encode()) >> 1
