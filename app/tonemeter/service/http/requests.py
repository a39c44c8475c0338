"""Request bodies: their shapes, and reading them with bounded work."""

import re
from typing import Annotated, ClassVar, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from tonemeter import errors
from tonemeter.limits import (
    MAX_BATCH_TEXTS,
    MAX_TARGET_CHARACTERS,
    MAX_TARGETS,
    MAX_TEXT_CHARACTERS,
)

_MOST_VALUES = 3 * MAX_BATCH_TEXTS + MAX_TARGETS + 16  # an item is itself, its id and its text
_LONGEST_NAME = 40
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, cache_strings="keys")


Target = Annotated[str, Field(min_length=1, max_length=MAX_TARGET_CHARACTERS)]


class Work(Protocol):
    """What any body that is scored asks for. Its cost and its limits follow from this."""

    @property
    def model(self) -> str | None: ...
    @property
    def explain(self) -> bool: ...
    @property
    def sentences(self) -> bool: ...
    @property
    def aspects(self) -> bool: ...
    @property
    def targets(self) -> tuple[str, ...]: ...
    @property
    def size(self) -> int: ...


def is_detailed(work: Work) -> bool:
    return work.explain or work.sentences or work.aspects or bool(work.targets)


class Options(_Strict):
    model: str | None = Field(None, description="A name from `/models`; by default, the default.")
    explain: bool = Field(False, description="Add `words`: each word's signed weight.")
    sentences: bool = Field(False, description="Add `sentences` and `mixed`.")
    aspects: bool = Field(
        False, description="Add `aspects`, the things that are judged, and `mixed`."
    )
    targets: Annotated[tuple[Target, ...], FailFast()] = Field(
        (),
        max_length=MAX_TARGETS,
        description="Terms to rate, and add to `aspects`, wherever they stand.",
    )


class PredictRequest(Options):
    """One text."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "The battery is superb."}]})

    size: ClassVar[int] = 1
    text: str = Field(json_schema_extra={"minLength": 1, "maxLength": MAX_TEXT_CHARACTERS})


class Item(_Strict):
    """A text with an id, which comes back with its result."""

    id: str | int | None = None
    text: str | None


_Entry = Annotated[str | Item, Field(union_mode="left_to_right")]


class BatchRequest(Options):
    """Many texts. One that is empty, too long or null fails alone."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"texts": ["Great!", {"id": "r-17", "text": "Never again."}]}]
        }
    )

    texts: Annotated[list[_Entry | None], FailFast(), Field(max_length=MAX_BATCH_TEXTS)]
    per_model: bool = Field(True, description="Set to false to leave out `per_model`.")

    @property
    def size(self) -> int:
        return len(self.texts)


R = TypeVar("R", bound=BaseModel)


def parse(shape: type[R], body: bytes) -> R:
    """Validate a body. Parsing holds the GIL, so first refuse one with too many values."""
    if len(body) > _MOST_VALUES and _has_too_many_values(body):
        if shape is PredictRequest:
            raise errors.InvalidRequestError("body: it holds too many values. Send one text.")
        raise _too_many_texts()
    try:
        return shape.model_validate_json(body.removeprefix(_BYTE_ORDER_MARK))
    except ValidationError as error:
        raise _explain(error, shape) from None


def _has_too_many_values(body: bytes) -> bool:
    def has_too_many(json: bytes) -> bool:
        return sum(map(json.count, b",[{")) > _MOST_VALUES

    return has_too_many(body) and has_too_many(_STRING.sub(b"", body, 2 * _MOST_VALUES))


def _too_many_texts() -> errors.TonemeterError:
    return errors.BatchTooLargeError(f"texts: send a flat list of at most {MAX_BATCH_TEXTS:,}.")


def _explain(error: ValidationError, shape: type[BaseModel]) -> errors.TonemeterError:
    faults = error.errors(include_url=False, include_input=False, include_context=False)
    if faults[0]["type"] in ("json_invalid", "string_unicode"):
        return errors.InvalidJSONError(f"{faults[0]['msg']}. Send JSON in UTF-8.")
    if faults[0]["type"] == "too_long" and faults[0]["loc"] != ("targets",):
        return _too_many_texts()
    # Of a union's faults, the deepest are those of the form that the sender meant.
    depth = max(len(fault["loc"]) for fault in faults)
    meant = [fault for fault in faults if len(fault["loc"]) in (1, depth)][:3]
    details = dict.fromkeys(f"{_field(fault['loc'])}: {fault['msg']}." for fault in meant)
    fields = ", ".join(sorted(field.alias or name for name, field in shape.model_fields.items()))
    return errors.InvalidRequestError(f"{' '.join(details)} The body's fields are {fields}.")


def _field(location: tuple[int | str, ...]) -> str:
    parts = [part for part in location if part not in ("str", "int", Item.__name__)]
    names = (str(part)[:_LONGEST_NAME] for part in parts)
    return ".".join(name if name.isprintable() else "?" for name in names) or "body"
