"""Parquet."""

from collections.abc import Iterator
from pathlib import Path

from tonemeter.files.table import BATCH_CHARACTERS, BATCH_ROWS, Chunk, Table


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    rows = max(1, min(BATCH_ROWS, BATCH_CHARACTERS * metadata.num_rows // (size + 1)))

    def chunks() -> Iterator[Chunk]:
        first = 1
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(rows, use_threads=False):
                yield Chunk(batch, range(first, first + len(batch)))
                first += len(batch)

    return Table(pq.read_schema(path), chunks, ["Parquet"], size=metadata.num_rows)
