"""The shipped models and their peers, on sets that none was trained on.

python benchmarks/accuracy.py DATA [NAME...]
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import corpus
import peers
import tonemeter
from tonemeter.files.labelled import Labelled
from tonemeter.model import Model

MODELS = ("general", "lr-svm", "fbsem")
PEERS = {
    "VADER": peers.vader_scorer,
    "TextBlob": peers.textblob_scorer,
    "DistilBERT": peers.distilbert_scorer,
    "fastText": peers.fasttext_scorer,
    "scikit-learn": peers.pipeline_scorer,
}
NEUTRAL_WITHIN = {"VADER": 0.05, "TextBlob": 0.05}  # VADER's own advice
FAVOURED = ("dynasent_r1_test", "vader_tweets")  # their makers' other data is in `open/`
SIGNS = {"negative": -1, "neutral": 0, "unknown": 0, "positive": 1}
FILE = peers.RESULTS / "accuracy.json"


def measure(name: str, sets: list[Labelled]) -> dict[str, float]:
    model = tonemeter.load(name) if name in MODELS else None
    score = None if model else PEERS[name]()
    polarity, f1 = {}, []
    for data in sets:
        truth = np.array([SIGNS[label] for label in data.labels])
        if model:
            answers = model.predict_batch(data.texts)
            scores = np.array([answer.score for answer in answers])
            choices = [SIGNS[answer.sentiment] for answer in answers]
        else:
            scores = np.array(score(data.texts))
            choices = np.sign(scores) * (np.abs(scores) >= NEUTRAL_WITHIN.get(name, 0))
        polarity[data.name] = (np.sign(scores) * truth + 1)[truth != 0].mean() / 2
        if 0 in truth and (model or name in NEUTRAL_WITHIN):
            f1.append(f1_score(truth, choices, average="macro"))
    results = polarity | {
        "Mean": np.mean(list(polarity.values())),
        "Mean without the two": np.mean([v for n, v in polarity.items() if n not in FAVOURED]),
    }
    results |= {"Macro-F1": np.mean(f1)} if f1 else {}
    if model:
        results["Faithful"] = faithfulness(model, [text for data in sets for text in data.texts])
    return {row: 100 * float(value) for row, value in results.items()}


def faithfulness(model: Model, texts: list[str]) -> float:
    """How often deleting the heaviest word moves the score the way that its weight says."""
    agreements = []
    for text, answer in zip(texts, model.predict_batch(texts, explain=True), strict=True):
        if answer.sentiment != "unknown":
            word = max(answer.words, key=lambda word: abs(word.weight))
            without = model.predict(text[: word.start] + text[word.end :])
            agreements.append((answer.score - without.score) * word.weight > 0)
    return float(np.mean(agreements))


def main(data: Path, names: list[str]) -> None:
    if not peers.PIPELINE.exists():
        peers.train(*corpus.training_rows(data))
    sets = corpus.sets(data, "unseen")
    results = {name: measure(name, sets) for name in names or [*MODELS, *PEERS]}
    FILE.write_text(json.dumps((json.loads(FILE.read_text()) if FILE.exists() else {}) | results))
    print("| |", " | ".join(results), "|\n|---|" + "--:|" * len(results))
    for row in max(results.values(), key=len):
        cells = (f"{found[row]:.1f}" if row in found else "" for found in results.values())
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
