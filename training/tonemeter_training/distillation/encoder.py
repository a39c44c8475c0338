"""A pretrained encoder, as the teacher and the transformer student both use it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from tonemeter.arrays import Array


def load_encoder(name: str) -> Any:
    """Without dropout or fused attention, both of which are slow to train on a processor."""
    return AutoModel.from_pretrained(
        name,
        add_pooling_layer=False,
        attn_implementation="eager",
        dtype=torch.float32,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def encode(encoder: Any, texts: Sequence[Any]) -> tuple[Tensor, Tensor, Tensor]:
    """From each text's ids: its mean state, its padded states, and which of those are real."""
    device = encoder.device
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, texts)), True, -1).to(device)
    is_real = ids >= 0
    # bfloat16 is several times as fast where the processor has it, and far slower elsewhere.
    has_bfloat16 = device.type != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    with torch.autocast(device.type, torch.bfloat16, enabled=bool(has_bfloat16)):
        ids = ids.masked_fill(~is_real, encoder.config.pad_token_id)
        states = encoder(input_ids=ids, attention_mask=is_real).last_hidden_state.float()
    return (states * is_real[..., None]).sum(1) / is_real.sum(1, keepdim=True), states, is_real


def batches_by_length(lengths: Array, tokens: int) -> Iterator[Array]:
    """Batches of texts that need little padding, each of at most some tokens, or one text."""
    order, start = np.argsort(lengths, kind="stable"), 0
    while start < len(order):
        widths = lengths[order[start : start + tokens]].clip(12)  # bounds the number of texts
        size = max(1, int(np.sum(widths * np.arange(1, len(widths) + 1) <= tokens)))
        yield order[start : start + size]
        start += size


def shuffled_batches(lengths: Array, tokens: int) -> list[Array]:
    batches = list(batches_by_length(lengths, tokens))
    return [batches[number] for number in np.random.default_rng(0).permutation(len(batches))]
