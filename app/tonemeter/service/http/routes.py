"""The routes."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

import tonemeter
from tonemeter import errors
from tonemeter.bundle.listing import ModelCard, ModelList, describe, summarise
from tonemeter.prediction import BatchAnswer, Prediction
from tonemeter.service.http.answers import Answer, answer_batch, answer_one
from tonemeter.service.http.problems import PROBLEMS, documented
from tonemeter.service.http.requests import BatchRequest, PredictRequest
from tonemeter.service.http.scoring_route import ScoringRoute
from tonemeter.service.registry import Served
from tonemeter.service.state import Service

STATIC = Path(__file__).parents[1] / "web"
_NO_KEY = errors.UnauthorizedError
_SCORING = [
    k for k in PROBLEMS if k not in (errors.InvalidFileError, errors.UnsupportedLanguageError)
]
_PAGE_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class Health(msgspec.Struct):
    status: str


async def _service(request: Request) -> Any:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]
# `ScoringRoute` passes the one that is asked for
RequestedModel = Annotated[Served, Depends(_service)]


def gives(
    shape: type | None, *faults: type[errors.TonemeterError], media_type: str = "application/json"
) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{shape.__name__}"} if shape else {}
    success = {"description": "Success", "content": {media_type: {"schema": schema}}}
    responses = {200: success, **documented(*faults)}
    return {"responses": responses, "response_model": None, "response_class": Response}


def _json(content: msgspec.Struct) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


scoring = APIRouter(route_class=ScoringRoute, tags=["Predict"])
others = APIRouter()


@scoring.post(
    "/predict", **gives(Prediction, *(p for p in _SCORING if p is not errors.BatchTooLargeError))
)
def predict(request: PredictRequest, served: RequestedModel) -> Answer:
    """Score one text."""
    return answer_one(request, served)


@scoring.post(
    "/predict/batch",
    **gives(BatchAnswer, *(p for p in _SCORING if p is not errors.EmptyTextError)),
)
def predict_batch(request: BatchRequest, served: RequestedModel) -> Answer:
    """Score up to 10,000 texts. One that cannot be scored has an `error` in its place."""
    return answer_batch(request, served)


@others.get("/models", tags=["Models"], **gives(ModelList, _NO_KEY))
async def list_models(service: Running) -> Response:
    """The models being served, and any bundle that failed to load."""
    snapshot = service.registry.snapshot
    models = [summarise(name, served.model.bundle) for name, served in snapshot.served.items()]
    return _json(ModelList.of(service.registry.default, models, snapshot.faults))


@others.get(
    "/models/{name}",
    tags=["Models"],
    **gives(ModelCard, _NO_KEY, errors.ModelNotFoundError, errors.InvalidRequestError),
)
async def model_card(name: str, service: Running) -> Response:
    """A model's recipe, training data and licences, held-out metrics and library versions."""
    return _json(describe(name, service.registry.get(name).model.bundle))


@others.get("/health/live", tags=["Operations"], **gives(Health))
async def live() -> Response:
    """The process is running."""
    return _json(Health("live"))


@others.get("/health/ready", tags=["Operations"], **gives(Health))
async def ready() -> Response:
    """The models have answered. A worker takes no connections until then."""
    return _json(Health("ready"))


@others.get("/metrics", tags=["Operations"], **gives(None, _NO_KEY, media_type="text/plain"))
async def metrics(service: Running) -> Response:
    """Prometheus metrics, summed over all workers."""
    versions = {
        name: model.version for name, (model, _) in service.registry.snapshot.served.items()
    }
    return Response(service.metrics.render(versions), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@others.get("/static/summary.css", include_in_schema=False)
async def summary_style() -> Response:
    return FileResponse(Path(tonemeter.__file__).with_name("summary") / "summary.css")


@others.get("/docs", include_in_schema=False)
async def docs() -> Response:
    """Its addresses are relative, so that it works behind a proxy's path."""
    return get_swagger_ui_html(
        title="tonemeter",
        openapi_url="openapi.json",
        swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url="static-offline-docs/swagger-ui.css",
        swagger_favicon_url="data:,",
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )


@others.get("/", include_in_schema=False)
async def playground() -> Response:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})
