"""From a validated request to the JSON of its answer."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import msgspec

from tonemeter import limits
from tonemeter.engine import Results
from tonemeter.errors import EmptyTextError, TextTooLongError, TonemeterError
from tonemeter.model import Model
from tonemeter.prediction import ErrorDetail, Failure, Prediction
from tonemeter.service.http.requests import BatchRequest, Item, PredictRequest, Work, is_detailed
from tonemeter.service.registry import Served

SLICE = 256  # results or words are encoded this many at a time, so that other threads get turns

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    """`results` are those that the metrics count."""

    parts: list[bytes]
    results: list[Results]
    media_type: bytes = b"application/json"


def answer_one(request: PredictRequest, served: Served) -> Answer:
    (model, renderer), text = served, request.text
    if error := _error_of(text, _most_characters(request, model)):
        raise error
    if not is_detailed(request):
        json, results = renderer.one(text)
        return Answer([json], [results])
    results = model.predict_columns(
        [text], per_model=True, aspects=request.aspects, targets=request.targets
    )
    [prediction] = model.detailed(results, [text], request.explain, request.sentences)
    return Answer([_encode_in_slices(prediction)], [results])


def answer_batch(request: BatchRequest, served: Served) -> Answer:
    (model, renderer), items, counted = served, request.texts, []
    has_ids = Item in set(map(type, items))
    all_texts: list[Any] = list(map(_text, items)) if has_ids else items
    all_errors = errors_of(all_texts, request, model)
    parts = [_encode({"model": model.name, "version": model.version})[:-1] + b',"results":[']
    for start in range(0, len(items), SLICE):
        part = slice(start, start + SLICE)
        some, texts, errors = items[part], all_texts[part], all_errors[part]
        if has_errors := any(errors):
            texts = [text for text, error in zip(texts, errors, strict=True) if not error]
        results = model.predict_columns(
            texts, per_model=request.per_model, aspects=request.aspects, targets=request.targets
        )
        counted.append(results)
        if request.explain or request.sentences:
            predictions = model.detailed(results, texts, request.explain, request.sentences)
            parts += _in_place(some, errors, map(_encode_unnamed, predictions))
        elif has_ids or has_errors:
            parts += _in_place(some, errors, iter(renderer.each(results)))
        else:
            parts += renderer.joined(results), b","
    if items:
        parts.pop()  # the last comma
    return Answer([*parts, b"]}"], counted)


def errors_of(texts: Sequence[str | None], work: Work, model: Model) -> list[TonemeterError | None]:
    """What keeps each text from being scored. If they are too long together, it raises."""
    most = _most_characters(work, model)
    if model.is_slow or is_detailed(work):
        lengths = (len(text or "") for text in texts)
        if sum(length for length in lengths if length <= most) > most:
            raise TextTooLongError(
                f"texts: with this model and options, send at most {most:,} characters in all."
            )
    return list(map(_error_of, texts, repeat(most)))


def _text(item: str | Item | None) -> Any:
    return item.text if type(item) is Item else item


def _most_characters(request: Work, model: Model) -> int:
    if not model.is_slow:
        return limits.MAX_TEXT_CHARACTERS
    if request.explain:
        return limits.MAX_SLOW_EXPLAIN_CHARACTERS
    return limits.MAX_SLOW_SENTENCES_CHARACTERS if request.sentences else limits.MAX_SLOW_CHARACTERS


def _error_of(text: str | None, most: int) -> TonemeterError | None:
    if not text or text.isspace():
        return EmptyTextError("text: it is empty. Send at least one word.")
    if len(text) > most:
        return TextTooLongError(f"text: send at most {most:,} characters.")
    return None


def _in_place(
    items: list[Any], errors: list[TonemeterError | None], results: Iterator[bytes]
) -> Iterator[bytes]:
    """For each item, its failure or the next result, with its id; and a comma."""
    for item, error in zip(items, errors, strict=True):
        name = item.id if type(item) is Item else None
        if error:
            yield _encode(Failure(ErrorDetail(error.code, str(error)), name))
        else:
            result = next(results)
            yield result if name is None else b'%b,"id":%b}' % (result[:-1], _encode(name))
        yield b","


def _encode_unnamed(prediction: Prediction) -> bytes:
    prediction.model = prediction.version = None
    return _encode_in_slices(prediction)


def _encode_in_slices(prediction: Prediction) -> bytes:
    for field in prediction.__struct_fields__:
        if type(items := getattr(prediction, field)) is list and len(items) > SLICE:
            parts = (_encode(items[at : at + SLICE])[1:-1] for at in range(0, len(items), SLICE))
            setattr(prediction, field, msgspec.Raw(b"[%b]" % b",".join(parts)))
    return _encode(prediction)
