"""Work on a Dask cluster. Workers need tonemeter installed, but no shared disk."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from tonemeter.engine import Results
from tonemeter.errors import TonemeterError
from tonemeter.extras import needs_extra
from tonemeter.files.output.scoring import Scorer
from tonemeter.model import Model

CONNECT_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at an address, once it has a worker."""
    with needs_extra("cluster"):
        from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise TonemeterError(f"No Dask scheduler answers at {address}.") from None
    with client, warnings.catch_warnings():
        # Data goes with its task, not by `scatter`, so the scheduler can rerun a lost worker's.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError:
            raise TonemeterError(f"The Dask scheduler at {address} has no workers.") from None
        yield client


def cluster_scorer(client: Any, model: Model, **aspects: Any) -> Scorer:
    remote = client.submit(copy.copy, model, pure=False)

    def score(texts: pa.Array) -> Results:
        answers: Results = client.submit(
            Model.predict_columns, remote, texts, pure=False, **aspects
        ).result()
        return answers

    return Scorer(score, 2 * sum(client.nthreads().values()))
