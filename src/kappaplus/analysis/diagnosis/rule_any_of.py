"""Finds a label that is the OR, or the AND, of conditions on several columns."""

from collections.abc import Iterator

import numpy as np

from kappaplus.analysis.diagnosis.rule_kinds import AnyOf, Condition
from kappaplus.analysis.diagnosis.steps import roundest
from kappaplus.common.arrays import FloatMatrix, Floats, Ints

MAX_CONDITIONS = 8
_FEWEST_ROWS = 3  # that a condition must add


def any_of_rules(x: FloatMatrix, labels: Ints, among: Ints, nominal: np.ndarray) -> Iterator[AnyOf]:
    """For each of two classes, add the condition that takes in most of its remaining rows and few
    of the other's, until none is left (sequential covering). It tries the columns ``among``."""
    classes = np.unique(labels).tolist()
    if len(classes) != 2:
        return
    search = _ConditionSearch(x[:, among], nominal[among])
    for otherwise, label in (classes, classes[::-1]):
        wanted = labels == label
        weights = np.where(wanted, 1.0, -4 * max(1.0, wanted.sum() / (~wanted).sum()))
        conditions: list[Condition] = []
        while len(conditions) < MAX_CONDITIONS:
            gain, condition = search.best(weights)
            left = (weights > 0).sum()
            if condition is None or gain < max(
                _FEWEST_ROWS, left / 2 / MAX_CONDITIONS, wanted.sum() / 200
            ):
                break
            condition = condition._replace(column=int(among[condition.column]))
            conditions.append(condition)
            weights[condition.holds(x[:, condition.column])] = 0
        columns = tuple(sorted({condition.column for condition in conditions}))
        if len(columns) > 1:
            yield AnyOf(columns, tuple(sorted(conditions)), (otherwise, label))


class _ConditionSearch:
    def __init__(self, x: FloatMatrix, nominal: np.ndarray) -> None:
        self._order = np.argsort(x.T, axis=1)  # missing values come last
        self._sorted = np.take_along_axis(x.T, self._order, axis=1)
        # A group is the rows that share a column's value. Groups are listed column by column.
        known = ~np.isnan(self._sorted)
        first = np.diff(self._sorted, axis=1, prepend=np.nan) != 0
        self._firsts = np.flatnonzero(first)
        self._columns = self._firsts // len(x)
        self._known = known.ravel()[self._firsts]
        self._values = self._sorted.ravel()[self._firsts]
        self._starts = np.searchsorted(self._columns, np.arange(x.shape[1]))
        # A flag reads better as "is 1" than as "is above 0.5".
        self._discrete = (nominal | ((first & known).sum(axis=1) <= 2))[self._columns]
        self._has_next = np.append(self._known[1:] & (np.diff(self._columns) == 0), False)

    def best(self, weights: Floats) -> tuple[float, Condition | None]:
        """The condition whose rows have the greatest weight, and that weight."""
        groups = np.add.reduceat(weights[self._order].ravel(), self._firsts) * self._known
        totals = np.add.reduceat(groups, self._starts)
        at_most = groups.cumsum() - (totals.cumsum() - totals)[self._columns]
        can_cut = self._has_next & ~self._discrete
        gains = {
            "is": groups * self._discrete,
            "is at most": at_most * can_cut,
            "is above": (totals[self._columns] - at_most) * can_cut,
        }
        relation = max(gains, key=lambda name: gains[name].max())
        group = int(gains[relation].argmax())
        if gains[relation][group] <= 0:
            return 0.0, None
        value = float(self._values[group])
        if relation != "is":
            value = roundest(value, self._values[group + 1])
        return float(gains[relation][group]), Condition(int(self._columns[group]), relation, value)
