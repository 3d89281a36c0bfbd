"""Writing a stream as CSV, ARFF or Parquet, so that another program can be given the same rows."""

import pickle
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from kappaplus.common.csv_text import csv_cell, numbered
from kappaplus.common.errors import InputError
from kappaplus.common.files import FileKind, PathName, check_writable, replacing
from kappaplus.streams.cells_out import CodeCells, lines, number_cells, time_columns
from kappaplus.streams.stream import Block, Schema, Stream

_ARFF_START = "% Written by kappaplus\n"
_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_BLOCK_CELLS = 1 << 17  # as Python strings, cells take ten times the memory
_STREAM = FileKind("copy of a stream")


def save_stream(stream: Stream, path: PathName) -> Path:
    """Write the features and then the label of every row, in the format that the name says."""
    path = Path(path).expanduser()
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot save as {path}: the name must end in {', '.join(_WRITERS)}.")
    if path.resolve() in map(Path.resolve, stream.files):
        raise InputError(f"Saving as {path} would overwrite the input. Choose another name.")
    if not stream.repeatable:  # its rows could not be had again after a late refusal
        check_writable(path, _STREAM)
    with replacing(path, _STREAM) as draft, TemporaryFile() as spool:
        # A header names every feature, value and class, and the last row may bring a new one.
        for block in stream.blocks(_BLOCK_CELLS // (len(stream.schema.features) + 1) + 1):
            pickle.dump(block, spool)
        with draft.open("wb") as file:
            write(stream, _replayed(spool, len(stream.schema.features)), file)
    return path


def _replayed(spool: IO[bytes], width: int) -> Iterator[Block]:
    spool.seek(0)
    with suppress(EOFError):
        while True:
            block = pickle.load(spool)
            absent = ((0, 0), (0, width - block.x.shape[1]))
            yield replace(block, x=np.pad(block.x, absent, constant_values=np.nan))


def _write_csv(stream: Stream, blocks: Iterator[Block], file: IO[bytes]) -> None:
    schema = stream.schema
    cells, entities = _cell_maker(schema, csv_cell), CodeCells(schema.entities)
    for index, block in enumerate(blocks):
        roles = time_columns(schema, block)
        if block.entities is not None:
            roles.append((schema.roles.get("entity", "entity"), entities(block.entities)))
        if block.weights is not None and "weight" in schema.roles:
            roles.append((schema.roles["weight"], number_cells(block.weights)))
        if index == 0:
            names = _names(schema, [name for name, _ in roles])
            file.write(lines([csv_cell(name)] for name in names))
        file.write(lines([*(column for _, column in roles), *cells(block)]))


def _write_arff(stream: Stream, blocks: Iterator[Block], file: IO[bytes]) -> None:
    """Entities and times are left out, since MOA would learn from them."""
    schema = stream.schema
    header = [f"{_ARFF_START}@relation {_arff_cell(stream.name)}\n"]
    declared = [*(feature.values for feature in schema.features), schema.classes]
    for name, values in zip(_names(schema), declared, strict=True):
        kind = "numeric" if values is None else "{" + ",".join(map(_arff_cell, values)) + "}"
        header.append(f"@attribute {_arff_cell(name)} {kind}")
    file.write("\n".join([*header, "\n@data\n"]).encode(errors="replace"))
    cells = _cell_maker(schema, _arff_cell)
    for block in blocks:
        columns = cells(block)
        if block.weights is not None:
            weighted = zip(columns[-1], number_cells(block.weights), strict=True)
            columns[-1] = [label if w == "1" else f"{label},{{{w}}}" for label, w in weighted]
        file.write(lines(columns))


def _write_parquet(stream: Stream, blocks: Iterator[Block], file: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def coded(codes: Any, values: Sequence[Hashable]) -> pa.Array:
        indices = pa.array(codes.astype(np.int32), mask=codes < 0)
        names = pa.array(["" if value is None else str(value) for value in values], pa.string())
        return pa.DictionaryArray.from_arrays(indices, names)

    schema, writer = stream.schema, None
    with ExitStack() as stack:
        for block in blocks:
            roles = [(n, pa.array(cells)) for n, cells in time_columns(schema, block)]
            if block.entities is not None:
                entities = coded(block.entities, schema.entities or []).dictionary_decode()
                roles.append((schema.roles.get("entity", "entity"), entities))
            if block.weights is not None and "weight" in schema.roles:
                roles.append((schema.roles["weight"], pa.array(block.weights)))
            arrays = [array for _, array in roles]
            for feature, x in zip(schema.features, block.x.T, strict=True):
                values = feature.values
                arrays.append(
                    pa.array(x, from_pandas=True) if values is None else coded(_codes(x), values)
                )
            arrays.append(coded(block.labels, schema.classes))
            table = pa.table(arrays, _names(schema, [name for name, _ in roles]))
            writer = writer or stack.enter_context(
                parquet.ParquetWriter(file, table.schema, write_page_checksum=True)
            )
            writer.write_table(table)


def _cell_maker(
    schema: Schema, spell: Callable[[Hashable], str]
) -> Callable[[Block], list[list[str]]]:
    """A function from a block to the cells of each feature, and then those of the label."""
    books = [None if f.values is None else CodeCells(f.values, spell) for f in schema.features]
    classes = CodeCells(schema.classes, spell)

    def cells(block: Block) -> list[list[str]]:
        features = zip(books, block.x.T, strict=True)
        columns = [
            book(_codes(x)) if book else number_cells(x, spell(None)) for book, x in features
        ]
        return [*columns, classes(block.labels)]

    return cells


def _codes(column: np.ndarray) -> np.ndarray:
    return np.nan_to_num(column, nan=-1).astype(np.int64)


def _names(schema: Schema, roles: Sequence[str] = ()) -> list[str]:
    return numbered([*roles, *(str(feature.name) for feature in schema.features), schema.target])


def _arff_cell(value: Hashable) -> str:
    if value is None:
        return "?"
    text = str(value)
    return text if re.fullmatch(r"[A-Za-z0-9_.-]+", text) else f"'{text.translate(_ARFF_ESCAPES)}'"


_WRITERS = {".csv": _write_csv, ".arff": _write_arff, ".parquet": _write_parquet}
