"""Timing, servers and load, for the benchmarks. All traffic goes to this machine's loopback."""

import http.client
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

HERE = Path(__file__).parent
CORES = sorted(os.sched_getaffinity(0))[:2]
ROUNDS = 3
TONEMETER = [sys.executable, "-m", "tonemeter"]

# An installed package has its bytecode. Without it, each start would take a second longer.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

Rates = dict[str, float]


def interleaved(contenders: dict[str, Callable[[], float]], rounds: int = ROUNDS) -> Rates:
    """Each contender's median, taking turns so that the machine's moods fall on all alike."""
    results = [{name: run() for name, run in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(result[name] for result in results) for name in contenders}


def print_table(title: str, rows: dict[str, Rates], against: str | None = "fastText") -> None:
    """A Markdown table, with each figure's ratio to a peer's."""
    names = list(dict.fromkeys(name for rates in rows.values() for name in rates))

    def cell(rates: Rates, name: str) -> str:
        if name not in rates:
            return ""
        figure = f"{rates[name]:,.0f}" if rates[name] >= 100 else f"{rates[name]:.3g}"
        ratio = rates[name] / rates[against] if against in rates and name != against else 0
        return figure + (f" ({ratio:.1f}×)" if 0.7 < ratio < 100 else "")

    print(f"\n| {title} |", " | ".join(names), "|\n|---|" + "--:|" * len(names))
    for row, rates in rows.items():
        print(f"| {row} |", " | ".join(cell(rates, name) for name in names), "|", flush=True)


@contextmanager
def on_cores(cores: list[int]) -> Iterator[None]:
    """Pin this thread, and whatever it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    seconds_to_ready: float

    def call(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET" if body is None else "POST", path, body)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()


@contextmanager
def serving(name: str, *options: str, cores: list[int] = CORES[:1]) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    ours = [*TONEMETER, "serve", *options, "--port"]
    command = ours if name == "tonemeter" else [sys.executable, HERE / "peer_service.py", name]
    started = time.perf_counter()
    with on_cores(cores):
        process = subprocess.Popen([*command, str(port)], stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and time.perf_counter() < started + 120:
            with suppress(OSError):
                if Server(port, 0, 0).call("/health/ready")[0] == 200:
                    break
            time.sleep(0.01)
        yield Server(port, process.pid, time.perf_counter() - started)
    finally:
        process.terminate()
        process.wait()


def wrk(
    server: Server, path: str, bodies: list[object], seconds: int, connections: int = 32
) -> float:
    """Requests a second, from the second core. Any failure stops the benchmark."""
    with NamedTemporaryFile("w") as file, on_cores(CORES[1:]):
        file.writelines(json.dumps(body) + "\n" for body in bodies)
        file.flush()
        options = [
            "-t1",
            f"-c{connections}",
            f"-d{seconds}",
            "--timeout=20",
            "-s",
            HERE / "bodies.lua",
        ]
        url = f"http://127.0.0.1:{server.port}{path}"
        report = subprocess.check_output(["wrk", *options, url, "--", file.name], text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    return float(re.search(r"Requests/sec:\s+(\S+)", report)[1])


def run_command(*command: object) -> tuple[float, float]:
    """A command's seconds and its peak memory in MB."""
    with NamedTemporaryFile("r") as file:
        timed = ["/usr/bin/time", "-f", "%e %M", "-o", file.name, *map(str, command)]
        subprocess.run(timed, check=True, capture_output=True)
        seconds, kilobytes = map(float, file.read().split())
    return seconds, kilobytes / 1000
