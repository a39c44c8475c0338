"""Clients of a running service.

with Client("http://127.0.0.1:8000") as client:
    client.predict("The battery is superb.").sentiment
"""

import asyncio
import random
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Generic, Self, TypeVar, Unpack, cast

import httpx
import msgspec

from tonemeter import errors
from tonemeter.arrays import as_builtin, as_list
from tonemeter.limits import MAX_BATCH_TEXTS, MAX_BODY_BYTES, MAX_TEXT_CHARACTERS
from tonemeter.prediction import BatchAnswer, Details, ErrorDetail, Failure, Prediction

__all__ = ["AsyncClient", "Client", "Failure", "Prediction", "ServiceError", "UnreachableError"]

DEFAULT_URL = "http://127.0.0.1:8000"
BATCH_BYTES = MAX_BODY_BYTES // 4
LONGEST_WAIT = 120.0  # a `Retry-After` beyond this is an error, not a wait
_RETRIED = (408, 429, 502, 503, 504)
_NOT_OURS = "The answer is not tonemeter's. Check the URL."
_ERRORS = {
    kind.code: kind for kind in errors.TonemeterError.__subclasses__() if "code" in vars(kind)
}

Text = str | Mapping[str, Any] | None
Results = list[Prediction | Failure]
T = TypeVar("T")
H = TypeVar("H", httpx.Client, httpx.AsyncClient)

# The logic of a call, without its I/O. It yields a request to send and is sent the response or
# the error; or it yields a number of seconds to wait.
_Call = Generator[httpx.Request | float, Any, T]


class Options(Details, total=False):
    model: str | None


class BatchOptions(Options, total=False):
    per_model: bool


class ServiceError(errors.TonemeterError):
    """An answer that is none of the service's own, such as a proxy's error page."""

    code = "service_error"


class UnreachableError(ServiceError):
    """No answer came, even after retries."""

    code = "unreachable"


