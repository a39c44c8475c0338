"""What a student is taught: texts with a teacher's polarity and neutrality logits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tonemeter.engine.jit import Array
from tonemeter.engine.spellings import CONCESSIONS, CONTRASTS
from tonemeter_training.teacher import Ratings, phrases
from tonemeter_training.vocabulary import tokenized

SURE = 5.0  # the logit of a label that is taken as given
PICTURE_STRENGTH = 1.5  # logits for each point of an emoji's rating
PICTURE_CONTEXTS = 12  # texts that each emoji is shown after
LONE_PICTURE_WEIGHT = 3
PHRASE_WEIGHT = 0.5
SHORT_TEXT = 150  # characters; a longer text that has only its label counts for more

_NO_ROW = -1
_TURNS = frozenset(CONTRASTS + CONCESSIONS)


class Lessons(NamedTuple):
    """`origins` are the training rows that the texts came from. Those not `whole` are phrases."""

    texts: list[str]
    logits: Array
    weights: Array
    origins: Array
    whole: Array


class _Lesson(NamedTuple):
    text: str
    logits: Any
    weight: float
    origin: int
    is_whole: bool = True


def prepare(
    texts: list[str], labels: Array, ratings: Ratings, lexicon: dict[str, float], seed: int
) -> Lessons:
    """The teacher cannot read emoji, so each is shown in context, and its rating is added."""
    rows = _without_cut_contrasts(list(_from_texts(texts, labels, ratings)))
    pictures = {entry: rating for entry, rating in lexicon.items() if not entry[0].isalnum()}
    short = [row for row in rows if row.is_whole and len(row.text) < SHORT_TEXT]
    chance = np.random.default_rng(seed)
    for picture in pictures:
        rows.append(_Lesson(picture, (0, 0), LONE_PICTURE_WEIGHT, _NO_ROW))
        for at in chance.choice(len(short), PICTURE_CONTEXTS) if short else ():
            rows.append(short[at]._replace(text=f"{short[at].text} {picture}"))
    shown, logits, weights, origins, whole = zip(*rows, strict=True)
    rated = [sum(pictures.get(t, 0) for t in dict.fromkeys(tokens)) for tokens in tokenized(shown)]
    felt = np.clip(PICTURE_STRENGTH * np.array(rated), -SURE, SURE)
    taught = np.array(logits) + np.column_stack([felt, -np.abs(felt)])
    return Lessons(list(shown), taught, *map(np.array, (weights, origins, whole)))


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
                for phrase in phrases(part):
                    if (logits := ratings.get(phrase)) is not None:
                        yield _Lesson(phrase, logits, PHRASE_WEIGHT, origin, is_whole=False)
        if not is_rated:
            yield _Lesson(text, given[label], max(1, (len(text) / SHORT_TEXT) ** 0.5), origin)


def _without_cut_contrasts(rows: list[_Lesson]) -> list[_Lesson]:
    """A phrase cut from the middle of a contrast has lost the clause that decides it."""
    spelled = zip(rows, tokenized([row.text for row in rows]), strict=True)
    return [row for row, tokens in spelled if row.is_whole or _TURNS.isdisjoint(tokens)]
