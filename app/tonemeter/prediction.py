"""What a model answers, in Python and, field for field, over HTTP."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct, to_builtins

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


class BatchAnswer(Struct):
    """Results in the order of the texts."""

    model: str
    version: str
    results: list[dict[str, Any]]


def is_mixed(parts: Sequence[Sentence | Aspect | Prediction]) -> bool:
    """Whether some are clearly positive, and others clearly negative."""
    scores = [part.score for part in parts] if len(parts) > 1 else None
    return scores is not None and max(scores) >= CLEAR_SCORE and min(scores) <= -CLEAR_SCORE


def to_columns(results: Iterable[Prediction | Failure]) -> dict[str, list[Any]]:
    """Named columns with a row for each result, for `pandas.DataFrame` or `polars.DataFrame`."""
    rows = list(map(_flat, results))
    names = dict.fromkeys(["sentiment", "score", "confidence", *(n for row in rows for n in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def _flat(result: Prediction | Failure) -> dict[str, Any]:
    row: dict[str, Any] = to_builtins(result)
    if isinstance(result, Failure):
        return row | {"error": result.error.code}
    for name in ("probabilities", "per_model", "model", "version"):
        row.pop(name, None)
    chances = {f"probability_{label}": chance for label, chance in result.probabilities.items()}
    return chances | row | {"warnings": " ".join(result.warnings)}
