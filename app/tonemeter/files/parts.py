"""Several files as one table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from tonemeter.errors import DataError
from tonemeter.files.cells import AS_JSON, json_cells, values_of
from tonemeter.files.table import Chunk, Table, chunk_of, text_schema


def with_partitions(table: Table, path: Path) -> Table:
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
        if part.class_names != first.class_names:
            raise DataError(f"{name} and {first_name} number their classes differently.")
    tables = parts.values()
    schema = pa.schema(
        _common([t.schema.field(name) for t in tables]) for name in first.schema.names
    )

    def column(rows: pa.RecordBatch, field: pa.Field) -> object:
        if field.metadata == AS_JSON:
            return json_cells(values_of(rows[field.name], rows.field(field.name)))
        return rows[field.name].cast(field.type)

    def chunks() -> Iterator[Chunk]:
        for chunk in (chunk for table in tables for chunk in table.chunks()):
            columns = [column(chunk.rows, field) for field in schema]
            yield chunk_of(schema, columns, chunk.lines)._replace(malformed=chunk.malformed)

    sizes = [table.size for table in tables if table.size is not None]
    notes = [
        f"{len(parts)} files",
        *dict.fromkeys(note for table in tables for note in table.notes),
    ]
    size = sum(sizes) if len(sizes) == len(parts) else None
    return replace(first, schema=schema, chunks=chunks, notes=notes, size=size)


def _common(fields: list[pa.Field]) -> pa.Field:
    """A field that can hold the values of all."""
    if all(field.metadata != AS_JSON for field in fields):
        with suppress(pa.ArrowException):
            schemas = [pa.schema([field]) for field in fields]
            return pa.unify_schemas(schemas, promote_options="permissive").field(0)
    return pa.field(fields[0].name, pa.string(), metadata=AS_JSON)
