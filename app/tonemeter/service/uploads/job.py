"""The process that works on one uploaded file, in that file's folder.

A reader can hold the GIL for seconds, and a small file can unpack to a vast one, so this is kept
apart from the server. It takes a pickled `Job` and model, and writes a line of JSON for each event.
"""

import gzip
import pickle
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import msgspec

from tonemeter import limits
from tonemeter.errors import AmbiguousSheetError, DataError, TonemeterError
from tonemeter.files.options import ReadOptions
from tonemeter.files.rows import Rows, open_rows
from tonemeter.files.table import Chunk
from tonemeter.service.uploads.shapes import Columns, Event, Job, Summarized

if TYPE_CHECKING:
    from tonemeter.model import Model

MAX_MEMORY_BYTES = 4 << 30
MENTIONS_KEPT = 200

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 4, 160
_DAMAGED = OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error
_TOO_LARGE = f"It is over {limits.MAX_UNPACKED_BYTES >> 20} MiB when unpacked."


def _tell(event: Event) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
    sys.stdout.flush()


def _packed_parts(path: Path) -> Iterator[Any]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.open, archive.infolist())
    else:
        with gzip.open(path) as stream:
            yield stream


def _check_unpacked(path: Path) -> None:
    """By unpacking it, as an archive's own account of its size may be false."""
    size = 0
    with suppress(*_DAMAGED):  # the reader will say
        for part in _packed_parts(path):
            while block := part.read(1 << 20):
                if (size := size + len(block)) > limits.MAX_UNPACKED_BYTES:
                    raise DataError(_TOO_LARGE)


def _within_limits(rows: Rows, most: int) -> Rows:
    seen = size = 0

    def watch(chunk: Chunk) -> None:
        nonlocal seen, size
        _tell(Event(rows=seen, of=rows.table.size))
        seen, size = seen + len(chunk.rows), size + chunk.rows.nbytes
        if size > limits.MAX_UNPACKED_BYTES:
            raise DataError(_TOO_LARGE)
        if max(seen, rows.table.size or 0) > most:
            raise DataError(f"It has over {most:,} rows. Use the command line, which has no limit.")

    return rows.watched(watch)


def _preview(value: Any) -> str:
    text = "" if value is None else str(value)
    return text[:_PREVIEW_CHARACTERS] + "…" * (len(text) > _PREVIEW_CHARACTERS)


def _inspect(name: str, reading: ReadOptions) -> Event:
    """Of several sheets that could be the table, it shows the first."""
    try:
        with open_rows([name], reading) as rows:
            return Event(columns=_columns(rows))
    except AmbiguousSheetError:
        return _inspect(name, replace(reading, sheet="1"))


def _columns(rows: Rows) -> Columns:
    table, text_column = rows.table, None
    with suppress(DataError):
        [text_column, *_] = rows.text_columns
    fields = rows.sample.of_each_row.items()
    cells = {name: list(map(_preview, values[:_PREVIEW_ROWS])) for name, values in fields}
    return Columns(cells, text_column, table.notes, table.sheet, list(table.sheets))


def _summarize(job: Job, rows: Rows, model: "Model") -> Event:
    from tonemeter.summary import Summarizer, page

    summarizer = Summarizer(model, rows, job.by, job.targets, MENTIONS_KEPT)
    summary = summarizer.run()
    pages = page.fragment(summary), page.report(summary, [job.name])
    plain, mentions = msgspec.to_builtins([summary, summarizer.mentions()])
    return Event(result=Summarized(plain, *pages, mentions))


def _score(job: Job, rows: Rows, model: "Model") -> Event:
    from tonemeter.files.output.scoring import Scorer, score_rows

    score = partial(model.predict_columns, aspects=model.gives_aspects, targets=job.targets)
    score_rows(rows, Path(job.output), Scorer(score, 1))
    return Event()


def run(job: Job, stream: BinaryIO) -> Event:
    _check_unpacked(Path(job.name))
    if job.task == "inspect":
        return _inspect(job.name, job.reading)
    model: Model = pickle.load(stream)
    with open_rows([job.name], job.reading.for_model(model.card)) as found:
        rows = _within_limits(
            found.in_batches(200) if model.is_slow else found,
            limits.MAX_SLOW_UPLOAD_ROWS if model.is_slow else limits.MAX_UPLOAD_ROWS,
        )
        return (_summarize if job.task == "summarize" else _score)(job, rows, model)


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    try:
        _tell(run(pickle.load(sys.stdin.buffer), sys.stdin.buffer))
    except TonemeterError as error:
        _tell(Event(error=str(error)))


if __name__ == "__main__":
    main()
