"""Which row is the header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from tonemeter.errors import DataError
from tonemeter.files.detection import labels
from tonemeter.files.detection.columns import TEXT_NAMES, WORD, Row, filled, richness, simplified
from tonemeter.files.options import ReadOptions
from tonemeter.files.table import distinct

TITLE_ROWS = 30  # a header is looked for this far down

_QUALTRICS = {"ResponseId": "Response ID", "StartDate": "Start Date"}
_SURVEYMONKEY = {"Response", "Open-Ended Response"}


@dataclass(frozen=True)
class Layout:
    """`titles` rows stand above `headers` rows, and the data starts after both."""

    names: list[str]
    titles: int
    headers: int

    @property
    def start(self) -> int:
        return self.titles + self.headers

    @property
    def notes(self) -> list[str]:
        above = f"{self.titles} row{'s' * (self.titles > 1)} above the table passed over"
        rows = f"rows {self.titles + 1} to" if self.headers > 1 else "row"
        header = f"header in {rows} {self.start}" if self.headers else "no header"
        return [above, header] if self.titles else [header]


def find_layout(rows: Sequence[Row], options: ReadOptions) -> Layout:
    """Find the table in a file's first rows."""
    if not any(map(filled, rows)):
        raise DataError("It has no rows.")
    number = _header_row(rows, options) if options.header_row is None else options.header_row
    if not number:
        return Layout(_names([], rows), 0, 0)
    if not 0 < number <= len(rows) or not filled(rows[number - 1]):
        raise DataError(f"--header-row: row {number} is empty, or too far down.")
    header, *below = rows[number - 1 :]
    further = _survey_rows(header, below)
    if further:
        header = [top or second for top, second in zip_longest(header, below[0])]
    return Layout(_names(header, [header, *below]), number - 1, 1 + further)


def _header_row(rows: Sequence[Row], options: ReadOptions) -> int:
    """Its number from 1, or 0 if there is none."""
    widths = [len(filled(row)) for row in rows]
    usual = max(set(widths) - {0}, key=lambda width: (widths.count(width), width))
    wide = [at for at, width in enumerate(widths) if width >= min(usual, 2) or _is_index(rows, at)]
    if _heads_prose(rows[wide[0]], rows[wide[0] + 1 :], options):
        return wide[0] + 1
    for at in (at for at in wide[:TITLE_ROWS] if is_known_header(rows[at], options)):
        row, below = rows[at], rows[at + 1 :]
        is_sure = all(_places_named(row, options))
        if not (is_sure or ((below or at == wide[0]) and _names_the_texts(row, below, options))):
            continue
        above = max(widths[:at], default=0)
        is_apart = at == wide[0] or not widths[at - 1] or 2 * above <= widths[at]
        if is_sure or is_apart or (above < widths[at] and _is_unlike(row, below)):
            return at + 1
        if above < widths[at]:
            raise DataError(
                f"Row {at + 1} could be the header, below a title, or data. "
                f"Give --header-row {at + 1}, or --header-row 0 if there is no header."
            )
    first = next(at for at in wide if widths[at] >= usual - (usual > 2) or _is_index(rows, at))
    for at in dict.fromkeys([wide[0], first]):
        is_spanning = at == first or (len(rows[at]) >= usual and filled(rows[at][usual - 1 :]))
        below = rows[at + 1 :]
        is_marked = _is_index(rows, at) or _survey_rows(rows[at], below)
        if is_marked or (is_spanning and _is_unlike(rows[at], below)):
            return at + 1
    return 0


def is_known_header(row: Row, options: ReadOptions) -> bool:
    """Whether a row names both columns that we need, or one and nothing that reads as data."""
    found = sum(map(bool, _places_named(row, options)))
    codes = sum(map(labels.is_label_like, row))
    return found == 2 or (found == 1 and 4 * codes < len(filled(row)))


