"""Texts with their labels, and an account of how they were read."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tonemeter.errors import DataError
from tonemeter.files.detection import columns, labels
from tonemeter.files.fields import field_values
from tonemeter.files.options import ReadOptions
from tonemeter.files.reader import naming
from tonemeter.files.rows import Rows, open_rows
from tonemeter.files.table import Chunk, Skip
from tonemeter.prediction import Label

_LINES_SHOWN = 10
_TOTALS = ("total", "total:", "grand total")
_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Labelled:
    source: str
    texts: list[str]
    labels: list[Label]
    lines: list[int]
    notes: list[str]
    columns: list[str]
    text_columns: list[str]
    label_column: str
    meaning: dict[str, Label]
    skipped: list[Skip]

    @property
    def name(self) -> str:
        return Path(self.source).absolute().name.split(".")[0]

    def omissions(self) -> list[str]:
        counts = Counter(reason for _, reason in self.skipped)
        return [f"Rows of {self.name} skipped for {reason}: {n:,}." for reason, n in counts.items()]

    def account(self) -> str:
        """What was chosen, what was read, and what was not."""
        counts = ", ".join(f"{n:,} {label}" for label, n in sorted(Counter(self.labels).items()))
        reasons = defaultdict(list)
        for line, reason in sorted(self.skipped):
            reasons[reason].append(str(line))
        lines = [
            f"{self.source}: {', '.join(self.notes)}",
            f"  columns  {', '.join(self.columns)}",
            f"  text     {', '.join(self.text_columns)}",
            f"  label    {self.label_column}: {', '.join(map('='.join, self.meaning.items()))}",
            f"  rows     {len(self.texts):,}: {counts}",
        ]
        for reason, at in reasons.items():
            shown = ", ".join(at[:_LINES_SHOWN]) + ", …" * (len(at) > _LINES_SHOWN)
            lines.append(f"  skipped  {len(at):,}, {reason}: line{'s' * (len(at) > 1)} {shown}")
        return "\n".join(lines)


def read_labelled(source: str, options: ReadOptions = _NO_OPTIONS) -> Labelled:
    with open_rows([source], options) as rows:
        chunks = list(rows.chunks)
    with naming(source):
        return _label(source, rows, chunks)


def _label(source: str, rows: Rows, chunks: list[Chunk]) -> Labelled:
    table, options, normalise = rows.table, rows.options, cache(labels.normalise)
    if not any(len(chunk.rows) for chunk in chunks):
        raise DataError("It has no rows.")
    texts = [text for chunk in chunks for text in rows.texts(chunk.rows).to_pylist()]

    def marks(name: str) -> list[str]:
        """A field's values as labels, without those of a header that comes again."""
        cells = (cell for chunk in chunks for cell in field_values(chunk.rows, name))
        found = [
            normalise(str(cell[0]))
            if len(cell) == 1
            else labels.of_several(map(normalise, map(str, cell)))
            for cell in cells
        ]
        header = "\n".join(rows.text_columns), normalise(name)
        found = [
            mark if (text, mark) != header else "" for text, mark in zip(texts, found, strict=True)
        ]
        return _named(found, table.class_names.get(name), options.labels)

    label_column = columns.label_column(
        rows.sample, rows.text_columns, lambda n: set(marks(n)) - {""}, options, table.has_header
    )
    given = marks(label_column)
    if normalise(texts[-1]) in _TOTALS:
        given[-1] = ""  # a spreadsheet's sum of the labels is not a label
    if not any(given):
        raise DataError(f"The column {label_column} holds no labels.")
    meanings = labels.meaning(set(given) - {""}, label_column, options.labels)

    kept_texts, kept_labels, kept_lines = [], [], []
    skipped = [skip for chunk in chunks for skip in chunk.malformed]
    lines = (line for chunk in chunks for line in chunk.lines)
    for line, text, mark in zip(lines, texts, given, strict=True):
        if not text or text.isspace():
            skipped.append(Skip(line, "no text"))
        elif mark not in meanings:
            other = "a label that --labels leaves out" if options.labels else "labels that disagree"
            skipped.append(Skip(line, other if mark else "no label"))
        else:
            kept_texts.append(text)
            kept_labels.append(meanings[mark])
            kept_lines.append(line)
    if not kept_texts:
        raise DataError(f"No row has both a text and one of the labels {', '.join(meanings)}.")
    choice = table.schema.names, rows.text_columns, label_column, meanings
    return Labelled(source, kept_texts, kept_labels, kept_lines, table.notes, *choice, skipped)


def _named(marks: list[str], class_names: list[str] | None, option: str | None) -> list[str]:
    """By the names that the file gives its numbers, unless `--labels` speaks of the numbers."""
    names = {str(number): labels.normalise(name) for number, name in enumerate(class_names or ())}
    is_numbered = option and not set(labels.parse(option, names.values())) & set(names.values())
    return [names.get(mark, "") for mark in marks] if names and not is_numbered else marks
