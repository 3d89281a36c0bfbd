"""SAM-kNN."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scaler import fill_gaps
from kappaplus.learners.core.scales import RunningScales
from kappaplus.learners.sam.clusters import Clusters
from kappaplus.learners.sam.memory import Memory, Neighbours
from kappaplus.learners.sam.sizes import Candidates
from kappaplus.recipes.parameters import parameter

_SHORT, _LONG, _BOTH = range(3)


class SAMKNN(Learner):
    """Nearest neighbours in a short-term and a long-term memory (Losing, Hammer and Wersing 2016).

    The short-term memory shrinks to the latest rows whenever that lowers its error. What it drops
    goes to the long-term memory, unless newer rows contradict it. Either of them or both together
    vote, whichever has lately been right most often. As in MOA, distances are on unscaled inputs,
    a nominal value enters as its index, and weights are ignored. A missing value is the mean.
    Nothing is random until the memories are full; k-means then draws from the run's seed.

    Args:
        k: How many neighbours vote.
        max_rows: The most points in both memories together. Beyond it, k-means halves the long-term
            memory.
        min_window: The smallest size that the short-term memory is cut to.
        long_term_share: The share of ``max_rows`` that the long-term memory is filled up to before
            it is halved.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.SAMKNN()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    k: int = parameter(5, kw_only=False, at_least=1, at_most=1_000)
    max_rows: int = parameter(5000, at_least=10, at_most=100_000)
    min_window: int = parameter(50, at_least=2)
    long_term_share: float = parameter(0.4, at_least=0.1, at_most=0.8)

    def check(self) -> None:
        if self.min_window <= self.k:
            raise InputError("SAMKNN: min_window must be above k.")

    def build(self, seed: Seed) -> Classifier:
        return SelfAdjustingModel(
            max_rows=self.max_rows,
            long_term_rows=int(self.long_term_share * self.max_rows),
            short=Memory(),
            long=Memory(),
            means=RunningScales(),
            candidates=Candidates(smallest=self.min_window, neighbours=Neighbours(k=self.k)),
            clusters=Clusters(Random(seed)),
            neighbours=[Neighbours(k=self.k) for _ in range(3)],
        )


class SelfAdjustingModel(Classifier):
    max_rows: int
    long_term_rows: int
    short: Memory
    long: Memory
    means: RunningScales
    candidates: Candidates
    clusters: Clusters

    slots: int
    right: Ints = sized("slots")  # for each short-term point, a bit for each voter that got it
    hits: Ints = sized(3)  # each voter's sum of those

    searched_stamp: int = scratch()
    query: Floats = scratch("features")
    point: Floats = scratch("features")
    neighbours: list[Neighbours] = scratch()  # the query's, for each voter
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        self.look_up(row)
        best = _SHORT
        for voter in _LONG, _BOTH:
            best = voter if self.hits[voter] > self.hits[best] else best
        return self.neighbours[best].vote()

    def look_up(self, row: Row) -> None:
        if row.stamp == self.searched_stamp:
            return
        self.searched_stamp = row.stamp
        fill_gaps(self.means, row.values, self.query)
        self.search(self.short.filled)
        self.neighbours[_BOTH].clear()
        self.neighbours[_BOTH].include(self.neighbours[_LONG])
        self.neighbours[_BOTH].include(self.neighbours[_SHORT])

    def search(self, short_stop: int) -> None:
        self.neighbours[_SHORT].search(self.short, self.query, 0, short_stop)
        self.neighbours[_LONG].search(self.long, self.query, 0, self.long.filled)

    def learn(self, row: Row, label: int, weight: float) -> None:
        short = self.short
        self.look_up(row)
        self.searched_stamp = 0
        for column in range(len(self.query)):
            self.means.add(column, row.values[column])
        short.append(self.query, label)
        self.credit_voters(label)
        if short.filled + self.long.count() > self.max_rows:
            self.compress(row.classes)
            self.search(short.filled - 1)
        self.clean(label)
        level = self.candidates.choose(short)
        if level > 0:
            self.shrink(level)

    @inline
    def credit_voters(self, label: int) -> None:
        if self.slots < self.short.slots:
            self.slots = self.short.slots
            self.grow()
        right = 0
        for voter in range(3):
            hit = int(self.neighbours[voter].gets_right(label))
            self.hits[voter] += hit
            right |= hit << voter
        self.right[self.short.filled - 1] = right

    def compress(self, classes: int) -> None:
        # The second term matters only with so many classes that halving frees no room.
        missing = max(
            self.long_term_rows + 1 - self.long.count(), self.short.filled - self.max_rows
        )
        if missing > 0:
            self.retire(missing)
            self.candidates.forget()
        self.clusters.halve(self.long, classes)

    def retire(self, count: int) -> None:
        """Move the oldest short-term points to the end of the long-term memory."""
        short = self.short
        for slot in range(count):
            self.long.append(short.read(slot, self.point), short.labels[slot])
            short.delete(slot)
            for voter in range(3):
                self.hits[voter] -= self.right[slot] >> voter & 1
        for slot in range(count, short.filled):
            self.right[slot - count] = self.right[slot]
        short.close_gaps(self.point)

    def clean(self, label: int) -> None:
        """Delete the long-term neighbours of a short-term point that contradict it: those with
        another label, which are no farther than its short-term neighbours with its own."""
        recent, old = self.neighbours[_SHORT], self.neighbours[_LONG]
        if self.short.filled > recent.k:
            reach = recent.reach_of(label)
            for rank in range(old.found):
                if old.labels[rank] != label and old.distances[rank] <= reach:
                    self.long.delete(old.slots[rank])

    def shrink(self, level: int) -> None:
        """Cut the short-term memory down to a level, and let what is left clean what was cut."""
        short, long, recent = self.short, self.long, self.neighbours[_SHORT]
        if 8 * long.deleted > long.filled:
            long.close_gaps(self.point)
        first, cut = long.filled, short.filled - (short.filled >> level)
        self.retire(cut)
        self.candidates.promote(level, cut, short.filled)
        for slot in range(short.filled):
            point = short.read(slot, self.point)
            short.measure_from(point, 0, short.filled)
            recent.clear()
            recent.scan(short, slot + 1, short.filled)
            recent.scan(short, 0, slot)
            self.neighbours[_LONG].search(long, point, first, long.filled)
            self.clean(short.labels[slot])

    def reset(self) -> None:
        self.short.filled = self.long.filled = self.long.deleted = self.searched_stamp = 0
        for voter in range(3):
            self.hits[voter] = 0
        self.means.clear()
        self.candidates.forget()
