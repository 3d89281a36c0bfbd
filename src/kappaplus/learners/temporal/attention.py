"""Nearest neighbours under a distance that is itself learned, and in which age counts."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import inline, kernel, scratch, sized
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import LANES, load, maximum, minimum, padded, sqrt, store, where
from kappaplus.compiled.vectors import fill, sum_of
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import RunningScales, clipped
from kappaplus.learners.core.window import Window
from kappaplus.learners.temporal.expert import Expert, affordable, column_scales

_AGE, _ENTITY, _COLUMNS = range(3)  # the terms of a distance
_AGE_COST = 0.1  # times the logarithm of the age
_FARTHEST = 3.0  # standard deviations, in one column
_RATE, _FADING = 0.2, 0.999  # of RMSProp, on the logarithms of the weights
_LIGHTEST, _HEAVIEST = math.exp(-4), math.exp(8)  # a weight that sank further would not recover
_SLACK, _NARROWING = 1.5, 0.95  # the next reach, as multiples of the latest radius and reach
_DOUBT = 0.002  # added to the label's share, so that one odd row cannot wreck the distance


@kernel
@inline
def _affinity(distance: float) -> float:
    """With a heavy tail, which suits crowded and empty regions alike."""
    nearness = 1 / (1 + distance)
    return nearness * nearness * nearness


class AttentionExpert(Expert):
    """Weighs the columns, the age of a row, and whether it is another entity's.

    The weights descend the log loss, as in neighbourhood components analysis (Goldberger et al.
    2004), but of the prediction that each row really got. Its second opinion listens more to the
    nearest rows.
    """

    span: int
    k: int
    window: Window
    scales: RunningScales
    learned: int
    slots: int
    entities: Floats = sized("slots")
    age_costs: Floats  # from the oldest row to the newest, and round again
    latest: Floats = sized("features")
    changed: Ints = sized("features")  # when a column last differed from the row before

    terms: int
    weights: Floats = sized("terms", fill=1)  # of the gaps, before they are squared
    energy: Floats = sized("terms")
    gradient: Floats = sized("terms")

    learned_then: Ints = sized("tickets")
    ages_then: IntMatrix = sized("tickets", "k")  # of a waiting row's neighbours, or 0
    reach: float = scratch()  # a guess at how far the next row's neighbours are, at most
    neighbours: Ints = scratch("k")
    squares: FloatMatrix = scratch("k", "terms")
    distances: Floats = scratch("k")

    price = 1.0

    def __init__(self, span: int, k: int) -> None:
        super().__init__(opinions=2, span=span, k=k, window=Window(k, k), scales=column_scales())

    def emptied(self) -> Expert:
        fresh = AttentionExpert(self.span, self.k)
        fresh.weights, fresh.energy = self.weights, self.energy
        return fresh

    def resize(self, sizes: Layout) -> None:
        if self.learned == 0:
            size = max(self.window.size, affordable(self.span, sizes))
            self.window.set_size(size, self.k)
            self.slots = self.window.slots
            self.age_costs = _AGE_COST * np.log(size - np.arange(size + self.slots) % size)
        self.terms = padded(_COLUMNS + sizes["features"])
        super().resize(sizes)

    @inline
    def gauge(self, row: Row, column: int) -> tuple[float, float]:
        """What a column's gap is multiplied by, and what it is then cut off at."""
        weight = self.weights[_COLUMNS + column]
        if row.is_nominal[column]:
            return weight, weight
        return weight * self.scales.scale[column], weight * _FARTHEST

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        window = self.window
        window.begin()
        for column in range(len(row.values)):
            varies = self.learned - self.changed[column] < window.size
            if varies and not math.isnan(row.values[column]):
                scale, cap = self.gauge(row, column)
                window.compare(column, clipped(row.values[column], LARGEST), scale, 0.0, cap)
        self.weigh_age_and_entity(row.entity)
        radius = window.search(self.reach)
        self.reach = max(_SLACK * radius, _NARROWING * self.reach) if radius < math.inf else 0.0
        for neighbour in range(min(window.found, self.k)):
            label = window.labels[window.found_slots[neighbour]]
            affinity = _affinity(window.found_distances[neighbour])
            advice[0, label] += affinity
            advice[1, label] += affinity * affinity

    @inline
    def weigh_age_and_entity(self, entity: int) -> None:
        window, entities = self.window, self.entities
        aging, stranger = self.weights[_AGE] ** 2, self.weights[_ENTITY] ** 2
        age_costs = self.age_costs[window.size - window.next_slot :]
        for start in range(0, window.filled, LANES):
            apart = where(load(entities, start) == entity, 0.0, stranger)
            store(window.handicaps, start, aging * load(age_costs, start) + apart)

    def observe(self, row: Row) -> None:
        window, ages = self.window, self.ages_then[row.ticket]
        self.learned_then[row.ticket] = self.learned
        for neighbour in range(self.k):
            age = window.next_slot - window.found_slots[neighbour]
            age += 0 if age > 0 else window.size
            ages[neighbour] = age if neighbour < window.found else 0

    def learn(self, row: Row, label: int, weight: float) -> None:
        count = self.recall(row, label)
        if count > 0:
            self.find_gradient(label, count)
            self.descend()
        for column in range(len(row.values)):
            value = row.values[column]
            if not row.is_nominal[column]:
                self.scales.add(column, value)
                value = self.scales.mean[column] if math.isnan(value) else clipped(value, LARGEST)
            if value != self.latest[column]:
                self.latest[column], self.changed[column] = value, self.learned
        self.entities[self.window.next_slot] = row.entity
        self.window.add(self.latest, label)
        self.learned += 1

    def recall(self, row: Row, label: int) -> int:
        """Measure again those of the row's neighbours that are still in the window, and count
        them. There is nothing to learn, and the count is 0, if all or none have its label."""
        window, since = self.window, self.learned - self.learned_then[row.ticket]
        count = right = 0
        for age in self.ages_then[row.ticket]:
            if 0 < age <= window.size - since:
                slot = window.next_slot - since - age
                slot = self.neighbours[count] = slot if slot >= 0 else slot + window.size
                squares = self.squares[count]
                fill(squares, 0.0)
                squares[_AGE] = self.age_costs[window.size - age] * self.weights[_AGE] ** 2
                squares[_ENTITY] = (self.entities[slot] != row.entity) * self.weights[_ENTITY] ** 2
                right += int(window.labels[slot] == label)
                count += 1
        if right == 0 or right == count:
            return 0
        for column in range(len(row.values)):
            value = clipped(row.values[column], LARGEST)
            if math.isnan(value):
                continue
            scale, cap = self.gauge(row, column)
            for neighbour in range(count):
                gap = abs(window.value(self.neighbours[neighbour], column) - value) * scale
                self.squares[neighbour, _COLUMNS + column] = (gap if gap < cap else cap) ** 2
        return count

    @inline
    def find_gradient(self, label: int, count: int) -> None:
        labels, gradient = self.window.labels, self.gradient
        whole = right = 0.0
        for neighbour in range(count):
            distance = self.distances[neighbour] = sum_of(self.squares[neighbour])
            whole += _affinity(distance)
            right += _affinity(distance) * (labels[self.neighbours[neighbour]] == label)
        for neighbour in range(count):
            distance, squares = self.distances[neighbour], self.squares[neighbour]
            surplus = (labels[self.neighbours[neighbour]] == label) - right / whole
            pull = _affinity(distance) / (1 + distance) * surplus / (right + _DOUBT * whole)
            for start in range(0, self.terms, LANES):
                store(gradient, start, load(gradient, start) + pull * load(squares, start))

    @inline
    def descend(self) -> None:
        for start in range(0, self.terms, LANES):
            gradient = load(self.gradient, start)
            energy = _FADING * load(self.energy, start) + gradient * gradient + 1e-9
            weights = load(self.weights, start) * exp(-_RATE * gradient / sqrt(energy))
            store(self.weights, start, minimum(maximum(weights, _LIGHTEST), _HEAVIEST))
            store(self.energy, start, energy)
        fill(self.gradient, 0.0)
