"""A text file, gzipped or not."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer

from tonemeter.errors import DataError

ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
NOT_TEXT = "It is not text in UTF-8, UTF-16 or Windows-1252. Give --encoding."
_SAMPLE_BYTES = 1 << 20
_LOST = "\N{REPLACEMENT CHARACTER}"
# Windows-1252 can make a UTF-8 sequence, as in `ß“`; but no Latin letter, mark or emoji, nor two.
_NOT_BY_CHANCE = re.compile(
    "[\xa0-\u017f\u2000-\u2bff\ufeff\U0001f000-\U0001faff]|[\x80-\ufffc]{2}"
)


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
        except UnicodeError:
            raise DataError(self._fault()) from None

    def _fault(self) -> str:
        """Names the first line that cannot be decoded."""
        with _open_bytes(self.path) as file:
            is_utf8 = self.encoding == "utf-8" and any(map(_holds_utf8, file))
        with (
            _open_bytes(self.path) as file,
            io.TextIOWrapper(file, self.encoding, "replace") as text,
        ):
            line = next((n for n, line in enumerate(text, 1) if _LOST in line), 1)
        if is_utf8:
            return f"It seems to be UTF-8, but line {line} is not. Mend it, or give --encoding."
        return f"Line {line} is not in {self.encoding}. Name the file's own with --encoding."


def _holds_utf8(data: bytes) -> bool:
    return bool(_NOT_BY_CHANCE.search(data.decode(errors="replace")))


def _encoding_of(path: Path) -> str:
    with _open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)  # ends between characters
        sample += file.read(file.peek(1).startswith(b"\0"))  # the rest of UTF-16's newline
    isolation = ENCODINGS[:-1] if _holds_utf8(sample) else ENCODINGS
    found = charset_normalizer.from_bytes(
        sample, cp_isolation=isolation, threshold=100, preemptive_behaviour=False
    )
    fitting = {encoding for match in found for encoding in match.could_be_from_charset}
    return next((encoding for encoding in ENCODINGS if encoding in fitting), ENCODINGS[0])
