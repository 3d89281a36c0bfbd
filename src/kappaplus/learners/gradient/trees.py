"""FIMT-DD regression trees with constant leaves (Ikonomovska, Gama and Džeroski 2011)."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.lanes import LANES, load, natural, store
from kappaplus.compiled.pool import NONE, Pool
from kappaplus.compiled.vectors import fill
from kappaplus.learners.gradient.samples import Samples
from kappaplus.learners.trees.gain import hoeffding_bound
from kappaplus.learners.trees.memory import next_capacity

NODE_BYTES = 8 * 14  # with its share of the pool and the stack

# A node's links. The first place in a vector is a constant, so it marks a leaf.
_PLACE, _CHILD, _ALTERNATE, _SAMPLE = range(4)
_LEAF = 0
# Its numbers. RISE is the Page-Hinkley statistic of its errors.
_THRESHOLD, _ROWS, _ERRORS, _RISE, _SUM, _ROWS_AT_ATTEMPT = range(6)
# Those of the unused node beside an alternate: fading squared errors, and the rows compared.
_MAIN_LOSS, _ALTERNATE_LOSS, _COMPARED = range(3)

_ALLOWANCE, _ALARM = 0.005, 50.0
_FADING, _COMPARISON_PERIOD, _LONGEST_TRIAL = 0.995, 150, 1500
_LEAST_MERIT = 1e-20
_SPARE = 64  # nodes and blocks that one row may need in one tree


class RegressionTrees(State, dynamic=("learn", "attempt_split", "discard", "new_pair")):
    """Any number of trees in one set of arrays. Nodes come in pairs, such as two children.

    When a test's errors rise, an *alternate* subtree learns beside it, and may take its place.
    """

    grace_period: int
    split_confidence: float
    tie_threshold: float
    most_nodes: int
    samples: Samples

    trees: int
    roots: Ints = sized("trees")
    moments: FloatMatrix = sized("trees", 3)  # of each tree's targets: count, mean and scatter
    next_to_clear: int

    pairs: Pool
    capacity: int = 2
    links: IntMatrix = sized("capacity", 4)
    numbers: FloatMatrix = sized("capacity", LANES)
    pending: Ints = scratch("capacity")  # the stack of `discard`

    # Of the row being learned.
    target: float = scratch()
    error: float = scratch()  # the tree's, in units of three deviations of its targets
    centre: float = scratch()
    scale: float = scratch()

    @inline
    def child(self, node: int, x: Floats) -> int:
        above = x[natural(self.links[node, _PLACE])] > self.numbers[node, _THRESHOLD]
        return natural(self.links[node, _CHILD] + above)

    @inline
    def output(self, node: int, x: Floats) -> float:
        """The mean target at the row's leaf below this node, or 0 if it has none."""
        node = natural(node)
        while self.links[node, _PLACE] != _LEAF:
            node = self.child(node, x)
        return self.numbers[node, _SUM] / max(self.numbers[node, _ROWS], 1.0)

    def learn(self, tree: int, x: Floats, target: float, places: Ints, count: int) -> float:
        """Learn a target, splitting only on ``count`` places. Returns the tree's new output."""
        self.keep_to_cap()
        if self.roots[tree] == NONE:
            self.roots[tree] = self.new_pair()
        node = natural(self.roots[tree])
        output = self.output(node, x)
        self.standardise(tree, target, output)
        on_trial = False  # whether an alternate above has learned the row
        while self.links[node, _PLACE] != _LEAF:
            self.pass_through(node)
            if self.links[node, _ALTERNATE] != NONE:
                if self.compare(node, x, output):
                    self.promote(node)
                    if self.links[node, _PLACE] == _LEAF:
                        break
                elif self.links[node, _ALTERNATE] != NONE:
                    self.teach_alternate(self.links[node, _ALTERNATE], x, places, count)
                    on_trial = True
            self.watch(node, on_trial)
            node = self.child(node, x)
        if self.absorb(node) and not on_trial:
            self.attempt_split(node, places, count)
        return self.output(node, x)

    @inline
    def standardise(self, tree: int, target: float, output: float) -> None:
        moments = self.moments[tree]
        gap = target - moments[1]
        moments[0] += 1
        moments[1] += gap / moments[0]
        moments[2] += gap * (target - moments[1])
        self.scale = math.sqrt(moments[0] / moments[2]) / 3 if moments[2] > 1e-200 else 0.0
        self.target, self.centre, self.error = target, moments[1], abs(target - output) * self.scale

    @inline
    def pass_through(self, test: int) -> None:
        self.numbers[test, _ROWS] += 1
        self.numbers[test, _ERRORS] += self.error

    @inline
    def watch(self, test: int, on_trial: bool) -> None:
        """Start an alternate if the errors have risen, unless there is one here or above."""
        numbers = self.numbers[test]
        excess = self.error - numbers[_ERRORS] / numbers[_ROWS] - _ALLOWANCE
        numbers[_RISE] = 0.0 if on_trial else max(numbers[_RISE] + excess, 0.0)
        if numbers[_RISE] > _ALARM:
            numbers[_RISE], alternate = 0.0, self.new_pair()
            self.links[test, _ALTERNATE] = alternate

    def compare(self, test: int, x: Floats, output: float) -> bool:
        """Whether the test's alternate has won. One that has had its chances is discarded."""
        alternate = self.links[test, _ALTERNATE]
        trial, other = self.numbers[alternate + 1], self.output(alternate, x)
        trial[_MAIN_LOSS] = _FADING * trial[_MAIN_LOSS] + (self.target - output) ** 2
        trial[_ALTERNATE_LOSS] = _FADING * trial[_ALTERNATE_LOSS] + (self.target - other) ** 2
        trial[_COMPARED] += 1
        due = int(trial[_COMPARED]) % _COMPARISON_PERIOD == 0
        if due and trial[_MAIN_LOSS] > trial[_ALTERNATE_LOSS]:
            return True
        if trial[_COMPARED] >= _LONGEST_TRIAL:
            self.discard(alternate)
            self.links[test, _ALTERNATE] = NONE
        return False

    def promote(self, test: int) -> None:
        alternate = self.links[test, _ALTERNATE]
        self.discard(self.links[test, _CHILD])
        store(self.numbers[test], 0, load(self.numbers[alternate], 0))
        for link in range(4):
            self.links[test, link] = self.links[alternate, link]
        self.pairs.release(alternate // 2, 1)

    def teach_alternate(self, node: int, x: Floats, places: Ints, count: int) -> None:
        while self.links[node, _PLACE] != _LEAF:
            self.pass_through(node)
            node = self.child(node, x)
        if self.absorb(node):
            self.attempt_split(node, places, count)

    @inline
    def absorb(self, leaf: int) -> bool:
        """Add the row to a leaf. Returns whether its grace period is over."""
        numbers = self.numbers[leaf]
        numbers[_ROWS] += 1
        numbers[_SUM] += self.target
        miss = abs(self.target - numbers[_SUM] / numbers[_ROWS])
        numbers[_ERRORS] += abs(miss - self.centre) * self.scale
        self.links[leaf, _SAMPLE] = self.samples.add(self.links[leaf, _SAMPLE], self.target)
        return numbers[_ROWS] - numbers[_ROWS_AT_ATTEMPT] >= self.grace_period

    def attempt_split(self, leaf: int, places: Ints, count: int) -> None:
        best, rows = self.samples, self.numbers[leaf, _ROWS]
        self.numbers[leaf, _ROWS_AT_ATTEMPT] = rows
        best.search(self.links[leaf, _SAMPLE], places, count)
        bound = hoeffding_bound(1.0, self.split_confidence, rows)
        if best.runner_up >= (1 - bound) * best.merit and bound >= self.tie_threshold:
            return
        best.release(self.links[leaf, _SAMPLE])
        self.links[leaf, _SAMPLE] = NONE
        if best.merit > _LEAST_MERIT:  # otherwise the leaf goes on, with a new sample
            children = self.new_pair()
            self.links[leaf, _PLACE], self.links[leaf, _CHILD] = best.place, children
            self.numbers[leaf, _THRESHOLD] = best.threshold

    def new_pair(self) -> int:
        """The first of two empty leaves."""
        first = 2 * self.pairs.take(1)
        if first + 1 >= self.capacity:
            self.add_nodes()
        for node in range(first, first + 2):
            fill(self.numbers[node], 0.0)
            for link in range(4):
                self.links[node, link] = NONE
        return first

    @interpreted
    def add_nodes(self) -> None:
        self.capacity = next_capacity(self.capacity + 1, self.most_nodes)
        self.grow()

    def discard(self, pair: int) -> None:
        """Free the pair that starts at this node, and all below it."""
        self.pending[0], waiting = pair, 1
        while waiting > 0:
            waiting -= 1
            first = self.pending[waiting]
            for node in range(first, first + 2):
                self.samples.release(self.links[node, _SAMPLE])
                for link in _CHILD, _ALTERNATE:
                    self.pending[waiting] = self.links[node, link]
                    waiting += self.links[node, link] != NONE
            self.pairs.release(first // 2, 1)

    @inline
    def keep_to_cap(self) -> None:
        """When memory is short the trees start again, one at a time and in turn."""
        samples = self.samples
        while 2 * self.pairs.used > max(self.most_nodes - _SPARE, 0) or samples.pool.used > max(
            samples.most_blocks - _SPARE, 0
        ):
            self.next_to_clear = (self.next_to_clear + 1) % self.trees
            self.clear(self.next_to_clear)

    def clear(self, tree: int) -> None:
        if self.roots[tree] != NONE:
            self.discard(self.roots[tree])
        self.roots[tree] = NONE
        for moment in range(3):
            self.moments[tree, moment] = 0.0
