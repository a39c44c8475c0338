"""The service under strain: live swaps, heavy batches, refused bodies and a million requests.

python benchmarks/soak.py DATA [swaps] [heavy] [memory] [parity]
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import corpus
import tonemeter
from accuracy import FAST_MODELS as MODELS
from harness import CORES, HERE, TONEMETER, Server, serving, wrk
from tonemeter.catalog import locate
from tonemeter.client import Client
from tonemeter.limits import MAX_BATCH_TEXTS, MAX_BODY_BYTES

ADDRESS_SPACE_TO_SPARE = 512 << 20


def megabytes(server: Server, field: str) -> int:
    lines = Path(f"/proc/{server.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 // 10**6 for line in lines if line.startswith(field))


def repeat(work: Callable[[], object], seconds: float, pause: float = 0) -> list[object]:
    end, results = time.monotonic() + seconds, []
    while time.monotonic() < end:
        results.append(work())
        time.sleep(pause)
    return results


def swaps(data: Path) -> None:
    """Twenty swaps of every kind, while four clients check each answer against its version."""
    texts = corpus.texts(data, "tweets")[:20]
    body = json.dumps({"texts": texts}).encode()
    with TemporaryDirectory() as name, ThreadPoolExecutor(4) as pool:
        live, expected = Path(name, "live"), {}

        def remember() -> None:
            model = tonemeter.load(live)
            expected[model.version] = [answer.score for answer in model.predict_batch(texts)]

        def swap(turn: int) -> None:
            source = locate(MODELS[turn % 3])
            if turn % 5 == 0:
                options = ["--method=lr", f"--seed={turn}", "--out", live]
                subprocess.run(
                    [*TONEMETER, "train", HERE.parent / "examples/reviews.csv", *options],
                    check=True,
                    capture_output=True,
                )
            elif turn % 5 in (1, 2):
                subprocess.run(["cp", *source.iterdir(), live], check=True)
            elif turn % 5 == 3:
                for arrays in live.glob("*.safetensors"):
                    os.truncate(arrays, 1000)
                return
            else:
                shutil.copytree(source, Path(name, ".new"))
                live.rename(Path(name, f".old{turn}"))
                Path(name, ".new").rename(live)
            remember()

        shutil.copytree(locate("general"), live)
        remember()
        with serving("tonemeter", "--models", name, "--workers=2", cores=CORES) as server:
            started, done = time.monotonic(), threading.Event()

            def ask() -> list[tuple[int, bytes]]:
                return [server.call("/predict/batch", body) for _ in iter(done.is_set, True)]

            load = [pool.submit(ask) for _ in range(4)]
            try:
                for turn in range(20):
                    swap(turn)
                    time.sleep(1.5)
                time.sleep(max(0, started + 60 - time.monotonic()))
            finally:
                done.set()
            answers = [answer for future in load for answer in future.result()]
    served = [json.loads(content) for status, content in answers if status == 200]
    wrong = sum([r["score"] for r in a["results"]] != expected[a["version"]] for a in served)
    print(
        f"swaps: {len(answers):,} requests, "
        f"{len(answers) - len(served)} failed, "
        f"{wrong} not of their version, {len({a['version'] for a in served})} versions seen"
    )


def heavy(data: Path) -> None:
    """Small requests' latency, and peak memory, while the largest requests arrive without pause."""
    reviews, room = corpus.texts(data, "reviews"), MAX_BODY_BYTES // MAX_BATCH_TEXTS - 40
    detailed = {"explain": True, "sentences": True}
    loads = {
        "full batches": {"texts": [text[:room] for text in reviews], "model": "fbsem"},
        "longest explained text": {"texts": [" ".join(reviews)[:1_000_000]], **detailed},
        "most sentences": {"texts": ["A! " * 333_333], **detailed},
    }
    for title, request in loads.items():
        body = json.dumps(request).encode()
        with serving("tonemeter", cores=CORES) as server, ThreadPoolExecutor(12) as pool:

            def post(body: bytes = body) -> int:
                return server.call("/predict/batch", body)[0]

            def probe() -> list[float]:
                return [
                    timed(server, "/health/live", None)[1],
                    timed(server, "/predict", b'{"text": "Good"}')[1],
                ]

            load = [pool.submit(repeat, post, 10, 0.01) for _ in range(12)]
            live, single = np.percentile(repeat(probe, 10, 0.005), 99, axis=0)
            statuses = Counter(status for future in load for status in future.result())
            print(
                f"{title}, {len(body) / 1e6:.1f} MB: "
                f"p99 {live:.0f} ms live, {single:.0f} ms predict; "
                f"peak {megabytes(server, 'VmHWM')} MB; statuses {dict(statuses)}"
            )
    refused = {
        "oversized": b" " * (3 * MAX_BODY_BYTES),
        "nested": b'{"texts":' + b"[" * 8_000_000,
        "tiny values": b'{"texts":[' + b"[]," * 2_700_000 + b"[]]}",
    }
    with serving("tonemeter", cores=CORES) as server:
        cap = psutil.Process(server.pid).memory_info().vms + ADDRESS_SPACE_TO_SPARE
        resource.prlimit(server.pid, resource.RLIMIT_AS, (cap, cap))
        for title, body in refused.items():
            print("{}: {} in {:.0f} ms".format(title, *timed(server, "/predict/batch", body)))
        print(f"peak {megabytes(server, 'VmHWM')} MB")


def timed(server: Server, path: str, body: bytes | None) -> tuple[int, float]:
    started = time.perf_counter()
    return server.call(path, body)[0], 1000 * (time.perf_counter() - started)


def memory(data: Path) -> None:
    bodies = [
        {"text": t, "model": MODELS[at % 3]} for at, t in enumerate(corpus.texts(data, "tweets"))
    ]
    with serving("tonemeter") as server:
        print(f"at rest: {megabytes(server, 'VmRSS')} MB")
        done = 0.0
        while done < 1_000_000:
            done += 10 * wrk(server, "/predict", bodies, 10)
            print(f"after {done:,.0f} requests: {megabytes(server, 'VmRSS')} MB")


def parity(data: Path) -> None:
    """All of IMDb's test set over HTTP, against the same in process and `evaluate`."""
    rows = corpus.read(data, "papers/imdb_test")
    with serving("tonemeter") as server, Client(f"http://127.0.0.1:{server.port}") as client:
        for name in MODELS:
            answers = client.predict_batch(rows.texts, model=name)
            same = answers == tonemeter.load(name).predict_batch(rows.texts)
            right = np.mean(
                [a.sentiment == label for a, label in zip(answers, rows.labels, strict=True)]
            )
            command = [*TONEMETER, "evaluate", name, rows.source, "--json"]
            report = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
            print(
                f"{name}: same answers {same}; "
                f"accuracy {right} over HTTP, {report['accuracy']} by evaluate"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (swaps, heavy, memory, parity)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