class _Calls(Generic[H]):
    """What both clients do, but for sending and waiting."""

    _connect: Callable[..., H]

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 60.0,
        retries: int = 4,
        batch_size: int = 1000,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The URL must start with http:// or https://, as in {DEFAULT_URL}.")
        token = (api_key or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("api_key holds a character that is not printable ASCII.")
        key = {"Authorization": f"Bearer {token}"} if token else {}
        headers = {"Content-Type": "application/json", **key}
        self._http: H = self._connect(base_url=url, timeout=timeout, headers=headers)
        self._retries, self._batch_size = retries, min(batch_size, MAX_BATCH_TEXTS)

    def _predict(self, text: str, options: Options) -> _Call[Prediction]:
        answer = yield from self._post("predict", {"text": text, **options})
        return _shaped(answer, Prediction)

    def _predict_batch(self, texts: Iterable[Text], options: BatchOptions) -> _Call[Results]:
        results: Results = []
        is_detailed = any(as_builtin(options.get(name)) for name in Details.__annotations__)
        for batch in self._batches(as_list(texts), is_detailed):
            if isinstance(batch, Failure):
                results.append(batch)
                continue
            results += yield from self._send(batch, options)
        return results

    def _send(self, batch: list[msgspec.Raw], options: BatchOptions) -> _Call[Results]:
        try:
            answer = yield from self._post("predict/batch", {"texts": batch, **options})
        except errors.TextTooLongError:  # a slow model takes less at once
            if len(batch) == 1:
                raise
            first = yield from self._send(batch[: len(batch) // 2], options)
            return first + (yield from self._send(batch[len(batch) // 2 :], options))
        whole = _shaped(answer, BatchAnswer)
        if len(whole.results) != len(batch):
            raise ServiceError(_NOT_OURS)
        about = {"model": whole.model, "version": whole.version}
        shapes: Any = {True: Failure, False: Prediction}
        return [_shaped(found | about, shapes["error" in found]) for found in whole.results]

    def _batches(
        self, items: Iterable[Text], detailed: bool
    ) -> Iterator[list[msgspec.Raw] | Failure]:
        """Batches within the service's limits. A text that could be in none fails in its place."""
        batch: list[msgspec.Raw] = []
        room = limit = MAX_TEXT_CHARACTERS if detailed else BATCH_BYTES
        for item in items:
            item = as_builtin(item)
            text, encoded = item.get("text") if isinstance(item, Mapping) else item, _encode(item)
            is_too_long = isinstance(text, str) and len(text) > MAX_TEXT_CHARACTERS
            if batch and (is_too_long or len(encoded) > room or len(batch) >= self._batch_size):
                yield batch
                batch, room = [], limit
            if is_too_long:
                detail = ErrorDetail(
                    errors.TextTooLongError.code, f"text: over {MAX_TEXT_CHARACTERS:,} characters."
                )
                yield Failure(detail, item.get("id") if isinstance(item, Mapping) else None)
            else:
                batch.append(msgspec.Raw(encoded))
                room -= len(encoded)
        if batch:
            yield batch

    def _post(self, path: str, body: dict[str, Any]) -> _Call[Any]:
        request = self._http.build_request("POST", path, content=_encode(body))
        attempt = 0
        while True:
            outcome = yield request
            is_answer = isinstance(outcome, httpx.Response)
            if is_answer and outcome.is_success:
                return _json(outcome)
            wait = _retry_after(outcome) if is_answer else None
            is_final = is_answer and outcome.status_code not in _RETRIED
            if is_final or attempt >= self._retries or (wait or 0) > LONGEST_WAIT:
                raise _error(outcome)
            yield (0.25 * 2**attempt if wait is None else wait) * random.uniform(1, 1.25)
            attempt += 1


def _encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=_for_json)
    except UnicodeEncodeError:
        raise errors.InvalidJSONError("text: it holds half of a surrogate pair.") from None


def _for_json(value: Any) -> Any:
    plain = dict(value) if isinstance(value, Mapping) else as_builtin(value)
    if plain is value:
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    return plain


def _shaped(answer: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(answer, shape)
    except msgspec.ValidationError:
        raise ServiceError(_NOT_OURS) from None


def _json(response: httpx.Response) -> Any:
    try:
        return msgspec.json.decode(response.content)
    except msgspec.DecodeError:
        raise ServiceError(_NOT_OURS) from None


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
        detail = msgspec.json.decode(outcome.content, type=ErrorDetail)
    except msgspec.DecodeError:
        return ServiceError(f"{outcome.url.path} gave status {outcome.status_code}.")
    return _ERRORS.get(detail.code, ServiceError)(detail.detail)


class Client(_Calls[httpx.Client]):
    """Errors are those of `tonemeter.errors`, by the service's `code`."""

    _connect = httpx.Client

    def predict(self, text: str, **options: Unpack[Options]) -> Prediction:
        return self._run(self._predict(text, options))

    def predict_batch(self, texts: Iterable[Text], **options: Unpack[BatchOptions]) -> Results:
        """Score any number of texts, or of `{"id", "text"}` items, in order."""
        return self._run(self._predict_batch(texts, options))

    def _run(self, call: _Call[T]) -> T:
        outcome: object = None
        while True:
            try:
                action = call.send(outcome)
                if isinstance(action, httpx.Request):
                    outcome = self._http.send(action)
                else:
                    time.sleep(action)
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


class AsyncClient(_Calls[httpx.AsyncClient]):
    """`Client`, for asyncio."""

    _connect = httpx.AsyncClient

    async def predict(self, text: str, **options: Unpack[Options]) -> Prediction:
        return await self._run(self._predict(text, options))

    async def predict_batch(
        self, texts: Iterable[Text], **options: Unpack[BatchOptions]
    ) -> Results:
        return await self._run(self._predict_batch(texts, options))

    async def _run(self, call: _Call[T]) -> T:
        outcome: object = None
        while True:
            try:
                action = call.send(outcome)
                if isinstance(action, httpx.Request):
                    outcome = await self._http.send(action)
                else:
                    await asyncio.sleep(action)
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