def _places_named(row: Row, options: ReadOptions) -> list[list[int]]:
    """Where a row has a name for texts, and where one for labels."""
    names = [None if labels.is_label_like(cell) else simplified(cell) for cell in row]
    texts = {*TEXT_NAMES, *map(simplified, options.text_columns)}
    marks = {"label", "sentiment", "rating", simplified(options.label_column or "label")}
    return [[at for at, name in enumerate(names) if name in known] for known in (texts, marks)]


def _heads_prose(row: Row, below: Sequence[Row], options: ReadOptions) -> bool:
    """Whether it has a name for texts above the column that is richest in words."""
    columns, (named, _) = list(zip_longest(row, *below)), _places_named(row, options)
    words = [richness(column[1:]) for column in columns] if named else []
    return any(words[at] == max(words) > 1 for at in named) and len(row) >= len(columns)


def _names_the_texts(row: Row, below: Sequence[Row], options: ReadOptions) -> bool:
    """A word such as `review` may be one of a column's values, beside a text."""
    columns = list(zip_longest(row, *below))
    named = [at for places in _places_named(row, options) for at in places]
    if any(simplified(row[at]) in map(simplified, options.text_columns) for at in named):
        return True
    words = [richness(column[1:]) for column in columns]
    name = columns[words.index(max(words))][0]
    is_prose = " " in str(name).strip() and not str(name).endswith("?") and max(words) > 1
    is_data = is_prose and not any(words[at] > 1 for at in named) and not _is_unlike(row, below)
    return not is_data


def _is_index(rows: Sequence[Row], at: int) -> bool:
    """Whether a row is the header that pandas writes, which has no name for the rows' numbers."""
    row, numbers = rows[at], [str(row[0]) for row in rows[at + 1 : at + 9] if row]
    is_named = len(row) > 1 and len(filled(row)) == len(filled(row[1:])) == len(row) - 1
    is_first = is_named and not any(len(filled(above)) > 1 for above in rows[:at])
    return is_first and bool(numbers) and all(map(str.isdecimal, numbers))


def _is_unlike(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a row reads as names for the columns below it."""
    if not rest or len(filled(first)) < 2 or any(map(labels.is_label_like, first)):
        return False
    longest = max(len(str(cell).split()) for cell in first)
    for name, column in zip(first, zip_longest(*rest), strict=False):
        cells = [str(cell) for cell in filled(column)]
        if not cells or not WORD.search(str(name or "")):
            continue
        is_coded = all(not WORD.search(cell) or labels.is_label_like(cell) for cell in cells)
        is_category = len(set(cells)) * 3 <= len(cells) and str(name) not in cells
        is_prose = len(cells) > 3 and all(cell.count(" ") > 1 for cell in cells)
        if longest <= (40 if is_coded else 2 if is_category else is_prose):
            return True
    return False


def _survey_rows(header: Row, below: Sequence[Row]) -> int:
    """How many more rows of header Qualtrics or SurveyMonkey has written."""
    second, third = [*below[:2], (), ()][:2]
    if filled(third) and all(str(cell).startswith('{"ImportId":') for cell in filled(third)):
        return 2
    is_qualtrics = any(pair in _QUALTRICS.items() for pair in zip(header, second, strict=False))
    is_surveymonkey = not filled(second[:1]) and not _SURVEYMONKEY.isdisjoint(second[1:])
    return int(is_qualtrics or is_surveymonkey)


def _names(header: Row, rows: Sequence[Row]) -> list[str]:
    """A distinct name for each column in use."""
    ends = Counter(
        next(at for at in range(len(row), 0, -1) if filled(row[at - 1 : at]))
        for row in rows
        if filled(row)
    )
    usual = max(end for end, count in ends.items() if count * 10 >= ends.total() or len(ends) > 9)
    width = min(len(header), max(ends)) if header else usual
    cells = zip_longest(range(1, width + 1), header[:width])
    return distinct(str(cell).strip() if filled([cell]) else f"column_{n}" for n, cell in cells)
