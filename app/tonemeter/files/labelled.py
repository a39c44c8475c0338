"""Texts with their labels, and an account of how they were read."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tonemeter.errors import DataError, MissingColumnError
from tonemeter.files.detection import columns, labels
from tonemeter.files.fields import field_values
from tonemeter.files.options import ReadOptions
from tonemeter.files.reader import naming
from tonemeter.files.rows import open_rows
from tonemeter.files.table import Skip
from tonemeter.prediction import Label

_LINES_SHOWN = 10
_TOTALS = ("total", "total:", "grand total")
_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Texts:
    """The rows that have a text, and their lines. `are_chosen` if the user named their columns."""

    source: str
    notes: list[str]
    columns: list[str]
    text_columns: list[str]
    are_chosen: bool
    texts: list[str]
    lines: list[int]
    skipped: list[Skip]

    @property
    def name(self) -> str:
        return Path(self.source).absolute().name.split(".")[0]

    @cached_property
    def digest(self) -> str:
        """Of all the texts together, in any order."""
        return hashlib.sha256("\0".join(sorted(self.texts)).encode()).hexdigest()[:16]

    def omissions(self) -> list[str]:
        counts = Counter(reason for _, reason in self.skipped)
        return [f"Rows of {self.name} skipped for {reason}: {n:,}." for reason, n in counts.items()]

    def account(self) -> str:
        """What was chosen, what was read, and what was not."""
        reasons = defaultdict(list)
        for line, reason in sorted(self.skipped):
            reasons[reason].append(str(line))
        lines = [
            f"{self.source}: {', '.join(self.notes)}",
            f"  columns  {', '.join(self.columns)}",
            f"  text     {', '.join(self.text_columns)}",
            *self._contents(),
        ]
        for reason, at in reasons.items():
            shown = ", ".join(at[:_LINES_SHOWN]) + ", …" * (len(at) > _LINES_SHOWN)
            lines.append(f"  skipped  {len(at):,}, {reason}: line{'s' * (len(at) > 1)} {shown}")
        return "\n".join(lines)

    def _contents(self) -> list[str]:
        labels = "none found; to train or evaluate, name a column with --label-column"
        return [f"  label    {labels}", f"  rows     {len(self.texts):,}"]


@dataclass(frozen=True)
class Labelled(Texts):
    """The rows that have a label too."""

    labels: list[Label]
    label_column: str
    meaning: dict[str, Label]

    def _contents(self) -> list[str]:
        counts = ", ".join(f"{n:,} {label}" for label, n in sorted(Counter(self.labels).items()))
        return [
            f"  label    {self.label_column}: {', '.join(map('='.join, self.meaning.items()))}",
            f"  rows     {len(self.texts):,}: {counts}",
        ]


def read_labelled(source: str, options: ReadOptions = _NO_OPTIONS) -> Labelled:
    whole = _Whole(source, options)
    with naming(source):
        return whole.labelled()


def read_texts(source: str, options: ReadOptions = _NO_OPTIONS) -> Texts:
    """With their labels, if the file has any."""
    whole = _Whole(source, options)
    with naming(source):
        try:
            return whole.labelled()
        except MissingColumnError:
            if options.label_column or options.labels:
                raise
            return whole.unlabelled()


class _Whole:
    """All of a file's rows, in memory."""

    def __init__(self, source: str, options: ReadOptions) -> None:
        with open_rows([source], options) as rows:
            self._source, self._rows, self._chunks = source, rows, list(rows.chunks)
        self._normalise, self._marks = cache(labels.normalise), cache(self._read_marks)

    @cached_property
    def _texts(self) -> list[str]:
        if not any(len(chunk.rows) for chunk in self._chunks):
            raise DataError("It has no rows.")
        return [text for chunk in self._chunks for text in self._rows.texts(chunk.rows).to_pylist()]

    def unlabelled(self) -> Texts:
        return self._keeping([""] * len(self._texts))[0]

    def labelled(self) -> Labelled:
        last_text, option = self._texts[-1], self._rows.options.labels
        column = columns.label_column(
            self._rows.sample,
            self._rows.text_columns,
            lambda name: set(self._marks(name)) - {""},
            self._rows.options,
            self._rows.table.has_header,
        )
        marks = self._marks(column)
        if self._normalise(last_text) in _TOTALS:
            marks[-1] = ""  # a spreadsheet's sum of the labels is not a label
        if not any(marks):
            raise MissingColumnError(f"The column {column} holds no labels.")
        meaning = labels.meaning(set(marks) - {""}, column, option)
        unknown = "a label that --labels leaves out" if option else "labels that disagree"
        faults = dict.fromkeys(meaning, "") | {"": "no label"}
        kept, places = self._keeping([faults.get(mark, unknown) for mark in marks])
        if not places:
            raise DataError(f"No row has both a text and one of the labels {', '.join(meaning)}.")
        found = [meaning[marks[place]] for place in places]
        return Labelled(**vars(kept), labels=found, label_column=column, meaning=meaning)

    def _keeping(self, faults: list[str]) -> tuple[Texts, list[int]]:
        """The rows that have a text and no other fault, and their places."""
        rows, texts, places = self._rows, self._texts, []
        lines = [line for chunk in self._chunks for line in chunk.lines]
        skipped = [skip for chunk in self._chunks for skip in chunk.malformed]
        for place, (text, fault) in enumerate(zip(texts, faults, strict=True)):
            if reason := "no text" if not text or text.isspace() else fault:
                skipped.append(Skip(lines[place], reason))
            else:
                places.append(place)
        kept = Texts(
            self._source,
            rows.table.notes,
            rows.table.schema.names,
            rows.text_columns,
            are_chosen=bool(rows.options.text_columns) and rows.table.has_header,
            texts=[texts[place] for place in places],
            lines=[lines[place] for place in places],
            skipped=skipped,
        )
        return kept, places

    def _read_marks(self, name: str) -> list[str]:
        """A field's values as labels, without those of a header that comes again."""
        rows, normalise, marks = self._rows, self._normalise, []
        header = "\n".join(rows.text_columns), normalise(name)
        cells = (cell for chunk in self._chunks for cell in field_values(chunk.rows, name))
        for text, cell in zip(self._texts, cells, strict=True):
            given = [normalise(str(value)) for value in cell]
            mark = given[0] if len(given) == 1 else labels.of_several(given)
            marks.append("" if (text, mark) == header else mark)
        return _named(marks, rows.table.class_names.get(name), rows.options.labels)


def _named(marks: list[str], class_names: list[str] | None, option: str | None) -> list[str]:
    """By the names that the file gives its numbers, unless `--labels` speaks of the numbers."""
    names = {str(number): labels.normalise(name) for number, name in enumerate(class_names or ())}
    is_numbered = option and not set(labels.parse(option, names.values())) & set(names.values())
    return [names.get(mark, "") for mark in marks] if names and not is_numbered else marks
