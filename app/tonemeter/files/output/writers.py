"""Writing scored rows. `encode` may run on any thread; `write` is called in order."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from tonemeter.files.cells import json_values_of, texts_of

_NUMBER = r"^[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?$"


class Writer(ABC):
    def __init__(self, path: Path, schema: pa.Schema, text_columns: Sequence[str]) -> None:
        self.guarded = 0  # cells that were given a leading apostrophe
        self._file, self._text_columns = path.open("wb"), text_columns
        self._begin(schema)

    @abstractmethod
    def _begin(self, schema: pa.Schema) -> None: ...

    def encode(self, rows: pa.RecordBatch) -> Any:
        return rows

    @abstractmethod
    def write(self, encoded: Any) -> None: ...

    def finish(self) -> None:
        """Called once all rows are written. `close` is called in any case."""
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class CSVWriter(Writer):
    separator = ","

    def _begin(self, schema: pa.Schema) -> None:
        names, guarded = _guard(pa.array(schema.names))
        quoted = ('"' + name.replace('"', '""') + '"' for name in names.to_pylist())
        self.write((f"{self.separator.join(quoted)}\n".encode(), guarded))

    def encode(self, rows: pa.RecordBatch) -> tuple[pa.Buffer, int]:
        from pyarrow import csv

        columns, guarded = [], 0
        for column, field in zip(rows.columns, rows.schema, strict=True):
            is_number = pa.types.is_floating(field.type) or pa.types.is_integer(field.type)
            cells, count = (column, 0) if is_number else _guard(texts_of(column, field))
            columns.append(cells)
            guarded += count
        sink = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=False, delimiter=self.separator)
        csv.write_csv(pa.record_batch(columns, rows.schema.names), sink, options)
        return sink.getvalue(), guarded

    def write(self, encoded: tuple[pa.Buffer, int]) -> None:
        self._file.write(encoded[0])
        self.guarded += encoded[1]


class TSVWriter(CSVWriter):
    separator = "\t"


def _guard(cells: pa.Array) -> tuple[pa.Array, int]:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    risky = pc.is_in(pc.utf8_slice_codeunits(cells, 0, 1), pa.array(list("=+-@\t\r")))
    if not risky.true_count:
        return cells, 0
    is_formula = pc.invert(pc.match_substring_regex(cells.filter(risky), _NUMBER))
    risky = pc.replace_with_mask(risky, risky, is_formula)
    return pc.binary_join_element_wise(pc.if_else(risky, "'", ""), cells, ""), risky.true_count


class JSONLinesWriter(Writer):
    def _begin(self, schema: pa.Schema) -> None:
        self._encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")

    def encode(self, rows: pa.RecordBatch) -> bytes:
        names = rows.schema.names
        cells = zip(*map(json_values_of, rows.columns, rows.schema), strict=True)
        return self._encoder.encode_lines([dict(zip(names, row, strict=True)) for row in cells])

    def write(self, encoded: bytes) -> None:
        self._file.write(encoded)


class ParquetWriter(Writer):
    """Rows are gathered into large groups, since the file's index stays in memory to the end."""

    GROUP_BYTES = 16 << 20

    def _begin(self, schema: pa.Schema) -> None:
        import pyarrow.parquet as pq

        # Free text gains nothing from a dictionary or from statistics, and both are slow.
        others = [field for field in schema if field.name not in self._text_columns]
        self._parquet = pq.ParquetWriter(
            self._file,
            schema,
            use_dictionary=[field.name for field in others if not pa.types.is_floating(field.type)],
            write_statistics=[field.name for field in others],
        )
        self._group: list[pa.RecordBatch] = []

    def write(self, encoded: pa.RecordBatch) -> None:
        self._group.append(encoded)
        if sum(rows.nbytes for rows in self._group) >= self.GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._group:
            self._parquet.write_table(pa.Table.from_batches(self._group))
            self._group.clear()

    def finish(self) -> None:
        self._flush()

    def close(self) -> None:
        with self._file:
            self._parquet.close()
