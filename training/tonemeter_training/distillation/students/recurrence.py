"""The recurrence in PyTorch, as the engine's `sequence/recurrence.py` defines it.

Texts lie end to end, with no padding.
"""

from pathlib import Path
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn

from tonemeter.arrays import Array
from tonemeter.bundle.networks import ASPECT_OUTPUTS, WIDTH
from tonemeter.engine import PRIOR_WEIGHT
from tonemeter_training.distillation.data.dataset import Dataset
from tonemeter_training.distillation.data.synthetic import SOURCE
from tonemeter_training.distillation.data.words import Words
from tonemeter_training.distillation.optimisation import as_rating, loss_of, optimise
from tonemeter_training.distillation.recipe import GeneralSettings

_BATCH = 512
_ASPECTS = 0.3  # their weight in the loss
_WORD_DROPOUT = 0.02  # the share of words that are shown as unknown
_BRIEF, _REPEATS = 40, 4
_HALF = WIDTH // 2


@numba.njit(fastmath=True)
def _scan(gate: Array, value: Array, ends: Array, reverse: bool, delayed: bool) -> Array:
    """`state = gate * previous state + value`. With `delayed`, the gate is the previous token's."""
    state = value.copy()
    for text in range(len(ends) - 1):
        for low in (0, _HALF):
            step = 1 if (low == 0) != reverse else -1
            at = ends[text] if step > 0 else ends[text + 1] - 1
            for _ in range(ends[text + 1] - ends[text] - 1):
                at += step
                here, before = state[at, low:], state[at - step, low:]
                gates = gate[at - step * delayed, low:]
                for lane in range(_HALF):
                    here[lane] += gates[lane] * before[lane]
    return state


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gate: Tensor, value: Tensor, ends: Array) -> Tensor:
        gates = gate.detach().contiguous().numpy()
        state = _scan(gates, value.detach().contiguous().numpy(), ends, False, False)
        context.kept = gates, state, ends
        return torch.from_numpy(state)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, state, ends = context.kept
        gradient = _scan(gates, gradients[0].contiguous().numpy(), ends, True, True)
        previous = np.empty_like(state)
        previous[1:, :_HALF], previous[:-1, _HALF:] = state[:-1, :_HALF], state[1:, _HALF:]
        previous[ends[:-1], :_HALF] = previous[ends[1:] - 1, _HALF:] = 0
        return torch.from_numpy(gradient * previous), torch.from_numpy(gradient), None


def _gate(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * nn.functional.softsign(x)


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mix, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH, bias=False)
        self.mix.bias.data[:WIDTH] = torch.linspace(0, 2.5, _HALF).square().repeat(2)

    def forward(self, x: Tensor, ends: Array) -> Tensor:
        weights, biases = self.mix.weight.chunk(3), self.mix.bias.chunk(3)
        gate, value, query = (
            nn.functional.linear(x, *part) for part in zip(weights, biases, strict=True)
        )
        gate = _gate(gate)
        state = _Scan.apply(gate, value - gate * value, ends)
        return torch.add(x, self.out(query.relu() * state))


class Recurrence(nn.Module):
    """A word's embedding is learned, and added to a projection of its priors."""

    def __init__(self, priors: Array, layers: int) -> None:
        super().__init__()
        self.priors = torch.from_numpy(priors).float()
        self.projection = nn.Linear(priors.shape[1], WIDTH, bias=False)
        self.words = nn.Parameter(torch.zeros(len(priors), WIDTH))
        self.pauses = nn.Parameter(torch.zeros(3, WIDTH))
        self.layers = nn.ModuleList(_Layer() for _ in range(layers))
        self.text, self.labels = nn.Linear(WIDTH + 1, WIDTH), nn.Linear(WIDTH, 3)
        self.aspects = nn.Linear(WIDTH, ASPECT_OUTPUTS)

    def embeddings(self, rows: Tensor) -> Tensor:
        return torch.add(
            self.words.index_select(0, rows), self.projection(self.priors[rows]), alpha=0.5
        )

    def forward(self, rows: Array, pauses: Array, lengths: Array) -> tuple[Tensor, Tensor]:
        """Logits for each text, and for each token."""
        distinct, places = map(torch.from_numpy, np.unique(rows, return_inverse=True))
        x = self.embeddings(distinct).index_select(0, places)
        x = x + torch.eye(3)[pauses.astype(int)] @ self.pauses
        for layer in self.layers:
            x = layer(x, np.r_[0, lengths.cumsum()])
        weight, owners = _gate(x[:, :1]), torch.from_numpy(np.arange(len(lengths)).repeat(lengths))
        weighed = torch.cat([x * weight, weight], 1)
        sums = x.new_zeros(len(lengths), WIDTH + 1).index_add(0, owners, weighed)
        size = sums[:, -1:] + PRIOR_WEIGHT
        state = self.text(torch.cat([sums[:, :-1] / size, size.log()], 1)).relu()
        return self.labels(state), self.aspects(x)


def _need_word_order(data: Dataset, ngrams: Array) -> Array:
    """Which are brief written examples that mislead the n-grams."""
    is_written = np.array([example.source == SOURCE for example in data.examples])
    leaning, (positive, neutral, *_) = ngrams[:, 2] - ngrams[:, 0], data.text_targets.T
    misleads = (neutral < 0.1) & (leaning * np.sign(positive - 0.5) < 0.5)
    return np.asarray(is_written & (data.lengths < _BRIEF) & misleads)


def fit_recurrence(
    settings: GeneralSettings, data: Dataset, words: Words, ngrams: Array, checkpoint: Path
) -> Recurrence:
    """`ngrams` are that member's logits. Where they mislead, it must outweigh them, and often."""
    torch.manual_seed(0)
    model, lengths = Recurrence(words.priors, settings.layers), data.lengths
    is_hard = _need_word_order(data, ngrams)

    def loss(batch: Array) -> Tensor:
        at = data.tokens_of(batch)
        rows = words.rows[data.words[at]] * (torch.rand(len(at)) > _WORD_DROPOUT).numpy()
        alone, tokens = model(rows, data.pauses[at], lengths[batch])
        joined = settings.weights[0] * alone + settings.weights[1] * torch.from_numpy(ngrams[batch])
        texts = as_rating(torch.where(torch.from_numpy(is_hard[batch, None]), joined, alone))
        targets = data.text_targets[batch], data.token_targets[at]
        return loss_of(texts, as_rating(tokens), *targets, _ASPECTS)

    drawn = data.draw(settings.tokens, data.repeats * np.where(is_hard, _REPEATS, 1))
    rest = [parameter for parameter in model.parameters() if parameter is not model.words]
    groups = [
        {"params": [model.words], "lr": 2 * settings.rate, "weight_decay": settings.word_decay},
        {"params": rest, "lr": settings.rate, "weight_decay": 0.02},
    ]
    optimise(model, groups, np.array_split(drawn, len(drawn) // _BATCH + 1), loss, checkpoint)
    return model.eval()
