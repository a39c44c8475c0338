"""Errors as RFC 9457 problem documents. Here alone does an error meet its status."""

from http import HTTPStatus
from typing import Any

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from tonemeter import errors, limits

MEDIA_TYPE = "application/problem+json"
LONGEST_DETAIL = 1500  # in bytes, which keeps a problem under 2 kB

# Each error's status, and when it is given.
PROBLEMS: dict[type[errors.TonemeterError], tuple[int, str]] = {
    errors.InvalidJSONError: (400, "the body is not UTF-8 JSON"),
    errors.UnauthorizedError: (401, "a key is set, and `Authorization: Bearer` lacks it"),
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
    errors.InvalidFileError: (422, "an uploaded file cannot be read, or is too large unpacked"),
    errors.OverloadedError: (429, "the queue of heavy requests is full; see `Retry-After`"),
}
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


def problem_response(status: int, code: str, detail: str, headers: Any = None) -> Response:
    detail = detail.encode(errors="replace")[:LONGEST_DETAIL].decode(errors="ignore")
    problem = Problem("about:blank", HTTPStatus(status).phrase, status, code, detail)
    return Response(
        msgspec.json.encode(problem), status, headers or _HEADERS.get(status), MEDIA_TYPE
    )


def response_for(error: errors.TonemeterError | HTTPException | RequestValidationError) -> Response:
    """The answer to one of our errors, to a faulty query, or to the router's 404 or 405."""
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][1]}: {fault['msg']}." for fault in error.errors()[:3])
        error = errors.InvalidRequestError(" ".join(faults))
    if isinstance(error, errors.TonemeterError):
        return problem_response(PROBLEMS[type(error)][0], error.code, str(error))
    code = HTTPStatus(error.status_code).name.lower()
    detail = "No route has this path and method. They are listed at /docs."
    return problem_response(error.status_code, code, detail, error.headers)


def documented(*kinds: type[errors.TonemeterError]) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's descriptions of some errors, by status."""
    lines: dict[int, list[str]] = {}
    for kind in kinds:
        status, when = PROBLEMS[kind]
        lines.setdefault(status, []).append(f"`{kind.code}`: {when}.")
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {s: {"description": "\n\n".join(text), "content": content} for s, text in lines.items()}
