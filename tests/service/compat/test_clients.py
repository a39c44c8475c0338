"""Other services' own clients, against our server."""

import re

import boto3
import pytest
from azure.ai.textanalytics import TextAnalyticsClient
from azure.core.credentials import AzureKeyCredential
from azure.core.exceptions import ClientAuthenticationError, HttpResponseError
from botocore.exceptions import ClientError
from huggingface_hub import InferenceClient
from huggingface_hub.errors import BadRequestError, HfHubHTTPError

from support import ROOT, serving

KEY, GOOD, BAD = "open/sesame", "I love this kettle", "The lid is awful"
GERMAN, UNKNOWN = "Die Suppe war leider nicht gut", "qzxv wjkq"


@pytest.fixture(scope="module")
def keyed():
    with serving(TONEMETER_API_KEY=KEY) as server:
        server.http.headers = {"Authorization": f"Bearer {KEY}"}
        yield server


def comprehend(server, key=KEY):
    keys = {"aws_access_key_id": key, "aws_secret_access_key": "unused"}
    return boto3.client(
        "comprehend", "eu-west-1", endpoint_url=f"{server.url}/compat/comprehend", **keys
    )


def azure(server, key=KEY):
    return TextAnalyticsClient(f"{server.url}/compat/azure", AzureKeyCredential(key))


def hugging_face(server, key=KEY):
    return InferenceClient(f"{server.url}/compat/huggingface", token=key)


def test_the_documented_programs(server, capsys):
    page = (ROOT / "docs/cloud-apis.md").read_text("utf-8").replace("8000", str(server.port))
    for program in re.findall("```python\n(.*?)```", page, re.DOTALL):
        exec(program, {})
    assert capsys.readouterr().out.split() == ["POSITIVE", "positive", "positive"]


def test_comprehend_says_mixed_where_sentences_disagree(keyed):
    texts = ["I love the screen. The battery is terrible.", "I love the screen. It is superb."]
    found = comprehend(keyed).batch_detect_sentiment(TextList=texts, LanguageCode="en")[
        "ResultList"
    ]
    assert [result["Sentiment"] for result in found] == ["MIXED", "POSITIVE"]
    for result in found:
        scores = result["SentimentScore"]
        assert max(scores, key=scores.get).upper() == result["Sentiment"]
        assert sum(scores.values()) == pytest.approx(1, abs=1e-5)


def test_comprehend_gives_our_answers(keyed, general):
    client = comprehend(keyed)
    one = client.detect_sentiment(Text=GOOD, LanguageCode="en")
    assert one["Sentiment"] == "POSITIVE"
    assert one["SentimentScore"]["Positive"] == general.predict(GOOD).confidence
    many = client.batch_detect_sentiment(TextList=[BAD, " ", GERMAN, UNKNOWN], LanguageCode="en")
    assert [(r["Index"], r["Sentiment"]) for r in many["ResultList"]] == [
        (0, "NEGATIVE"),
        (3, "NEUTRAL"),
    ]
    assert [(e["Index"], e["ErrorCode"]) for e in many["ErrorList"]] == [
        (1, "InvalidRequestException"),
        (2, "UnsupportedLanguageException"),
    ]


def test_comprehend_fails_in_its_own_exceptions(keyed):
    client = comprehend(keyed)
    for text, language in ((GERMAN, "en"), ("no", "es")):
        with pytest.raises(client.exceptions.UnsupportedLanguageException):
            client.detect_sentiment(Text=text, LanguageCode=language)
    with pytest.raises(client.exceptions.BatchSizeLimitExceededException):
        client.batch_detect_sentiment(TextList=["a"] * 10_001, LanguageCode="en")
    with pytest.raises(client.exceptions.InvalidRequestException, match="DetectSentiment"):
        client.detect_entities(Text=GOOD, LanguageCode="en")
    with pytest.raises(ClientError, match=r"UnrecognizedClientException.*wrong"):
        comprehend(keyed, "other").detect_sentiment(Text=GOOD, LanguageCode="en")


def test_azure_gives_sentences_opinions_and_each_documents_error(keyed):
    texts = ["The food was great. The service was terrible.", " ", GERMAN, GOOD]
    with azure(keyed) as client:
        mixed, empty, foreign, good = client.analyze_sentiment(texts, show_opinion_mining=True)
    assert (mixed.sentiment, good.sentiment) == ("mixed", "positive")
    assert (empty.error.code, foreign.error.code) == ("InvalidDocument", "UnsupportedLanguageCode")
    targets = [(s.sentiment, o.target) for s in mixed.sentences for o in s.mined_opinions]
    assert [(s, t.text, t.sentiment, t.offset) for s, t in targets] == [
        ("positive", "food", "positive", 4),
        ("negative", "service", "negative", 24),
    ]


@pytest.mark.parametrize(
    ("unit", "offset"), [("UnicodeCodePoint", 9), ("Utf16CodeUnit", 11), ("TextElement_v8", 8)]
)
def test_azures_offsets_are_in_the_unit_that_is_asked_for(keyed, unit, offset):
    with azure(keyed) as client:
        [found] = client.analyze_sentiment(["Good 👍🏽. Bad."], string_index_type=unit)
    assert (found.sentences[1].offset, found.sentences[1].length) == (offset, 4)


def test_azure_fails_in_its_own_exceptions(keyed):
    with azure(keyed, "other") as client, pytest.raises(ClientAuthenticationError, match="wrong"):
        client.analyze_sentiment([GOOD])
    with azure(keyed) as client, pytest.raises(HttpResponseError, match="SentimentAnalysis"):
        client.extract_key_phrases([GOOD])


def test_hugging_face_ranks_the_labels(keyed, general):
    client = hugging_face(keyed)
    assert {c.label: c.score for c in client.text_classification(BAD)} == general.predict(
        BAD
    ).probabilities
    tops = [client.text_classification(text, top_k=1) for text in (BAD, GERMAN)]
    assert [top.label for [top] in tops] == ["negative", "neutral"]
    many = keyed.http.post("/compat/huggingface", json={"inputs": [GOOD, BAD]}).json()
    assert [ranked[0]["label"] for ranked in many] == ["positive", "negative"]
    assert 'route="/compat/huggingface",status="200"' in keyed.http.get("/metrics").text


def test_hugging_face_fails_in_its_own_exceptions(keyed):
    with pytest.raises(BadRequestError, match="empty"):
        hugging_face(keyed).text_classification(" ")
    with pytest.raises(HfHubHTTPError, match="wrong"):
        hugging_face(keyed, "other").text_classification(GOOD)
