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
from letters import complaints_kept
from tonemeter.model import Model
from tonemeter_training.evaluation.identity_check import identity_check

MODELS = ("general", "precise", "lr-svm", "fbsem")
FAST_MODELS = ("general", "lr-svm", "fbsem")
PEERS = {
    "VADER": peers.vader_scorer,
    "TextBlob": peers.textblob_scorer,
    "DistilBERT": peers.distilbert_scorer,
    "fastText": peers.fasttext_scorer,
    "scikit-learn": peers.pipeline_scorer,
}
NEUTRAL_WITHIN = {"VADER": 0.05, "TextBlob": 0.05}  # VADER's own advice
FAVOURED = ("dynasent_r1_test", "vader_tweets")  # their makers' other data is in `open/`
ASPECT_SETS = ("dmaste_test", "mams_test", "memd_test")
SIGNS = {"negative": -1, "neutral": 0, "unknown": 0, "positive": 1}
FILE = peers.RESULTS / "accuracy.json"


def measure(name: str, folder: Path) -> dict[str, float]:
    sets = corpus.sets(folder, "unseen")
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
        results |= other_checks(model, folder)
    return {row: 100 * float(value) for row, value in results.items()}


def faithfulness(model: Model, texts: list[str]) -> float:
    """How often deleting the heaviest word moves the score the way that its weight says."""
    agreements, texts = [], [t for t in texts if len(t) < 300][::25] if model.is_slow else texts
    for text, answer in zip(texts, model.predict_batch(texts, explain=True), strict=True):
        if answer.sentiment != "unknown":
            word = max(answer.words, key=lambda word: abs(word.weight))
            without = model.predict(text[: word.start] + text[word.end :])
            agreements.append((answer.score - without.score) * word.weight > 0)
    return float(np.mean(agreements))


def other_checks(model: Model, folder: Path) -> dict[str, float]:
    apps = [corpus.read(folder, f"dev/{name}") for name in ("ride_app", "video_app")]
    complaints = [
        t for s in apps for t, y in zip(s.texts, s.labels, strict=True) if y == "negative"
    ]
    foreign = [
        row["text"] for path in (folder / "languages").glob("*.gz") for row in corpus.rows(path)
    ]
    answers = model.predict_batch([text for text in foreign if len(text.split()) >= 8])
    checks = {
        "Short complaints in letters": complaints_kept(
            model, [t for t in complaints if len(t) < 120]
        ),
        "Other languages": np.mean([answer.sentiment == "unknown" for answer in answers]),
        "Names": identity_check(model)["identity_stable"],
    }
    for name in ASPECT_SETS if model.gives_aspects else ():
        rows = corpus.rows(folder / f"aspects/{name}.jsonl.gz")
        checks[f"Finding, {name}"], checks[f"Rating, {name}"] = (
            finding(model, rows),
            rating(model, rows),
        )
    return checks


def finding(model: Model, rows: list[dict]) -> float:
    """F1, where a found aspect and a labelled one match if they overlap."""
    precise, recalled = [], []
    for row, answer in zip(
        rows, model.predict_batch([r["text"] for r in rows], aspects=True), strict=True
    ):
        overlaps = np.array(
            [
                [a.start < b["end"] and b["start"] < a.end for b in row["aspects"]]
                for a in answer.aspects
            ],
            bool,
        ).reshape(len(answer.aspects), len(row["aspects"]))
        precise += overlaps.any(axis=1).tolist()
        recalled += overlaps.any(axis=0).tolist()
    return 2 / (1 / np.mean(precise) + 1 / np.mean(recalled))


def rating(model: Model, rows: list[dict]) -> float:
    """Accuracy on the labelled terms, given as targets. One that is not found is an error."""
    right = []
    for row in (row for row in rows if row["aspects"]):
        terms = [b["term"] for b in row["aspects"] if any(map(str.isalnum, b["term"]))]
        found = model.predict(row["text"], targets=terms).aspects or []
        for term in row["aspects"]:
            nearest = min(
                found,
                key=lambda a, b=term: abs(a.start - b["start"]) + abs(a.end - b["end"]),
                default=None,
            )
            overlaps = (
                nearest is not None and nearest.start < term["end"] and term["start"] < nearest.end
            )
            right.append(overlaps and nearest.sentiment == term["label"])
    return float(np.mean(right))


def main(data: Path, names: list[str]) -> None:
    if not peers.PIPELINE.exists():
        peers.train(*corpus.training_rows(data))
    results = {name: measure(name, data) for name in names or [*MODELS, *PEERS]}
    FILE.write_text(json.dumps((json.loads(FILE.read_text()) if FILE.exists() else {}) | results))
    print("| |", " | ".join(results), "|\n|---|" + "--:|" * len(results))
    for row in max(results.values(), key=len):
        cells = (f"{found[row]:.1f}" if row in found else "" for found in results.values())
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
