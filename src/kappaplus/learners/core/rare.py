"""Counts of nominal values in columns that have too many to count them all in every record."""

import numpy as np

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, sized

START, LENGTH, _USED = range(3)
CODE_BITS = 20  # a key is attribute << CODE_BITS | code
ENTRY_BYTES = 16
_EMPTY = 0
_GOLDEN = 0x9E3779B9  # 2**32 / the golden ratio, which spreads consecutive codes evenly


class RareCounts(State, dynamic=("count", "add")):
    """A hash table for each record of a `Bayes`, so that memory follows the values that it met.

    The tables lie one after another. A full one moves to the end, and `pack` closes the gaps.
    """

    records: int
    tables: IntMatrix = sized("records", 3)
    capacity: int
    end: int
    keys: Ints = sized("capacity")
    weights: Floats = sized("capacity")

    @inline
    def entry(self, record: int, key: int) -> int:
        """Where the key is, or else the empty entry where it belongs."""
        start, length = self.tables[record, START], self.tables[record, LENGTH]
        place = (key * _GOLDEN & 0xFFFFFFFF) * length >> 32
        while self.keys[start + place] != key and self.keys[start + place] != _EMPTY:
            place = (place + 1) & (length - 1)
        return start + place

    def count(self, record: int, attribute: int, code: int) -> float:
        if record >= self.records or self.tables[record, LENGTH] == 0:
            return 0.0
        return self.weights[self.entry(record, attribute << CODE_BITS | code)]

    def add(self, record: int, attribute: int, code: int, weight: float) -> None:
        if record >= self.records:
            self.records = 2 * record
            self.grow()
        if self.count(record, attribute, code) == 0:
            self.tables[record, _USED] += 1
            if 4 * self.tables[record, _USED] > 3 * self.tables[record, LENGTH]:
                self.enlarge(record)
        key = attribute << CODE_BITS | code
        entry = self.entry(record, key)
        self.keys[entry] = key
        self.weights[entry] += weight

    @inline
    def enlarge(self, record: int) -> None:
        table = self.tables[record]
        length = max(2, 2 * table[LENGTH])
        if self.end + length > self.capacity:
            self.make_room(length)
        old_start, old_stop = table[START], table[START] + table[LENGTH]
        table[START], table[LENGTH] = self.end, length
        self.end += length
        for old in range(old_start, old_stop):
            if self.keys[old] != _EMPTY:
                entry = self.entry(record, self.keys[old])
                self.keys[entry], self.weights[entry] = self.keys[old], self.weights[old]

    @inline
    def release(self, record: int) -> None:
        if record < self.records:
            self.tables[record, LENGTH] = self.tables[record, _USED] = 0

    @interpreted
    def make_room(self, wanted: int) -> None:
        self.pack(2 * (int(self.tables[:, LENGTH].sum()) + wanted) + 256)

    def pack(self, capacity: int) -> None:
        """Move the tables to the front of new arrays, which are empty behind them."""
        starts, lengths = self.tables[:, START], self.tables[:, LENGTH]
        new_starts = np.cumsum(lengths) - lengths
        self.end, self.capacity = int(lengths.sum()), capacity
        entries = np.arange(self.end) + np.repeat(starts - new_starts, lengths)
        self.keys, self.weights = self.keys[entries], self.weights[entries]
        starts[:] = new_starts
        self.grow()

    def tables_of(self, records: Ints) -> IntMatrix:
        """With an empty table for a record that has never had one."""
        return np.vstack([self.tables, [[0, 0, 0]]])[np.minimum(records, self.records)]
