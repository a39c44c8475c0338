"""Swaps, workers, overload, keys, logs and shutdown, on real server processes."""

import json
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

import tonemeter
from support import COMMAND, FIXTURES, eventually, free_port, run, serving
from tonemeter.client import Client
from tonemeter.errors import OverloadedError
from tonemeter.service.server import PING_SECONDS

OTHER = FIXTURES / "fbsem"


def test_bundles_are_added_replaced_broken_and_removed_while_serving(bundle):
    with serving("--models", bundle.parent) as server:
        added = shutil.copytree(OTHER, bundle.with_name("added"))
        eventually(lambda: server.predict(model="added").is_success)
        shutil.rmtree(added)
        eventually(lambda: server.predict(model="added").status_code == 404)

        before = server.predict().json()
        next(bundle.glob("*.safetensors")).write_bytes(b"cut short")
        [broken] = eventually(lambda: server.http.get("/models").json()["broken"])
        assert "truncated" in broken["error"]
        assert broken["error"] in server.log.read_text()
        assert server.predict().json() == before

        shutil.copytree(OTHER, bundle, dirs_exist_ok=True)
        eventually(lambda: server.predict().json()["version"] == tonemeter.load(OTHER).version)
        assert server.http.get("/models").json()["broken"] == []


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [c for c in children if c.status() != "zombie" and "spawn_main" in " ".join(c.cmdline())]


def test_a_worker_that_is_killed_during_a_ping_is_replaced_without_waiting(bundle):
    with serving("--models", bundle.parent, "--workers", 2) as server:
        eventually(lambda: server.log.read_text().count("startup complete") == 2)
        worker = workers_of(server)[0]
        worker.suspend()
        time.sleep(1)  # the supervisor pings twice a second
        worker.kill()
        eventually(lambda: f"[{worker.pid}] died" in server.log.read_text(), PING_SECONDS / 2)
        eventually(lambda: server.log.read_text().count("startup complete") == 3)


@pytest.mark.parametrize("workers", [1, 2])
def test_workers_that_cannot_start_end_the_command_with_an_error(tmp_path, workers):
    (tmp_path / "numba.py").write_text("raise ImportError('broken on purpose')")
    command = [*COMMAND, "serve", f"--workers={workers}", f"--port={free_port()}"]
    broken = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, env=broken, capture_output=True, text=True, timeout=PING_SECONDS)
    assert done.returncode > 0
    assert "broken on purpose" in done.stderr


def test_a_client_that_stops_reading_is_dropped_and_does_not_block_sigterm():
    body = json.dumps({"text": "good " * 190_000, "explain": True}).encode()
    with serving("--body-timeout", 2, "--queue-size", 1) as server:
        with server.begin_upload(body, len(body)) as stalled:
            assert stalled.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
            eventually(lambda: server.predict("good " * 20_000).is_success)
        with server.begin_upload(body, len(body)) as stalled:
            assert stalled.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
            server.process.terminate()
            server.process.wait(20)


def test_the_variable_of_models_keeps_its_spaces_and_an_empty_key_is_refused(bundle):
    folder = bundle.parent.rename(bundle.parent.with_name("my models"))
    assert "mine" in run("models", env=os.environ | {"TONEMETER_MODELS": str(folder)}).stdout
    assert "is empty" in run("serve", ok=False, env=os.environ | {"TONEMETER_API_KEY": "\n"}).stderr


def test_metrics_show_versions_confidence_and_warnings(general):
    with serving() as server:
        texts = ["Lovely", "Das ist leider nicht gut", "qzxv wjkq good"]
        server.http.post("/predict/batch", json={"texts": texts[1:], "per_model": False})
        server.predict(texts[0], explain=True)
        metrics = server.http.get("/metrics").text
    confidences = general.predict(texts[0]).confidence + general.predict(texts[2]).confidence
    assert f'tonemeter_model_info{{model="general",version="{general.version}"}} 1' in metrics
    assert 'tonemeter_confidence_count{model="general"} 2' in metrics
    assert f'tonemeter_confidence_sum{{model="general"}} {str(confidences)[:5]}' in metrics
    for warning in ("other_language", "few_known_words"):
        assert f'tonemeter_warnings_total{{model="general",warning="{warning}"}} 1' in metrics


