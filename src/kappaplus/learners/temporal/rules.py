"""The expert for labels that are a rule on an input's trailing mean, or on an earlier value."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, interpreted, sized
from kappaplus.compiled.vectors import add_shares, argmax
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import clipped
from kappaplus.learners.temporal.expert import TINY, Expert, affordable
from kappaplus.learners.temporal.rule_search import (
    LONGEST_WINDOW,
    cut_gains,
    find_signals,
    memberships,
)
from kappaplus.learners.temporal.rule_signals import (
    CHANGE,
    DEVIATION,
    LAGGED,
    MEAN,
    RATIO,
    SMALLEST_MEAN,
    Signal,
)

_NONE = -1
_CUT_DEPTH = 2
_MAX_CUTS = 2**_CUT_DEPTH - 1
_CHANCE = 12  # the chi-squared that the best cut of noise seldom reaches
_COLUMNS_IN_A_SEARCH = 32
_SHORTEST_PAUSE, _LONGEST_PAUSE = 32, 8192  # labels between searches

# A rule's credit is the rows by which it leads No-Change.
_DISCREDITED, _PROVEN = -8, 64
_RECENT = 1 / 32  # the rate at which its recent errors fade


class RuleExpert(Expert):
    """Keeps a log of the latest rows, which it searches for a rule at growing intervals."""

    size: int
    arrived: int
    values: FloatMatrix = sized("size", "features", fill=math.nan)
    labels: Ints = sized("size")
    entities: Ints = sized("size")
    previous: Ints = sized("size")  # the number of the entity's row before
    latest: Ints = sized("entities", fill=_NONE)
    waiting: Ints = sized("tickets")

    studied: int  # labels since the start, or since a proven rule broke
    studied_from: int  # the number of the row at which that was
    next_search: int = _SHORTEST_PAUSE
    searches: int

    window: int  # 0 while there is no rule
    column: int
    form: int
    cuts: Floats = sized(_MAX_CUTS)
    counts: FloatMatrix = sized(_MAX_CUTS + 1, "classes")
    guess: int
    guesses: Ints = sized("tickets")
    credit: int
    mistakes: int  # since the last search
    usual_error: float
    recent_error: float

    def resize(self, sizes: Layout) -> None:
        if self.arrived == 0:
            self.size = max(self.size, affordable(2 * LONGEST_WINDOW, sizes))
        self._numeric = [i for i, feature in enumerate(sizes.features) if not feature.nominal]
        super().resize(sizes)

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        self.guess = _NONE
        if self.window > 0 and not math.isnan(row.values[self.column]):
            signal, side = self.signal(row), 0
            for cut in range(_MAX_CUTS):
                side += int(signal > self.cuts[cut])
            add_shares(advice[0], self.counts[side], 1.0)
            self.guess = argmax(advice[0])

    @inline
    def signal(self, row: Row) -> float:
        """This row's value of `Series.signal`. It walks back through the entity's rows in the
        log, so that memory does not grow with the number of entities."""
        value = earlier = clipped(row.values[self.column], LARGEST)
        number, oldest = self.latest[row.entity], max(0, self.arrived - self.size)
        excess, count, slot = 0.0, 0, number % self.size
        for _ in range(self.window):
            if number < oldest:
                break
            earlier = self.values[slot, self.column]
            if not math.isnan(earlier):
                excess += value - earlier
                count += 1
            slot, number = slot - (number - self.previous[slot]), self.previous[slot]
            slot += self.size if slot < 0 else 0
        if self.form in (LAGGED, CHANGE):
            earlier = value if math.isnan(earlier) else earlier
            return earlier if self.form == LAGGED else value - earlier
        deviation = excess / max(count + int(self.form == MEAN), 1)
        if self.form == RATIO:
            return deviation / max(abs(value - deviation), SMALLEST_MEAN)
        return deviation if self.form == DEVIATION else value - deviation

    def observe(self, row: Row) -> None:
        slot = self.arrived % self.size
        for column in range(len(row.values)):
            self.values[slot, column] = clipped(row.values[column], LARGEST)
        self.labels[slot], self.entities[slot] = _NONE, row.entity
        self.previous[slot] = self.latest[row.entity]
        self.waiting[row.ticket] = self.latest[row.entity] = self.arrived
        self.guesses[row.ticket] = self.guess
        self.arrived += 1

    def learn(self, row: Row, label: int, weight: float) -> None:
        number = self.waiting[row.ticket]
        if number >= self.arrived - self.size:
            self.labels[number % self.size] = label
        if self.window > 0 and self.guesses[row.ticket] != _NONE:
            self.review(self.guesses[row.ticket] != label, row.past[0] != label, number)
        self.studied += 1
        if self.studied >= self.next_search:
            if self.window == 0 or self.mistakes > 0 or self.credit < _PROVEN:
                self.search()
            pause = min(self.studied, _LONGEST_PAUSE) // (2 if self.window > 0 else 1)
            self.next_search += max(pause, _SHORTEST_PAUSE)

    @inline
    def review(self, wrong: bool, changed: bool, number: int) -> None:
        self.mistakes += int(wrong)
        self.recent_error += _RECENT * (wrong + TINY - self.recent_error)
        self.credit += int(changed) - int(wrong)
        broken = self.credit >= _PROVEN and self.recent_error > 2 * self.usual_error + 0.15
        if broken:
            self.studied, self.studied_from, self.next_search = 0, number, _SHORTEST_PAUSE
        if broken or self.credit <= _DISCREDITED:
            self.window = 0
        self.credit = min(self.credit, 2 * _PROVEN)

    @interpreted
    def search(self) -> None:
        numbers = np.arange(max(0, self.arrived - self.size), self.arrived)
        slots = numbers % self.size
        found = find_signals(
            {column: self.values[slots, column] for column in self._columns_to_search()},
            self.entities[slots],
            np.where(numbers >= self.studied_from, self.labels[slots], _NONE),
        )
        self.searches += 1
        # If nothing is found, the rule in use stays for as long as it earns its credit.
        for signal, values, labels in found:
            if cuts := _cuts(values, memberships(labels), _CUT_DEPTH):
                self._adopt(signal, cuts, np.searchsorted(cuts, values), labels)

    def _adopt(self, signal: Signal, cuts: list[float], sides: Ints, labels: Ints) -> None:
        if self.window == 0 or self.column != signal.column:
            self.credit = 0
            self.guesses[:] = _NONE  # it does not answer for the rows that are still waiting
        self.column, self.window, self.form = signal
        self.cuts[:], self.counts[:] = math.inf, 0
        self.cuts[: len(cuts)] = cuts
        np.add.at(self.counts, (sides, labels), 1)
        self.usual_error = self.recent_error = 1 - self.counts.max(axis=1).sum() / len(labels)
        self.mistakes = 0

    def _columns_to_search(self) -> list[int]:
        """The rule's own column, and the next few of the others: a wide stream's take turns."""
        turn = np.roll(self._numeric, -self.searches * _COLUMNS_IN_A_SEARCH)
        return [*turn[:_COLUMNS_IN_A_SEARCH].tolist(), *[self.column] * (self.window > 0)]


def _cuts(signal: Floats, members: FloatMatrix, depth: int) -> list[float]:
    """The best cut, and those on either side of it, if they gain more than chance would."""
    if depth == 0 or len(signal) < 2:
        return []
    gains = cut_gains(signal[None], members - members.mean(axis=1, keepdims=True))[0]
    if gains.max() * len(signal) < _CHANCE:
        return []
    low, high = np.sort(signal)[gains.argmax() :][:2]
    cut = 0.0 if low <= 0 < high else low + (high - low) / 2
    left = signal <= cut
    if left.all():  # the two values are too close to have another between them
        return []
    below, above = (_cuts(signal[side], members[:, side], depth - 1) for side in (left, ~left))
    return [*below, cut, *above]
