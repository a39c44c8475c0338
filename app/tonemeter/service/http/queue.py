"""The bounded queue that keeps heavy requests off the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from tonemeter.errors import OverloadedError

T = TypeVar("T")


class HeavyQueue:
    """A request holds its place from its upload to its answer's end, which bounds memory."""

    def __init__(self, places: int) -> None:
        self._free: float = places
        self._thread = ThreadPoolExecutor(1, "heavy")  # more would only contend for the GIL
        self.file_job = asyncio.Lock()  # each is a process, with its own memory

    @contextmanager
    def place(self, share: float = 1.0) -> Iterator[None]:
        if self._free < share:
            raise OverloadedError("Too many heavy requests are waiting. Try again in a second.")
        self._free -= share
        try:
            yield
        finally:
            self._free += share

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def close(self) -> None:
        self._thread.shutdown()
