"""From a validated request to the JSON of its answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from tonemeter.errors import EmptyTextError, TextTooLongError, TonemeterError
from tonemeter.limits import MAX_TEXT_CHARACTERS
from tonemeter.model import Model, is_mixed
from tonemeter.prediction import Failure, Fault, Prediction, Sentence
from tonemeter.service.requests import BatchRequest, Item, Options, PredictRequest

SLICE = 256  # results or words are encoded this many at a time, so that other threads get turns

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    parts: list[bytes]
    model: str
    sentiments: dict[str, int]


def answer_one(request: PredictRequest, model: Model) -> Answer:
    if fault := _fault_of(request.text):
        raise fault
    prediction = model.predict(request.text)
    parts = [_encode(prediction)]
    if request.is_detailed:
        parts = list(_detailed(prediction, request.text, request, model))
    return Answer(parts, model.name, {prediction.sentiment: 1})


def answer_batch(request: BatchRequest, model: Model) -> Answer:
    texts: list[Any] = [item.text if type(item) is Item else item for item in request.texts]
    if request.is_detailed and sum(len(text or "") for text in texts) > MAX_TEXT_CHARACTERS:
        raise TextTooLongError(
            f"texts: to explain or split, send at most {MAX_TEXT_CHARACTERS:,} characters in all."
        )
    sentiments: Counter[str] = Counter()
    parts = [_encode({"model": model.name, "version": model.version})[:-1] + b',"results":[']
    for start in range(0, len(texts), SLICE):
        part = slice(start, start + SLICE)
        results = _results(texts[part], request.texts[part], request.per_model, model)
        sentiments.update([result.sentiment for result in results if type(result) is Prediction])
        if request.is_detailed:
            for result, text in zip(results, texts[part], strict=True):
                parts += *_detailed(result, text, request, model), b","
        else:
            parts += _encode(results)[1:-1], b","
    return Answer([*parts[: -1 if texts else None], b"]}"], model.name, dict(sentiments))


def _results(
    texts: list[Any], items: Sequence[object], per_model: bool, model: Model
) -> list[Prediction | Failure]:
    faults = {at: fault for at, fault in enumerate(map(_fault_of, texts)) if fault}
    for at in faults:
        texts[at] = None
    results: list[Any] = model.predict_batch(texts, per_model=per_model, named=False)
    for at, fault in faults.items():
        results[at] = Failure(Fault(fault.code, str(fault)))
    for result, item in zip(results, items, strict=True):
        if type(item) is Item:
            result.id = item.id
    return results


def _fault_of(text: str | None) -> TonemeterError | None:
    if not text or text.isspace():
        return EmptyTextError("text: it is empty. Send at least one word.")
    if len(text) > MAX_TEXT_CHARACTERS:
        return TextTooLongError(f"text: send at most {MAX_TEXT_CHARACTERS:,} characters.")
    return None


def _detailed(
    result: Prediction | Failure, text: str, asked: Options, model: Model
) -> Iterator[bytes]:
    """A result with its words and sentences, which may be too many to hold as objects."""
    yield _encode(result)[:-1]
    if asked.explain and type(result) is Prediction:
        yield from _field(b"words", model.words(text))
    if asked.sentences and type(result) is Prediction:
        scores: list[float] = []
        yield from _field(b"sentences", _noting(model.sentences(text), scores))
        yield b',"mixed":' + _encode(is_mixed(scores))
    yield b"}"


def _noting(sentences: Iterator[Sentence], scores: list[float]) -> Iterator[Sentence]:
    for sentence in sentences:
        scores.append(sentence.score)
        yield sentence


def _field(name: bytes, items: Iterator[object]) -> Iterator[bytes]:
    yield b',"%b":[%b' % (name, _encode(list(islice(items, SLICE)))[1:-1])
    while more := list(islice(items, SLICE)):
        yield b"," + _encode(more)[1:-1]
    yield b"]"
