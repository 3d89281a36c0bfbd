"""A row's values, sorted into numeric and nominal ones and padded for `lanes`."""

import numpy as np

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import (
    LANES,
    bits,
    count,
    gather,
    load,
    lowest_bit,
    maximum,
    minimum,
    store,
    where,
)

UNSEEN = 0
LARGEST = 1e100  # numbers are clipped here, so that their squares stay finite
_BATCH = 7 * LANES  # attributes whose flags fit in one positive integer


class Attributes(State, dynamic=("read", "assign_slots")):
    """A missing value and padding are stored as 0, and are 0 in the ``present`` masks."""

    stamp: int = scratch()
    complete: bool = scratch()

    numeric_count: int = scratch()
    numeric_columns: Ints = scratch("numeric")
    numbers: Floats = scratch("numeric")
    numeric_present: Floats = scratch("numeric")
    numeric_real: Floats = scratch("numeric")  # the mask of a complete row

    nominal_count: int = scratch()
    nominal_columns: Ints = scratch("nominal")
    codes: Floats = scratch("nominal")
    nominal_present: Floats = scratch("nominal")
    nominal_real: Floats = scratch("nominal")

    # Most nominal values are the first one (think of one-hot columns), so only the others are
    # listed. Each has a slot, under which models count it, from when it is first learned.
    listed: int = scratch()
    listed_attributes: Ints = scratch("nominal")
    listed_slots: Ints = scratch("nominal")
    lacks_slots: bool = scratch()
    slots_used: int = 1
    widest: int = 32
    slots: IntMatrix = sized("nominal", "widest")

    # A column can have thousands of values, of which a model meets few. So those from code
    # ``widest`` on are called rare, and get no slot: see `RareCounts`.
    rare: int = scratch()
    rare_attributes: Ints = scratch("nominal")

    def arrange(self, is_nominal: Ints) -> None:
        numeric, nominal = np.flatnonzero(is_nominal == 0), np.flatnonzero(is_nominal)
        self.numeric_count, self.nominal_count = len(numeric), len(nominal)
        self.numeric_columns[: len(numeric)], self.numeric_real[: len(numeric)] = numeric, 1
        self.nominal_columns[: len(nominal)], self.nominal_real[: len(nominal)] = nominal, 1

    def read(self, values: Floats, stamp: int) -> None:
        columns, real = self.numeric_columns, self.numeric_real
        numbers, present, known = self.numbers, self.numeric_present, 0
        for start in range(0, len(numbers), LANES):
            if columns[start + LANES - 1] == columns[start] + LANES - 1:
                x = load(values, columns[start])
            else:
                x = gather(values, columns, start)
            here = (x == x) & (load(real, start) > 0)
            store(numbers, start, where(here, minimum(maximum(x, -LARGEST), LARGEST), 0))
            store(present, start, where(here, 1, 0))
            known += count(here)
        self.listed = self.rare = 0
        self.lacks_slots = False
        for first in range(0, len(self.codes), _BATCH):
            known += self.read_codes(values, first)
        self.stamp, self.complete = stamp, known == len(values)

    @inline
    def read_codes(self, values: Floats, first: int) -> int:
        """Read and list a batch of nominal attributes. Returns how many are not missing."""
        columns, real = self.nominal_columns, self.nominal_real
        codes, present, known, to_list = self.codes, self.nominal_present, 0, 0
        for start in range(first, min(first + _BATCH, len(codes)), LANES):
            x = gather(values, columns, start)
            here = (x == x) & (load(real, start) > 0)
            store(codes, start, where(here, x, 0))
            store(present, start, where(here, 1, 0))
            known += count(here)
            to_list |= bits(here & (x > 0)) << (start - first)

        attributes, slots, slot_of = self.listed_attributes, self.listed_slots, self.slots
        listed, lacks_slots = self.listed, self.lacks_slots
        while to_list:
            attribute = first + lowest_bit(to_list)
            to_list &= to_list - 1
            code = int(codes[attribute])
            if code < slot_of.shape[1]:
                attributes[listed], slots[listed] = attribute, slot_of[attribute, code]
                lacks_slots |= slots[listed] == UNSEEN
                listed += 1
            else:
                self.rare_attributes[self.rare] = attribute
                self.rare += 1
        self.listed, self.lacks_slots = listed, lacks_slots
        return known

    def assign_slots(self) -> None:
        """Give a slot to each listed value that has none yet."""
        for index in range(self.listed):
            if self.listed_slots[index] == UNSEEN:
                attribute = self.listed_attributes[index]
                self.slots[attribute, int(self.codes[attribute])] = self.slots_used
                self.listed_slots[index] = self.slots_used
                self.slots_used += 1
        self.lacks_slots = False
