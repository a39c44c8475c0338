import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import free_port, reviews
from tonemeter import errors
from tonemeter.client import AsyncClient, Client, UnreachableError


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
