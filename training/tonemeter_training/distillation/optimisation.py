"""What the three networks share: their loss, and a loop that resumes."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss
from tqdm import tqdm

from tonemeter.arrays import Array
from tonemeter.disk import replacing

SAVE_SECONDS = 120
_WARM_UP = 0.04


def as_rating(logits: Tensor) -> Tensor:
    """From logits of negative, neutral and positive; any further columns are kept."""
    negative, neutral, positive = logits[:, :3].T
    rating = [positive - negative, neutral - torch.logaddexp(negative, positive)]
    return torch.cat([torch.stack(rating, 1), logits[:, 3:]], 1)


def loss_of(
    texts: Tensor, tokens: Tensor, text_targets: Array, token_targets: Array, aspects: float
) -> Tensor:
    """`aspects` is the weight of the tokens' part."""

    def part(logits: Tensor, targets: Array) -> Tensor:
        wanted, weights = torch.from_numpy(targets).float().to(logits.device).chunk(2, 1)
        return log_loss(logits, wanted, weights, reduction="sum")

    return (part(texts, text_targets) + aspects * part(tokens, token_targets)) / len(texts)


def optimise(
    model: torch.nn.Module,
    groups: list[dict[str, Any]],
    batches: Sequence[Array],
    loss: Callable[[Array], Tensor],
    checkpoint: Path,
) -> None:
    """Take a step on each batch, from where the checkpoint left off. Each group has its `lr`."""
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    rates, first = [group["lr"] for group in groups], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu")
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["steps"]
    saved_at = time.monotonic()
    steps = range(first, len(batches))
    for step in tqdm(steps, checkpoint.stem, len(batches), initial=first, mininterval=5):
        done = (step + 0.5) / len(batches)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        torch.manual_seed(step)
        torch.autograd.backward(loss(batches[step]))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if time.monotonic() > saved_at + SAVE_SECONDS or step + 1 == len(batches):
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            with replacing(checkpoint) as draft:
                torch.save(state | {"steps": step + 1}, draft)
            saved_at = time.monotonic()
