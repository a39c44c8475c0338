"""Reading request bodies, within a size limit and a time limit."""

import asyncio
from pathlib import Path
from time import monotonic
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from tonemeter.errors import BodyTooLargeError, RequestTimeoutError
from tonemeter.limits import MAX_BODY_BYTES

_MEGABYTE = 1 << 20


class Deadlines:
    """The bodies being awaited. One sweep serves all, as a timer for each costs too much."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.by_task: dict[Any, float] = {}

    def interrupt_late(self) -> None:
        now = monotonic()
        for task in [task for task, deadline in self.by_task.items() if deadline < now]:
            del self.by_task[task]
            task.cancel()


class Body:
    __slots__ = ("_body", "_deadline", "_deadlines", "_limit", "_receive", "_saved", "is_complete")

    def __init__(
        self, scope: Scope, receive: Receive, deadlines: Deadlines, limit: int = MAX_BODY_BYTES
    ) -> None:
        for name, value in scope["headers"]:
            if name == b"content-length" and int(value) > limit:
                raise _too_large(limit)
        self._receive, self._deadlines, self._limit = receive, deadlines, limit
        self._deadline = monotonic() + deadlines.timeout
        self._body, self._saved, self.is_complete = bytearray(), 0, False

    async def read(self, enough: int) -> bytes:
        """The body so far, once it is complete or longer than `enough`."""
        await self._wait_for(enough)
        return bytes(self._body)

    async def save(self, path: Path) -> None:
        """Write it to a file. The time limit is for each megabyte."""
        with path.open("wb") as file:
            while not self.is_complete:
                await self._wait_for(_MEGABYTE)
                self._saved += file.write(self._body)
                self._body.clear()
                self._deadline = monotonic() + self._deadlines.timeout

    async def _wait_for(self, enough: int) -> None:
        task: Any = asyncio.current_task()
        deadlines = self._deadlines.by_task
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
                f"body: send it within {self._deadlines.timeout:g} seconds."
            ) from None
        finally:
            deadlines.pop(task, None)
        if self._saved + len(self._body) > self._limit:
            raise _too_large(self._limit)


def _too_large(limit: int) -> BodyTooLargeError:
    return BodyTooLargeError(f"body: send at most {limit >> 20} MiB in one request.")
