"""Putting the lines of a file of predictions back in the order of the input.

A stream gives the rows that share a time in an order of its own. Whoever sets the predictions
beside the input needs them as they came.
"""

from collections.abc import Sequence


class InputOrder:
    """Holds each line back until those of all earlier rows have come."""

    def __init__(self, written: int = 0, held: Sequence[tuple[int, str]] = ()) -> None:
        self._written, self._held = written, dict(held)

    def due(self, rows: Sequence[int], lines: Sequence[str]) -> list[str]:
        """Take in lines and the input's row of each, from 1. Returns those that can be written."""
        self._held.update(zip(rows, lines, strict=True))
        first = self._written + 1
        while self._written + 1 in self._held:
            self._written += 1
        return [self._held.pop(row) for row in range(first, self._written + 1)]

    def rest(self) -> list[str]:
        """The lines still held, where a run ends among the rows of one time."""
        return [line for _, line in sorted(self._held.items())]

    def state(self) -> tuple[int, list[tuple[int, str]]]:
        """As JSON, the arguments that make such an object again."""
        return self._written, list(self._held.items())
