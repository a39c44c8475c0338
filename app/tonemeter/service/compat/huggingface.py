"""Hugging Face's text classification."""

from typing import ClassVar, Literal

import msgspec
from fastapi import APIRouter
from pydantic import ConfigDict, Field

from tonemeter.errors import TonemeterError, UnsupportedLanguageError
from tonemeter.prediction import Prediction
from tonemeter.service.compat.translation import (
    ForeignRequest,
    Part,
    Texts,
    documented,
    score,
    verdict,
)
from tonemeter.service.http.answers import Answer
from tonemeter.service.http.problems import OPTIONAL_KEY, Dialect, Problem
from tonemeter.service.http.routes import RequestedModel
from tonemeter.service.http.scoring_route import ScoringRoute

router = APIRouter(prefix="/compat/huggingface", route_class=ScoringRoute)


def _refusal(problem: Problem) -> tuple[int, dict[str, str]]:
    return 400 if problem.status == 422 else problem.status, {"error": problem.detail}


DIALECT = Dialect(refusal=_refusal, media_type="application/json")


class ClassificationParameters(Part):
    top_k: int | None = Field(None, ge=1)
    function_to_apply: Literal["softmax"] | None = None


class ClassificationRequest(ForeignRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": "I love it"}]})

    sentences: ClassVar[bool] = False
    aspects: ClassVar[bool] = False
    inputs: str | Texts
    parameters: ClassificationParameters | None = None

    @property
    def size(self) -> int:
        return 1 if isinstance(self.inputs, str) else len(self.inputs)


@router.post("/", include_in_schema=False, response_model=None)
@router.post("", **documented(), openapi_extra={"security": OPTIONAL_KEY})
def text_classification(request: ClassificationRequest, served: RequestedModel) -> Answer:
    """For `huggingface_hub`: each text's labels, the most probable first."""
    texts = [request.inputs] if isinstance(request.inputs, str) else request.inputs
    answers, results = score(texts, request, served.model)
    most = request.parameters.top_k if request.parameters else None
    return Answer([msgspec.json.encode([_ranked(answer)[:most] for answer in answers])], [results])


def _ranked(answer: Prediction | TonemeterError) -> list[dict[str, object]]:
    if not isinstance(answer, Prediction | UnsupportedLanguageError):
        raise answer
    _, probabilities = verdict(answer if isinstance(answer, Prediction) else None)
    labels = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
    return [{"label": label, "score": probabilities[label]} for label in labels]
