"""From texts to a transformer's states and aspect logits, which the scoring kernel takes in."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.graph import Kind, rows_of
from tonemeter.bundle.networks import ASPECT_OUTPUTS, IGNORED, WINDOW, Transformer
from tonemeter.engine.hashing import hash_spelling, word_key
from tonemeter.engine.text.listing import list_tokens
from tonemeter.engine.text.packing import Packed
from tonemeter.engine.text.tokenizer.tokens import PAUSES, SENTENCE
from tonemeter.engine.transformer.encoder import Encoder
from tonemeter.engine.transformer.wordpieces import WordPieces, are_names

_WORD = int(Kind.WORD)
_WHOLE_TEXT = 48  # tokens, up to which all are read again to weigh one
_BLOCK, _REACH = 10, 7  # in a longer text, tokens are weighed in blocks, with so many each side


class _Message(NamedTuple):
    """The tokens of a text that count."""

    words: list[str]
    pauses: Array
    is_name: Array
    starts: Array
    is_read: bool

    def only(self, kept: Array) -> "_Message":
        """A deleted token's pause passes to the next."""
        pauses = np.maximum.reduceat(self.pauses[: kept[-1] + 1], np.r_[kept[0], kept[:-1] + 1])
        words = [self.words[number] for number in kept]
        return _Message(words, pauses, self.is_name[kept], self.starts[kept], is_read=True)


class TransformerBlock:
    def __init__(
        self, shape: Transformer, arrays: dict[str, Array], ignored: Iterable[str], english: bool
    ) -> None:
        own = {name.removeprefix(f"{shape.name}."): array for name, array in arrays.items()}
        self._encoder, self._width, self._english = Encoder(shape, own), shape.width, english
        self._pieces = WordPieces(own["vocabulary"].tobytes().decode(errors="replace").split("\n"))
        self._aspects = own["aspects"].astype(np.float32)
        keys = arrays["keys"][rows_of(arrays["keys"], Kind.WORD, Kind.WORD)]
        self._rows = dict(zip(keys.tolist(), arrays["words"].tolist(), strict=False))
        self._rows |= {word_key(_WORD, hash_spelling(word)): IGNORED for word in ignored}

    def read(self, texts: Packed) -> tuple[Array, Array]:
        """Each text's state, and the aspect logits of all their tokens."""
        messages = self._messages(texts)
        states, logits = np.zeros((len(messages), self._width), np.float32), []
        for state, message in zip(states, messages, strict=True):
            if message.is_read:
                total, size, tokens = self._run(message)
                state[:] = total / size
                logits.append(tokens)
            else:
                logits.append(np.zeros((len(message.words), ASPECT_OUTPUTS), np.float32))
        return states, np.concatenate([np.empty(0, np.float32), *map(np.ravel, logits)])

    def states_without(self, text: Packed) -> Array:
        """A text's state, and then for each token, its state without that token's word."""
        [message] = self._messages(text)
        count = len(message.words)
        states = np.zeros((1 + count, self._width), np.float32)
        if not message.is_read:
            return states
        total, size, _ = self._run(message)
        states[:], block = total / size, count if count <= _WHOLE_TEXT else _BLOCK
        for start in range(0, count, block):
            around = np.arange(max(0, start - _REACH), min(count, start + block + _REACH))
            before, size_before, _ = self._run(message.only(around))
            for number in range(start, min(count, start + block)):
                if len(kept := around[message.starts[around] != message.starts[number]]):
                    after, size_after, _ = self._run(message.only(kept))
                    rest = size + size_after - size_before
                    states[1 + number] = (total + after - before) / rest
        return states

    def _messages(self, texts: Packed) -> list[_Message]:
        listed, messages = list_tokens(texts), []
        tokens, spellings, pauses = listed.tokens, listed.spellings(), listed.pauses()
        rows = np.array([self._row_of(word) for word in tokens["hash"].tolist()])
        is_name = are_names(rows > 0, rows == IGNORED, listed.capitalised)
        for text, (start, end) in enumerate(pairwise(listed.ends.tolist())):
            kept = start + np.flatnonzero(tokens["weight"][start:end])
            follows_cut = np.diff(kept, prepend=-2) > 1
            between = np.where(follows_cut, PAUSES[SENTENCE], pauses[kept])
            words, starts = [spellings[number] for number in kept], tokens["start"][kept]
            is_read = bool(words) and not (self._english and listed.other_language[text])
            messages.append(_Message(words, between, is_name[kept], starts, is_read))
        return messages

    def _row_of(self, word: int) -> int:
        return int(self._rows.get(word_key(_WORD, word), 0))

    def _run(self, message: _Message) -> tuple[Array, int, Array]:
        """The sum and the number of its pieces' states, in windows; and its tokens' logits."""
        ids, firsts = self._pieces.encode(message.words, message.pauses, message.is_name)
        windows = -(-len(ids) // WINDOW)
        total, logits = np.zeros(self._width, np.float32), []
        for start, end in pairwise(len(ids) * number // windows for number in range(windows + 1)):
            states = self._encoder(self._pieces.framed(ids[start:end]))
            total += states.sum(axis=0)
            logits.append(states[1:-1] @ self._aspects[:-1] + self._aspects[-1])
        return total, len(ids) + 2 * windows, np.concatenate(logits)[firsts]
