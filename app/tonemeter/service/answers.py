"""From a validated request to the JSON of its answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from tonemeter.errors import EmptyTextError, TextTooLongError, TonemeterError
from tonemeter.limits import MAX_TEXT_CHARACTERS
from tonemeter.model import Model
from tonemeter.prediction import Failure, Fault, Prediction
from tonemeter.service.requests import BatchRequest, Item, PredictRequest

SLICE = 256  # results or words are encoded this many at a time, so that other threads get turns

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    parts: list[bytes]
    model: str
    sentiments: dict[str, int]


def answer_one(request: PredictRequest, model: Model) -> Answer:
    if fault := _fault_of(request.text):
        raise fault
    prediction = model.predict(request.text, explain=request.explain, sentences=request.sentences)
    return Answer([_encode(_settled(prediction))], model.name, {prediction.sentiment: 1})


def answer_batch(request: BatchRequest, model: Model) -> Answer:
    texts: list[Any] = [item.text if type(item) is Item else item for item in request.texts]
    if (request.explain or request.sentences) and sum(
        len(t or "") for t in texts
    ) > MAX_TEXT_CHARACTERS:
        raise TextTooLongError(
            f"texts: to explain or split, send at most {MAX_TEXT_CHARACTERS:,} characters in all."
        )
    sentiments: Counter[str] = Counter()
    parts = [_encode({"model": model.name, "version": model.version})[:-1] + b',"results":[']
    for start in range(0, len(texts), SLICE):
        part = slice(start, start + SLICE)
        results = _results(request, texts[part], request.texts[part], model)
        sentiments.update([result.sentiment for result in results if type(result) is Prediction])
        parts.append(b"," * bool(start) + _encode(results)[1:-1])
    return Answer([*parts, b"]}"], model.name, dict(sentiments))


def _results(
    request: BatchRequest, texts: list[Any], items: Sequence[object], model: Model
) -> list[Prediction | Failure]:
    faults = {at: fault for at, fault in enumerate(map(_fault_of, texts)) if fault}
    for at in faults:
        texts[at] = None
    results: list[Any] = model.predict_batch(
        texts,
        explain=request.explain,
        sentences=request.sentences,
        per_model=request.per_model,
        named=False,
    )
    if request.explain or request.sentences:
        results = list(map(_settled, results))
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


def _settled(prediction: Prediction) -> Prediction:
    """Encode long lists of words and sentences now, a slice at a time."""
    if prediction.words or prediction.sentences:
        for field in ("words", "sentences"):
            if items := getattr(prediction, field):
                setattr(prediction, field, msgspec.Raw(b"[%b]" % b",".join(_drain(items))))
    return prediction


def _drain(items: list[Any]) -> Iterator[bytes]:
    for start in range(0, len(items), SLICE):
        part = items[start : start + SLICE]
        items[start : start + SLICE] = [None] * len(part)  # freeing them all at once would stall
        yield _encode(part)[1:-1]
