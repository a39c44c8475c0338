"""CSV and its kin. Python's `csv` parses; this finds the separator and contains stray quotes."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.detection.columns import filled
from tonemeter.files.detection.header import TITLE_ROWS, find_layout, is_known_header
from tonemeter.files.detection.labels import is_label_like
from tonemeter.files.fields import SAMPLE_ROWS
from tonemeter.files.formats.text import TextFile
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Chunk, Skip, Table, batched, chunk_of, text_schema

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
LONGEST_CELL = 16_000_000

_NO_SEPARATOR = "\x1f"
_UNCLOSED = ["a quote that does not close"]  # stands for the cells of such a line

Record = tuple[int, list[str]]  # a row's first line, and its cells


def read_delimited(file: TextFile, options: ReadOptions, is_declared: bool) -> Table | None:
    """Read a table. Unless the file's name declares it one, give up if it may be plain lines."""
    csv.field_size_limit(LONGEST_CELL)
    samples = {separator: _sample(file, separator) for separator in SEPARATORS}
    merits = {s: _merit([row for _, row in samples[s]], s, options, is_declared) for s in samples}
    separator = max(merits, key=merits.__getitem__)
    if not merits[separator]:
        if not is_declared and not options.header_row:
            return None
        separator = _NO_SEPARATOR
    sample = samples.get(separator) or _sample(file, separator)
    layout = find_layout([row for _, row in sample], options)
    schema, width, top = text_schema(layout.names), len(layout.names), sample[layout.titles][1]
    is_spaced = len(top) > 1 and all(cell.startswith(" ") for cell in top[1:])  # as in `a, b`
    dialect = {"delimiter": separator, "skipinitialspace": is_spaced and layout.headers > 0}
    is_valid = cache(partial(_is_valid, file, dialect))

    def chunks() -> Iterator[Chunk]:
        with file.open() as text:
            records = islice(_records(text, dialect, width, is_valid), layout.start, None)
            for batch in batched(records, lambda record: sum(map(len, record[1]))):
                yield _chunk(batch, schema)

    described = f"separated by {SEPARATORS[separator]}" if separator in SEPARATORS else "one column"
    return Table(schema, chunks, [described, *layout.notes], layout.headers > 0)


def _sample(file: TextFile, separator: str) -> list[Record]:
    sample: list[Record] = []
    with file.open() as text, suppress(_CellTooLongError):  # the separator may be wrong
        sample += islice(_records(text, {"delimiter": separator}, 0, lambda: True), SAMPLE_ROWS)
    return sample


def _merit(rows: list[list[str]], separator: str, options: ReadOptions, is_declared: bool) -> float:
    """How well a separator explains some rows; zero if it does not."""
    rows = [row for row in rows if filled(row)]
    if not rows:
        return 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if _has_header(rows, options) and (is_declared or width > 1):
        return 2 + count / len(rows)
    if len(rows[0]) == 1 and is_known_header(rows[0], options) and not options.header_row:
        return 0
    regular = [row for row in rows if len(row) == width]
    has_codes = any(all(map(is_label_like, column[1:])) for column in zip(*regular, strict=True))
    is_prose = all(cell[:1] == " " for row in rows for cell in row[1:])  # "Good, but slow"
    is_table = (is_declared and not is_prose) or separator == "\t" or (has_codes and count > 1)
    if width == 1 or not is_table or count < 0.7 * len(rows[options.header_row or 0 :]):
        return 0
    return count / len(rows) + has_codes / 2


def _has_header(rows: list[list[str]], options: ReadOptions) -> bool:
    """Whether an early row names columns, and is as wide as most rows after it."""
    if rows[0] == ["text"]:  # a lone `Reviews` may be a title, but this is not
        return False
    return any(
        len(row) > 1
        and is_known_header(row, options)
        and 2 * sum(len(later) >= len(filled(row)) for later in rows[at:]) > len(rows[at:])
        and (len(rows[0]) > 1 or at + 1 < len(rows))
        for at, row in enumerate(rows[:TITLE_ROWS])
    )


class _CellTooLongError(DataError):
    pass


def _is_valid(file: TextFile, dialect: dict[str, Any]) -> bool:
    with file.open() as text, suppress(csv.Error):
        return not deque(csv.reader(text, strict=True, **dialect), 0)
    return False


def _records(
    lines: Iterable[str], dialect: dict[str, Any], width: int, is_valid: Callable[[], bool]
) -> Iterator[Record]:
    """Parse lines. Where quoting goes wrong, read one line as it stands and go on from the next."""
    source, again, taken = iter(lines), deque[str](), list[str]()
    separator, number = dialect["delimiter"], 1

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(source, "")):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), strict=True, **dialect):
                if len(taken) > 1 and _are_rows(taken, separator, width) and not is_valid():
                    break
                if len(taken) == 1 and len(row) > width > 0 and filled(row[width:]):
                    break
                yield number, row
                number += len(taken)
                taken.clear()
        except csv.Error as error:
            if "field limit" in str(error):
                raise _CellTooLongError(
                    f"Line {number} starts a cell of over {LONGEST_CELL:,} characters, "
                    "or a quote that does not close."
                ) from None
        if not taken:
            return
        yield number, _one_line(taken[0], separator, width)
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one quoted cell could be rows, between two stray quotes."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    if any(len(row) != width for row in rows):
        return False
    has_codes = any(all(map(is_label_like, column)) for column in zip(*rows, strict=True))
    return has_codes or separator in ("\t", _NO_SEPARATOR)


def _one_line(line: str, separator: str, width: int) -> list[str]:
    """A line's cells, by the first way of quoting that gives as many as are wanted."""
    line = line.rstrip("\r\n")
    ways: list[dict[str, Any]] = [{"skipinitialspace": True}, {"escapechar": "\\"}]
    for way in ways:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True, **way))
            if len(cells) == width:
                return cells
    cells = line.split(separator)
    return _UNCLOSED if len(cells) < width and line.count('"') % 2 else cells


def _chunk(batch: list[Record], schema: Any) -> Chunk:
    width, lines, rows, malformed = len(schema), [], [], []
    for line, row in batch:
        if len(row) == width:
            rows.append(row)
        elif row is _UNCLOSED or filled(row[width:]):
            fault = row[0] if row is _UNCLOSED else f"more cells than the table's {width} columns"
            malformed.append(Skip(line, fault))
            continue
        elif filled(row) or width == 1:
            rows.append([*islice(chain(row, [""] * width), width)])
        else:
            continue  # a blank line is not a row
        lines.append(line)
    columns = zip(*rows, strict=True) if rows else [[]] * width
    return chunk_of(schema, columns, lines)._replace(malformed=malformed)
