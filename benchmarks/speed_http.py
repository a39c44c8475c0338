"""Speed over HTTP: each server on one core, and wrk on the other."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import corpus
from accuracy import FAST_MODELS as MODELS
from harness import interleaved, print_table, serving, wrk

PEERS = ("fastText", "scikit-learn")
SECONDS = 1


def run(data: Path) -> None:
    tweets, reviews, long = (corpus.texts(data, kind) for kind in ("tweets", "reviews", "100 kB"))

    def single(texts: list[str], **options: bool) -> tuple[str, list[dict[str, object]]]:
        return "/predict", [{"text": text, **options} for text in texts[:5000]]

    def batches(size: int, **options: bool) -> tuple[str, list[dict[str, object]]]:
        starts = range(0, len(tweets) - size + 1, size)[:5000]
        return "/predict/batch", [{"texts": tweets[at : at + size], **options} for at in starts]

    loads = {
        "one tweet": single(tweets),
        "one review": single(reviews),
        "100 kB, 4 connections": single(long),
        "a batch of one": batches(1),
        "32 tweets": batches(32),
        "256 tweets": batches(256),
        "256 tweets, no `per_model`": batches(256, per_model=False),
        "10,000 tweets, 4 connections": batches(10_000),
        "one tweet, `aspects`": single(tweets, aspects=True),
        "256 tweets, `aspects`": batches(256, aspects=True),
        "one tweet, `explain` and `sentences`": single(tweets, explain=True, sentences=True),
    }
    rows = {}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(name)) for name in ("tonemeter", *PEERS)}
        for title, (path, bodies) in loads.items():
            is_heavy = "4 connections" in title
            load = partial(
                wrk, path=path, seconds=SECONDS * (1 + is_heavy), connections=4 if is_heavy else 32
            )
            contenders = {
                name: partial(
                    load, servers["tonemeter"], bodies=[{**b, "model": name} for b in bodies]
                )
                for name in MODELS[: 1 if "aspects" in title else None]
            }
            peers = (
                PEERS
                if title in ("one tweet", "one review")
                else ()
                if "explain" in title or "aspects" in title
                else PEERS[:1]
            )
            contenders |= {name: partial(load, servers[name], bodies=bodies) for name in peers}
            rows[title] = interleaved(contenders)
    print_table("Requests a second", rows)

    def start(name: str) -> float:
        with serving(name) as server:
            return server.seconds_to_ready

    starts = interleaved({name: partial(start, name) for name in ("tonemeter", *PEERS)}, 5)
    print_table("Seconds", {"start to ready": starts}, against=None)
