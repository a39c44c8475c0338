import json
import socket
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tonemeter
from support import ROOT, SHIPPED, example_answers, reviews

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["text", "texts", "id", "model", "explain", "targets", "\ud800"]), inner
        )
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("name", ["general", "lr-svm", "fbsem"])
@pytest.mark.parametrize("text", ["Not bad 😀. Pricey!", "Fine. Awful. " * 9000], ids=len)
def test_the_answer_is_pythons(server, name, text):
    answer = server.predict(text, model=name, explain=True, sentences=True)
    expected = tonemeter.load(name).predict(text, explain=True, sentences=True)
    assert answer.json() == msgspec.to_builtins(expected)


@pytest.mark.parametrize("name", ["general", "fbsem"])
@pytest.mark.parametrize("per_model", [False, True])
def test_each_kind_of_result_in_a_batch_is_pythons(server, name, per_model):
    texts = [*reviews()[0], "qzxv", "?", "good qzxv wjkq", "bad qzxv wjkq", "superb " * 500]
    request = {"texts": texts, "model": name, "per_model": per_model}
    answer = server.http.post("/predict/batch", json=request).json()
    about = {"model": answer["model"], "version": answer["version"]}
    expected = tonemeter.load(name).predict_batch(texts, per_model=per_model)
    assert [result | about for result in answer["results"]] == msgspec.to_builtins(expected)


@pytest.mark.parametrize("name", ["general", "precise"])
def test_aspects_are_pythons_alone_and_in_a_batch(server, name):
    texts = ['Great food, but we waited ages for the "bill".', "qzxv", "Bad pizza\\ oven"]
    details = {
        "aspects": True,
        "targets": ["bill", "pizza oven"],
        "explain": True,
        "sentences": True,
    }
    for asked in (details, {"aspects": True, "targets": ["pizza oven"]}):
        expected = msgspec.to_builtins(tonemeter.load(name).predict_batch(texts, **asked))
        assert [server.predict(text, model=name, **asked).json() for text in texts] == expected
        answer = server.http.post(
            "/predict/batch", json={"texts": texts, "model": name, **asked}
        ).json()
        assert [
            r | {"model": name, "version": answer["version"]} for r in answer["results"]
        ] == expected


def test_the_fields_of_a_plain_answer(server):
    fields = "sentiment score confidence probabilities per_model warnings model version"
    assert set(server.predict().json()) == set(fields.split())


def test_a_large_batch_is_in_order(server, general):
    texts = reviews()[0] * 10
    answer = server.http.post("/predict/batch", json={"texts": texts, "per_model": False}).json()
    assert (answer["model"], answer["version"]) == ("general", general.version)
    assert [r["score"] for r in answer["results"]] == [
        a.score for a in general.predict_batch(texts)
    ]
    assert set(answer["results"][0]) == {
        "sentiment",
        "score",
        "confidence",
        "probabilities",
        "warnings",
    }


@pytest.mark.parametrize("detailed", [False, True])
def test_bad_items_fail_alone(server, detailed):
    odd = " " if detailed else "a" * 1_000_001
    texts = [{"id": 0, "text": "Lovely."}, "", None, {"id": "x", "text": odd}, "Awful."]
    request = {"texts": texts, "explain": detailed, "sentences": detailed}
    results = server.http.post("/predict/batch", json=request).json()["results"]
    assert ("words" in results[0], "mixed" in results[-1]) == (detailed, detailed)
    assert [(r.get("id"), r.get("sentiment") or r["error"]["code"]) for r in results] == [
        (0, "positive"),
        (None, "empty_text"),
        (None, "empty_text"),
        ("x", "empty_text" if detailed else "text_too_long"),
        (None, "negative"),
    ]


def test_an_empty_batch_and_a_nul_are_fine(server):
    assert server.http.post("/predict/batch", json={"texts": []}).json()["results"] == []
    assert "error" in server.http.post("/predict/batch", json={"texts": [""]}).json()["results"][0]
    assert server.predict("good\0 value").json()["sentiment"] == "positive"


