"""The routes that take a file. Its bytes are the request's body."""

import asyncio
import pickle
import re
import sys
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from tonemeter import errors
from tonemeter.files.options import ReadOptions
from tonemeter.limits import MAX_TARGETS, MAX_UPLOAD_BYTES
from tonemeter.model import Model
from tonemeter.service.http.body import Body
from tonemeter.service.http.requests import Target
from tonemeter.service.http.routes import Running, gives
from tonemeter.service.state import Service
from tonemeter.service.uploads.shapes import Columns, Event, Job

_LONGEST_EVENT = 256 << 20
_STOPPED = "It could not be read: it is damaged, or needs too much memory when unpacked."
_ERRORS = (
    errors.UnauthorizedError,
    errors.ModelNotFoundError,
    errors.RequestTimeoutError,
    errors.BodyTooLargeError,
    errors.InvalidRequestError,
    errors.InvalidFileError,
    errors.AspectsUnsupportedError,
    errors.OverloadedError,
)

Name = Annotated[
    str,
    Query(
        max_length=200, description="The file's name, with its ending.", examples=["reviews.csv"]
    ),
]
Column = Annotated[str | None, Query(description="A column's name.")]
Texts = Annotated[list[str], Query(description="Several are joined.", default_factory=list)]
Sheet = Annotated[str | None, Query(description="A sheet's name or number, or a path in JSON.")]
Targets = Annotated[list[Target], Query(max_length=MAX_TARGETS, default_factory=list)]

router = APIRouter(prefix="/files", tags=["Files"])


def _takes_a_file(shape: type | None, media_type: str = "application/json") -> dict[str, Any]:
    options = gives(shape, *_ERRORS, media_type=media_type)
    content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    return options | {"openapi_extra": {"requestBody": {"required": True, "content": content}}}


async def _uploaded(request: Request, service: Running, name: Name) -> AsyncIterator[Path]:
    """The file, which keeps its place in the queue, and its folder, until the answer is sent."""
    body = Body(request.scope, request.receive, service.deadlines, MAX_UPLOAD_BYTES)
    with service.queue.place(), TemporaryDirectory(prefix="tonemeter-") as folder:
        path = Path(folder, re.sub(r"[^\w. ()-]", "_", name)[-60:].lstrip(". -") or "file")
        await body.save(path)
        yield path


async def _reading(text_column: Texts, sheet: Sheet = None) -> ReadOptions:
    return ReadOptions(text_column, sheet=sheet)


Uploaded = Annotated[Path, Depends(_uploaded)]
Reading = Annotated[ReadOptions, Depends(_reading)]


async def _events(
    service: Service, job: Job, folder: Path, model: Model | None = None
) -> AsyncGenerator[Event, None]:
    """The last is an error or a result. The next job may start while that is being sent."""
    async with service.queue.file_job, _started(job, folder, model) as lines:
        while (event := _decode(await lines.readline())).rows is not None:
            yield event
    yield event


def _decode(line: bytes) -> Event:
    return msgspec.json.decode(line, type=Event) if line.endswith(b"\n") else Event(error=_STOPPED)


@asynccontextmanager
async def _started(
    job: Job, folder: Path, model: Model | None
) -> AsyncIterator[asyncio.StreamReader]:
    """A job's process, as its output. What it says on failing may quote a text, and is dropped."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tonemeter.service.uploads.job"),
        cwd=folder,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=_LONGEST_EVENT,
    )
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(pickle.dumps(job) + await asyncio.to_thread(pickle.dumps, model))
        yield process.stdout
    finally:
        with suppress(ProcessLookupError):
            process.kill()


async def _outcome(request: Request, events: AsyncGenerator[Event, None]) -> Event:
    async with aclosing(events):
        async for event in events:
            if event.error:
                raise errors.InvalidFileError(event.error)
            if await request.is_disconnected():
                raise ClientDisconnect
    return event


@router.post("/inspect", **_takes_a_file(Columns))
async def inspect_file(
    request: Request, service: Running, path: Uploaded, reading: Reading
) -> Response:
    """The columns of a CSV, xlsx, JSON or Parquet file."""
    job = Job("inspect", path.name, reading)
    event = await _outcome(request, _events(service, job, path.parent))
    return Response(msgspec.json.encode(event.columns), media_type="application/json")


@router.post("/summarize", **_takes_a_file(None, "application/x-ndjson"))
async def summarize_file(
    service: Running,
    path: Uploaded,
    reading: Reading,
    targets: Targets,
    model: str | None = None,
    by: Column = None,
) -> Response:
    """Lines of `{"rows", "of"}` as the work goes on, and then a `result` or an `error`."""
    job = Job("summarize", path.name, reading, by, tuple(targets))
    events = _events(service, job, path.parent, service.registry.get(model, bool(targets)).model)
    if (first := await anext(events)).error:
        await events.aclose()
        raise errors.InvalidFileError(first.error)

    async def lines() -> AsyncIterator[bytes]:
        async with aclosing(events):
            yield msgspec.json.encode(first) + b"\n"
            async for event in events:
                yield msgspec.json.encode(event) + b"\n"

    return StreamingResponse(
        lines(), headers={"X-Accel-Buffering": "no"}, media_type="application/x-ndjson"
    )


@router.post("/score", **_takes_a_file(None, "application/octet-stream"))
async def score_file(
    request: Request,
    service: Running,
    path: Uploaded,
    reading: Reading,
    targets: Targets,
    model: str | None = None,
    output: Literal["xlsx", "csv", "jsonl", "parquet"] = "xlsx",
) -> Response:
    """The file with each row's answer and aspects, as `tonemeter predict --input` writes it."""
    job = Job("score", path.name, reading, None, tuple(targets), f".scored.{output}")
    served = service.registry.get(model, bool(targets))
    await _outcome(request, _events(service, job, path.parent, served.model))
    return FileResponse(
        path.with_name(job.output),
        media_type="application/octet-stream",
        filename=f"scored.{output}",
    )
