"""Errors as RFC 9457 problem documents. Here alone does an error meet its status."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, NamedTuple

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response

from tonemeter import errors, limits

MEDIA_TYPE = "application/problem+json"
OPTIONAL_KEY: list[dict[str, list[str]]] = [{}, {"key": []}]  # as OpenAPI says it
LONGEST_DETAIL = 1500  # in bytes, which keeps a problem under 2 kB

# Each error's status, and when it is given.
PROBLEMS: dict[type[errors.TonemeterError], tuple[int, str]] = {
    errors.InvalidJSONError: (400, "the body is not UTF-8 JSON"),
    errors.UnauthorizedError: (401, "the service has a key, and the request's is missing or wrong"),
    errors.ModelNotFoundError: (404, "no model has that name"),
    errors.RequestTimeoutError: (408, "the body did not arrive in time"),
    errors.BodyTooLargeError: (
        413,
        f"over {limits.MAX_BODY_BYTES >> 20} MiB, or {limits.MAX_UPLOAD_BYTES >> 20} for a file",
    ),
    errors.InvalidRequestError: (422, "a field is missing, unknown or of the wrong type"),
    errors.EmptyTextError: (422, "the text is only white space"),
    errors.TextTooLongError: (
        422,
        f"over {limits.MAX_TEXT_CHARACTERS:,} characters; fewer for `precise`",
    ),
    errors.BatchTooLargeError: (422, f"over {limits.MAX_BATCH_TEXTS:,} texts"),
    errors.AspectsUnsupportedError: (422, "the model gives no aspects; `detail` names others"),
    errors.UnsupportedLanguageError: (
        422,
        "on another service's route, the model reads only English",
    ),
    errors.InvalidFileError: (422, "an uploaded file cannot be read, or is too large unpacked"),
    errors.OverloadedError: (429, "the queue of heavy requests is full; see `Retry-After`"),
}
_TITLES = {413: "Request Entity Too Large", 422: "Unprocessable Entity"}  # Python 3.13 renames them
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
}


class Problem(msgspec.Struct):
    """An error. `code` is stable, and `detail` names the field and the remedy."""

    type: str
    title: str
    status: int
    code: str
    detail: str


def problem(status: int, code: str, detail: str) -> Problem:
    detail = detail.encode(errors="replace")[:LONGEST_DETAIL].decode(errors="ignore")
    title = _TITLES.get(status) or HTTPStatus(status).phrase
    return Problem("about:blank", title, status, code, detail)


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


class Dialect(NamedTuple):
    """Where some routes' clients put the key, and the status and body of their errors."""

    key: Callable[[Headers], str] = bearer_token
    key_place: str = "`Authorization: Bearer`"
    refusal: Callable[[Problem], tuple[int, Any]] = lambda found: (found.status, found)
    media_type: str = MEDIA_TYPE


def response_for(
    error: errors.TonemeterError | HTTPException | RequestValidationError, dialect: Dialect
) -> Response:
    """The answer to one of our errors, to a faulty query, or to the router's 404 or 405."""
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][1]}: {fault['msg']}." for fault in error.errors()[:3])
        error = errors.InvalidRequestError(" ".join(faults))
    if isinstance(error, HTTPException):
        detail = "No route has this path and method. They are listed at /docs."
        found = problem(error.status_code, HTTPStatus(error.status_code).name.lower(), detail)
    else:
        found = problem(PROBLEMS[type(error)][0], error.code, str(error))
    status, body = dialect.refusal(found)
    headers = getattr(error, "headers", None) or _HEADERS.get(found.status)
    return Response(msgspec.json.encode(body), status, headers, dialect.media_type)


def documented(*kinds: type[errors.TonemeterError]) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's descriptions of some errors, by status."""
    responses: dict[int | str, dict[str, Any]] = {}
    for kind in kinds:
        status, when = PROBLEMS[kind]
        example = msgspec.to_builtins(problem(status, kind.code, f"{when[0].upper()}{when[1:]}."))
        content = {"schema": {"$ref": "#/components/schemas/Problem"}, "example": example}
        response = responses.setdefault(
            status, {"description": "", "content": {MEDIA_TYPE: content}}
        )
        response["description"] = f"{response['description']}\n\n`{kind.code}`: {when}.".strip()
    return responses
