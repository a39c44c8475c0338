"""The one way in: from whatever a user names to a table."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files import corpora, records
from tonemeter.files.delimited import read_delimited
from tonemeter.files.labels import WORDS
from tonemeter.files.lines import FASTTEXT_LABEL, read_fasttext, read_lines
from tonemeter.files.table import Choices, Chunk, Table, labelled_table, text_schema
from tonemeter.files.text import TextFile

STANDARD_INPUT = "-"
_JSON_START = re.compile(r'(\[\s*)?\{\s*"|\[\s*"')
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_table(source: str, choices: Choices) -> Iterator[Table]:
    """Open a file, a folder, `-` or `nltk:NAME`. Any error in reading it gains its name."""
    with (
        _naming(source),
        TemporaryDirectory() if source == STANDARD_INPUT else nullcontext() as spool,
    ):
        path = Path(spool, "input") if spool else Path(source)
        if spool:
            with path.open("wb") as copy:  # formats are read more than once
                shutil.copyfileobj(sys.stdin.buffer, copy)
        if source.startswith(corpora.PREFIX):
            yield corpora.read_corpus(source.removeprefix(corpora.PREFIX))
        else:
            yield _read_folder(path, choices) if path.is_dir() else _read_file(path, choices)


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except (DataError, pa.ArrowException) as error:
        raise DataError(
            f"{'Standard input' if source == STANDARD_INPUT else source}: {error}"
        ) from None


def _read_file(path: Path, choices: Choices) -> Table:
    with path.open("rb") as binary:
        start = binary.read(4)
    if start == b"PAR1":
        return records.read_parquet(path)
    if start in _SPREADSHEETS:
        return records.read_spreadsheet(path, choices)
    file = TextFile.at(path, choices.encoding)
    table = _read_text(file, choices)
    return replace(table, notes=[file.encoding, *table.notes])


def _read_text(file: TextFile, choices: Choices) -> Table:
    name = Path(file.path.name.lower().removesuffix(".gz"))
    with file.open(newline=None) as text:
        head = list(islice(filter(str.strip, text), 2))
    if not head:
        raise DataError("It is empty.")
    if "\0" in head[0][:2]:
        raise DataError("It is not text in UTF-8, UTF-16 or Windows-1252. Give --encoding.")
    start = "".join(head).lstrip()
    if _is_object(head[0]) and len(head) > 1:
        return records.read_json_lines(file)
    if name.suffix in (".jsonl", ".ndjson") and not start.startswith("["):
        return records.read_json_lines(file)
    if name.suffix == ".json" or _JSON_START.match(start):
        return records.read_json(file)
    if all(map(FASTTEXT_LABEL.search, head)) and name.suffix != ".csv":
        return read_fasttext(file)
    is_declared, label = name.suffix in (".csv", ".tsv", ".tab"), _class_of(name)
    if label and not is_declared:
        return read_lines(file, label)
    return read_delimited(file, choices, is_declared) or read_lines(file)


def _is_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _class_of(name: Path) -> str | None:
    """The class that a name such as `reviews.pos` or `negative.txt` gives."""
    return next((WORDS[part] for part in name.name.lower().split(".") if part in WORDS), None)


def _files(folder: Path) -> list[Path]:
    """A folder's files, without hidden ones and markers such as `_SUCCESS`."""
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return [p for p in found if not any(part[0] in "._" for part in p.relative_to(folder).parts)]


def _read_folder(folder: Path, choices: Choices) -> Table:
    entries = sorted(folder.glob("[!.]*"))
    classes = [entry for entry in entries if entry.is_dir() and entry.name.lower() in WORDS]
    if not classes:
        return _read_parts(folder, choices)
    texts, labels = [], []
    for path, label in ((p, WORDS[c.name.lower()]) for c in classes for p in _files(c)):
        with (
            _naming(str(path.relative_to(folder))),
            TextFile.at(path, choices.encoding).open(None) as text,
        ):
            texts.append(text.read().rstrip("\n"))
            labels.append(label)
    others = [f"{entry.name} passed over" for entry in entries if entry not in classes]
    return labelled_table(texts, labels, ["a folder for each class, a file for each text", *others])


def _read_parts(folder: Path, choices: Choices) -> Table:
    parts = {}
    for path in _files(folder):
        with _naming(name := str(path.relative_to(folder))):
            parts[name] = _with_partitions(_read_file(path, choices), path.relative_to(folder))
    if not parts:
        raise DataError("It holds no files.")
    return join(parts)


def _with_partitions(table: Table, path: Path) -> Table:
    """Restore the columns that Spark and Arrow keep in folder names, such as `year=2024`."""
    pairs = [part.split("=", 1) for part in path.parent.parts if "=" in part]
    values = {name: unquote(value) for name, value in pairs if name not in table.schema.names}

    def chunks() -> Iterator[Chunk]:
        for chunk in table.chunks():
            rows = chunk.rows
            for name, value in values.items():
                rows = rows.append_column(name, pa.repeat(value, len(rows)))
            yield chunk._replace(rows=rows)

    return replace(table, schema=pa.schema([*table.schema, *text_schema(values)]), chunks=chunks)


def join(parts: dict[str, Table]) -> Table:
    """Tables with the same columns, one after another."""
    (first_name, first), *others = parts.items()
    if not others:
        return first
    for name, part in others:
        if set(part.schema.names) != set(first.schema.names):
            raise DataError(
                f"{name} and {first_name} have different columns. Give them one by one."
            )
    schema = pa.unify_schemas(
        [part.schema for part in parts.values()], promote_options="permissive"
    )

    def chunks() -> Iterator[Chunk]:
        for part in parts.values():
            for chunk in part.chunks():
                yield chunk._replace(rows=chunk.rows.select(schema.names).cast(schema))

    sizes = [part.size for part in parts.values() if part.size is not None]
    notes = [
        f"{len(parts)} files",
        *dict.fromkeys(n for part in parts.values() for n in part.notes),
    ]
    return Table(
        schema, chunks, notes, first.has_header, sum(sizes) if len(sizes) == len(parts) else None
    )
