"""Files with one text on each line: plain, all of one class, or labelled for fastText."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tonemeter.files.formats.text import TextFile
from tonemeter.files.table import Chunk, Table, chunk_of, text_schema

FASTTEXT_LABEL = re.compile(r"(?:^|\s)__label__(\S+)\s?")
_BLOCK_CHARACTERS = 1 << 20


def _blocks(file: TextFile) -> Iterator[tuple[pa.Array, range]]:
    first = 1
    with file.open(newline=None) as text:
        while block := text.read(_BLOCK_CHARACTERS) + text.readline():
            lines = _split(block.removesuffix("\n").encode())
            yield lines, range(first, first + len(lines))
            first += len(lines)


def _split(block: bytes) -> pa.Array:
    """Lines as an Arrow array, several times faster than Arrow's own `split_pattern`."""
    breaks = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    offsets = np.hstack([0, breaks - np.arange(len(breaks)), len(block) - len(breaks)])
    buffers = map(pa.py_buffer, (offsets.astype(np.int32), block.replace(b"\n", b"")))
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def read_lines(file: TextFile, label: str | None = None) -> Table:
    schema = text_schema(["text", "label"] if label else ["text"])

    def chunks() -> Iterator[Chunk]:
        for texts, lines in _blocks(file):
            yield chunk_of(schema, [texts, [label] * len(texts)] if label else [texts], lines)

    return Table(schema, chunks, ["one text a line" + (f", all {label}" if label else "")])


def read_fasttext(file: TextFile) -> Table:
    schema = text_schema(["text", "label"])

    def chunks() -> Iterator[Chunk]:
        for block, lines in _blocks(file):
            rows = block.to_pylist()
            texts = [FASTTEXT_LABEL.sub("", row) for row in rows]
            labels = [" ".join(FASTTEXT_LABEL.findall(row)) for row in rows]
            yield chunk_of(schema, [texts, labels], lines)

    return Table(schema, chunks, ["fastText lines"])
