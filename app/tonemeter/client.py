"""Clients of a running service.

with Client("http://127.0.0.1:8000") as client:
    client.predict("The battery is superb.").sentiment
"""

import asyncio
import random
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypeVar, cast

import httpx
import msgspec

from tonemeter import errors
from tonemeter.limits import MAX_BATCH_TEXTS, MAX_BODY_BYTES, MAX_TEXT_CHARACTERS
from tonemeter.prediction import ErrorDetail, Failure, Prediction

__all__ = ["AsyncClient", "Client", "Failure", "Prediction", "ServiceError", "UnreachableError"]

DEFAULT_URL = "http://127.0.0.1:8000"
BATCH_BYTES = MAX_BODY_BYTES // 4
LONGEST_WAIT = 120.0  # a `Retry-After` beyond this is an error, not a wait
_RETRIED = (408, 429, 502, 503, 504)
_ERRORS = {
    kind.code: kind for kind in errors.TonemeterError.__subclasses__() if "code" in vars(kind)
}

Text = str | Mapping[str, Any] | None
T = TypeVar("T")

# The logic of a call, without its I/O. It yields a request to send and is sent the response or
# the error; or it yields a number of seconds to wait.
_Call = Generator[httpx.Request | float, Any, T]


class ServiceError(errors.TonemeterError):
    """An answer that is none of the service's own, such as a proxy's error page."""

    code = "service_error"


class UnreachableError(ServiceError):
    """No answer came, even after retries."""

    code = "unreachable"


@dataclass(frozen=True)
class _Calls:
    http: httpx.Client | httpx.AsyncClient
    retries: int
    batch_size: int

    def predict(self, **body: Any) -> _Call[Prediction]:
        return msgspec.convert((yield from self._post("predict", body)), Prediction)

    def predict_batch(
        self, texts: Iterable[Text], **options: Any
    ) -> _Call[list[Prediction | Failure]]:
        if isinstance(texts, str):
            raise TypeError("Expected a list of texts, not one str.")
        results: list[Prediction | Failure] = []
        for batch in self._batches(texts, options["explain"] or options["sentences"]):
            if isinstance(batch, Failure):
                results.append(batch)
                continue
            answer = yield from self._post("predict/batch", {"texts": batch, **options})
            about = {"model": answer["model"], "version": answer["version"]}
            for result in answer["results"]:
                shape: Any = Failure if "error" in result else Prediction
                results.append(msgspec.convert(result | about, shape))
        return results

    def _batches(
        self, items: Iterable[Text], detailed: bool
    ) -> Iterator[list[msgspec.Raw] | Failure]:
        """Batches within the service's limits. A text that could be in none fails in its place."""
        batch: list[msgspec.Raw] = []
        room = limit = MAX_TEXT_CHARACTERS if detailed else BATCH_BYTES
        for item in items:
            item = None if isinstance(item, float) and item != item else item
            text, encoded = item.get("text") if isinstance(item, Mapping) else item, _encode(item)
            is_too_long = isinstance(text, str) and len(text) > MAX_TEXT_CHARACTERS
            if batch and (is_too_long or len(encoded) > room or len(batch) >= self.batch_size):
                yield batch
                batch, room = [], limit
            if is_too_long:
                fault = ErrorDetail(
                    errors.TextTooLongError.code, f"text: over {MAX_TEXT_CHARACTERS:,} characters."
                )
                yield Failure(fault, item.get("id") if isinstance(item, Mapping) else None)
            else:
                batch.append(msgspec.Raw(encoded))
                room -= len(encoded)
        if batch:
            yield batch

    def _post(self, path: str, body: dict[str, Any]) -> _Call[Any]:
        request = self.http.build_request("POST", path, content=_encode(body))
        attempt = 0
        while True:
            outcome = yield request
            is_answer = isinstance(outcome, httpx.Response)
            if is_answer and outcome.is_success:
                return _json(outcome)
            wait = _retry_after(outcome) if is_answer else None
            is_final = is_answer and outcome.status_code not in _RETRIED
            if is_final or attempt >= self.retries or (wait or 0) > LONGEST_WAIT:
                raise _error(outcome)
            yield (0.25 * 2**attempt if wait is None else wait) * random.uniform(1, 1.25)
            attempt += 1


