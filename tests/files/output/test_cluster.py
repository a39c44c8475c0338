"""Against a real Dask scheduler and two worker processes."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

from support import REVIEWS, eventually, free_port, reviews, run


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address, local = f"tcp://127.0.0.1:{port}", ["--host=127.0.0.1", "--no-dashboard"]
    dask, aside = [sys.executable, "-m", "dask"], "--dashboard-address=127.0.0.1:0"
    worker = [*dask, "worker", address, "--nthreads=1", "--no-nanny", *local, aside]
    commands = [[*dask, "scheduler", f"--port={port}", *local, aside], worker, worker]
    processes = [
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, 60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_scored_files_equal_local_ones_though_a_worker_is_killed(cluster, tmp_path):
    client, worker = cluster
    (tmp_path / "in.txt").write_text("\n".join(reviews()[0] * 4000), "utf-8")
    command = "predict", "--input", tmp_path / "in.txt", "--output"
    run(*command, tmp_path / "local.csv")
    with ThreadPoolExecutor() as pool:
        remote = pool.submit(
            run, *command, tmp_path / "remote.csv", "--cluster", client.scheduler.address
        )
        eventually(lambda: any(draft.stat().st_size > 10**6 for draft in tmp_path.glob(".*.csv")))
        worker.kill()
        assert not (tmp_path / "remote.csv").exists()
        remote.result()
    assert (tmp_path / "remote.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_a_comparison_equals_the_local_one_though_a_worker_is_killed(cluster):
    client, worker = cluster

    def scores(*options):
        printed = run(
            "compare", REVIEWS, "--methods=lr-svm,rf", "--folds=8", "--json", *options
        ).stdout
        return [m | {"texts_per_second": None} for m in json.loads(printed)["methods"]]

    with ThreadPoolExecutor() as pool:
        remote = pool.submit(scores, "--cluster", client.scheduler.address)
        eventually(lambda: all(client.processing().values()))
        worker.kill()
        assert remote.result() == scores("--jobs=1")
