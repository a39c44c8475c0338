"""The teacher: an encoder, fine-tuned on people's labels, that rates texts and their aspects."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from transformers import AutoTokenizer

from tonemeter.arrays import Array
from tonemeter.disk import replacing
from tonemeter_training.distillation.data.examples import Example, text_targets, token_targets
from tonemeter_training.distillation.encoder import (
    batches_by_length,
    best_device,
    encode,
    load_encoder,
    shuffled_batches,
)
from tonemeter_training.distillation.optimisation import loss_of, optimise
from tonemeter_training.distillation.recipe import TeacherSettings

_NOT_READ = re.compile(r"https?://\S+|@\w+|<br />")
_MOST_TOKENS = 320
_ASPECTS = 0.5  # their weight in the loss
_RATED_TOKENS = 1000  # at a time


class Teacher(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.encoder = load_encoder(encoder)
        width = self.encoder.config.hidden_size
        self.text, self.word = nn.Linear(width, 2), nn.Linear(width, 3)
        self._tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.to(best_device())

    def forward(self, ids: list[Array]) -> tuple[Tensor, Tensor, Tensor]:
        """Each text's mean state and rating; each token's rating, and whether in an aspect."""
        means, states, is_real = encode(self.encoder, ids)
        return means, self.text(means), self.word(states[is_real])

    def tokenize(self, texts: list[str]) -> tuple[list[Array], list[Array]]:
        """Ids, and their spans. Links and mentions are passed over, as is a long text's middle."""
        blanked = [_NOT_READ.sub(lambda match: "\0" * len(match[0]), text) for text in texts]
        encodings = self._tokenizer.encode_batch([text.replace("\0", "") for text in blanked])
        ids, spans = [], []
        for text, found in zip(blanked, encodings, strict=True):
            places = np.array([at for at, c in enumerate(text + " ") if c != "\0"])
            offsets = places[np.array(found.offsets)]
            offsets[-1], kept = len(text), np.arange(len(offsets))
            if len(kept) > _MOST_TOKENS:
                kept = np.r_[kept[: _MOST_TOKENS // 4], kept[-3 * _MOST_TOKENS // 4 :]]
            ids.append(np.array(found.ids)[kept])
            spans.append(offsets[kept])
        return ids, spans

    @torch.inference_mode()
    def _apply_to(self, ids: list[Array]) -> Iterator[tuple[int, Array, Array, Array]]:
        lengths = np.array(list(map(len, ids)))
        for batch in batches_by_length(lengths, _RATED_TOKENS):
            means, texts, tokens = (part.cpu().numpy() for part in self([ids[n] for n in batch]))
            by_text = np.split(tokens, lengths[batch].cumsum()[:-1])
            yield from zip(batch, means, texts, by_text, strict=True)

    def rate(self, examples: list[Example]) -> list[Example]:
        ids, spans = self.tokenize([example.text for example in examples])
        rated = list(examples)
        for n, _, (polarity, neutrality), tokens in self._apply_to(ids):
            aspects = list(_aspects(spans[n], tokens))
            rating = round(float(polarity), 1), round(float(neutrality), 1)
            rated[n] = replace(examples[n], rating=rating, rated_aspects=aspects)
        return rated

    def embed(self, words: list[str]) -> Array:
        """For each word alone: its rating, and then its state."""
        rows = np.empty((len(words), 2 + self.encoder.config.hidden_size), np.float16)
        for n, mean, rating, _ in self._apply_to(self.tokenize([f" {word}" for word in words])[0]):
            rows[n] = np.r_[rating, mean]
        return rows


def _aspects(spans: Array, logits: Array) -> Iterator[tuple[int, int, float, float]]:
    """Runs of tokens that are likely in an aspect."""
    edges = np.flatnonzero(np.diff(np.r_[0, 0, logits[1:-1, 2] > 0, 0, 0]))
    for first, last in edges.reshape(-1, 2):
        polarity, neutrality = logits[first:last, :2].mean(axis=0).tolist()
        start, end = int(spans[first, 0]), int(spans[last - 1, 1])
        yield start, end, round(polarity, 1), round(neutrality, 1)


def fine_tuned(settings: TeacherSettings, examples: list[Example], weights: Path) -> Teacher:
    """The teacher in a file, which is made first if need be, by one pass over the examples."""
    torch.manual_seed(0)
    teacher = Teacher(settings.encoder)
    if not weights.exists():
        _fine_tune(teacher, settings, examples, weights.with_suffix(".steps"))
        with replacing(weights) as draft:
            torch.save(teacher.state_dict(), draft)
    teacher.load_state_dict(torch.load(weights, "cpu"))
    return teacher.eval()


def _fine_tune(
    teacher: Teacher, settings: TeacherSettings, examples: list[Example], checkpoint: Path
) -> None:
    encoder = teacher.encoder
    for part in [encoder.embeddings, *encoder.encoder.layer[: settings.frozen_layers]]:
        part.requires_grad_(False)
    ids, spans = teacher.tokenize([example.text for example in examples])
    lengths = np.array(list(map(len, ids)))

    def loss(batch: Array) -> Tensor:
        some, owners = [examples[n] for n in batch], np.arange(len(batch)).repeat(lengths[batch])
        starts, ends = np.vstack([spans[n] for n in batch]).T
        _, texts, tokens = teacher([ids[n] for n in batch])
        targets = text_targets(some), token_targets(some, starts, ends, owners)
        return loss_of(texts, tokens, *targets, _ASPECTS)

    batches = shuffled_batches(lengths, settings.batch_tokens)
    trained = [parameter for parameter in teacher.parameters() if parameter.requires_grad]
    optimise(teacher, [{"params": trained, "lr": settings.rate}], batches, loss, checkpoint)
