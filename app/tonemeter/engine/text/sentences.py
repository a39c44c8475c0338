"""Where a text's sentences are."""

import re
from collections.abc import Iterator

import sentencex

# The splitter is given this many characters at a time, which bounds its time on any text.
WINDOW = 2000

_BREAK = re.compile(r"\n\s*\n|<br ?/?>|</p>|\n(?=[^a-z])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it."""
    text = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)
    start = 0
    for gap in _BREAK.finditer(text):
        yield from _split(text, start, gap.start())
        start = gap.end()
    yield from _split(text, start, len(text))


def _split(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    for end in _ends(text, start, stop):
        sentence = text[start:end]
        if stripped := sentence.lstrip():
            yield end - len(stripped), start + len(sentence.rstrip())
        start = end


def _ends(text: str, at: int, stop: int) -> Iterator[int]:
    while at < stop:
        window = text[at : min(at + WINDOW, stop)]
        found = sentencex.get_sentence_boundaries("en", window)
        ends = [at + sentence["end_index"] for sentence in found[:-1]]
        yield from ends
        if at + WINDOW >= stop:
            break
        at = max([at + WINDOW // 2, *ends])  # the last sentence may go on: read it again
    yield stop
