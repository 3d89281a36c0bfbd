"""The rows that wait for their labels."""

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.learners.batch import ARRIVAL
from kappaplus.storage.migration import Saved
from kappaplus.streams.clock import Times
from kappaplus.streams.stream import NO_LABEL


class WaitingRows(State, version=2):
    """A heap of tickets, the first being the row whose label is due first; ties go by row."""

    capacity: int
    arrived: int  # rows so far
    waiting: int
    issued: int  # tickets ever made
    heap: Ints = sized("capacity")
    due: Floats = sized("capacity")  # beside the heap, so that sifting seldom looks elsewhere
    free: Ints = sized("capacity")  # a stack of the issued tickets that no row holds

    # By ticket.
    row: Ints = sized("capacity")
    label: Ints = sized("capacity")
    remainder: Ints = sized("capacity")  # of the time at which the label is due

    def upgrade(self, saved: Saved, version: int) -> None:
        saved["remainder"] = np.zeros_like(saved["row"])

    def events(
        self, labels: Ints, arrives: Times, due: Times, earlier: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """Let rows arrive, each after the labels that are due by then.

        ``earlier`` gives for each row the number of rows whose labels it may see at all.
        Returns the ``rows``, ``labels`` and ``tickets`` of a `Batch`.
        """
        most_rows = self.waiting + len(labels)
        if most_rows > self.capacity:
            self.capacity = most_rows + self.waiting
            self.grow()
        rows, revealed = np.empty((2, most_rows + len(labels)), np.int64)
        tickets = np.empty(most_rows, np.int64)
        events, batch_rows = _interleave(
            self, labels, *arrives, *due, earlier, rows, revealed, tickets
        )
        return rows[:events], revealed[:events], tickets[:batch_rows]

    @inline
    def precedes(self, place: int, other: int) -> bool:
        if self.due[place] != self.due[other]:
            return self.due[place] < self.due[other]
        ticket, rival = self.heap[place], self.heap[other]
        if self.remainder[ticket] != self.remainder[rival]:
            return self.remainder[ticket] < self.remainder[rival]
        return self.row[ticket] < self.row[rival]

    @inline
    def is_due(self, place: int, time: float, remainder: int) -> bool:
        if self.due[place] != time:
            return self.due[place] < time
        return self.remainder[self.heap[place]] <= remainder

    @inline
    def move(self, place: int, to: int) -> None:
        self.heap[to], self.due[to] = self.heap[place], self.due[place]

    @inline
    def push(self, ticket: int, due: float, remainder: int) -> None:
        self.remainder[ticket] = remainder
        place = self.waiting
        self.waiting += 1
        # The newest row loses every tie.
        while place > 0 and not self.is_due((place - 1) >> 1, due, remainder):
            self.move((place - 1) >> 1, place)
            place = (place - 1) >> 1
        self.heap[place], self.due[place] = ticket, due

    @inline
    def pop(self) -> int:
        """Take out the first ticket and free it."""
        first = self.heap[0]
        self.free[self.issued - self.waiting] = first
        self.waiting -= 1
        last, place, child = self.waiting, 0, 1
        while child < last:
            child += self.precedes(child + 1, child)  # at worst, child + 1 is the last
            if child == last or self.precedes(last, child):
                break
            self.move(child, place)
            place, child = child, 2 * child + 1
        self.move(last, place)
        return first

    def next_ticket(self) -> int:
        """The top of the free stack. It is taken only if it is then pushed."""
        if self.issued == self.waiting:
            self.free[0] = self.issued
            self.issued += 1
        return self.free[self.issued - self.waiting - 1]


@kernel
def _interleave(
    self: WaitingRows,
    labels: Ints,
    clock: Floats,
    clock_remainders: Ints,
    due: Floats,
    due_remainders: Ints,
    earlier: Ints,
    rows: Ints,
    revealed: Ints,
    tickets: Ints,
) -> tuple[int, int]:
    events, batch_rows = 0, len(labels)
    for arrival in range(len(labels)):
        while (
            self.waiting > 0
            and self.is_due(0, clock[arrival], clock_remainders[arrival])
            and self.row[self.heap[0]] < earlier[arrival]
        ):
            ticket = self.pop()
            row = self.row[ticket] - self.arrived
            if row < 0:  # from an earlier batch, so it goes after the arrivals
                row = batch_rows
                tickets[row] = ticket
                batch_rows += 1
            rows[events], revealed[events] = row, self.label[ticket]
            events += 1
        ticket = self.next_ticket()
        tickets[arrival] = ticket
        rows[events], revealed[events] = arrival, ARRIVAL
        events += 1
        if labels[arrival] != NO_LABEL:
            self.row[ticket] = self.arrived + arrival
            self.label[ticket] = labels[arrival]
            self.push(ticket, due[arrival], due_remainders[arrival])
    self.arrived += len(labels)
    return events, batch_rows
