"""Speed over HTTP: each server on one core, and wrk on the other."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import corpus
from accuracy import FAST_MODELS
from harness import interleaved, print_table, serving, wrk
from speed_python import TARGETS

PEERS = ("fastText", "scikit-learn")
GENERAL = FAST_MODELS[:1]

Bodies = list[dict[str, Any]]


class Load(NamedTuple):
    path: str
    bodies: Bodies
    models: tuple[str, ...] = FAST_MODELS
    peers: tuple[str, ...] = PEERS[:1]
    connections: int = 32


def loads(data: Path) -> dict[str, Load]:
    tweets, reviews, long = (corpus.texts(data, kind) for kind in ("tweets", "reviews", "100 kB"))

    def single(texts: list[str], **options: Any) -> tuple[str, Bodies]:
        return "/predict", [{"text": text, **options} for text in texts[:5000]]

    def batches(size: int, **options: Any) -> tuple[str, Bodies]:
        starts = range(0, len(tweets) - size + 1, size)[:5000]
        return "/predict/batch", [{"texts": tweets[at : at + size], **options} for at in starts]

    return {
        "one tweet": Load(*single(tweets), (*FAST_MODELS, "precise"), PEERS),
        "one review": Load(*single(reviews), peers=PEERS),
        "100 kB, 4 connections": Load(*single(long), connections=4),
        "32 tweets": Load(*batches(32)),
        "256 tweets": Load(*batches(256)),
        "10,000 tweets, 4 connections": Load(*batches(10_000), connections=4),
        "one tweet, `aspects`": Load(*single(tweets, aspects=True), GENERAL, ()),
        "one tweet, `targets`": Load(*single(tweets, targets=TARGETS), GENERAL, ()),
        "256 tweets, `aspects`": Load(*batches(256, aspects=True), GENERAL, ()),
        "one tweet, `explain` and `sentences`": Load(
            *single(tweets, explain=True, sentences=True), peers=()
        ),
    }


def other_services(tweets: list[str]) -> dict[str, tuple[str, Bodies]]:
    def azure(text: str) -> dict[str, Any]:
        documents = [{"id": "0", "text": text, "language": "en"}]
        return {
            "kind": "SentimentAnalysis",
            "analysisInput": {"documents": documents},
            "parameters": {"stringIndexType": "UnicodeCodePoint"},
        }

    return {
        "Comprehend": ("/compat/comprehend", [{"Text": t, "LanguageCode": "en"} for t in tweets]),
        "Azure": ("/compat/azure/language/:analyze-text", list(map(azure, tweets))),
        "Hugging Face": ("/compat/huggingface", [{"inputs": text} for text in tweets]),
    }


def run(data: Path) -> None:
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(name)) for name in ("tonemeter", *PEERS)}
        ours, rows = servers["tonemeter"], {}
        for title, (path, bodies, models, peers, connections) in loads(data).items():
            load = partial(wrk, path=path, seconds=1 + (connections < 32), connections=connections)
            named = {name: [body | {"model": name} for body in bodies] for name in models}
            contenders = {name: partial(load, ours, bodies=named[name]) for name in models}
            contenders |= {name: partial(load, servers[name], bodies=bodies) for name in peers}
            rows[title] = interleaved(contenders)
        print_table("Requests a second", rows)

        # Comprehend's route refuses another language, and wrk stops at a refusal.
        tweets = corpus.english(corpus.texts(data, "tweets")[:5000])
        contenders = {
            name: partial(wrk, ours, *load, 1) for name, load in other_services(tweets).items()
        }
        contenders["fastText"] = partial(
            wrk, servers["fastText"], "/predict", [{"text": t} for t in tweets], 1
        )
        print_table("Requests a second", {"one tweet": interleaved(contenders)})

    def start(name: str) -> float:
        with serving(name) as server:
            return server.seconds_to_ready

    starts = interleaved({name: partial(start, name) for name in ("tonemeter", *PEERS)})
    print_table("Seconds", {"start to ready": starts}, against=None)
