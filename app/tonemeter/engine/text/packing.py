"""Texts as the kernels take them: UTF-8, end to end, each followed by a terminator."""

from collections.abc import Iterable, Sequence
from typing import Any

from tonemeter.arrays import as_builtin, as_list
from tonemeter.engine.native.intrinsics import OVERREACH
from tonemeter.engine.text.unicode import TERMINATOR
from tonemeter.errors import TextTooLongError

MAX_TEXT_BYTES = 16 << 20  # its workspace must fit in the address space

_END = bytes([TERMINATOR])
_PADDING = _END * OVERREACH  # the tokeniser looks ahead, and the scorer a whole text
_ENDING = _END + _PADDING
_LEAP = 4096
_BEYOND = 1 << 62

# The bytes, how many texts they hold, and a length that none exceeds: a kernel's first arguments.
Packed = tuple[bytes, int, int]


def as_column(texts: Iterable[Any]) -> Any:
    """Something that `pack` takes and that can be sliced. Arrow strings are not copied out."""
    return texts if type(texts) is list or _is_arrow(texts) else as_list(texts)


def _is_arrow(texts: Any) -> bool:
    return type(texts).__name__ in ("StringArray", "LargeStringArray") and hasattr(texts, "buffers")


def _pack_arrow(texts: Any) -> Packed:
    import pyarrow.compute as pc

    texts.validate(full=True)  # kernels trust their UTF-8, and a Parquet file need not hold it
    filled = texts.fill_null("").cast("large_binary")
    ended = pc.binary_replace_slice(filled, _BEYOND, _BEYOND, _END)
    return _packed(b"".join([ended.buffers()[2], _PADDING]), len(texts))


def pack(texts: Sequence[Any]) -> Packed:
    """Pack texts, taking a missing value as an empty text."""
    if type(texts) is not list and _is_arrow(texts):
        return _pack_arrow(texts)
    try:
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        encoded = list(map(_encode, texts))
    encoded.append(_PADDING)
    return _packed(_END.join(encoded), len(texts))


def pack_one(text: str | None) -> Packed:
    return _packed(_encode(text) + _ENDING, 1)


def _packed(data: bytes, count: int) -> Packed:
    """Bounds the texts' length in leaps, which is quicker than to measure each."""
    if len(data) <= _LEAP:
        return data, count, len(data)
    at, bound = 0, _LEAP
    while at + bound < len(data):
        end = data.rfind(_END, at, at + bound)
        at, bound = (at, 2 * bound) if end < 0 else (end + 1, bound)
        if bound > MAX_TEXT_BYTES:
            raise TextTooLongError(f"A text must be under {MAX_TEXT_BYTES >> 20} MiB. Split it.")
    return data, count, min(bound, len(data))


def _encode(text: Any) -> bytes:
    if isinstance(text, str):
        return text.encode("utf-8", "surrogatepass")
    if not isinstance(value := as_builtin(text), str | None):
        raise TypeError(f"A text must be a str or missing, not {type(text).__name__}.")
    return _encode(value or "")
