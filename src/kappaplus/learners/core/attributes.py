"""A row's values, sorted into numeric and nominal ones and padded for `lanes`."""

import numpy as np

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.compiled.lanes import (
    LANES,
    count,
    counting_from,
    first,
    gather,
    load,
    maximum,
    minimum,
    store,
    where,
)

UNSEEN = 0
LARGEST = 1e100  # numbers are clipped here, so that their squares stay finite


class Attributes(State, dynamic=("read",)):
    """Missing values and padding are 0, and are 0 in the masks."""

    stamp: int
    complete: bool

    numeric_count: int
    numeric_columns: Ints = sized("numeric")
    numbers: Floats = sized("numeric")
    numeric_present: Floats = sized("numeric")
    numeric_real: Floats = sized("numeric")  # the mask of a complete row

    nominal_count: int
    nominal_columns: Ints = sized("nominal")
    codes: Floats = sized("nominal")
    nominal_present: Floats = sized("nominal")
    nominal_real: Floats = sized("nominal")

    # Most nominal values are the first one (think of one-hot columns), so only the others are
    # listed. Each has a slot, under which models count it, from when it is first learned.
    listed: int
    listed_attributes: Ints = sized("nominal")
    listed_slots: Ints = sized("nominal")
    slots_used: int = 1
    widest: int = 16
    slots: IntMatrix = sized("nominal", "widest")

    def arrange(self, is_nominal: Ints) -> None:
        numeric, nominal = np.flatnonzero(is_nominal == 0), np.flatnonzero(is_nominal)
        self.numeric_count, self.nominal_count = len(numeric), len(nominal)
        self.numeric_columns[: len(numeric)], self.numeric_real[: len(numeric)] = numeric, 1
        self.nominal_columns[: len(nominal)], self.nominal_real[: len(nominal)] = nominal, 1

    def read(self, values: Floats, stamp: int) -> None:
        known = self.listed = 0
        for start in range(0, len(self.numbers), LANES):
            x = gather(values, self.numeric_columns, start)
            here = (x == x) & (load(self.numeric_real, start) > 0)
            store(self.numbers, start, where(here, minimum(maximum(x, -LARGEST), LARGEST), 0))
            store(self.numeric_present, start, where(here, 1, 0))
            known += count(here)
        for start in range(0, len(self.codes), LANES):
            x = gather(values, self.nominal_columns, start)
            here = (x == x) & (load(self.nominal_real, start) > 0)
            store(self.codes, start, where(here, x, 0))
            store(self.nominal_present, start, where(here, 1, 0))
            known += count(here)
            unlisted = here & (x > 0)
            for _ in range(count(unlisted)):
                lane = first(unlisted)
                self.list(start + lane)
                unlisted = unlisted & (counting_from(0) > lane)
        self.stamp, self.complete = stamp, known == len(values)

    @inline
    def list(self, attribute: int) -> None:
        self.listed_attributes[self.listed] = attribute
        self.listed_slots[self.listed] = self.slot(attribute, int(self.codes[attribute]))
        self.listed += 1

    def slot(self, attribute: int, code: int) -> int:
        return self.slots[attribute, code] if code < self.widest else UNSEEN

    def assign_slot(self, index: int) -> None:
        attribute = self.listed_attributes[index]
        code = int(self.codes[attribute])
        if code >= self.widest:
            self.widest = 2 * code
            self.grow()
        self.slots[attribute, code] = self.listed_slots[index] = self.slots_used
        self.slots_used += 1
