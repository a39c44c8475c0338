"""The products that tonemeter is measured against. Each gives P(positive) - P(negative)."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).parent / "results"
FASTTEXT, PIPELINE = RESULTS / "fasttext.bin", RESULTS / "pipeline.pickle"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

Scorer = Callable[[list[str]], list[float]]


def prepare(text: str) -> str:
    """The preprocessing of fastText's tutorial. `replace` is the fastest way to it in Python."""
    text = text.lower().replace("\n", " ")
    for mark in ".!?,'/()":
        text = text.replace(mark, f" {mark} ")
    return text


def train(texts: list[str], labels: list[str]) -> None:
    """Train the two peers that learn. fastText has the settings of its authors' sentiment runs."""
    import random

    import fasttext
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    RESULTS.mkdir(exist_ok=True)
    lines = [
        f"__label__{label} {prepare(text)}\n" for text, label in zip(texts, labels, strict=True)
    ]
    random.Random(0).shuffle(lines)
    (RESULTS / "fasttext.txt").write_text("".join(lines), "utf-8")
    settings = {"dim": 10, "wordNgrams": 2, "lr": 0.1, "epoch": 5, "thread": 1, "verbose": 0}
    fasttext.train_supervised(str(RESULTS / "fasttext.txt"), **settings).save_model(str(FASTTEXT))
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    pipeline = make_pipeline(vectoriser, LogisticRegression(C=4, max_iter=200))
    PIPELINE.write_bytes(pickle.dumps(pipeline.fit(texts, labels)))


def load_fasttext() -> Any:
    import fasttext

    return fasttext.load_model(str(FASTTEXT))


def load_pipeline() -> Any:
    return pickle.loads(PIPELINE.read_bytes())


def fasttext_scorer() -> Scorer:
    model = load_fasttext()

    def score(texts: list[str]) -> list[float]:
        answers = zip(*model.predict(list(map(prepare, texts)), k=3), strict=True)
        shares = (dict(zip(*answer, strict=True)) for answer in answers)
        return [share["__label__positive"] - share["__label__negative"] for share in shares]

    return score


def pipeline_scorer() -> Scorer:
    pipeline = load_pipeline()
    return lambda texts: (pipeline.predict_proba(texts) @ [-1, 0, 1]).tolist()


def vader_scorer() -> Scorer:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    return lambda texts: [analyser.polarity_scores(text)["compound"] for text in texts]


def textblob_scorer() -> Scorer:
    from textblob import TextBlob

    return lambda texts: [TextBlob(text).sentiment.polarity for text in texts]


def distilbert_scorer() -> Scorer:
    """On one thread and the first 256 tokens, in batches of like length."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    classify = pipeline("text-classification", DISTILBERT, truncation=True, max_length=256)

    def score(texts: list[str]) -> list[float]:
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        answers = dict(
            zip(order, classify([texts[at] for at in order], batch_size=16), strict=True)
        )
        return [
            (2 * answers[at]["score"] - 1) * (1 if answers[at]["label"] == "POSITIVE" else -1)
            for at in range(len(texts))
        ]

    return score
