"""Where a text's sentences are: they end where the tokeniser says."""

import re

import numpy as np

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import hot_kernel
from tonemeter.engine.text.email import weigh_message
from tonemeter.engine.text.lexicon import load_lexicon
from tonemeter.engine.text.listing import in_code_points
from tonemeter.engine.text.packing import pack_one
from tonemeter.engine.text.tokenizer import tokenize
from tonemeter.engine.text.tokenizer.tokens import SENTENCE, Scanner
from tonemeter.engine.text.unicode import load_unicode_table
from tonemeter.engine.workspace import new_workspace

_BREAK = r"[\n\r\x85\u2028\u2029]|</?(?:br|p|div|li)\b[^<>]{0,256}>"
_LINE_END = re.compile(_BREAK, re.IGNORECASE)
_FULL_STOP = re.compile(r"(?:.*?[.。｡।](?!\w))?\S*")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of the writer's own message.

    Between two sentences' tokens, the first has all up to its full stop or the end of its line.
    """
    data, _, length = pack_one(text)
    room = np.empty((length, 3), np.int32)
    found = room[: _between_pauses(data, load_unicode_table(), load_lexicon(), room)].tolist()
    spans, taken = [], 0
    for number, (start, end, counts) in enumerate(found, 1):
        opening = _LINE_END.split(text[taken:start])[-1].lstrip()
        is_last = number == len(found)
        gap = text[end:] if is_last else text[end : found[number][0]]
        closing, *other_lines = _LINE_END.split(gap, 1)
        if not is_last and not other_lines and (stop := _FULL_STOP.match(gap)):
            closing = stop[0]
        taken = end + len(closing.rstrip())
        if counts:
            spans.append((start - len(opening), taken))
    return spans


@hot_kernel
def _between_pauses(data: bytes, unicode: Array, lexicon: Array, spans: Array) -> int:
    """Write where each sentence's tokens start and end, and whether any has weight; and count."""
    work = new_workspace(len(data), 0, 0)
    scanner, count = Scanner(data, unicode, lexicon, work.tokens, work.letters), 0
    found, _, like_mail = tokenize(scanner, 0)
    if like_mail:
        weigh_message(scanner, found)
    in_code_points(data, 0, work.tokens[:found])
    for token in work.tokens[:found]:
        if token.gap & SENTENCE or not count:
            spans[count, 0], spans[count, 2], count = token.start, False, count + 1
        spans[count - 1, 1] = token.end
        spans[count - 1, 2] |= token.weight > 0
    return count
