"""Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from tonemeter.files.table import BATCH_CHARACTERS, BATCH_ROWS, Chunk, Table, distinct


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    metadata, stored = pq.read_metadata(path), pq.read_schema(path)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    rows = max(1, min(BATCH_ROWS, BATCH_CHARACTERS * metadata.num_rows // (size + 1)))
    schema = pa.schema(map(pa.Field.with_name, stored, distinct(stored.names)), stored.metadata)

    def chunks() -> Iterator[Chunk]:
        first = 1
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(rows, use_threads=False):
                lines = range(first, first + len(batch))
                yield Chunk(pa.record_batch(batch.columns, schema), lines)
                first += len(batch)

    names = _class_names((stored.metadata or {}).get(b"huggingface", b"{}"))
    return Table(schema, chunks, ["Parquet"], size=metadata.num_rows, class_names=names)


def _class_names(metadata: bytes) -> dict[str, list[str]]:
    """What Hugging Face's `datasets` says that each column's numbers stand for."""
    try:
        features: Any = msgspec.json.decode(metadata)["info"]["features"]
        kinds = {name: kind for name, kind in features.items() if isinstance(kind, dict)}
        return {n: list(k["names"]) for n, k in kinds.items() if k.get("_type") == "ClassLabel"}
    except (msgspec.DecodeError, KeyError, TypeError, AttributeError):
        return {}
