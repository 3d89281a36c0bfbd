"""The compiled side of `predict_one` and `learn_one`."""

import math
from typing import Any

from kappaplus.common.arrays import Floats
from kappaplus.common.limits import MAX_CLASSES
from kappaplus.compiled import State, inline, lean_kernel, python_kernel, sized
from kappaplus.compiled.objects import is_none, item, lookup, lookup_near, number
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.batch import ARRIVAL
from kappaplus.learners.core.driver import Driver, observe, reveal

UNTIDY = -2  # the dict holds something that Python has to look at first

Names = tuple[Any, ...]
Codes = tuple[dict[Any, float] | None, ...]  # for each nominal feature, the code of each value


class Inbox(State):
    drivers: list[Driver]
    tally: Floats = sized(1 << MAX_CLASSES.bit_length())

    @inline
    def put(self, column: int, value: float) -> None:
        for index in range(len(self.drivers)):
            self.drivers[index].row.put(column, value)

    def vote(self) -> Floats:
        tally = self.tally[: self.drivers[0].class_capacity]
        fill(tally, 0.0)
        for index in range(len(self.drivers)):
            driver = self.drivers[index]
            driver.present(ARRIVAL, 0, 0)
            votes = driver.model.vote(driver.row)
            for label in range(driver.row.classes):
                tally[label] += votes[label]
        return tally


@lean_kernel
@inline
def receive(inbox: Inbox, x: dict[Any, Any], names: Names, codes: Codes) -> int:
    """Put a dict in the models' rows. Returns how many values it took, or UNTIDY."""
    row, taken = inbox.drivers[0].row, 0
    for column in range(len(row.values)):
        given, value = lookup_near(x, item(names, column), column), math.nan
        if not is_none(given):
            value = number(lookup(item(codes, column), given) if row.is_nominal[column] else given)
            if math.isinf(value):
                return UNTIDY
            taken += 1
        inbox.put(column, value)
    return taken


@python_kernel
def predict_dict(inbox: Inbox, x: dict[Any, Any], names: Names, codes: Codes, voting: bool) -> int:
    """The label, or UNTIDY. With ``voting``, the votes are left in the tally."""
    if receive(inbox, x, names, codes) == UNTIDY:
        return UNTIDY
    if voting or len(inbox.drivers) > 1:
        return argmax(inbox.vote())
    driver = inbox.drivers[0]
    driver.present(ARRIVAL, 0, 0)
    return driver.model.predict(driver.row)


@python_kernel
def learn_dict(
    inbox: Inbox,
    x: dict[Any, Any],
    names: Names,
    codes: Codes,
    size: int,
    label: int,
    weight: float,
) -> bool:
    """Learns only if all ``size`` entries of the dict were taken, and returns whether it did."""
    if receive(inbox, x, names, codes) != size:
        return False
    for index in range(len(inbox.drivers)):
        driver = inbox.drivers[index]
        driver.present(ARRIVAL, 0, 0)
        observe(driver, driver.model)
        driver.present(label, 0, 0)
        reveal(driver, driver.model, label, weight)
    return True
