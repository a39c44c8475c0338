"""CSV and its kin. Python's `csv` parses; this finds the separator and contains stray quotes."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from tonemeter.files.detection.columns import SAMPLE_ROWS
from tonemeter.files.detection.header import TITLE_ROWS, filled, find_layout, is_known_header
from tonemeter.files.detection.labels import WORDS, is_label_like, normalise
from tonemeter.files.formats.text import TextFile
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import Chunk, Skip, Table, batched, chunk_of, text_schema

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 16_000_000

Record = tuple[int, list[str]]  # a row's first line, and its cells


def read_delimited(file: TextFile, options: ReadOptions, is_declared: bool) -> Table | None:
    """Read a table. Unless the file's name declares it one, give up if it may be plain lines."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with file.open() as text:
        head = list(islice(text, 5 * SAMPLE_ROWS))
    samples = {s: [row for _, row in islice(_records(head, s), SAMPLE_ROWS)] for s in SEPARATORS}
    merits = {s: _merit(rows, s, options, is_declared) for s, rows in samples.items()}
    separator = max(merits, key=merits.__getitem__)
    if not merits[separator]:
        if not is_declared:
            return None
        separator = _NO_SEPARATOR
    sample = list(islice(_records(head, separator), SAMPLE_ROWS))
    layout = find_layout([row for _, row in sample], options)
    schema, width = text_schema(layout.names), len(layout.names)
    above = sample[layout.start][0] - 1 if layout.start < len(sample) else len(head)

    top = sample[layout.start - layout.has_header][1]
    is_spaced = len(top) > 1 and all(cell.startswith(" ") for cell in top[1:])  # as in `a, b`

    def chunks() -> Iterator[Chunk]:
        with file.open() as text:
            records = _records(islice(text, above, None), separator, width, above + 1, is_spaced)
            for batch in batched(records, lambda record: sum(map(len, record[1]))):
                yield _chunk(batch, schema)

    described = f"separated by {SEPARATORS[separator]}" if separator in SEPARATORS else "one column"
    return Table(schema, chunks, [described, *layout.notes], layout.has_header)


def _merit(rows: list[list[str]], separator: str, options: ReadOptions, is_declared: bool) -> float:
    """How well a separator explains some rows; zero if it does not."""
    rows = [row for row in rows if filled(row)]
    if not rows or (
        len(rows[0]) == 1 and is_known_header(rows[0], options) and not _has_header(rows, options)
    ):
        return 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if _has_header(rows, options) and (is_declared or width > 1):
        return 2 + count / len(rows)
    regular = [row for row in rows if len(row) == width]
    has_codes = any(all(map(is_label_like, column[1:])) for column in zip(*regular, strict=True))
    is_prose = all(cell[:1] == " " for row in rows for cell in row[1:])  # "Good, but slow"
    is_table = (is_declared and not is_prose) or separator == "\t" or (has_codes and count > 1)
    if width == 1 or not is_table or count < 0.7 * len(rows):
        return 0
    return count / len(rows) + has_codes / 2


def _has_header(rows: list[list[str]], options: ReadOptions) -> bool:
    """Whether an early row names columns, and is as wide as most rows after it."""
    return any(
        len(row) > 1
        and is_known_header(row, options)
        and 2 * sum(len(later) >= len(filled(row)) for later in rows[at:]) > len(rows[at:])
        for at, row in enumerate(rows[:TITLE_ROWS])
    )


def _records(
    lines: Iterable[str], separator: str, width: int = 0, number: int = 1, is_spaced: bool = False
) -> Iterator[Record]:
    """Parse lines. Where quoting goes wrong, read one line as it stands and go on from the next."""
    source, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(source, "")):
            taken.append(line)
            yield line

    while True:
        with suppress(csv.Error):
            for row in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=is_spaced
            ):
                if len(taken) > 1 and _are_rows(taken, separator, width or len(row)):
                    break
                if width and len(row) > width and filled(row[width:]):
                    break
                yield number, row
                number += len(taken)
                taken.clear()
        if not taken:
            return
        yield number, _one_line(taken[0], separator, width)
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one quoted cell are really rows, between two stray quotes."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines]
    if width < 2 or len(rows[0]) < width or len(rows[-1]) < width:
        return False
    rows = [row for row in rows if len(row) >= width]
    # A number is weak evidence: an id in the first line may meet "1,200 dollars" in the next.
    marks = {*WORDS, *"-1 0 1 2 3 4 5".split()}
    columns = [-1, *(range(width) if len(rows) > 2 else [])]
    is_named = any(all(normalise(row[at]) in WORDS for row in rows) for at in range(-width, width))
    return is_named or any(all(row[at] in marks for row in rows) for at in columns)


def _one_line(line: str, separator: str, width: int) -> list[str]:
    """A line's cells, by the first way of quoting that gives as many as are wanted."""
    line = line.rstrip("\r\n")
    ways: list[dict[str, Any]] = [{"skipinitialspace": True}, {"escapechar": "\\"}]
    for way in ways:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True, **way))
            if len(cells) == width:
                return cells
    return line.split(separator)


def _chunk(batch: list[Record], schema: Any) -> Chunk:
    width, lines, rows, malformed = len(schema), [], [], []
    for line, row in batch:
        if len(row) == width:
            rows.append(row)
        elif filled(row[width:]):
            malformed.append(Skip(line, f"more cells than the table's {width} columns"))
            continue
        elif filled(row) or width == 1:
            rows.append([*islice(chain(row, [""] * width), width)])
        else:
            continue  # a blank line is not a row
        lines.append(line)
    columns = zip(*rows, strict=True) if rows else [[]] * width
    return chunk_of(schema, columns, lines)._replace(malformed=malformed)
