"""What a student is taught: texts with a teacher's polarity and neutrality logits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tonemeter.engine.jit import Array
from tonemeter_training.teacher import Ratings
from tonemeter_training.vocabulary import tokenized

SURE = 5.0  # the logit of a label that is taken as given
PICTURE_STRENGTH = 1.5  # logits for each point of an emoji's rating
PICTURE_CONTEXTS = 12  # texts that each emoji is shown after
SHORT_TEXT = 150  # characters; a longer text that has only its label counts for more


class Lessons(NamedTuple):
    """`origins` are the training rows that the texts came from."""

    texts: list[str]
    logits: Array
    weights: Array
    origins: Array


class _Lesson(NamedTuple):
    text: str
    logits: Any
    weight: float
    origin: int


def prepare(
    texts: list[str], labels: Array, ratings: Ratings, lexicon: dict[str, float], seed: int
) -> Lessons:
    """The teacher cannot read emoji, so each is shown in context, and its rating is added."""
    rows = list(_from_texts(texts, labels, ratings))
    pictures = {entry: rating for entry, rating in lexicon.items() if not entry[0].isalnum()}
    short = [row for row in rows if len(row.text) < SHORT_TEXT]
    chance = np.random.default_rng(seed)
    for picture in pictures:
        rows.append(_Lesson(picture, (0, 0), 3, -1))
        for at in chance.choice(len(short), PICTURE_CONTEXTS) if short else ():
            rows.append(short[at]._replace(text=f"{short[at].text} {picture}"))
    shown, logits, weights, origins = zip(*rows, strict=True)
    rated = [sum(pictures.get(t, 0) for t in dict.fromkeys(tokens)) for tokens in tokenized(shown)]
    felt = np.clip(PICTURE_STRENGTH * np.array(rated), -SURE, SURE)
    taught = np.array(logits) + np.column_stack([felt, -np.abs(felt)])
    return Lessons(list(shown), taught, np.array(weights), np.array(origins))


def _from_texts(texts: list[str], labels: Array, ratings: Ratings) -> Iterator[_Lesson]:
    """A text that the teacher has not rated is taught by its label, and its lines by theirs."""
    first, *middle, last = np.unique(labels).tolist()
    given = {first: (-SURE, -SURE), last: (SURE, -SURE)} | dict.fromkeys(middle, (0.0, SURE))
    for origin, (entry, label) in enumerate(zip(texts, labels.tolist(), strict=True)):
        text = entry or ""
        is_rated = ratings.get(text) is not None
        for part in [text] if is_rated else text.split("\n"):
            if (logits := ratings.get(part)) is not None:
                yield _Lesson(part, logits, 1, origin)
        if not is_rated:
            yield _Lesson(text, given[label], max(1, (len(text) / SHORT_TEXT) ** 0.5), origin)
