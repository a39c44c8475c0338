"""Reading request bodies, within a size limit and a time limit."""

import asyncio
from time import monotonic
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from tonemeter.errors import BodyTooLargeError, RequestTimeoutError
from tonemeter.limits import MAX_BODY_BYTES


class Uploads:
    """The bodies being awaited. One sweep serves all, as a timer for each costs too much."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.deadlines: dict[Any, float] = {}  # by task

    def interrupt_late(self) -> None:
        now = monotonic()
        for task in [task for task, deadline in self.deadlines.items() if deadline < now]:
            del self.deadlines[task]
            task.cancel()


class Upload:
    __slots__ = ("_body", "_deadline", "_receive", "_uploads", "is_complete")

    def __init__(self, scope: Scope, receive: Receive, uploads: Uploads) -> None:
        for name, value in scope["headers"]:
            if name == b"content-length" and int(value) > MAX_BODY_BYTES:
                raise _too_large()
        self._receive, self._uploads = receive, uploads
        self._deadline = monotonic() + uploads.timeout
        self._body, self.is_complete = bytearray(), False

    async def read(self, enough: int) -> bytes:
        """The body so far, once it is complete or longer than `enough`."""
        task: Any = asyncio.current_task()
        deadlines = self._uploads.deadlines
        deadlines[task] = self._deadline
        try:
            while not self.is_complete and len(self._body) <= enough:
                message = await self._receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                self._body += message.get("body", b"")
                self.is_complete = not message.get("more_body")
        except asyncio.CancelledError:
            if task in deadlines or task.uncancel():
                raise  # not by the sweep, or not only
            raise RequestTimeoutError(
                f"body: send it within {self._uploads.timeout:g} seconds."
            ) from None
        finally:
            deadlines.pop(task, None)
        if len(self._body) > MAX_BODY_BYTES:
            raise _too_large()
        return bytes(self._body)


def _too_large() -> BodyTooLargeError:
    return BodyTooLargeError(f"body: send at most {MAX_BODY_BYTES >> 20} MiB in one request.")
