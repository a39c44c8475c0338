"""The benchmarks' texts, from a folder with `open/`, `papers/` and `unseen/` (docs/data.md)."""

import gzip
import json
import random
from functools import cache
from pathlib import Path

import tonemeter
from letters import letter
from tonemeter.files.labelled import Labelled, read_labelled

# Nothing non-Latin is in the data, so English tweets are respelled in Cyrillic, letter for letter.
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


@cache
def read(data: Path, name: str) -> Labelled:
    return read_labelled(str(data / f"{name}.jsonl.gz"))


def rows(path: Path) -> list[dict]:
    return list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))


def sets(data: Path, folder: str) -> list[Labelled]:
    return [
        read(data, f"{folder}/{p.name.split('.')[0]}") for p in sorted((data / folder).glob("*.gz"))
    ]


@cache
def texts(data: Path, kind: str) -> list[str]:
    """Texts that no shipped model or peer was trained on."""
    if kind == "tweets":
        return read(data, "papers/sentiment140_test").texts
    if kind == "reviews":
        return random.Random(0).sample(read(data, "papers/imdb_test").texts, 10_000)
    if kind == "non-Latin":
        return [text.lower().translate(_CYRILLIC) for text in texts(data, "tweets")]
    if kind == "e-mails":
        chance = random.Random(0)
        return [letter(text, chance) for text in texts(data, "reviews")[:2000]]
    if kind == "foreign":
        return [row["text"] for path in sorted(data.glob("languages/*.gz")) for row in rows(path)]
    assert kind == "100 kB"
    reviews = texts(data, "reviews")
    return [" ".join(reviews[start : start + 100])[:100_000] for start in range(0, 3200, 100)]


def training_rows(data: Path) -> tuple[list[str], list[str]]:
    """What `lr-svm` and `fbsem` were trained on."""
    sources = [read(data, f"open/{s.name}") for s in tonemeter.load("lr-svm").card.sources]
    return [t for s in sources for t in s.texts], [label for s in sources for label in s.labels]


def english(texts: list[str]) -> list[str]:
    answers = tonemeter.load().predict_batch(texts)
    return [text for text, answer in zip(texts, answers, strict=True) if not answer.warnings]
