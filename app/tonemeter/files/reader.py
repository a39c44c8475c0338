"""The one way in: from whatever a user names to a table."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.detection.labels import WORDS
from tonemeter.files.formats import corpora
from tonemeter.files.formats.delimited import read_delimited
from tonemeter.files.formats.json_rows import read_json, read_json_lines
from tonemeter.files.formats.lines import FASTTEXT_LABEL, read_fasttext, read_lines
from tonemeter.files.formats.parquet import read_parquet
from tonemeter.files.formats.spreadsheet import read_spreadsheet
from tonemeter.files.formats.text import NOT_TEXT, TextFile
from tonemeter.files.options import ReadOptions
from tonemeter.files.parts import join, with_partitions
from tonemeter.files.table import Chunk, Table, labelled_table

STANDARD_INPUT = "-"
_JSON_START = re.compile(r'(\[\s*)?\{\s*"|\[\s*"')
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".gz")
# Hidden files, Excel's locks, and what Spark, macOS and Windows leave beside data.
_NOT_DATA = re.compile(
    r"(\.|~\$|_(SUCCESS|started_|committed_)).*|_(common_|spark_)?metadata|_temporary|_delta_log"
    r"|__MACOSX|Thumbs\.db|desktop\.ini"
)
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_table(source: str, options: ReadOptions) -> Iterator[Table]:
    """Open a file, a folder, a pipe, `-` or `nltk:NAME`."""
    with ExitStack() as stack:
        path, is_input = Path(source), source == STANDARD_INPUT
        if is_input or path.is_fifo() or path.is_char_device():  # formats are read more than once
            stream = sys.stdin.buffer if is_input else stack.enter_context(path.open("rb"))
            path = Path(stack.enter_context(TemporaryDirectory()), path.name)
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        if source.startswith(corpora.PREFIX):
            yield _named(source, lambda: corpora.read_corpus(source.removeprefix(corpora.PREFIX)))
        else:
            read = _read_folder if path.is_dir() else _read_file
            yield _named(source, partial(read, path, options))


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put a source's name before any error in reading it."""
    try:
        yield
    except (DataError, pa.ArrowException, RecursionError) as error:
        name = "Standard input" if source == STANDARD_INPUT else source
        cause = "It is too deeply nested." if isinstance(error, RecursionError) else error
        kind = type(error) if isinstance(error, DataError) else DataError
        raise kind(f"{name}: {cause}") from None


def _named(source: str, read: Callable[[], Table]) -> Table:
    with naming(source):
        table = read()

    def chunks() -> Iterator[Chunk]:
        with naming(source):
            yield from table.chunks()

    return replace(table, chunks=chunks)


def _read_file(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as binary:
        start = binary.read(4)
    if start == b"PAR1":
        return read_parquet(path)
    if start in _SPREADSHEETS:
        return read_spreadsheet(path, options)
    file = TextFile.at(path, options.encoding)
    table = _read_text(file, options)
    return replace(table, notes=[file.encoding, *table.notes])


def _read_text(file: TextFile, options: ReadOptions) -> Table:
    name = Path(file.path.name.lower().removesuffix(".gz"))
    with file.open(newline=None) as text:
        head = list(islice(filter(str.strip, text), 2))
    if not head:
        raise DataError("It is empty.")
    if "\0" in head[0][:2]:
        raise DataError(NOT_TEXT)
    start = "".join(head).lstrip()
    is_lines = name.suffix in (".jsonl", ".ndjson") and not start.startswith("[")
    if is_lines or (_is_object(head[0]) and len(head) > 1):
        return read_json_lines(file, options)
    if name.suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(start):
        return read_json(file, options)
    if all(map(FASTTEXT_LABEL.search, head)) and name.suffix != ".csv":
        return read_fasttext(file)
    is_declared, label = name.suffix in (".csv", ".tsv", ".tab"), _class_of(name)
    if label and not is_declared:
        return read_lines(file, label)
    return read_delimited(file, options, is_declared) or read_lines(file)


def _is_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _class_of(name: Path) -> str | None:
    """The class that a name such as `reviews.pos` or `negative.txt` gives."""
    return next((WORDS[part] for part in name.name.lower().split(".") if part in WORDS), None)


def _files(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return [p for p in found if not any(map(_NOT_DATA.fullmatch, p.relative_to(folder).parts))]


def _read_folder(folder: Path, options: ReadOptions) -> Table:
    entries = sorted(folder.glob("[!.]*"))
    classes = [entry for entry in entries if entry.is_dir() and entry.name.lower() in WORDS]
    if not classes:
        return _read_parts(folder, options)
    texts, labels = [], []
    for path, label in ((p, WORDS[c.name.lower()]) for c in classes for p in _files(c)):
        if path.suffix.lower() in _TABLE_SUFFIXES:
            raise DataError(
                f"A class's folder holds one text in each file, and {path.name} is a table."
            )
        with (
            naming(str(path.relative_to(folder))),
            TextFile.at(path, options.encoding).open(None) as text,
        ):
            texts.append(text.read().rstrip("\n"))
            labels.append(label)
    others = [f"{entry.name} passed over" for entry in entries if entry not in classes]
    return labelled_table(texts, labels, ["a folder for each class, a file for each text", *others])


def _read_parts(folder: Path, options: ReadOptions) -> Table:
    parts = {}
    for path in _files(folder):
        name = path.relative_to(folder)
        table = _named(str(name), partial(_read_file, path, options))
        parts[str(name)] = with_partitions(table, name)
    if not parts:
        raise DataError("It holds no files.")
    return join(parts)
