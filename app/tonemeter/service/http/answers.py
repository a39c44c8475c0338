"""From a validated request to the JSON of its answer."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import msgspec

from tonemeter import limits
from tonemeter.errors import EmptyTextError, TextTooLongError, TonemeterError
from tonemeter.model import Model
from tonemeter.prediction import ErrorDetail, Failure, Prediction, Sentiment
from tonemeter.service.http.requests import BatchRequest, Item, Options, PredictRequest
from tonemeter.service.registry import Served

SLICE = 256  # results or words are encoded this many at a time, so that other threads get turns

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    parts: list[bytes]
    model: str
    sentiments: Mapping[Sentiment, int]


def answer_one(request: PredictRequest, served: Served) -> Answer:
    model, renderer = served
    if error := _error_of(request.text, _most_characters(request, model)):
        raise error
    if request.is_detailed:
        prediction = model.predict(request.text, **request.details)
        return Answer([_encode_in_slices(prediction)], model.name, {prediction.sentiment: 1})
    result, sentiment = renderer.one(request.text)
    return Answer([result], model.name, {sentiment: 1})


def answer_batch(request: BatchRequest, served: Served) -> Answer:
    (model, renderer), items = served, request.texts
    most = _most_characters(request, model)
    if request.is_detailed or model.is_slow:
        lengths = (len(_text(item) or "") for item in items)
        if sum(length for length in lengths if length <= most) > most:
            raise TextTooLongError(
                f"texts: with this model and options, send at most {most:,} characters in all."
            )
    sentiments: Counter[Sentiment] = Counter()
    parts = [_encode({"model": model.name, "version": model.version})[:-1] + b',"results":[']
    for start in range(0, len(items), SLICE):
        some: list[Any] = items[start : start + SLICE]
        has_ids = Item in set(map(type, some))
        texts = list(map(_text, some)) if has_ids else some
        errors = list(map(_error_of, texts, repeat(most)))
        if has_errors := any(errors):
            texts = [text for text, error in zip(texts, errors, strict=True) if not error]
        if request.explain or request.sentences:
            predictions = model.predict_batch(texts, per_model=request.per_model, **request.details)
            sentiments.update(prediction.sentiment for prediction in predictions)
            parts += _in_place(some, errors, map(_encode_unnamed, predictions))
            continue
        results = model.predict_columns(
            texts, per_model=request.per_model, aspects=request.aspects, targets=request.targets
        )
        sentiments.update(results.count_sentiments())
        if has_ids or has_errors:
            parts += _in_place(some, errors, iter(renderer.each(results)))
        else:
            parts += renderer.joined(results), b","
    if items:
        parts.pop()  # the last comma
    return Answer([*parts, b"]}"], model.name, sentiments)


def _text(item: str | Item | None) -> Any:
    return item.text if type(item) is Item else item


def _most_characters(request: Options, model: Model) -> int:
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