def test_killed_workers_are_replaced_and_keep_a_removed_default_and_their_counts(bundle):
    with serving("--models", bundle.parent, "--workers", 2) as server:

        def counted():
            groups = text_string_to_metric_families(server.http.get("/metrics").text)
            return sum(s.value for f in groups if f.name == "tonemeter_texts" for s in f.samples)

        def versions(_):
            with Client(server.url, retries=0) as client:
                return {client.predict("Good").version for _ in range(25)}

        eventually(lambda: server.log.read_text().count("startup complete") == 2)
        with ThreadPoolExecutor(8) as pool:
            [version] = set().union(*pool.map(versions, range(8)))
        eventually(lambda: {counted() for _ in range(30)} == {200})
        shutil.rmtree(bundle)
        for worker in workers_of(server):
            worker.kill()
        eventually(lambda: server.log.read_text().count("startup complete") == 4)
        assert counted() == 200
        assert server.predict().json()["version"] == version


def test_serve_says_why_it_has_nothing_to_serve(bundle):
    shutil.copytree(OTHER, bundle.with_name("second"))
    assert "--default-model" in run("serve", "--models", bundle.parent, ok=False).stderr
    for arrays in bundle.parent.glob("*/*.safetensors"):
        arrays.write_bytes(b"")
    assert "truncated" in run("serve", "--models", bundle.parent, ok=False).stderr


def test_serve_says_that_its_port_is_taken(server):
    assert "--port" in run("serve", "--port", server.port, ok=False).stderr


def test_a_full_queue_refuses_heavy_work_only_and_a_stalled_client_is_dropped():
    heavy = "good " * 20_000
    with (
        serving("--queue-size", 1, "--body-timeout", 3) as server,
        Client(server.url, retries=0) as hasty,
        Client(server.url, retries=8) as patient,
        server.begin_upload(b" " * 100_000, 200_000) as stalled,
    ):
        assert server.predict().is_success
        assert server.predict(heavy).headers["Retry-After"] == "1"
        with pytest.raises(OverloadedError):
            hasty.predict(heavy)
        assert patient.predict(heavy).sentiment == "positive"
        assert b"".join(iter(lambda: stalled.recv(4096), b"")).startswith(b"HTTP/1.1 408")


def test_light_requests_are_answered_while_a_transformer_works(server):
    with ThreadPoolExecutor(24) as pool:
        long = pool.submit(
            server.predict, "The room was fine, and so on. " * 160, model="precise", explain=True
        )
        eventually(lambda: long.running())
        brief = [pool.submit(server.predict, model="precise") for _ in range(20)]
        answered = 0
        while not long.done():
            answered += server.http.get("/health/live").is_success and not long.done()
        assert answered > 10
        assert all(future.result().is_success for future in (long, *brief))


def test_an_answer_without_a_body_is_not_held_back(server):
    with httpx.Client(base_url=server.url, timeout=5) as kept_open:
        assert [kept_open.head("/").status_code for _ in range(2)] == [200, 200]
    assert server.http.head("/", headers={"Connection": "close"}).status_code == 200


def test_sigterm_finishes_the_request_in_flight():
    with serving() as server, server.begin_upload(b'{"text": ', 16) as connection:
        assert server.predict().is_success
        server.process.terminate()
        eventually(lambda: "Waiting for connections" in server.log.read_text())
        connection.sendall(b'"Good"}')
        assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        server.process.wait(30)


def test_key_cors_and_logs():
    site = "https://site.example"
    variables = {
        "TONEMETER_API_KEY": "sesame",
        "TONEMETER_CORS_ORIGINS": site,
        "TONEMETER_JSON_LOGS": "1",
    }
    with serving("--access-log", **variables) as server:
        for path in ("/", "/docs", "/openapi.json", "/health/live", "/static/playground.js"):
            assert server.http.get(path).is_success
        for key in ("", "Bearer wrong", "Basic sesame", b"Bearer \xff"):
            server.http.headers = {"Authorization": key}
            assert server.predict().json()["code"] == "unauthorized"
            assert server.http.get("/metrics").status_code == 401
            assert ("wrong" if "Bearer" in str(key) else "missing") in server.predict().text
        asking = {"Origin": site, "Access-Control-Request-Method": "POST"}
        assert (
            server.http.options("/predict", headers=asking).headers["access-control-allow-origin"]
            == site
        )
        server.http.headers = {"Authorization": "Bearer sesame"}
        assert server.predict("private words").is_success
        for path in ("/private", "/models/private?private"):
            assert server.http.get(path).status_code == 404
        metrics, log = server.http.get("/metrics").text, server.log.read_text()
    assert 'tonemeter_requests_total{route="/predict",status="200"} 1.0' in metrics
    assert 'tonemeter_request_duration_seconds_count{route="/predict"} 1.0' in metrics
    assert ("/predict", 200) in [
        (e.get("route"), e.get("status")) for e in map(json.loads, log.splitlines())
    ]
    assert "private" not in log + metrics
    assert "sesame" not in log
