"""Writing to the terminal: results to standard output, and all else to standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from tonemeter.files.rows import Rows

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    """Text with no character that a terminal would obey."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def note(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Columns lined up: the first `left` to the left, and the rest to the right."""
    table = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (
            c.ljust(widths[at]) if at < left else c.rjust(widths[at]) for at, c in enumerate(row)
        )
        print(harmless("  ".join(cells).rstrip()))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def interval(accuracy: float, rows: int) -> str:
    from tonemeter.bundle.card import wilson_interval

    return "-".join(map(percent, wilson_interval(accuracy, rows)))


@contextmanager
def counting(rows: "Rows") -> Iterator["Rows"]:
    """The same rows, with a progress bar as they are read."""
    from tqdm import tqdm

    with tqdm(
        total=rows.table.size, unit=" rows", leave=False, disable=not shows_progress()
    ) as bar:
        yield rows.watched(lambda chunk: bar.update(len(chunk.rows)))


def shows_progress() -> bool:
    return sys.stderr.isatty()
