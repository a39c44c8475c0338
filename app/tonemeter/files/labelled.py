"""Texts with their labels, and an account of how they were read."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.cells import texts_of, values_of
from tonemeter.files.detection import columns
from tonemeter.files.detection.labels import meaning, normalise
from tonemeter.files.options import ReadOptions
from tonemeter.files.reader import naming, open_table
from tonemeter.files.table import Chunk, Skip, Table
from tonemeter.prediction import Label

_LINES_SHOWN = 10
_TOTALS = ("total", "total:", "grand total")
_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Labelled:
    source: str
    texts: list[str]
    labels: list[Label]
    notes: list[str]
    columns: list[str]
    text_column: str
    label_column: str
    meaning: dict[str, Label]
    skipped: list[Skip]

    @property
    def name(self) -> str:
        return Path(self.source).absolute().name.split(".")[0]

    def account(self) -> str:
        """What was chosen, what was read, and what was not."""
        counts = ", ".join(f"{n:,} {label}" for label, n in sorted(Counter(self.labels).items()))
        reasons = defaultdict(list)
        for line, reason in sorted(self.skipped):
            reasons[reason].append(str(line))
        lines = [
            f"{self.source}: {', '.join(self.notes)}",
            f"  columns  {', '.join(self.columns)}",
            f"  text     {self.text_column}",
            f"  label    {self.label_column}: {', '.join(map('='.join, self.meaning.items()))}",
            f"  rows     {len(self.texts):,}: {counts}",
        ]
        for reason, at in reasons.items():
            shown = ", ".join(at[:_LINES_SHOWN]) + ", …" * (len(at) > _LINES_SHOWN)
            lines.append(f"  skipped  {len(at):,}, {reason}: line{'s' * (len(at) > 1)} {shown}")
        return "\n".join(lines)


def read_labelled(source: str, options: ReadOptions = _NO_OPTIONS) -> Labelled:
    with open_table(source, options) as table:
        chunks = list(table.chunks())
    with naming(source):
        return _label(source, table, chunks, options)


def _label(source: str, table: Table, chunks: list[Chunk], options: ReadOptions) -> Labelled:
    rows = pa.Table.from_batches([chunk.rows for chunk in chunks], table.schema)
    if not len(rows):
        raise DataError("It has no rows.")
    names, sample = table.schema.names, rows.slice(0, columns.SAMPLE_ROWS)
    text_column = columns.text_column({n: values_of(sample, n) for n in names}, options.text_column)
    texts, normalised = texts_of(rows, text_column).to_pylist(), cache(normalise)

    def marks(name: str) -> list[str]:
        """A column's values as labels, without those of a header that comes again."""
        cells = zip(texts, values_of(rows, name), strict=True)
        given = (value if (text, value) != (text_column, name) else None for text, value in cells)
        return [normalised("" if value is None else str(value)) for value in given]

    label_column = columns.label_column(
        names, text_column, lambda n: set(marks(n)) - {""}, options, table.has_header
    )
    given = marks(label_column)
    if normalise(texts[-1]) in _TOTALS:
        given[-1] = ""  # a spreadsheet's sum of the labels is not a label
    if not any(given):
        raise DataError(f"The column {label_column} holds no labels.")
    meanings = meaning(set(given) - {""}, label_column, options.labels)

    kept_texts, kept_labels = [], []
    skipped = [skip for chunk in chunks for skip in chunk.malformed]
    lines = (line for chunk in chunks for line in chunk.lines)
    for line, text, mark in zip(lines, texts, given, strict=True):
        if not text or text.isspace():
            skipped.append(Skip(line, "no text"))
        elif mark not in meanings:
            skipped.append(Skip(line, "a label that --labels leaves out" if mark else "no label"))
        else:
            kept_texts.append(text)
            kept_labels.append(meanings[mark])
    if not kept_texts:
        raise DataError(f"No row has both a text and one of the labels {', '.join(meanings)}.")
    choice = text_column, label_column, meanings
    return Labelled(source, kept_texts, kept_labels, table.notes, names, *choice, skipped)
