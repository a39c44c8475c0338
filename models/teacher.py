"""Make the two model-labelled files that `general` is trained with.

    pip install torch==2.13.0 transformers -e '.[train]'
    python models/teacher.py OPEN_DATA_FOLDER

A small transformer is fine-tuned on a sample of the open sets. It then rates every open text and
its phrases (`ratings.npz`, keyed by digest, so it holds no text), and embeds a vocabulary
(`word_vectors.npz`).
"""

import gzip
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss
from transformers import AutoModel, AutoTokenizer

from tonemeter_training.distillation.teacher import WORD_VECTORS, digest, phrases

ENCODER = "intfloat/e5-small-v2"
RATINGS = Path(__file__).parent / "recipes/general/ratings.npz"
FROZEN_LAYERS = 4
MAX_TOKENS = 64
DIMENSIONS = 62
# vader_amazon and nltk_movie_reviews stay out, so that they can judge the student's settings.
SAMPLE = {
    "tweet_sentiment_extraction": 7000,
    "goemotions": 4000,
    "sentence_polarity": 5000,
    "cebab": 1500,
    "dynasent_r1_dev": 3600,
    "dynasent_r2_dev": 720,
    "twitter_financial_news": 800,
    "poem_sentiment": 300,
}
# Neutral means three stars in cebab; in sentence_polarity it is never marked.
POLARITY_ONLY = {"cebab", "sentence_polarity"}

Row = tuple[str, str]


class Teacher(torch.nn.Module):
    """Gives an embedding and two logits: positive against negative, neutral against the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = AutoModel.from_pretrained(ENCODER)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 2)

    def forward(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        batch = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        mask = batch["attention_mask"].unsqueeze(-1)
        pooled = (self.encoder(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
        return pooled, self.head(pooled)

    def batches(self, texts: Sequence[str], size: int) -> list[np.ndarray]:
        """Indices of texts of like length, so that little is padded."""
        lengths = [len(ids) for ids in self.tokenizer(list(texts))["input_ids"]]
        return np.array_split(np.argsort(lengths, kind="stable"), len(texts) // size)


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rb") as lines:
        return [(row["text"], row["label"]) for row in map(json.loads, lines)]


def plain(text: str) -> str:
    return re.sub(r"https?://\S+|@\w+", "", text)


def fine_tune(teacher: Teacher, sources: dict[str, list[Row]]) -> None:
    rows = [
        (plain(text), label, name not in POLARITY_ONLY)
        for name, size in SAMPLE.items()
        for text, label in random.sample(sources[name], size)
        if label != "neutral" or name not in POLARITY_ONLY
    ]
    random.shuffle(rows)
    texts = [text for text, _, _ in rows]
    targets = torch.tensor([[y == "positive", y == "neutral"] for _, y, _ in rows]).float()
    weights = torch.tensor([[y != "neutral", 1 if three else 0.2] for _, y, three in rows]).float()
    teacher.encoder.embeddings.requires_grad_(False)
    teacher.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    batches = teacher.batches(texts, 24)
    random.shuffle(batches)
    optimiser = torch.optim.AdamW(
        [{"params": teacher.encoder.parameters()}, {"params": teacher.head.parameters()}]
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [1.2e-4, 2e-3], len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for step, batch in enumerate(batches):
        _, logits = teacher([texts[i] for i in batch])
        loss = log_loss(logits, targets[batch], weights[batch])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", file=sys.stderr)


@torch.inference_mode()
def apply(teacher: Teacher, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    embeddings = np.empty((len(texts), teacher.encoder.config.hidden_size), np.float32)
    logits = np.empty((len(texts), 2), np.float32)
    for step, batch in enumerate(teacher.batches(texts, 48)):
        embeddings[batch], logits[batch] = teacher([plain(texts[i]) for i in batch])
        if step % 200 == 0:
            print(f"text {step * 48} of {len(texts)}", file=sys.stderr)
    return embeddings, logits


def passages(sources: dict[str, list[Row]]) -> Iterator[str]:
    """Every line of every text: the long reviews hold one sentence to a line."""
    for rows in sources.values():
        for text, _ in rows:
            yield from filter(None, (line.strip() for line in text.split("\n")))


def write_vectors(teacher: Teacher, texts: Sequence[str], lexicon: Path) -> None:
    counts = Counter(word for text in texts for word in re.findall("[a-z]+", plain(text).lower()))
    rated = [line.split("\t")[0] for line in lexicon.read_text("utf-8").splitlines()]
    candidates = [*teacher.tokenizer.vocab, *rated, *(w for w, n in counts.items() if n > 1)]
    words = sorted({word for word in candidates if re.fullmatch("[a-z]{1,24}", word)})
    embeddings, logits = apply(teacher, words)
    vectors = np.hstack([logits, PCA(DIMENSIONS, random_state=0).fit_transform(embeddings)])
    scale = np.abs(vectors).max(axis=0) / 127
    steps = np.round(vectors / scale).astype(np.int8)
    np.savez_compressed(WORD_VECTORS, words=np.array(words, "S"), steps=steps, scale=scale)


def write_ratings(teacher: Teacher, texts: Sequence[str]) -> None:
    rated = sorted({*texts, *(part for text in texts for part in phrases(text))}, key=digest)
    logits = (np.round(apply(teacher, rated)[1] * 16) / 16).astype(np.float16)  # to compress well
    np.savez_compressed(RATINGS, digests=np.array([*map(digest, rated)], np.uint64), logits=logits)


def main(folder: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    sources = {path.name.split(".")[0]: read(path) for path in sorted(folder.glob("*.jsonl.gz"))}
    teacher = Teacher().train()
    fine_tune(teacher, sources)
    texts = sorted(set(passages(sources)))
    write_vectors(teacher.eval(), texts, folder / "vader_lexicon.tsv")
    teacher.encoder.encoder = torch.ao.quantization.quantize_dynamic(  # halves the time
        teacher.encoder.encoder,
        {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig},
    )
    write_ratings(teacher, texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
