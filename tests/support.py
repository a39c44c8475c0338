"""Real parts for the tests: the command, a server process and made-up reviews."""

import contextlib
import csv
import os
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[1]
REVIEWS = ROOT / "examples" / "reviews.csv"
FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
SHIPPED = ("general", "precise", "lr-svm", "fbsem")
COMMAND = [sys.executable, "-m", "tonemeter"]


def reviews(classes=3):
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if classes == 3 or row["label"] != "neutral"]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def run(*arguments, ok=True, **options):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr
    return done


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(0.05)
    raise AssertionError("It never happened.")


@dataclass
class Server:
    """`http` connects afresh each time. In threads, its pool would close connections in use."""

    port: int
    http: httpx.Client
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def predict(self, text="Good", **options):
        return self.http.post("/predict", json={"text": text, **options})

    def begin_upload(self, first_bytes, length, path="/predict", header="Accept: */*"):
        """A connection that has sent only the start of its body."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        head = f"POST {path} HTTP/1.1\r\nHost: test\r\n{header}\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode() + first_bytes)
        return connection


@contextlib.contextmanager
def serving(*options, **variables):
    port, fresh = free_port(), httpx.Limits(max_keepalive_connections=0)
    with (
        tempfile.NamedTemporaryFile() as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, limits=fresh) as http,
    ):
        command = [*COMMAND, "serve", "--port", str(port), *map(str, options)]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        try:
            eventually(lambda: process.poll() is not None or http.get("/health/ready").is_success)
            assert process.poll() is None, Path(log.name).read_text()
            yield Server(port, http, process, Path(log.name))
        finally:
            process.terminate()
            process.wait(60)


def example_answers(server):
    """What each route with a JSON answer gives to the request that /docs fills in."""
    document, answers = server.http.get("/openapi.json").json(), {}
    for path, operations in document["paths"].items():
        [(method, operation)] = operations.items()
        if not next(iter(operation["responses"]["200"]["content"])).endswith(("/json", "json-1.1")):
            continue
        body, request = operation.get("requestBody", {}).get("content", {}), {}
        if "application/json" in body:
            name = body["application/json"]["schema"]["$ref"].rpartition("/")[2]
            request = {"json": document["components"]["schemas"][name]["examples"][0]}
        elif body:
            request = {"content": REVIEWS.read_bytes(), "params": {"name": REVIEWS.name}}
        filled = {p["name"]: p.get("example") for p in operation.get("parameters", ())}
        answer = server.http.request(method, path.format(**filled), **request)
        answers[path] = answer.raise_for_status().json()
    return answers
