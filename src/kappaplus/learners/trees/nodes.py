"""The shape of a tree: nodes in flat arrays, and the way of a row through them."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import natural
from kappaplus.compiled.pool import NONE, Pool

# A node is a leaf, or one of three tests. Branch 0 of a binary test is "yes".
LEAF, AT_MOST, EQUALS, MULTIWAY, FREE = range(5)
MISSING = -1
ROOT_LINK = 0


class Nodes(State, dynamic=("branch_out", "widen")):
    """A test has a run of *links*, one for each branch. A link holds a node, or NONE."""

    node_pool: Pool
    capacity: int = 1  # the tree raises it
    kind: Ints = sized("capacity")
    column: Ints = sized("capacity")
    threshold: Floats = sized("capacity")
    first_link: Ints = sized("capacity")
    branches: Ints = sized("capacity")
    own_link: Ints = sized("capacity")  # the link that holds this node

    link_pool: Pool
    link_capacity: int = 64
    links: Ints = sized("link_capacity")

    reached_stamp: int = scratch()
    reached: int = scratch()

    def __init__(self) -> None:
        super().__init__(node_pool=Pool(), link_pool=Pool())

    def clear(self) -> None:
        self.node_pool.clear()
        self.link_pool.clear()
        self.links[ROOT_LINK], self.reached_stamp = NONE, 0

    @inline
    def root(self) -> int:
        return self.links[ROOT_LINK]

    @inline
    def branch(self, node: int, values: Floats) -> int:
        value, kind = values[self.column[node]], self.kind[node]
        if value != value:
            return MISSING
        if kind == AT_MOST:
            return 0 if value <= self.threshold[node] else 1
        if kind == EQUALS:
            return 0 if value == self.threshold[node] else 1
        return int(value)

    @inline
    def child(self, node: int, branch: int) -> int:
        return (
            self.links[self.first_link[node] + branch]
            if 0 <= branch < self.branches[node]
            else NONE
        )

    @inline
    def descend(self, node: int, values: Floats) -> int:
        """The row's leaf, or the test at which it has no way on."""
        while self.kind[natural(node)] != LEAF:
            value = values[natural(self.column[node])]
            if (self.kind[node] == AT_MOST) & (value == value):  # the usual case, without a jump
                child = self.links[natural(self.first_link[node] + (value > self.threshold[node]))]
            else:
                child = self.child(node, self.branch(node, values))
            if child == NONE:
                break
            node = child
        return node

    @inline
    def link(self, link: int, node: int) -> None:
        self.links[link], self.own_link[node] = node, link
        self.reached_stamp = 0

    def branch_out(self, node: int, branches: int) -> None:
        """Give a node a new run of empty links."""
        first = self.link_pool.take(branches)
        if self.link_pool.end > self.link_capacity:
            self.link_capacity = 2 * self.link_pool.end
            self.grow()
        for link in range(first, first + branches):
            self.links[link] = NONE
        self.first_link[node], self.branches[node] = first, branches

    def widen(self, node: int, branches: int) -> None:
        """Make room in a multiway test for a value that is new to it."""
        old_first, old_branches = self.first_link[node], self.branches[node]
        if self.link_pool.order(branches) == self.link_pool.order(old_branches):
            for link in range(old_first + old_branches, old_first + branches):
                self.links[link] = NONE
            self.branches[node] = branches
            return
        self.branch_out(node, branches)
        for branch in range(old_branches):
            if self.links[old_first + branch] != NONE:
                self.link(self.first_link[node] + branch, self.links[old_first + branch])
        self.link_pool.release(old_first, old_branches)

    def release(self, node: int) -> None:
        if self.branches[node] > 0:
            self.link_pool.release(self.first_link[node], self.branches[node])
        self.kind[node] = FREE
        self.node_pool.release(node, 1)
