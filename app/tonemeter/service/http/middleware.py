"""What happens around every request, as plain ASGI."""

import hmac
import logging
from collections.abc import Awaitable
from dataclasses import dataclass
from time import perf_counter

from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonemeter.errors import TonemeterError, UnauthorizedError
from tonemeter.service.http.problems import response_for
from tonemeter.service.observability.metrics import ServiceMetrics

log = logging.getLogger("tonemeter")

_OPEN_PATHS = ("/", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/health/", "/static/", "/static-offline-docs/")
_CLIENT_LEFT = 499  # nginx's convention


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

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        except ClientDisconnect:
            return
        except (TonemeterError, HTTPException, RequestValidationError) as error:
            if scope["type"] != "http":
                raise
            await response_for(error)(scope, receive, send)


@dataclass(frozen=True)
class RequireKey:
    """Closes every path but the health routes, the docs and the playground."""

    app: ASGIApp
    key: bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not self._allows(scope):
            raise UnauthorizedError("Authorization: send `Bearer` and the service's key.")
        await self.app(scope, receive, send)

    def _allows(self, scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        has_key = hmac.compare_digest(given.strip().encode("latin-1"), self.key)
        is_open = scope["path"] in _OPEN_PATHS or scope["path"].startswith(_OPEN_FOLDERS)
        return is_open or (has_key and scheme.lower() == "bearer")
