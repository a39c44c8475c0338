"""Amazon Comprehend's DetectSentiment and BatchDetectSentiment, in AWS's JSON protocol."""

import re
from typing import Any, ClassVar

import msgspec
from fastapi import APIRouter
from pydantic import ConfigDict, Field
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from tonemeter.errors import InvalidRequestError, TonemeterError
from tonemeter.model import Model
from tonemeter.prediction import Prediction, is_mixed
from tonemeter.service.compat.translation import (
    ForeignRequest,
    Texts,
    documented,
    language_error,
    score,
    sentences_of,
    verdict,
)
from tonemeter.service.http.answers import Answer
from tonemeter.service.http.problems import Dialect, Problem
from tonemeter.service.http.routes import RequestedModel
from tonemeter.service.http.scoring_route import ScoringRoute

_MEDIA_TYPE = "application/x-amz-json-1.1"
_OPERATIONS = b".DetectSentiment", b".BatchDetectSentiment"
_CREDENTIAL = re.compile(r"Credential=(.*?)/\d{8}/")
_EXCEPTIONS = {
    "unauthorized": "UnrecognizedClientException",
    "text_too_long": "TextSizeLimitExceededException",
    "body_too_large": "TextSizeLimitExceededException",
    "batch_too_large": "BatchSizeLimitExceededException",
    "unsupported_language": "UnsupportedLanguageException",
    "overloaded": "ThrottlingException",
    "request_timeout": "RequestTimeoutException",
}

_Detection = dict[str, Any] | TonemeterError


def _exception(code: str) -> str:
    return _EXCEPTIONS.get(code, "InvalidRequestException")


def _access_key_id(headers: Headers) -> str:
    found = _CREDENTIAL.search(headers.get("authorization", "")[:2000])
    return found[1] if found else ""


def _refusal(problem: Problem) -> tuple[int, dict[str, str]]:
    return 400, {"__type": _exception(problem.code), "Message": problem.detail}


DIALECT = Dialect(_access_key_id, "the access key id", _refusal, _MEDIA_TYPE)


class _Route(ScoringRoute):
    """Comprehend's other operations have the same path and body, and differ only in a header."""

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not dict(scope["headers"]).get(b"x-amz-target", _OPERATIONS[0]).endswith(_OPERATIONS):
            raise InvalidRequestError("Only DetectSentiment and BatchDetectSentiment are served.")
        await super().serve(scope, receive, send)


router = APIRouter(prefix="/compat/comprehend", route_class=_Route)


class DetectionRequest(ForeignRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"Text": "I love it", "LanguageCode": "en"}]}
    )

    sentences: ClassVar[bool] = True
    aspects: ClassVar[bool] = False
    text: str | None = Field(None, alias="Text")
    texts: Texts | None = Field(None, alias="TextList")
    language: str = Field(alias="LanguageCode")

    @property
    def size(self) -> int:
        return len(self.texts or ())


@router.post("/", include_in_schema=False, response_model=None)
@router.post("", **documented(_MEDIA_TYPE))
def detect_sentiment(request: DetectionRequest, served: RequestedModel) -> Answer:
    """For `boto3`: one `Text`, or a `TextList`."""
    if error := language_error(request.language, served.model):
        raise error
    texts = [request.text or ""] if request.texts is None else request.texts
    answers, results = score(texts, request, served.model)
    found = [_detection(*pair, served.model) for pair in zip(texts, answers, strict=True)]
    body = found[0] if request.texts is None else _batch(found)
    if isinstance(body, TonemeterError):
        raise body
    return Answer([msgspec.json.encode(body)], [results], _MEDIA_TYPE.encode())


def _detection(text: str, answer: Prediction | TonemeterError, model: Model) -> _Detection:
    """A text is as mixed as the weaker of its most positive and its most negative sentence."""
    if isinstance(answer, TonemeterError):
        return answer
    label, probabilities = verdict(answer)
    _, sentences = sentences_of(text, answer, model)
    scores = {name.title(): probability for name, probability in probabilities.items()}
    if not is_mixed(sentences):
        return {"Sentiment": label.upper(), "SentimentScore": scores | {"Mixed": 0.0}}
    mixed = min(max(part.score for part in sentences), -min(part.score for part in sentences))
    scores = {name: round((1 - mixed) * probability, 6) for name, probability in scores.items()}
    return {"Sentiment": "MIXED", "SentimentScore": scores | {"Mixed": mixed}}


def _batch(answers: list[_Detection]) -> dict[str, Any]:
    found, failed = [], []
    for index, answer in enumerate(answers):
        if isinstance(answer, TonemeterError):
            code = _exception(answer.code)
            failed.append({"Index": index, "ErrorCode": code, "ErrorMessage": str(answer)})
        else:
            found.append({"Index": index, **answer})
    return {"ResultList": found, "ErrorList": failed}
