"""A stream held in memory, for work that passes over the same rows many times."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Times
from kappaplus.streams.exportable import ExportableStream
from kappaplus.streams.stream import Block, Schema, Stream


class MemoryStream(ExportableStream):
    """One block of rows. ``MemoryStream(schema, stream.rows[order])`` reorders them."""

    def __init__(
        self, schema: Schema, rows: Block, name: str = "data", notes: Sequence[str] = ()
    ) -> None:
        self.schema = schema
        self.rows = rows
        self.name = name
        self.length = len(rows)
        self._notes = list(notes)

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        return self.rows.split(size)

    def notes(self) -> list[str]:
        return list(self._notes)


def collect(stream: Stream) -> MemoryStream:
    """Read a whole stream. A feature that appears late is missing in the rows before it."""
    if isinstance(stream, MemoryStream):
        return stream
    blocks = list(stream.blocks())
    if not blocks:
        raise InputError(f"{stream.name} has no rows.")
    collected = MemoryStream(stream.schema, join(blocks), stream.name, stream.notes())
    collected.drifts, collected.drift_width = stream.drifts, stream.drift_width
    collected.files = stream.files
    return collected


def join(blocks: Sequence[Block]) -> Block:
    """One block, as wide as the widest."""
    width = max(block.x.shape[1] for block in blocks)
    blocks = [_widened(block, width) for block in blocks]
    present = [name for name, array in vars(blocks[0]).items() if array is not None]
    return Block(**{name: np.concatenate([getattr(b, name) for b in blocks]) for name in present})


def _widened(block: Block, width: int) -> Block:
    absent = width - block.x.shape[1]
    if not absent:
        return block
    return replace(block, x=np.pad(block.x, ((0, 0), (0, absent)), constant_values=np.nan))


def row_count(stream: Stream) -> int:
    """The stream's length, which may take a pass over it."""
    return sum(map(len, stream.blocks())) if stream.length is None else stream.length


def last_time(stream: Stream) -> tuple[float, int]:
    """The time of the last row and its remainder, which takes a pass over the stream."""
    (block,) = deque(stream.blocks(), maxlen=1)
    assert block.times is not None
    last = Times.of(block.times, block.time_remainders).last()
    return last.values.item(), last.remainders.item()
