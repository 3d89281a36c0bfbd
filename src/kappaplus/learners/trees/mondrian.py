"""A Mondrian tree that averages the predictions of all its prunings."""

import math

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.elementary import split_float
from kappaplus.compiled.lanes import (
    LANES,
    float_of_bits,
    load,
    maximum,
    minimum,
    multiply_add,
    natural,
    padded,
    prefetch,
    repeat,
    store,
    total,
)
from kappaplus.compiled.random import Random
from kappaplus.compiled.vectors import fill
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.trees.memory import next_capacity

_LOW, _HIGH = range(2)
# What a node holds. Its test was made at SPLIT_TIME, which is when its children were born.
_COLUMN, _THRESHOLD, _CHILD, _SPLIT_TIME, _ROWS, _ODDS, _ODDS_POWER, _OWN_SHARE = range(8)
_ROOT = _NO_CHILD = 0


class MondrianTree(State, dynamic=("add_vote", "learn", "split")):
    """A node's two children are next to one another. The first takes values up to the threshold.

    A node's *weight* is the product of the chances that it gave to its rows' labels. That of a
    subtree is the mean of its top's and the product of its two halves'. Only the ratio of these two
    is kept, as ODDS * 2**ODDS_POWER, so learning takes no logarithms. It leaves the node an
    OWN_SHARE of 1 / (1 + ratio) of the vote that reaches it.
    """

    step: float
    prior: float
    split_pure: bool
    max_bytes: float
    random: Random

    size: int
    capacity: int = 1
    nodes: FloatMatrix = sized("capacity", 8)
    boxes: FloatCube = sized("capacity", 2, "width")
    counts: FloatMatrix = sized("capacity", "classes")

    depth: int = scratch()
    path: Ints = scratch("capacity")  # of the row in hand, from the root to level ``depth``

    width = 0  # the features, padded

    def resize(self, sizes: Layout) -> None:
        self.width = padded(sizes["features"])
        super().resize(sizes)

    @inline
    def start_descent(self) -> None:
        self.depth, self.path[0] = 0, _ROOT

    @inline
    def descend(self, x: Floats) -> bool:
        """Extend the path by one node. Returns whether there was one."""
        facts = self.nodes[natural(self.path[natural(self.depth)])]
        if facts[_CHILD] == _NO_CHILD:
            leaf = self.boxes[self.path[natural(self.depth)]]
            prefetch(leaf[_LOW], 0)
            prefetch(leaf[_HIGH], 0)
            return False
        self.depth += 1
        above = x[natural(int(facts[_COLUMN]))] > facts[_THRESHOLD]
        child = self.path[natural(self.depth)] = natural(int(facts[_CHILD]) + above)
        prefetch(self.nodes[child], 0)  # they load while the other trees take their steps
        prefetch(self.counts[child], 0)
        return True

    def add_vote(self, classes: int, votes: Floats) -> None:
        nodes, counts, path, prior = self.nodes, self.counts, self.path, self.prior
        for start in range(0, classes, LANES):
            vote, remaining = load(votes, start), 1.0
            for level in range(self.depth + 1):
                node = natural(path[level])
                share = remaining * nodes[node, _OWN_SHARE]
                for_each_row = share / (nodes[node, _ROWS] + prior * classes)
                vote = multiply_add(for_each_row, load(counts[node], start) + prior, vote)
                remaining -= share
                if remaining < 1e-15:
                    break
            store(votes, start, vote)

    def learn(self, x: Floats, label: int, classes: int) -> None:
        if self.size + 2 > self.capacity and self.capacity < self.most_nodes():
            self.add_nodes()
        if self.size == 0:
            self.size = 1
            self.start_leaf(_ROOT, x, label)
            return
        # Boxes are nested, so only the lowest on the path can fail to hold the row.
        level, was_split = self.depth + 1, False
        while level > 0 and self.distance(self.path[level - 1], x) > 0:
            level -= 1
        while level <= self.depth and not was_split:
            was_split = self.try_split(level, x, label)
            self.widen(self.path[level], x)
            level += 1
        self.count(level - 1, natural(label), classes, was_split)

    @inline
    def count(self, lowest: int, label: int, classes: int, was_split: bool) -> None:
        """Add the label to the path's nodes from this level up, and update their weights."""
        nodes, counts, prior, step = self.nodes, self.counts, self.prior, self.step
        growth = 1.0  # what the weight of the subtree below has been multiplied by
        for level in range(lowest, -1, -1):
            node = natural(self.path[natural(level)])
            facts = nodes[node]
            chance = (counts[node, label] + prior) / (facts[_ROWS] + 1 + prior * classes)
            chance = chance if step == 1 else chance**step
            counts[node, label] += 1
            facts[_ROWS] += 1
            own, below = facts[_OWN_SHARE], growth
            growth = own * chance + (1 - own) * below
            if was_split and level == lowest:  # all of its former weight is now in one child
                growth = (chance / self.odds(facts) + 1) / 2
            if facts[_CHILD] != _NO_CHILD:
                facts[_ODDS], power = split_float(facts[_ODDS] * below / chance)
                facts[_ODDS_POWER] += power
                facts[_OWN_SHARE] = 1 / (1 + self.odds(facts))

    @inline
    def odds(self, facts: Floats) -> float:
        """As one number, which stops where adding 1 can no longer be noticed."""
        power = int(min(max(facts[_ODDS_POWER], -100.0), 100.0))
        return facts[_ODDS] * float_of_bits((1023 + power) << 52)

    def start_leaf(self, leaf: int, x: Floats, label: int) -> None:
        facts = self.nodes[leaf]
        fill(facts, 0.0)
        fill(self.counts[leaf], 0.0)
        facts[_ROWS] = facts[_ODDS] = facts[_OWN_SHARE] = self.counts[leaf, label] = 1.0
        facts[_SPLIT_TIME] = math.inf
        for start in range(0, len(x), LANES):
            store(self.boxes[leaf, _LOW], start, load(x, start))
            store(self.boxes[leaf, _HIGH], start, load(x, start))

    @inline
    def distance(self, node: int, x: Floats) -> float:
        """How far the row lies outside the node's box, summed over the columns."""
        low, high, gaps = self.boxes[node, _LOW], self.boxes[node, _HIGH], repeat(0.0)
        for start in range(0, len(x), LANES):
            values = load(x, start)
            gaps = gaps + maximum(maximum(load(low, start) - values, values - load(high, start)), 0)
        return total(gaps)

    @inline
    def widen(self, node: int, x: Floats) -> None:
        low, high = self.boxes[node, _LOW], self.boxes[node, _HIGH]
        for start in range(0, len(x), LANES):
            store(low, start, minimum(load(x, start), load(low, start)))
            store(high, start, maximum(load(x, start), load(high, start)))

    @inline
    def try_split(self, level: int, x: Floats, label: int) -> bool:
        """A cut comes after an exponential wait. It counts if it is before the node's own."""
        node = self.path[level]
        is_pure = self.counts[node, label] == self.nodes[node, _ROWS]
        if (is_pure and not self.split_pure) or self.size + 2 > self.capacity:
            return False
        birth = self.nodes[self.path[level - 1], _SPLIT_TIME] if level > 0 else 0.0
        distance = self.distance(node, x)
        time = birth - math.log(1 - self.random.uniform()) / distance
        if time >= self.nodes[node, _SPLIT_TIME]:
            return False
        self.split(node, x, label, time, distance)
        return True

    def split(self, node: int, x: Floats, label: int, time: float, distance: float) -> None:
        """Cut between the box and the row. The node as it was becomes the child on its side."""
        low, high = self.boxes[node, _LOW], self.boxes[node, _HIGH]
        column, face, remaining = 0, 0.0, self.random.uniform() * distance
        for candidate in range(len(x)):
            nearest = min(max(x[candidate], low[candidate]), high[candidate])
            if nearest != x[candidate]:
                column, face = candidate, nearest
                remaining -= abs(x[candidate] - nearest)
                if remaining < 0:
                    break
        lower, upper = min(face, x[column]), max(face, x[column])
        threshold = lower + self.random.uniform() * (upper - lower)

        first, row_is_above = self.size, x[column] > face
        self.size += 2
        self.copy(node, first + 1 - row_is_above)
        self.start_leaf(first + row_is_above, x, label)
        facts = self.nodes[node]
        facts[_COLUMN], facts[_THRESHOLD] = column, threshold if threshold < upper else lower
        facts[_CHILD], facts[_SPLIT_TIME] = first, time
        facts[_ODDS], power = split_float((1 + self.odds(facts)) / 2)
        facts[_ODDS_POWER] = power + max(facts[_ODDS_POWER] - 100, 0.0)

    @inline
    def copy(self, source: int, target: int) -> None:
        store(self.nodes[target], 0, load(self.nodes[source], 0))
        for start in range(0, self.counts.shape[1], LANES):
            store(self.counts[target], start, load(self.counts[source], start))
        for side in range(2):
            for start in range(0, self.boxes.shape[2], LANES):
                store(self.boxes[target, side], start, load(self.boxes[source, side], start))

    @inline
    def most_nodes(self) -> int:
        return int(self.max_bytes / (8 * (9 + 2 * self.boxes.shape[2] + self.counts.shape[1])))

    @interpreted
    def add_nodes(self) -> None:
        self.capacity = min(next_capacity(max(self.capacity, 64), math.inf), self.most_nodes())
        self.grow()
