"""From a validated request to the JSON of its answer."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from tonemeter.errors import EmptyTextError, TextTooLongError, TonemeterError
from tonemeter.limits import MAX_TEXT_CHARACTERS
from tonemeter.model import Model, is_mixed
from tonemeter.prediction import Failure, Fault, Sentence
from tonemeter.service.rendering import Renderer
from tonemeter.service.requests import BatchRequest, Item, Options, PredictRequest

SLICE = 256  # results or words are encoded this many at a time, so that other threads get turns

_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    parts: list[bytes]
    model: str
    sentiments: list[tuple[str, int]]  # each with a count


def answer_one(request: PredictRequest, renderer: Renderer) -> Answer:
    if fault := _fault_of(request.text):
        raise fault
    result, sentiment = renderer.one(request.text)
    parts = [result]
    if request.is_detailed:
        parts = [result[:-1], *_details(request.text, request, renderer.model), b"}"]
    return Answer(parts, renderer.model.name, [(sentiment, 1)])


def answer_batch(request: BatchRequest, renderer: Renderer) -> Answer:
    model, items = renderer.model, request.texts
    if request.is_detailed and sum(len(_text(item) or "") for item in items) > MAX_TEXT_CHARACTERS:
        raise TextTooLongError(
            f"texts: to explain or split, send at most {MAX_TEXT_CHARACTERS:,} characters in all."
        )
    sentiments: list[tuple[str, int]] = []
    parts = [_encode({"model": model.name, "version": model.version})[:-1] + b',"results":[']
    for start in range(0, len(items), SLICE):
        some: list[Any] = items[start : start + SLICE]
        if _are_plain(some) and not request.is_detailed:
            rendered = renderer.many(some, request.per_model)
            parts += rendered.json, b","
        else:
            texts = [text for text in map(_text, some) if not _fault_of(text)]
            rendered = renderer.many(texts, request.per_model)
            parts += _one_by_one(some, rendered.results(), request, model)
        sentiments += rendered.sentiments
    if items:
        parts.pop()  # the last comma
    return Answer([*parts, b"]}"], model.name, sentiments)


def _text(item: str | Item | None) -> Any:
    return item.text if type(item) is Item else item


def _fault_of(text: str | None) -> TonemeterError | None:
    if not text or text.isspace():
        return EmptyTextError("text: it is empty. Send at least one word.")
    if len(text) > MAX_TEXT_CHARACTERS:
        return TextTooLongError(f"text: send at most {MAX_TEXT_CHARACTERS:,} characters.")
    return None


def _are_plain(items: Sequence[Any]) -> bool:
    """Whether none has an id or a fault."""
    return set(map(type, items)) == {str} and not any(map(_fault_of, items))


def _one_by_one(
    items: Sequence[str | Item | None], results: Iterator[bytes], asked: Options, model: Model
) -> Iterator[bytes]:
    """For each item, its failure, or the next result with all that is added to it; and a comma."""
    for item in items:
        text, name = _text(item), item.id if type(item) is Item else None
        if fault := _fault_of(text):
            yield _encode(Failure(Fault(fault.code, str(fault)), name))
        else:
            yield next(results)[:-1]
            if asked.is_detailed:
                yield from _details(text, asked, model)
            yield b"}" if name is None else b',"id":%b}' % _encode(name)
        yield b","


def _details(text: str, asked: Options, model: Model) -> Iterator[bytes]:
    """The fields for words and sentences, which may be too many to hold as objects."""
    if asked.explain:
        yield from _field(b"words", model.words(text))
    if asked.sentences:
        scores: list[float] = []
        yield from _field(b"sentences", _noting(model.sentences(text), scores))
        yield b',"mixed":' + _encode(is_mixed(scores))


def _noting(sentences: Iterator[Sentence], scores: list[float]) -> Iterator[Sentence]:
    for sentence in sentences:
        scores.append(sentence.score)
        yield sentence


def _field(name: bytes, items: Iterator[object]) -> Iterator[bytes]:
    yield b',"%b":[%b' % (name, _encode(list(islice(items, SLICE)))[1:-1])
    while more := list(islice(items, SLICE)):
        yield b"," + _encode(more)[1:-1]
    yield b"]"
