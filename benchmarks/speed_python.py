"""Speed in process."""

import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import corpus
import peers
import tonemeter
from accuracy import FAST_MODELS as MODELS
from harness import CORES, TONEMETER, Rates, interleaved, on_cores, print_table, run_command
from tonemeter.model import Model

SECONDS = 0.15
ROUNDS = 5
TARGETS = "work", "movie", "special effects"
OPTIONS = {"aspects": True, "targets": TARGETS, "explain": True, "sentences": True}
SLOW_PEERS_BATCH = {"tweets": 32, "reviews": 4, "e-mails": 4}

Works = dict[str, Callable[[Any], object]]


def rate(work: Callable[[Any], object], inputs: list[Any], size: int) -> Callable[[], float]:
    """Times `work` on each of the inputs in turn, so that no cache holds the next one."""
    work(inputs[0])
    turns = cycle(inputs)

    def run() -> float:
        started, done = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - started) < SECONDS:
            work(next(turns))
            done += size
        return done / elapsed

    return run


def race(works: Works, texts: list[str], size: int) -> Rates:
    batches = [texts[start : start + size] for start in range(0, len(texts) - size + 1, size)]
    return interleaved({name: rate(work, batches, size) for name, work in works.items()}, ROUNDS)


def trained(data: Path, name: str, base: str) -> Model:
    """`train`'s default method, on a set's training split."""
    folder = peers.RESULTS / f"{name}-on-{base}"
    if not folder.exists():
        rows = data / f"papers/{name}_train.jsonl.gz"
        run_command(*TONEMETER, "train", rows, "--base", base, "--out", folder)
    return tonemeter.load(folder)


def with_options(models: dict[str, Model], others: Works) -> dict[str, Works]:
    """`predict` plainly, beside the peers; and with each option, on the models that have it."""
    works = {"": {name: model.predict for name, model in models.items()} | others}
    for option, value in OPTIONS.items():
        works[f", `{option}`"] = {
            name: partial(model.predict, **{option: value})
            for name, model in models.items()
            if model.gives_aspects or option in ("explain", "sentences")
        }
    return works


def run(data: Path) -> dict[str, Rates]:
    models = {name: tonemeter.load(name) for name in MODELS}
    fasttext, pipeline = peers.load_fasttext(), peers.load_pipeline()
    ours = {name: model.predict_proba for name, model in models.items()}
    fast = {"fastText": lambda texts: fasttext.predict(list(map(peers.prepare, texts)), k=3)}
    sizes = {
        "tweets": (1, 32, 256, 10_000),
        "reviews": (1, 256, 10_000),
        "non-Latin": (10_000,),
        "foreign": (1000,),
        "e-mails": (256,),
        "100 kB": (1,),
    }
    with on_cores(CORES[:1]):
        rows = {}
        for kind, size in ((k, size) for k in sizes for size in sizes[k]):
            slow = (
                {"scikit-learn": pipeline.predict_proba}
                if (kind, size) != ("reviews", 10_000)
                else {}
            )
            rows[f"{kind}, by {size:,}"] = race(ours | fast | slow, corpus.texts(data, kind), size)
        print_table("`predict_proba`, texts a second", rows)

        stacks = {}
        for kind, name in (("tweets", "tweeteval"), ("reviews", "imdb")):
            works = {
                f"`--base {b}`": trained(data, name, b).predict_proba for b in ("general", "none")
            } | fast
            stacks[f"{kind}, trained on {name}"] = race(works, corpus.texts(data, kind), 2000)
        print_table("`predict_proba`, texts a second", stacks)

        precise = tonemeter.load("precise", threads=1)
        single = {"fastText": lambda text: fasttext.predict(peers.prepare(text), k=3)}
        calls = {}
        for kind in ("tweets", "reviews", "100 kB"):
            entrants = models | ({"precise": precise} if kind == "tweets" else {})
            for title, works in with_options(entrants, single).items():
                timers = {n: rate(work, corpus.texts(data, kind), 1) for n, work in works.items()}
                calls[f"{kind}{title}"] = interleaved(timers, ROUNDS)
        print_table("`predict`, texts a second", calls)

        slow = {"VADER": peers.vader_scorer(), "DistilBERT": peers.distilbert_scorer()}
        slow = {"precise": precise.predict_proba} | slow
        others = {
            kind: race({"general": ours["general"]} | slow, corpus.texts(data, kind), size)
            for kind, size in SLOW_PEERS_BATCH.items()
        }
        print_table("Slower peers, texts a second", others, against="DistilBERT")

    scaling = {}
    for name, kind in ((name, kind) for name in MODELS[:1] for kind in ("tweets", "reviews")):
        texts = corpus.texts(data, kind) * (10 if kind == "tweets" else 1)
        works = {
            "one core": tonemeter.load(name, threads=1),
            "two cores": tonemeter.load(name, threads=2),
        }
        scaling[f"{name}, {kind}"] = race(
            {n: m.predict_proba for n, m in works.items()}, texts, len(texts)
        )
    print_table("Large batches, texts a second", scaling, against="one core")
    return {"tweets": others["tweets"] | rows["tweets, by 256"]}
