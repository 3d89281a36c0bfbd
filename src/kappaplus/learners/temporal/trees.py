"""Boosted trees, and the terms that they split on."""

from kappaplus.common.arrays import FloatCube, Floats, Ints
from kappaplus.compiled import State, inline, kernel, scratch, sized
from kappaplus.compiled.lanes import LANES, load, natural, repeat, store

TREES, DEPTH = 64, 6
LEAVES = 1 << DEPTH

# A term is first * (1 - product + product * second) + slope * second, for two places in a
# description: one value, the product of two, or their weighted difference.
FIRST, SECOND, PRODUCT, SLOPE, CUT = range(5)


@kernel
@inline
def term_value(term: Floats, description: Floats) -> float:
    first, second = (
        description[natural(int(term[FIRST]))],
        description[natural(int(term[SECOND]))],
    )
    return first * (1 - term[PRODUCT] + term[PRODUCT] * second) + term[SLOPE] * second


class Trees(State):
    """Complete binary trees whose leaves hold a score for each class.

    Node n has the children 2n and 2n + 1. A row goes to the second if its term exceeds the cut,
    which a missing value never does. So a node with an infinite cut does not split.
    """

    splits: FloatCube = sized(TREES, LEAVES, CUT + 1)
    leaves: FloatCube = sized(TREES, LEAVES, "classes")
    nodes: Ints = scratch(TREES)

    def score(self, description: Floats, scores: Floats) -> None:
        """All trees go down a level together, so that none waits for its own last comparison."""
        splits, nodes = self.splits, self.nodes
        for tree in range(TREES):
            nodes[tree] = 1
        for _ in range(DEPTH):
            for tree in range(TREES):
                split = splits[tree, natural(nodes[tree])]
                nodes[tree] += nodes[tree] + (term_value(split, description) > split[CUT])
        for start in range(0, len(scores), LANES):
            sums = repeat(0.0)
            for tree in range(TREES):
                sums += load(self.leaves[tree, natural(nodes[tree] - LEAVES)], start)
            store(scores, start, sums)
