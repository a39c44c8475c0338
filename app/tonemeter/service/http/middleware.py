"""What happens around every request, as plain ASGI."""

import hmac
import logging
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass
from time import perf_counter

from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonemeter.errors import TonemeterError, UnauthorizedError
from tonemeter.service.http.problems import Dialect, response_for
from tonemeter.service.observability.metrics import ServiceMetrics

log = logging.getLogger("tonemeter")

_OPEN_PATHS = ("/", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/health/", "/static/", "/static-offline-docs/")
_CLIENT_LEFT = 499  # nginx's convention
_OUR_DIALECT = Dialect()

Dialects = Mapping[str, Dialect]  # by the start of a path


def _dialect(scope: Scope, dialects: Dialects) -> Dialect:
    found = (dialect for start, dialect in dialects.items() if scope["path"].startswith(start))
    return next(found, _OUR_DIALECT)


@dataclass(frozen=True)
class Observe:
    """Counts and logs requests by their route's pattern: a path or query could hold text."""

    app: ASGIApp
    metrics: ServiceMetrics
    access_log: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = perf_counter(), _CLIENT_LEFT

        def note_status(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        try:
            await self.app(scope, receive, note_status)
        except Exception:
            status = 500
            raise
        finally:
            route, seconds = getattr(scope.get("route"), "path", "other"), perf_counter() - started
            self.metrics.count_request(route, status, seconds)
            if self.access_log:
                fields = {"route": route, "status": status, "ms": round(seconds * 1000, 2)}
                log.info("%(route)s %(status)d %(ms).2f ms", fields)


@dataclass(frozen=True)
class AnswerErrors:
    """Turns errors into problem documents. Routes raise them before they send anything."""

    app: ASGIApp
    dialects: Dialects

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        except ClientDisconnect:
            return
        except (TonemeterError, HTTPException, RequestValidationError) as error:
            if scope["type"] != "http":
                raise
            await response_for(error, _dialect(scope, self.dialects))(scope, receive, send)


@dataclass(frozen=True)
class RequireKey:
    """Closes every path but the health routes, the docs and the playground."""

    app: ASGIApp
    dialects: Dialects
    key: bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _is_open(scope["path"]):
            dialect = _dialect(scope, self.dialects)
            if not (given := dialect.key(Headers(scope=scope)).strip()):
                raise UnauthorizedError(f"The key is missing. Send it in {dialect.key_place}.")
            if not hmac.compare_digest(given.encode("latin-1"), self.key):
                raise UnauthorizedError(f"The key in {dialect.key_place} is wrong.")
        await self.app(scope, receive, send)


def _is_open(path: str) -> bool:
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)
