"""A text file, gzipped or not."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer

from tonemeter.errors import DataError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NOT_TEXT = "It is not text in UTF-8, UTF-16 or Windows-1252. Give --encoding."
_SAMPLE_BYTES = 1 << 20


@contextmanager
def _open_bytes(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"It is a damaged gzip file: {error}.") from None


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def at(cls, path: Path, encoding: str | None) -> "TextFile":
        try:
            return cls(path, codecs.lookup(encoding or _encoding_of(path)).name)
        except LookupError:
            raise DataError(f"--encoding: there is no encoding {encoding}.") from None

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            with (
                _open_bytes(self.path) as file,
                io.TextIOWrapper(file, encoding, newline=newline) as text,
            ):
                yield text
        except UnicodeError as error:
            raise DataError(
                f"It is not all {self.encoding} ({error}). Name its own, as in --encoding cp1252."
            ) from None


def _encoding_of(path: Path) -> str:
    with _open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)  # ends between characters
        sample += file.read(file.peek(1).startswith(b"\0"))  # the rest of UTF-16's newline
    found = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=100)
    for encoding in ENCODINGS:
        if any(encoding in match.could_be_from_charset for match in found):
            return encoding
    raise DataError(NOT_TEXT)
