"""The labels revealed so far, which baselines and SWT read as `Row.past`."""

from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.learners.core.row import Row

_UNKNOWN = -1


class LabelHistory(State):
    """Each entity's latest labels. The majority so far stands in for those that it lacks."""

    latest: IntMatrix = sized("entities", "past", fill=_UNKNOWN)
    on_arrival: IntMatrix = sized("tickets", "past")
    counts: Ints = sized("classes")
    majority: int

    @inline
    def recall(self, row: Row) -> None:
        for lag in range(len(row.past)):
            if row.labelled:
                row.past[lag] = self.on_arrival[row.ticket, lag]
            else:
                label = self.latest[row.entity, lag]
                row.past[lag] = self.majority if label == _UNKNOWN else label

    @inline
    def observe(self, row: Row) -> None:
        for lag in range(len(row.past)):
            self.on_arrival[row.ticket, lag] = row.past[lag]

    @inline
    def reveal(self, entity: int, label: int) -> None:
        latest = self.latest[entity]
        if len(latest) == 0:
            return
        for lag in range(len(latest) - 1, 0, -1):
            latest[lag] = latest[lag - 1]
        latest[0] = label
        self.counts[label] += 1
        lead = self.counts[label] - self.counts[self.majority]
        if lead > 0 or (lead == 0 and label < self.majority):
            self.majority = label
