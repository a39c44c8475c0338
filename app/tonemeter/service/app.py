"""The application factory."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from tonemeter import __version__
from tonemeter.catalog import SHIPPED
from tonemeter.errors import TonemeterError
from tonemeter.service import routes
from tonemeter.service.metrics import Meters
from tonemeter.service.middleware import Observe, RequireKey
from tonemeter.service.problems import handle_error
from tonemeter.service.queue import HeavyQueue
from tonemeter.service.registry import Registry
from tonemeter.service.requests import count_values
from tonemeter.service.settings import Settings
from tonemeter.service.state import Service

REFRESH_SECONDS = 0.5
PUBLISH_SECONDS = 0.1

log = logging.getLogger("tonemeter")


def create_app(settings: Settings) -> FastAPI:
    registry = Registry(settings.models, settings.default_model, settings.shared_folder)
    metrics = Meters(settings.shared_folder)
    app = FastAPIOffline(
        title="tonemeter",
        version=__version__,
        summary="Sentiment for reviews, tweets and tickets.",
        redoc_url=None,
        lifespan=_lifespan,
        routes=[*routes.scoring.routes, *routes.others.routes],  # first, as they match in order
        exception_handlers={TonemeterError: handle_error, HTTPException: handle_error},
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.state.service = Service(settings, registry, HeavyQueue(settings.queue_size), metrics)
    app.mount("/static", StaticFiles(directory=routes.STATIC))
    if settings.api_key:
        app.add_middleware(RequireKey, settings.api_key.encode())
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Observe, metrics, settings.access_log)
    generate = app.openapi
    app.openapi = lambda: _with_answers(generate())  # type: ignore[method-assign]
    return app


def compile_kernels() -> None:
    """Fill the cache of all that serving compiles, as when building an image."""
    Registry([SHIPPED], None, None).start()
    count_values(b"")


def _with_answers(document: dict[str, Any]) -> dict[str, Any]:
    """Add the shapes of answers, which are msgspec's, to FastAPI's document."""
    template = "#/components/schemas/{name}"
    (prediction, failure, *_), schemas = msgspec.json.schema_components(
        routes.SHAPES, ref_template=template
    )
    schemas["BatchAnswer"]["properties"]["results"]["items"] = {"anyOf": [prediction, failure]}
    document["components"]["schemas"] |= schemas
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    service.registry.start()
    count_values(b"")  # loads the kernel before a request needs it
    gc.freeze()  # collections then skip all that was imported, and stay short
    chores = [asyncio.create_task(_refresh(service)), asyncio.create_task(_publish(service))]
    yield
    for chore in chores:
        chore.cancel()
    service.queue.close()
    service.metrics.publish()


async def _refresh(service: Service) -> None:
    while True:
        await asyncio.sleep(REFRESH_SECONDS)
        try:
            await asyncio.to_thread(service.registry.refresh)
        except Exception:
            log.exception("Could not refresh the models.")


async def _publish(service: Service) -> None:
    while True:
        await asyncio.sleep(PUBLISH_SECONDS)
        service.metrics.publish()
