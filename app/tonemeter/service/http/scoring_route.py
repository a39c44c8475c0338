"""The FastAPI route that scores texts.

It keeps FastAPI's routing and schema, and does its own reading, validating and writing, where a
plain route spends most of its time. An endpoint is called with the validated body and its model.
"""

import asyncio
from collections.abc import Awaitable, Iterator
from typing import Any

from fastapi.routing import APIRoute, APIRouter
from starlette.types import Receive, Scope, Send

from tonemeter.limits import MAX_BODY_BYTES
from tonemeter.service.http.answers import Answer
from tonemeter.service.http.body import Body
from tonemeter.service.http.requests import Work, parse
from tonemeter.service.registry import Served
from tonemeter.service.state import Service

# Up to here a request takes a few milliseconds at most, and stays on the event loop.
LIGHT_BYTES = 64 * 1024
LIGHT_TEXTS = 256
LIGHT_DETAILED_BYTES = 4 * 1024

# A transformer never runs on the event loop, but a brief request takes only a share of a place.
BRIEF_BYTES, BRIEF_SHARE = 2 * 1024, 1 / 16

_SEND_BYTES = 256 * 1024


class ScoringRoute(APIRoute):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        assert self.body_field is not None
        self.shape: Any = self.body_field.field_info.annotation
        self.app = self.serve

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        service: Service = scope["state"]["service"]
        incoming, request, share = Body(scope, receive, service.deadlines), None, 1.0
        body = await incoming.read(LIGHT_BYTES)
        if incoming.is_complete and len(body) <= LIGHT_BYTES:
            request = parse(self.shape, body)
            served = _model_for(request, service)
            if _is_light(request, len(body)) and not served.model.is_slow:
                return await _reply(self.endpoint(request, served), service, send)
            if served.model.is_slow and len(body) <= BRIEF_BYTES and not request.explain:
                share = BRIEF_SHARE

        def answer() -> Any:
            whole = request or parse(self.shape, body)
            return self.endpoint(whole, _model_for(whole, service))

        with service.queue.place(share):
            body = await incoming.read(MAX_BODY_BYTES)
            del incoming  # its buffer is a second copy of the body
            await _reply(await service.queue.run(answer), service, send)
        return None


class Shortcut:
    """Finds a scoring route by its path, where the router would try each route's pattern."""

    def __init__(self, router: APIRouter) -> None:
        self._router = router
        self._routes = {r.path: r for r in router.routes if isinstance(r, ScoringRoute)}

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        if scope.get("method") == "POST" and (route := self._routes.get(scope["path"])):
            scope["route"] = route
            return route.serve(scope, receive, send)
        return self._router(scope, receive, send)


def _model_for(request: Work, service: Service) -> Served:
    return service.registry.get(request.model, request.aspects or bool(request.targets))


def _is_light(request: Work, size: int) -> bool:
    if size > LIGHT_DETAILED_BYTES and (request.explain or request.sentences or request.targets):
        return False
    return request.size <= LIGHT_TEXTS


async def _reply(answer: Answer, service: Service, send: Send) -> None:
    service.metrics.count_texts(answer.results)
    length = sum(map(len, answer.parts))
    headers = [(b"content-type", answer.media_type), (b"content-length", b"%d" % length)]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    if length <= _SEND_BYTES:
        await send({"type": "http.response.body", "body": b"".join(answer.parts)})
        return
    for chunk in _chunks(answer.parts):
        await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await asyncio.sleep(0)
    await send({"type": "http.response.body"})


def _chunks(parts: list[bytes]) -> Iterator[bytes]:
    for part in parts:
        yield from (part[start : start + _SEND_BYTES] for start in range(0, len(part), _SEND_BYTES))
