import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from support import free_port, reviews
from tonemeter import errors, to_columns
from tonemeter.client import AsyncClient, Client, ServiceError, UnreachableError


def test_both_clients_give_what_the_model_gives(server, general):
    texts = reviews()[0]
    expected = (
        general.predict(texts[0], explain=True, sentences=True, aspects=True),
        general.predict_batch(texts),
    )

    async def ask():
        async with AsyncClient(server.url, batch_size=100) as client:
            one = await client.predict(texts[0], explain=True, sentences=True, aspects=True)
            return one, await client.predict_batch(texts)

    with Client(server.url, batch_size=100) as client, ThreadPoolExecutor() as pool:
        assert (
            client.predict(texts[0], explain=True, sentences=True, aspects=True),
            client.predict_batch(texts),
        ) == expected
        assert pool.submit(asyncio.run, ask()).result() == expected


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["Good"] * 10_001, {}),
        (["good " * 180_000] * 10, {}),
        (["good" + " " * 400_000] * 3, {"explain": True}),
        (["good" + " " * 40_000] * 7, {"model": "precise"}),
    ],
    ids=["count", "size", "detail", "slow"],
)
def test_input_beyond_a_requests_limits_is_split(server, texts, options):
    with Client(server.url, batch_size=10**6) as client:
        assert [a.sentiment for a in client.predict_batch(texts, **options)] == ["positive"] * len(
            texts
        )


def test_a_bad_text_fails_in_its_place(server):
    with Client(server.url) as client:
        empty, huge, fine = client.predict_batch([None, {"id": 7, "text": "a" * 10**7}, "Good"])
    assert (empty.error.code, huge.error.code, huge.id, fine.sentiment) == (
        "empty_text",
        "text_too_long",
        7,
        "positive",
    )


@pytest.mark.parametrize(
    "texts",
    [
        pd.Series(["Good", None], dtype="string"),
        pa.array(["Good", None]),
        [np.str_("Good"), pd.NA],
        [pa.scalar("Good"), float("nan")],
        [{"id": np.int64(1), "text": np.str_("Good")}, {"id": 2, "text": pd.NA}],
    ],
)
def test_the_values_of_data_frames_are_taken(server, texts):
    with Client(server.url) as client:
        good, missing = client.predict_batch(texts)
        with pytest.raises(TypeError, match="one column"):
            client.predict_batch(pd.DataFrame({"text": ["Good"]}))
    assert (good.sentiment, missing.error.code) == ("positive", "empty_text")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_results_become_a_table(server, general, frame):
    with Client(server.url) as client:
        served = frame(to_columns(client.predict_batch(["", "Great food"], aspects=True)))
    own = frame(to_columns(general.predict_batch(["Great food"])))
    assert served["probability_positive"][1] == own["probability_positive"][0] > 0.5
    assert (served["error"][0], served["aspects"][1][0]["text"]) == ("empty_text", "food")


def test_a_key_that_cannot_be_sent_is_not_printed():
    with pytest.raises(ValueError, match="api_key") as refusal:
        Client(api_key="sesame\nopen")
    assert "sesame" not in str(refusal.value)


def test_another_services_answer_is_an_error():
    class Other(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"ok": true}')

    with HTTPServer(("127.0.0.1", 0), Other) as other:
        for call, texts in ((Client.predict, "Good"), (Client.predict_batch, ["Good"])):
            threading.Thread(target=other.handle_request).start()
            with (
                Client(f"http://127.0.0.1:{other.server_port}") as client,
                pytest.raises(ServiceError, match="Check the URL"),
            ):
                call(client, texts)


def test_errors_are_typed(server):
    with Client(server.url) as client:
        with pytest.raises(errors.ModelNotFoundError, match="general"):
            client.predict("Good", model="other")
        with pytest.raises(errors.EmptyTextError):
            client.predict(" ")
    with (
        Client(f"http://127.0.0.1:{free_port()}", retries=1) as client,
        pytest.raises(UnreachableError),
    ):
        client.predict("Good")


@pytest.mark.parametrize(
    "arguments", [["-c", "import tonemeter.client"], ["-m", "tonemeter", "--help"]]
)
def test_the_client_and_help_import_nothing_heavy(arguments):
    imports = subprocess.run(
        [sys.executable, "-Ximporttime", *arguments], capture_output=True, text=True
    ).stderr
    assert "tonemeter.errors" in imports
    assert not any(heavy in imports for heavy in ("numba", "sklearn", "numpy"))
