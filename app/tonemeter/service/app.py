"""The application factory."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tonemeter import __version__
from tonemeter.catalog import SHIPPED
from tonemeter.service import compat, openapi
from tonemeter.service.http import routes
from tonemeter.service.http.body import Deadlines
from tonemeter.service.http.middleware import AnswerErrors, Observe, RequireKey
from tonemeter.service.http.queue import HeavyQueue
from tonemeter.service.http.scoring_route import Shortcut
from tonemeter.service.observability.metrics import ServiceMetrics
from tonemeter.service.registry import Registry
from tonemeter.service.settings import Settings
from tonemeter.service.state import Service
from tonemeter.service.uploads import routes as uploads

REFRESH_SECONDS = 0.5
TICK_SECONDS = 0.1

log = logging.getLogger("tonemeter")


def create_app(settings: Settings) -> FastAPI:
    registry = Registry(settings.models, settings.default_model, settings.shared_folder)
    metrics = ServiceMetrics(settings.shared_folder)
    app = FastAPIOffline(
        title="tonemeter",
        version=__version__,
        summary="Sentiment for reviews, tweets and tickets.",
        servers=[{"url": "."}],
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # slow, even when idle
        routes=[
            *routes.scoring.routes,
            *compat.ROUTES,
            *routes.others.routes,
            *uploads.router.routes,
        ],
    )
    deadlines, queue = Deadlines(settings.body_timeout), HeavyQueue(settings.queue_size)
    app.state.service = Service(settings, registry, deadlines, queue, metrics)
    app.mount("/static", StaticFiles(directory=routes.STATIC))
    app.middleware_stack = _around(app.router, settings, metrics)
    generate = app.openapi
    app.openapi = lambda: openapi.complete(generate(), registry.default)  # type: ignore[method-assign]
    return app


def _around(router: APIRouter, settings: Settings, metrics: ServiceMetrics) -> ASGIApp:
    """The middleware, from the inside out. FastAPI's usual layers take longer than scoring does."""
    for route in router.routes:
        if type(route) is APIRoute:  # plain routes need this one, for their dependencies
            route.app = AsyncExitStackMiddleware(route.app)
    key, dialects = settings.api_key, compat.DIALECTS
    stack: ASGIApp = Shortcut(router)
    if key:
        stack = RequireKey(stack, dialects, key.encode())
    stack = AnswerErrors(stack, dialects)
    if settings.cors_origins:
        stack = CORSMiddleware(
            stack,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    return Observe(stack, metrics, settings.access_log)


def compile_kernels() -> None:
    """Fill the cache of all that serving compiles, as when building an image."""
    Registry([SHIPPED], None, None).start()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[dict[str, Service]]:
    service: Service = app.state.service
    service.registry.start()
    gc.freeze()  # collections then skip all that was imported, and stay short
    chores = [asyncio.create_task(_refresh(service)), asyncio.create_task(_tick(service))]
    yield {"service": service}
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


async def _tick(service: Service) -> None:
    while True:
        await asyncio.sleep(TICK_SECONDS)
        service.deadlines.interrupt_late()
        service.metrics.publish()
