"""A stream's rows, kept in memory, since the test passes over them hundreds of times."""

from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.streams.memory import join
from kappaplus.streams.stream import Block, Stream

MAX_CELLS = 64_000_000  # half a gigabyte, and as much again for a shuffled copy
_BOOKKEEPING_CELLS = 10  # for each row: its label, weight, entity, ticket and events


class HeldRows:
    """Takes blocks until it has ``max_cells`` numbers or ``max_rows`` rows, and then no more."""

    def __init__(self, max_cells: int, max_rows: int | None = None) -> None:
        self.rows = 0
        self.capacity = max_rows or max_cells
        self.truncated = False
        self._max_cells = max_cells
        self._blocks: list[Block] = []

    def add(self, block: Block) -> None:
        if not self.rows:
            fitting = self._max_cells // (block.x.shape[1] + _BOOKKEEPING_CELLS)
            self.capacity = min(self.capacity, fitting)
        kept = block[: self.capacity - self.rows]
        self.truncated |= len(kept) < len(block)
        if len(kept):
            self._blocks.append(kept)
            self.rows += len(kept)

    def joined(self) -> Block:
        """There must be a row."""
        return join(self._blocks)


def all_rows(stream: Stream, progress: Progress | None = None) -> Block:
    """Refuses a stream that is too long to hold."""
    held = HeldRows(MAX_CELLS)
    for block in stream.blocks():
        held.add(block)
        if held.truncated or (stream.length or 0) > held.capacity:
            raise InputError(
                f"The alarm test holds its rows in memory, and takes at most {held.capacity:,} "
                f"as wide as these. Test the first of them with --limit {held.capacity}."
            )
        if progress:
            progress(stream.name, held.rows, stream.length)
    if not held.rows:
        raise InputError(f"{stream.name} has no rows.")
    return held.joined()
