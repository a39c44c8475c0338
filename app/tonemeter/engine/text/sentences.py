"""Where a text's sentences are: they end where the tokeniser says."""

import re
from collections.abc import Iterator

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import kernel
from tonemeter.engine.text.listing import list_tokens
from tonemeter.engine.text.packing import pack_one
from tonemeter.engine.text.tokenizer.tokens import SENTENCE

_BREAK = r"[\n\r\x85\u2028\u2029]|</?(?:br|p|div|li)\b[^<>]{0,256}>"
_LINE_END = re.compile(_BREAK, re.IGNORECASE)
_FULL_STOP = re.compile(r"(?:.*?[.。｡।](?!\w))?\S*")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence of the writer's own message.

    Between two sentences' tokens, the first has all up to its full stop or the end of its line.
    """
    spans, taken = _between_pauses(list_tokens(pack_one(text)).tokens).tolist(), 0
    for number, (start, end, counts) in enumerate(spans, 1):
        opening = _LINE_END.split(text[taken:start])[-1].lstrip()
        gap = text[end : spans[number][0] if number < len(spans) else None]
        closing, *other_lines = _LINE_END.split(gap, 1)
        if number < len(spans) and not other_lines and (stop := _FULL_STOP.match(gap)):
            closing = stop[0]
        taken = end + len(closing.rstrip())
        if counts:
            yield start - len(opening), taken


@kernel
def _between_pauses(tokens: Array) -> Array:
    """For each sentence: where its tokens start and end, and whether any has weight."""
    spans, count = np.zeros((len(tokens), 3), np.int64), 0
    for token in tokens:
        if token.gap & SENTENCE or not count:
            spans[count, 0], count = token.start, count + 1
        spans[count - 1, 1] = token.end
        spans[count - 1, 2] |= token.weight > 0
    return spans[:count]
