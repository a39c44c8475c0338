"""What a model answers, in Python and, field for field, over HTTP."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct

Label = Literal["negative", "neutral", "positive"]
Sentiment = Literal["negative", "neutral", "positive", "unknown"]
LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
TWO_LABELS: tuple[Label, ...] = ("negative", "positive")
UNKNOWN: Sentiment = "unknown"
CLEAR_SCORE = 0.5  # beyond this, a sentence or an aspect is clearly positive or negative

Score = Annotated[float, Meta(description="P(positive) - P(negative), from -1 to 1.")]
Confidence = Annotated[float, Meta(description="The highest probability.")]
Probabilities = dict[str, float]


class Details(TypedDict, total=False):
    """What may be asked for beyond a plain answer, in every interface."""

    explain: bool  # each word's weight
    sentences: bool  # each sentence, scored alone
    aspects: bool  # each thing that the text gives an opinion of
    targets: Sequence[str]  # terms to rate, as aspects, wherever they stand


class Word(Struct, frozen=True, gc=False):
    """A word at `text[start:end]`. Its weight is how far the score falls without it.

    Its effect is how far the log-odds of positive against negative fall, which has no ceiling.
    """

    text: str
    start: int
    end: int
    weight: float
    effect: float = 0.0


class Sentence(Struct, frozen=True, gc=False):
    """A sentence at `text[start:end]`, scored alone."""

    text: str
    start: int
    end: int
    sentiment: Sentiment
    score: Score
    confidence: Confidence


class Aspect(Struct, frozen=True, gc=False):
    """A thing at `text[start:end]`, and the text's opinion of it."""

    text: str
    start: int
    end: int
    sentiment: Label
    score: Score
    confidence: Confidence


class Prediction(Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """The answer for one text. `unknown` means that the model cannot read it."""

    sentiment: Sentiment
    score: Score
    confidence: Confidence
    probabilities: Probabilities
    warnings: list[str]
    per_model: dict[str, Probabilities] | None = None
    model: str | None = None
    version: str | None = None
    words: list[Word] | None = None
    sentences: list[Sentence] | None = None
    aspects: list[Aspect] | None = None
    mixed: bool | None = None
    id: str | int | None = None


class ErrorDetail(Struct, frozen=True):
    code: str
    detail: str


class Failure(Struct, omit_defaults=True):
    """Stands in a batch for a text that is empty, too long or null."""

    error: ErrorDetail
    id: str | int | None = None


def is_mixed(parts: Sequence[Sentence | Aspect]) -> bool:
    """Whether some are clearly positive, and others clearly negative."""
    scores = [part.score for part in parts] if len(parts) > 1 else None
    return scores is not None and max(scores) >= CLEAR_SCORE and min(scores) <= -CLEAR_SCORE
