"""Azure AI Language's sentiment analysis, with its sentences and opinion mining."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

import msgspec
import regex
from fastapi import APIRouter
from pydantic import ConfigDict, FailFast, Field

from tonemeter.errors import InvalidRequestError, TonemeterError
from tonemeter.model import Model
from tonemeter.prediction import Aspect, Label, Prediction, is_mixed
from tonemeter.service.compat.translation import (
    ForeignRequest,
    Part,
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

MAX_DOCUMENTS = 5000

_KEY_HEADER = "Ocp-Apim-Subscription-Key"
_GRAPHEME = regex.compile(r"\X")
_ASTRAL = regex.compile("[\U00010000-\U0010ffff]")
_INNER_CODES = {
    "empty_text": "InvalidDocument",
    "text_too_long": "InvalidDocument",
    "unsupported_language": "UnsupportedLanguageCode",
    "invalid_json": "InvalidRequestBodyFormat",
    "batch_too_large": "InvalidDocumentBatch",
    "body_too_large": "InvalidDocumentBatch",
}

Unit = Literal["TextElements_v8", "UnicodeCodePoint", "Utf16CodeUnit"]

router = APIRouter(prefix="/compat/azure", route_class=ScoringRoute)


def _error(outer: str, code: str, message: str) -> dict[str, Any]:
    inner = {"code": _INNER_CODES.get(code, "InvalidRequest"), "message": message}
    return {"code": outer, "message": message, "innererror": inner}


def _refusal(problem: Problem) -> tuple[int, dict[str, Any]]:
    if problem.status in (400, 413, 422):
        return 400, {"error": _error("InvalidRequest", problem.code, problem.detail)}
    return problem.status, {"error": {"code": str(problem.status), "message": problem.detail}}


DIALECT = Dialect(
    lambda given: given.get(_KEY_HEADER, ""), _KEY_HEADER, _refusal, "application/json"
)


class Document(Part):
    id: str
    text: str = ""
    language: str | None = None


class AnalysisInput(Part):
    documents: Annotated[list[Document], FailFast(), Field(min_length=1, max_length=MAX_DOCUMENTS)]


class AnalysisParameters(Part):
    opinion_mining: bool | None = Field(None, alias="opinionMining")
    unit: Unit = Field("TextElements_v8", alias="stringIndexType")


_EXAMPLE = {
    "kind": "SentimentAnalysis",
    "analysisInput": {"documents": [{"id": "1", "text": "Good"}]},
}


class AnalysisRequest(ForeignRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})  # type: ignore[list-item]

    sentences: ClassVar[bool] = True
    kind: Literal["SentimentAnalysis"]
    input: AnalysisInput = Field(alias="analysisInput")
    parameters: AnalysisParameters = Field(
        default_factory=lambda: AnalysisParameters.model_validate({})
    )

    @property
    def aspects(self) -> bool:
        return bool(self.parameters.opinion_mining)

    @property
    def size(self) -> int:
        return len(self.input.documents)


class _Shape(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class _Span(_Shape):
    sentiment: Label
    confidence_scores: dict[str, float]
    text: str
    offset: int
    length: int


class _Target(_Span):
    relations: tuple[()]


class _Sentence(_Span):
    targets: list[_Target] | None = None
    assessments: tuple[()] | None = None


class _Analysis(_Shape):
    id: str
    sentiment: Label | Literal["mixed"]
    confidence_scores: dict[str, float]
    sentences: list[_Sentence]
    statistics: dict[str, int]
    warnings: tuple[()]


@router.post("/language/:analyze-text", **documented())
def analyze_sentiment(request: AnalysisRequest, served: RequestedModel) -> Answer:
    """For `azure-ai-textanalytics`."""
    model, documents = served.model, request.input.documents
    if len({document.id for document in documents}) < len(documents):
        raise InvalidRequestError("documents: each must have an id of its own.")
    answers, results = score([document.text for document in documents], request, model)
    found, failed = [], []
    for document, scored in zip(documents, answers, strict=True):
        answer = language_error(document.language, model) or scored
        if isinstance(answer, TonemeterError):
            error = _error("InvalidArgument", answer.code, str(answer))
            failed.append({"id": document.id, "error": error})
        else:
            found.append(_analysis(document, answer, model, request.parameters.unit))
    whole = {
        "documents": found,
        "errors": failed,
        "statistics": {
            "documentsCount": len(documents),
            "validDocumentsCount": len(found),
            "erroneousDocumentsCount": len(failed),
            "transactionsCount": len(found),
        },
        "modelVersion": model.version,
    }
    body = msgspec.json.encode({"kind": "SentimentAnalysisResults", "results": whole})
    return Answer([body], [results])


def _analysis(document: Document, answer: Prediction, model: Model, unit: Unit) -> _Analysis:
    text, offset = document.text, _offsets(document.text, unit)
    spans, parts = sentences_of(text, answer, model)

    def placed(start: int, end: int) -> tuple[str, int, int]:
        return text[start:end], (first := offset(start)), offset(end) - first

    sentences = []
    for part, span in zip(parts, spans, strict=True):
        label, probabilities = verdict(part)
        sentences.append(_Sentence(label, probabilities, *placed(*span)))
    if answer.aspects is not None:
        targets: list[list[_Target]] = [[] for _ in sentences]
        for aspect in (aspect for aspect in answer.aspects if aspect.sentiment != "neutral"):
            place = placed(aspect.start, aspect.end)
            target = _Target(aspect.sentiment, _two_probabilities(aspect), *place, relations=())
            targets[bisect_left(spans, (aspect.end,)) - 1].append(target)
        for sentence, own in zip(sentences, targets, strict=True):
            sentence.targets, sentence.assessments = own, ()
    label, probabilities = verdict(answer)
    statistics = {"charactersCount": offset(len(text)), "transactionsCount": 1}
    return _Analysis(
        document.id, "mixed" if is_mixed(parts) else label, probabilities, sentences, statistics, ()
    )


def _two_probabilities(aspect: Aspect) -> dict[str, float]:
    """Azure's targets are never neutral. The lesser is the confidence less the score's size."""
    own = round(aspect.confidence / (2 * aspect.confidence - abs(aspect.score)), 6)
    return dict.fromkeys(("positive", "negative"), round(1 - own, 6)) | {aspect.sentiment: own}


def _offsets(text: str, unit: Unit) -> Callable[[int], int]:
    """From an offset in code points to one in the unit that was asked for."""
    if unit == "UnicodeCodePoint" or (text.isascii() and "\r" not in text):
        return int
    pattern = _ASTRAL if unit == "Utf16CodeUnit" else _GRAPHEME
    starts = [found.start() for found in pattern.finditer(text)]
    return lambda at: bisect_left(starts, at) + at * (unit == "Utf16CodeUnit")
