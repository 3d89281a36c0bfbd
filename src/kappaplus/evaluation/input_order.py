"""Putting the lines of a file of predictions back in the order of the input.

A stream gives the rows that share a time in an order of its own. Whoever sets the predictions
beside the input needs them as they came.
"""

from collections.abc import Sequence


class InputOrder:
    """Holds each line back until those of all earlier rows have come."""

    def __init__(self, held: Sequence[tuple[int, str]] = ()) -> None:
        self._held = dict(held)

    def due(self, rows: Sequence[int], lines: Sequence[str], total: int) -> list[str]:
        """Take in lines and the input's row of each, from 1. Returns those that can be written.

        ``total`` is the number of lines so far, these included.
        """
        self._held.update(zip(rows, lines, strict=True))
        first = stop = total - len(self._held) + 1
        while stop in self._held:
            stop += 1
        return [self._held.pop(row) for row in range(first, stop)]

    def held(self) -> list[tuple[int, str]]:
        return sorted(self._held.items())

    def rest(self) -> list[str]:
        """The lines still held, where a run ends among the rows of one time."""
        return [line for _, line in self.held()]
