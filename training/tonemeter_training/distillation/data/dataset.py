"""Examples as the students read them: the engine's own tokens, end to end."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine import corpus
from tonemeter_training.distillation.data.examples import (
    Example,
    ranges,
    text_targets,
    token_targets,
)


@dataclass(frozen=True)
class Dataset:
    """Text `i` has the tokens from `ends[i]` to `ends[i + 1]`, and is taken `repeats[i]` times."""

    examples: list[Example]
    repeats: Array
    ends: Array
    spellings: list[str]
    words: Array  # each token's place in `spellings`
    pauses: Array
    capitalised: Array
    text_targets: Array
    token_targets: Array

    @classmethod
    def of(cls, examples: list[Example], repeats: Array) -> "Dataset":
        numbers, parts, first = defaultdict[str, int](count().__next__), [], 0
        for chunk in corpus.tokens([example.text for example in examples]):
            lengths, tokens = np.diff(chunk.ends), chunk.tokens
            some = examples[first : first + len(lengths)]
            owners = np.arange(len(lengths)).repeat(lengths)
            words = np.fromiter(map(numbers.__getitem__, chunk.spellings()), np.int32)
            targets = token_targets(some, tokens["start"], tokens["end"], owners)
            parts.append((lengths, words, chunk.pauses(), chunk.capitalised, targets))
            first += len(lengths)
        lengths, words, pauses, capitalised, targets = map(np.concatenate, zip(*parts, strict=True))
        ends, repeats = np.r_[0, lengths.cumsum()], repeats * (lengths > 0)
        return cls(
            examples,
            repeats,
            ends,
            list(numbers),
            words,
            pauses,
            capitalised,
            text_targets(examples),
            targets,
        )

    @property
    def lengths(self) -> Array:
        return np.diff(self.ends)

    def tokens_of(self, texts: Array) -> Array:
        return ranges(self.ends[texts], self.ends[texts + 1] - self.ends[texts])

    def draw(self, tokens: int, repeats: Array) -> Array:
        """Texts of about so many tokens in all, in passes that each take a text its `repeats`."""
        rng, passes = np.random.default_rng(0), tokens / (repeats @ self.lengths)
        times = (repeats * passes + rng.random(len(repeats))).astype(int)
        turns = (ranges(0 * times, times) + rng.random(times.sum())) / times.repeat(times)
        return np.arange(len(times)).repeat(times)[np.argsort(turns)]
