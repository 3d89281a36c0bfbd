"""Training-set selection by distance in space and time."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.lanes import LANES, load, maximum, minimum, repeat, store, total
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill, one_hot
from kappaplus.learners.base import Learner
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import RecentVectors
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

_MIXES = 10  # steps from time alone to space alone
_NOT_TRAINED_ON = -1


class FISH3(Learner):
    """Trains for each row on those nearest in space and time (reconstructs Žliobaitė 2011).

    The mix of the two distances and the number of rows are those with the fewest leave-one-out
    errors on the ``k`` nearest. Built from the abstract and a description of FISH2. Our choices:
    the nearest-mean classifier, standardised inputs, a history of ``window`` rows, and ties that go
    to time and to fewer rows. The weights of rows are ignored.

    Args:
        k: How many of the nearest rows a training set is validated on.
        size_step: The difference in rows between the sizes of training set that are tried.
        window: How many of the latest rows are kept.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.FISH3(window=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    k: int = parameter(7, at_least=2, at_most=1_000)
    size_step: int = parameter(5, at_least=1)
    window: int = parameter(250, at_least=2, at_most=10_000)

    def build(self, seed: Seed) -> Classifier:
        return FishModel(
            k=self.k,
            size_step=self.size_step,
            recent=RecentVectors(self.window),
            capacity=self.window,
        )


class FishModel(Classifier):
    """Within a vote, the stored rows are numbered by age, and the query is the origin."""

    k: int
    size_step: int
    recent: RecentVectors

    capacity: int
    room: int = LANES
    origin: Floats = sized("room")
    points: FloatMatrix = scratch("capacity", "room")
    labels: Ints = scratch("capacity")
    space: Floats = scratch("capacity")  # distances from 0 to 1
    order: Ints = scratch("capacity")  # the nearest first
    distances: Floats = scratch("capacity")  # in that order
    sums: FloatMatrix = scratch("classes", "room")  # over the training set
    counts: Floats = scratch("classes")
    fewest_errors: int = scratch()
    answer: int = scratch()
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        stored = self.measure(row)
        self.fewest_errors, self.answer = self.k + 1, 0
        for mix in range(_MIXES + 1):
            if self.fewest_errors > 0:
                self.rank(stored, mix / _MIXES)
                self.try_sizes(stored, row.classes)
        return one_hot(self.votes, self.answer)

    def measure(self, row: Row) -> int:
        """Place the stored rows around this one, and return their number."""
        recent, encoder = self.recent, self.recent.encoder
        encoder.read(row)
        stored, farthest = recent.size(), 1e-300
        for age in range(stored):
            index, squares = recent.slot(age), repeat(0.0)
            for start in range(0, self.room, LANES):
                gap = load(recent.values[index], start) - load(encoder.raw, start)
                gap = minimum(maximum(gap * load(encoder.scales, start), -LARGEST), LARGEST)
                store(self.points[age], start, gap)
                squares = squares + gap * gap
            self.labels[age], self.order[age] = recent.labels[index], age
            self.space[age] = math.sqrt(total(squares))
            farthest = max(farthest, self.space[age])
        for age in range(stored):
            self.space[age] /= farthest
        return stored

    def rank(self, stored: int, space_share: float) -> None:
        """By insertion, since the last mix left the order nearly right."""
        order, distances, time_share = self.order, self.distances, (1 - space_share) / self.capacity
        for end in range(stored):
            age, place = order[end], end
            distance = space_share * self.space[age] + time_share * age
            while place > 0 and distances[place - 1] > distance:
                order[place], distances[place] = order[place - 1], distances[place - 1]
                place -= 1
            order[place], distances[place] = age, distance

    def try_sizes(self, stored: int, classes: int) -> None:
        """Grow the training set from the nearest row on, and keep the answer of the best so far."""
        fill(self.counts, 0.0)
        for label in range(classes):
            fill(self.sums[label], 0.0)
        size = validated = min(self.k, stored)
        for place in range(stored):
            age = self.order[place]
            sums = self.sums[self.labels[age]]
            for start in range(0, self.room, LANES):
                store(sums, start, load(sums, start) + load(self.points[age], start))
            self.counts[self.labels[age]] += 1
            if place + 1 == size:
                size += self.size_step
                errors = self.errors(validated, classes)
                if errors < self.fewest_errors:
                    self.fewest_errors = errors
                    self.answer = self.nearest_mean(self.origin, _NOT_TRAINED_ON, classes)

    def errors(self, validated: int, classes: int) -> int:
        """Stops counting once this training set cannot be the best."""
        errors = 0
        for place in range(validated):
            if errors >= self.fewest_errors:
                break
            point, label = self.points[self.order[place]], self.labels[self.order[place]]
            errors += self.nearest_mean(point, label, classes) != label
        return errors

    @inline
    def nearest_mean(self, point: Floats, own_label: int, classes: int) -> int:
        """Leaves the point out of its own class: x - (sum - x)/(n - 1) = (n x - sum)/(n - 1)."""
        nearest, least = 0, math.inf
        for label in range(classes):
            count, squares = self.counts[label], repeat(0.0)
            others = count - (label == own_label)
            if others > 0:
                for start in range(0, self.room, LANES):
                    gap = count * load(point, start) - load(self.sums[label], start)
                    squares = squares + gap * gap
                distance = total(squares) / (others * others)
                if distance < least:
                    nearest, least = label, distance
        return nearest

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.recent.add(row, label, weight)
        if self.room < self.recent.room:
            self.room = self.recent.room
            self.grow()

    def reset(self) -> None:
        self.recent.forget()
