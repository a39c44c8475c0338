"""What the other services' routes share."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from tonemeter.engine import Results, sentence_spans
from tonemeter.errors import TonemeterError, UnsupportedLanguageError
from tonemeter.limits import MAX_BATCH_TEXTS
from tonemeter.model import Model
from tonemeter.prediction import LABELS, Label, Prediction
from tonemeter.service.http.answers import errors_of
from tonemeter.service.http.requests import Work

Texts = Annotated[list[str], Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)]

_ONLY_ENGLISH = "This model reads only English."
_NO_CHANCES: dict[str, float] = dict.fromkeys(LABELS, 0.0)


class Part(BaseModel):
    """Fields that mean nothing here are ignored."""

    model_config = ConfigDict(strict=True, cache_strings="keys")


class ForeignRequest(Part):
    """It is answered by the default model."""

    model: ClassVar[None] = None
    explain: ClassVar[bool] = False
    targets: ClassVar[tuple[str, ...]] = ()


def documented(media_type: str = "application/json") -> dict[str, Any]:
    content: dict[str, Any] = {"content": {media_type: {"schema": {}}}}
    responses = {
        200: {"description": "An answer, in that service's shape.", **content},
        "4XX": {"description": "An error, in that service's shape.", **content},
    }
    return {
        "tags": ["Other services' clients"],
        "responses": responses,
        "response_model": None,
        "response_class": Response,
    }


def language_error(language: str | None, model: Model) -> TonemeterError | None:
    """`language` is a tag such as `en-GB`."""
    is_read = not language or language.lower().partition("-")[0] in ("en", "auto")
    is_refused = model.reads_only_english and not is_read
    return UnsupportedLanguageError(_ONLY_ENGLISH) if is_refused else None


def score(
    texts: Sequence[str], work: Work, model: Model
) -> tuple[list[Prediction | TonemeterError], Results]:
    """For each text, its answer or what is wrong with it."""
    errors = errors_of(texts, work, model)
    sound = [text for text, error in zip(texts, errors, strict=True) if not error]
    results = model.predict_columns(sound, aspects=work.aspects)
    answers = map(_unless_foreign, results.predictions())
    return [error or next(answers) for error in errors], results


def _unless_foreign(answer: Prediction) -> Prediction | TonemeterError:
    is_foreign = "other_language" in answer.warnings
    return UnsupportedLanguageError(_ONLY_ENGLISH) if is_foreign else answer


def sentences_of(
    text: str, answer: Prediction, model: Model
) -> tuple[list[tuple[int, int]], list[Prediction]]:
    """Their spans, and an answer for each. A lone sentence has the whole text's."""
    spans = sentence_spans(text)
    if len(spans) == 1:
        return spans, [answer]
    return spans, model.predict_columns([text[start:end] for start, end in spans]).predictions()


def verdict(answer: Prediction | None) -> tuple[Label, dict[str, float]]:
    """A label, and a probability for all three. Where the model abstains, it is neutral."""
    if answer is None or answer.sentiment == "unknown":
        return "neutral", _NO_CHANCES | {"neutral": 1.0}
    return answer.sentiment, _NO_CHANCES | answer.probabilities
