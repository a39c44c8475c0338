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
        self._free = places
        self._thread = ThreadPoolExecutor(1, "heavy")  # more would only contend for the GIL

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._free:
            raise OverloadedError("Too many heavy requests are waiting. Try again in a second.")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def close(self) -> None:
        self._thread.shutdown()