ONE, MANY = "/predict", "/predict/batch"
REFUSED = {
    "no body": (ONE, b"", 400, "invalid_json", "column"),
    "an image": (ONE, b"\x89PNG\r\n\xff\xfe", 400, "invalid_json", "UTF-8"),
    "Latin-1": (ONE, b'{"text": "secret caf\xe9"}', 400, "invalid_json", "column"),
    "half a pair": (ONE, b'{"text": "secret\\ud800"}', 400, "invalid_json", "column"),
    "NaN": (ONE, b'{"text": NaN}', 422, "invalid_request", "text:"),
    "a number": (ONE, b'{"text": 1e999}', 422, "invalid_request", "text:"),
    "a typo": (ONE, b'{"txt": "secret"}', 422, "invalid_request", "txt:"),
    "a long field": (ONE, b'{"%b": 1}' % (b"k" * 10**6), 422, "invalid_request", "kkk"),
    "white space": (ONE, b'{"text": " \\n\\t"}', 422, "empty_text", "text:"),
    "a long text": (
        ONE,
        b'{"text": "%b"}' % (b"secret " * 150_000),
        422,
        "text_too_long",
        "1,000,000",
    ),
    "a path": (ONE, b'{"text": "a", "model": "../secret"}', 404, "model_not_found", "lr-svm"),
    "too large": (ONE, b" " * (8 * 2**20 + 1), 413, "body_too_large", "8 MiB"),
    "chunked": (ONE, [b" " * 2**20] * 9, 413, "body_too_large", "8 MiB"),
    "nested": (ONE, b"[" * 20_000, 400, "invalid_json", "recursion"),
    "no list": (MANY, b'{"texts": "secret"}', 422, "invalid_request", "texts:"),
    "a bad item": (MANY, b'{"texts": ["a", {"txt": "b"}]}', 422, "invalid_request", "texts.1.txt:"),
    "too many": (
        MANY,
        b'{"texts": [%b"a"]}' % (b'"a",' * 10_000),
        422,
        "batch_too_large",
        "10,000",
    ),
    "tiny values": (
        MANY,
        b'{"texts": [%b[]]}' % (b"[]," * 2_000_000),
        422,
        "batch_too_large",
        "10,000",
    ),
    "much detail": (
        MANY,
        json.dumps({"texts": ["a" * 600_000] * 2, "explain": True}).encode(),
        *(422, "text_too_long", "in all"),
    ),
    "no aspects": (
        ONE,
        b'{"text": "a", "model": "fbsem", "aspects": true}',
        422,
        "aspects_unsupported",
        "general, precise",
    ),
    "many targets": (
        ONE,
        json.dumps({"text": "a", "targets": ["secret"] * 101}).encode(),
        422,
        "invalid_request",
        "targets",
    ),
    "long for precise": (
        ONE,
        json.dumps({"text": "a" * 5001, "model": "precise", "explain": True}).encode(),
        422,
        "text_too_long",
        "5,000",
    ),
    "much for precise": (
        MANY,
        json.dumps({"texts": ["a" * 60_000] * 2, "model": "precise"}).encode(),
        422,
        "text_too_long",
        "100,000",
    ),
    "no route": ("/secret", b"{}", 404, "not_found", "/docs"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause_and_not_the_input(server, case):
    path, body, status, code, hint = REFUSED[case]
    answer = server.http.post(path, content=body)
    assert (answer.status_code, answer.json()["code"]) == (status, code)
    assert answer.headers["content-type"] == "application/problem+json"
    assert hint in answer.json()["detail"]
    assert len(answer.content) < 2000
    assert "secret" not in answer.text


@given(st.sampled_from([ONE, MANY]), JSON.map(json.dumps) | st.binary(max_size=30))
def test_no_body_gives_a_500(server, path, body):
    assert server.http.post(path, content=body).status_code in (200, 400, 404, 422)


def test_models_and_their_cards(server, general):
    listing = server.http.get("/models").json()
    assert listing["default"] == "general"
    assert [model["name"] for model in listing["models"]] == sorted(SHIPPED)
    card = server.http.get("/models/general").json()
    assert card["version"] == general.version
    assert all(card[field] for field in ("recipe", "sources", "metrics", "libraries"))
    assert server.http.get("/models/other").json()["code"] == "model_not_found"


def test_cors_is_off(server):
    answer = server.http.get("/models", headers={"Origin": "https://site.example"})
    assert "access-control-allow-origin" not in answer.headers


def test_the_committed_openapi_file_is_current(server):
    committed = json.loads((ROOT / "docs" / "openapi.json").read_text("utf-8"))
    assert server.http.get("/openapi.json").json() == committed, "run scripts/openapi.py"


def nearly(value):
    """Another processor may round a network's last digits differently."""
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(nearly, value))
    return pytest.approx(value, abs=0.01) if isinstance(value, float) else value


def test_each_example_is_the_answer_to_the_request_that_is_filled_in(server):
    paths, answers = server.http.get("/openapi.json").json()["paths"], example_answers(server)
    assert {"/predict", "/models/{name}"} < set(answers)
    for path, answer in answers.items():
        [operation] = paths[path].values()
        [shown] = operation["responses"]["200"]["content"].values()
        assert answer == nearly(shown["example"]), "run scripts/openapi.py"


def test_the_schema_asks_for_the_key_and_requires_only_the_text(server):
    document = server.http.get("/openapi.json").json()
    request = document["components"]["schemas"]["PredictRequest"]
    assert {"key": []} in document["paths"]["/metrics"]["get"]["security"]
    assert request["required"] == ["text"]
    assert not any("default" in field for field in request["properties"].values())


@pytest.mark.parametrize(
    "rest",
    [
        [b'Content-Length: 16\r\n\r\n{"text": "Good"}'],
        [b"Content-Length: 16\r\n\r\n", b'{"text": "Good"}'],
        [b'Transfer-Encoding: chunked\r\n\r\n10\r\n{"text": "Good"}\r\n0\r\n\r\n'],
    ],
)
def test_an_offer_of_http2_is_ignored(server, rest):
    head = b"POST /predict HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        for part in [head, *rest] * 2:
            connection.sendall(part)
        answers = b""
        while answers.count(b'"version"') < 2 and (more := connection.recv(4096)):
            answers += more
    assert answers.count(b"HTTP/1.1 200") == answers.count(b'"sentiment":"positive"') == 2


def test_schemathesis_finds_no_500_and_no_answer_off_the_schema(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance"
    options = [f"--checks={checks}", "--seed=1", "--max-examples=40", "--suppress-health-check=all"]
    options.append("--exclude-path-regex=^/files")  # each call starts a process
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{server.url}/openapi.json",
        *options,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert " passed" in done.stdout
