"""What a student is taught: texts with a teacher's polarity and neutrality logits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine import word_lists
from tonemeter_training.distillation.teacher import Ratings, phrases
from tonemeter_training.features.vocabulary import tokenized

SURE = 5.0  # the logit of a label that is taken as given
EMOJI_STRENGTH = 1.5  # logits for each point of an emoji's rating
EMOJI_CONTEXTS = 12  # texts that each emoji is shown after
LONE_EMOJI_WEIGHT = 3
PHRASE_WEIGHT = 0.5
SHORT_TEXT = 150  # characters; a longer text that has only its label counts for more

_NO_ROW = -1
_TURNS = frozenset(word_lists.CONTRASTS + word_lists.CONCESSIONS)


class Examples(NamedTuple):
    """`origins` are the training rows that the texts came from. Those not `whole` are phrases."""

    texts: list[str]
    logits: Array
    weights: Array
    origins: Array
    whole: Array


class _Example(NamedTuple):
    text: str
    logits: Any
    weight: float
    origin: int
    is_whole: bool = True


def prepare(
    texts: list[str], labels: Array, ratings: Ratings, lexicon: dict[str, float], seed: int
) -> Examples:
    """The teacher cannot read emoji, so each is shown in context, and its rating is added."""
    rows = _without_cut_contrasts(list(_from_texts(texts, labels, ratings)))
    emoji = {entry: rating for entry, rating in lexicon.items() if not entry[0].isalnum()}
    short = [row for row in rows if row.is_whole and len(row.text) < SHORT_TEXT]
    chance = np.random.default_rng(seed)
    for symbol in emoji:
        rows.append(_Example(symbol, (0, 0), LONE_EMOJI_WEIGHT, _NO_ROW))
        for at in chance.choice(len(short), EMOJI_CONTEXTS) if short else ():
            rows.append(short[at]._replace(text=f"{short[at].text} {symbol}"))
    shown, logits, weights, origins, whole = zip(*rows, strict=True)
    rated = [sum(emoji.get(t, 0) for t in dict.fromkeys(tokens)) for tokens in tokenized(shown)]
    felt = np.clip(EMOJI_STRENGTH * np.array(rated), -SURE, SURE)
    taught = np.array(logits) + np.column_stack([felt, -np.abs(felt)])
    return Examples(list(shown), taught, *map(np.array, (weights, origins, whole)))


def _from_texts(texts: list[str], labels: Array, ratings: Ratings) -> Iterator[_Example]:
    """A text that the teacher has not rated is taught by its label, and its lines by theirs."""
    first, *middle, last = np.unique(labels).tolist()
    given = {first: (-SURE, -SURE), last: (SURE, -SURE)} | dict.fromkeys(middle, (0.0, SURE))
    for origin, (entry, label) in enumerate(zip(texts, labels.tolist(), strict=True)):
        text = entry or ""
        is_rated = ratings.get(text) is not None
        for part in [text] if is_rated else text.split("\n"):
            if (logits := ratings.get(part)) is not None:
                yield _Example(part, logits, 1, origin)
                for phrase in phrases(part):
                    if (logits := ratings.get(phrase)) is not None:
                        yield _Example(phrase, logits, PHRASE_WEIGHT, origin, is_whole=False)
        if not is_rated:
            yield _Example(text, given[label], max(1, (len(text) / SHORT_TEXT) ** 0.5), origin)


def _without_cut_contrasts(rows: list[_Example]) -> list[_Example]:
    """A phrase cut from the middle of a contrast has lost the clause that decides it."""
    spelled = zip(rows, tokenized([row.text for row in rows]), strict=True)
    return [row for row, tokens in spelled if row.is_whole or _TURNS.isdisjoint(tokens)]
