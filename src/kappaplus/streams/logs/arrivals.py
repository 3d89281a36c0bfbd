"""Refusing a log in which the labels of only one class ever arrive."""

from collections.abc import Hashable, Sequence

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.streams.stream import NO_LABEL, Block

_LEAST_ROWS = 10  # passed over, below which a short log may be so by chance


class ArrivedClasses:
    """Over one pass. Only rows whose label arrives are scored, so these would be all one class."""

    def __init__(self) -> None:
        self._classes: set[int] = set()
        self._arrived = 0
        self._waiting = 0
        self._passed_over = 0  # rows with no label that come before one with a label

    def add(self, block: Block) -> None:
        if len(self._classes) > 1:
            return
        arrived = block.labels != NO_LABEL
        if block.label_times is not None:
            arrived &= ~np.isnan(block.label_times)
        places = np.flatnonzero(arrived)
        if len(places):
            self._classes.update(np.unique(block.labels[places]).tolist())
            self._passed_over = self._waiting + int(places[-1]) + 1 - len(places)
        self._arrived += len(places)
        self._waiting += len(block) - len(places)

    def check(self, name: str, classes: Sequence[Hashable], timed: bool) -> None:
        if len(self._classes) == 1 and self._passed_over >= _LEAST_ROWS:
            only = classes[next(iter(self._classes))]
            raise InputError(
                f"{name}: only the class {only} ever gets a label{' time' * timed} "
                f"({self._arrived:,} rows; {self._waiting:,} have none), so only rows of that "
                "class would be scored. If no word by some time means another class, score can "
                "assume it, as in --assume 0 --after 60d."
            )