def _encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        raise errors.InvalidJSONError("text: it holds half of a surrogate pair.") from None


def _json(response: httpx.Response) -> Any:
    try:
        return msgspec.json.decode(response.content)
    except msgspec.DecodeError:
        raise ServiceError(
            f"{response.url} gave status {response.status_code}, and no JSON."
        ) from None


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    try:
        if value.isdigit():
            return float(value)
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None


def _error(outcome: httpx.Response | httpx.TransportError) -> errors.TonemeterError:
    if isinstance(outcome, httpx.TransportError):
        return UnreachableError(f"The service did not answer: {outcome!r}.")
    try:
        fault = msgspec.json.decode(outcome.content, type=ErrorDetail)
    except msgspec.DecodeError:
        return ServiceError(f"{outcome.url} gave status {outcome.status_code}.")
    return _ERRORS.get(fault.code, ServiceError)(fault.detail)


def _connection(url: str, api_key: str | None, timeout: float) -> dict[str, Any]:
    if not url.startswith(("http://", "https://")):
        raise ValueError(f"The URL must start with http:// or https://, as in {DEFAULT_URL}.")
    key = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    return {
        "base_url": url,
        "timeout": timeout,
        "headers": {"Content-Type": "application/json", **key},
    }


class Client:
    """Errors are those of `tonemeter.errors`, by the service's `code`."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 60.0,
        retries: int = 4,
        batch_size: int = 1000,
    ) -> None:
        self._http = httpx.Client(**_connection(url, api_key, timeout))
        self._calls = _Calls(self._http, retries, min(batch_size, MAX_BATCH_TEXTS))

    def predict(
        self, text: str, *, model: str | None = None, explain: bool = False, sentences: bool = False
    ) -> Prediction:
        return self._run(
            self._calls.predict(text=text, model=model, explain=explain, sentences=sentences)
        )

    def predict_batch(
        self,
        texts: Iterable[Text],
        *,
        model: str | None = None,
        explain: bool = False,
        sentences: bool = False,
        per_model: bool = True,
    ) -> list[Prediction | Failure]:
        """Score any number of texts, or of `{"id", "text"}` items, in order."""
        options = {
            "model": model,
            "explain": explain,
            "sentences": sentences,
            "per_model": per_model,
        }
        return self._run(self._calls.predict_batch(texts, **options))

    def _run(self, call: _Call[T]) -> T:
        outcome: object = None
        while True:
            try:
                step = call.send(outcome)
                if isinstance(step, httpx.Request):
                    outcome = self._http.send(step)
                else:
                    time.sleep(step)
            except httpx.TransportError as error:
                outcome = error
            except StopIteration as end:
                return cast(T, end.value)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """`Client`, for asyncio."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 60.0,
        retries: int = 4,
        batch_size: int = 1000,
    ) -> None:
        self._http = httpx.AsyncClient(**_connection(url, api_key, timeout))
        self._calls = _Calls(self._http, retries, min(batch_size, MAX_BATCH_TEXTS))

    async def predict(
        self, text: str, *, model: str | None = None, explain: bool = False, sentences: bool = False
    ) -> Prediction:
        return await self._run(
            self._calls.predict(text=text, model=model, explain=explain, sentences=sentences)
        )

    async def predict_batch(
        self,
        texts: Iterable[Text],
        *,
        model: str | None = None,
        explain: bool = False,
        sentences: bool = False,
        per_model: bool = True,
    ) -> list[Prediction | Failure]:
        options = {
            "model": model,
            "explain": explain,
            "sentences": sentences,
            "per_model": per_model,
        }
        return await self._run(self._calls.predict_batch(texts, **options))

    async def _run(self, call: _Call[T]) -> T:
        outcome: object = None
        while True:
            try:
                step = call.send(outcome)
                if isinstance(step, httpx.Request):
                    outcome = await self._http.send(step)
                else:
                    await asyncio.sleep(step)
            except httpx.TransportError as error:
                outcome = error
            except StopIteration as end:
                return cast(T, end.value)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
