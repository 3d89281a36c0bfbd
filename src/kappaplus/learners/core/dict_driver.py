"""The compiled side of `predict_one` and `learn_one`: reads a dict, and plays it to the drivers."""

import math
from typing import Any

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.limits import MAX_CLASSES
from kappaplus.compiled import State, inline, lean_kernel, python_kernel, sized
from kappaplus.compiled.objects import is_none, is_same, item, lookup, next_entry, number
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.batch import ARRIVAL
from kappaplus.learners.core.driver import Driver, observe, reveal
from kappaplus.learners.core.turns import Turns

UNTIDY = -2  # the dict holds something that Python has to look at first
SPARE_TICKET = 0  # for rows that do not wait for their labels

# The feature of each column; for each nominal one, the code of each value; each feature's column;
# each class's code.
Lookups = list[Any]
NAMES, CODES, COLUMNS, LABELS = range(4)


class DictDriver(State):
    drivers: list[Driver]  # one for each shard of the model
    tally: Floats = sized(1 << MAX_CLASSES.bit_length())  # their votes, added up
    turns: Turns
    direct: bool  # whether `try_predict` and `try_learn` may work, with no Python around them
    width: int
    dicts_read: int
    given_in: Ints = sized("width")  # for each column, the latest dict that held it
    entries: FloatMatrix = sized("width", 2)  # a row as the (column, value) that it holds

    @inline
    def put(self, column: int, value: float) -> None:
        self.given_in[column] = self.dicts_read
        for index in range(len(self.drivers)):
            self.drivers[index].row.put(column, value)

    @inline
    def clear_the_rest(self) -> None:
        """Mark as missing every column that the latest dict did not hold."""
        for column in range(len(self.given_in)):
            if self.given_in[column] != self.dicts_read:
                self.put(column, math.nan)

    @inline
    def present(self, label: int, entity: int, ticket: int) -> None:
        for index in range(len(self.drivers)):
            driver = self.drivers[index]
            if entity != driver.row.entity or ticket != driver.row.ticket:
                driver.row.stamp += 1  # another row, even if its values are the same
            driver.present(label, entity, ticket)

    def vote(self) -> int:
        """Fills the tally, and returns the class with the most votes."""
        tally = self.tally[: self.drivers[0].class_capacity]
        fill(tally, 0.0)
        for index in range(len(self.drivers)):
            driver = self.drivers[index]
            votes = driver.model.vote(driver.row)
            for label in range(driver.row.classes):
                tally[label] += votes[label]
        return argmax(tally)

    @inline
    def predict(self, voting: bool) -> int:
        first = self.drivers[0]
        if len(self.drivers) > 1 or (voting and first.predicts_by_vote):
            return self.vote()
        if voting:
            self.vote()
        return first.model.predict(first.row)


@lean_kernel
@inline
def read(self: DictDriver, x: dict[Any, Any], lookups: Lookups, whole: bool) -> bool:
    """Put a dict in the models' rows, unless it is untidy. With ``whole``, so is a new key."""
    row, names, column, taken = self.drivers[0].row, item(lookups, NAMES), 0, 0
    self.dicts_read += 1
    found, cursor, name, given = next_entry(x, 0)
    while found:
        # Keys mostly come in the order of the columns, which saves looking them up.
        if not (column < len(row.values) and is_same(name, item(names, column))):
            place = lookup(item(lookups, COLUMNS), name)
            column = len(row.values) if is_none(place) else int(number(place))
        if column < len(row.values) and not is_none(given):
            if row.is_nominal[column]:
                given = lookup(item(item(lookups, CODES), column), given)
            value = number(given)
            if math.isinf(value):
                return False
            self.put(column, value)
            taken += 1
        elif whole and not is_none(given):
            return False
        column += 1
        found, cursor, name, given = next_entry(x, cursor)
    if taken < len(row.values):
        self.clear_the_rest()
    return True


@lean_kernel
@inline
def observe_all(self: DictDriver) -> None:
    for index in range(len(self.drivers)):
        observe(self.drivers[index], self.drivers[index].model)


@lean_kernel
@inline
def reveal_to_all(self: DictDriver, entity: int, ticket: int, label: int, weight: float) -> None:
    self.present(label, entity, ticket)
    for index in range(len(self.drivers)):
        reveal(self.drivers[index], self.drivers[index].model, label, weight)


@python_kernel
def predict_dict(
    self: DictDriver, x: dict[Any, Any], lookups: Lookups, entity: int, voting: bool
) -> int:
    """The label, or UNTIDY. With ``voting``, the votes are left in the tally."""
    if not read(self, x, lookups, False):
        return UNTIDY
    self.present(ARRIVAL, entity, SPARE_TICKET)
    return self.predict(voting)


@python_kernel
def learn_dict(
    self: DictDriver, x: dict[Any, Any], lookups: Lookups, entity: int, y: Any, w: Any
) -> bool:
    """A row arrives with its label. Returns whether it was tidy, and so was learned."""
    label, weight = number(lookup(item(lookups, LABELS), y)), number(w)
    if math.isinf(label) or not 0 <= weight < math.inf or not read(self, x, lookups, True):
        return False
    self.present(ARRIVAL, entity, SPARE_TICKET)
    observe_all(self)
    reveal_to_all(self, entity, SPARE_TICKET, int(label), weight)
    return True


@python_kernel
def try_predict(self: DictDriver, x: dict[Any, Any], lookups: Lookups) -> int:
    """`predict_dict` for a caller who has not taken the turn. UNTIDY also if it must."""
    if not (self.direct and self.turns.slip_in()):
        return UNTIDY
    label = predict_dict(self, x, lookups, 0, False)
    self.turns.leave()
    return label


@python_kernel
def try_learn(self: DictDriver, x: dict[Any, Any], lookups: Lookups, y: Any, w: Any) -> bool:
    if not (self.direct and self.turns.slip_in()):
        return False
    learned = learn_dict(self, x, lookups, 0, y, w)
    self.turns.leave()
    return learned


@python_kernel
def take_dict(self: DictDriver, x: dict[Any, Any], lookups: Lookups) -> int:
    """Read a row that will wait for its label. Returns how many `entries` it has, or UNTIDY."""
    if not read(self, x, lookups, True):
        return UNTIDY
    count = 0
    for column, value in enumerate(self.drivers[0].row.values):
        if not math.isnan(value):
            self.entries[count, 0], self.entries[count, 1] = column, value
            count += 1
    return count


@python_kernel
def arrive(self: DictDriver, entity: int, ticket: int) -> int:
    """Predict the row that was taken, and have the models keep what they knew, under its ticket."""
    self.present(ARRIVAL, entity, ticket)
    label = self.predict(True)
    observe_all(self)
    return label


@python_kernel
def learn_entries(
    self: DictDriver, count: int, entity: int, ticket: int, label: int, weight: float
) -> None:
    """Reveal the label of a row that waited, whose values are the first ``count`` `entries`."""
    self.dicts_read += 1
    for entry in range(count):
        self.put(int(self.entries[entry, 0]), self.entries[entry, 1])
    self.clear_the_rest()
    reveal_to_all(self, entity, ticket, label, weight)
