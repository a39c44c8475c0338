"""The transformer student, in PyTorch. It reads the engine's tokens, in WordPieces."""

from pathlib import Path

import emoji
import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoTokenizer

from tonemeter.arrays import Array
from tonemeter.bundle.networks import WINDOW
from tonemeter.engine import wordpieces
from tonemeter_training.distillation.data.dataset import Dataset
from tonemeter_training.distillation.data.words import Words
from tonemeter_training.distillation.encoder import (
    best_device,
    encode,
    load_encoder,
    shuffled_batches,
)
from tonemeter_training.distillation.optimisation import as_rating, loss_of, optimise
from tonemeter_training.distillation.recipe import PreciseSettings

_MOST_TOKENS = 160
_ASPECTS = 0.25  # their weight in the loss
_LETTERS_PER_PIECE = 9
_MOODS = {"hate": -3, "sad": -1.5, "and": 0, "nice": 1.5, "love": 3}  # words for emoji to start as


class Transformer(nn.Module):
    """The encoder's vocabulary loses other scripts, and gains emoji."""

    def __init__(self, encoder: str, emoji_ratings: dict[str, float]) -> None:
        super().__init__()
        self.encoder, tokenizer = load_encoder(encoder), AutoTokenizer.from_pretrained(encoder)
        table, known = self.encoder.get_input_embeddings().weight.detach(), tokenizer.vocab
        ids = {p: known[p] for p in sorted(known) if p.isascii() and "[unused" not in p}
        rows = {piece: table[n] for piece, n in ids.items()}
        rows |= {wordpieces.NAME: table[ids["[MASK]"]], "…": table[ids["."]]}
        for symbol in (symbol for symbol in emoji.EMOJI_DATA if len(symbol) == 1):
            name = tokenizer(emoji.demojize(symbol)[1:-1].replace("_", " "))["input_ids"][1:-1]
            mood = min(_MOODS, key=lambda word: abs(_MOODS[word] - emoji_ratings.get(symbol, 0)))
            rows[symbol] = 0.6 * table[name].mean(0) + 0.6 * table[tokenizer(mood)["input_ids"][1]]
        self.pieces = wordpieces.WordPieces(list(rows))
        self.encoder.set_input_embeddings(
            nn.Embedding.from_pretrained(torch.stack([*rows.values()]), False)
        )
        self.labels, self.aspects = nn.Linear(table.shape[1], 3), nn.Linear(table.shape[1], 4)
        self.to(best_device())

    def forward(self, texts: list[tuple[list[int], list[int]]]) -> tuple[Tensor, Tensor]:
        """Logits for each text, and for each token, given ids and where each token's first is."""
        means, states, _ = encode(self.encoder, [self.pieces.framed(ids) for ids, _ in texts])
        width = states.shape[1]
        places = [n * width + 1 + first for n, (_, firsts) in enumerate(texts) for first in firsts]
        return self.labels(means), self.aspects(states.flatten(0, 1)[places])


def fit_transformer(
    settings: PreciseSettings,
    data: Dataset,
    words: Words,
    emoji_ratings: dict[str, float],
    checkpoint: Path,
) -> Transformer:
    torch.manual_seed(0)
    model = Transformer(settings.encoder, emoji_ratings)
    spellings = np.array(data.spellings, object)
    is_ignored = np.array([word in words.ignored for word in data.spellings])

    def pieces_of(text: int) -> tuple[list[int], list[int]]:
        span = slice(*data.ends[text : text + 2])
        places = data.words[span]
        is_name = wordpieces.are_names(
            words.rows[places] > 0, is_ignored[places], data.capitalised[span]
        )
        ids, firsts = model.pieces.encode(spellings[places].tolist(), data.pauses[span], is_name)
        return ids[: 2 * WINDOW], np.minimum(firsts, 2 * WINDOW - 1).tolist()

    def loss(batch: Array) -> Tensor:
        texts, tokens = map(as_rating, model(list(map(pieces_of, batch))))
        targets = data.text_targets[batch], data.token_targets[data.tokens_of(batch)]
        return loss_of(texts, tokens, *targets, _ASPECTS)

    drawn = data.draw(settings.tokens, data.repeats * (data.lengths <= _MOST_TOKENS))
    sizes = _likely_pieces(data)[drawn]
    batches = [drawn[batch] for batch in shuffled_batches(sizes, settings.batch_tokens)]
    heads = [*model.labels.parameters(), *model.aspects.parameters()]
    groups = [
        {"params": model.encoder.parameters(), "lr": settings.rate},
        {"params": heads, "lr": 10 * settings.rate},
    ]
    optimise(model, groups, batches, loss, checkpoint)
    return model.eval()


def _likely_pieces(data: Dataset) -> Array:
    """Each text's length in WordPieces, roughly, without the time that encoding them would take."""
    of_words = 1 + np.array(list(map(len, data.spellings))) // _LETTERS_PER_PIECE
    of_tokens = of_words[data.words] + (data.pauses > 0)
    return np.add.reduceat(np.append(of_tokens, 0), data.ends[:-1]) + 2
