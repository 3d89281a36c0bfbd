"""Keeping what a tree allocates within its cap."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from kappaplus.learners.trees.tree import Tree

NODE_SHARE = 0.5  # of the cap, which leaves the rest to the leaves' statistics
_CROWDED, _ROOMY = 0.9, 0.7  # the shares of their room that statistics fill before and after


def next_capacity(capacity: int, most: float) -> int:
    """Of arrays of nodes. It doubles or more, but stops at the ``most`` that the cap allows."""
    wanted = max(16, capacity * (4 if capacity < 256 else 2))
    return max(int(min(wanted, most)), capacity + capacity // 8 + 1)


def save_memory(tree: "Tree") -> None:
    """Give back spare room. If that is not enough, put the least promising leaves to sleep."""
    bayes, end = tree.bayes, tree.nodes.node_pool.end
    bayes.record_of[end:] = 0  # left over from before a reset
    room = tree.max_bytes - (tree.allocated() - bayes.allocated())
    sizes = bayes.bytes_in_use()
    if sizes.sum() + bayes.record_bytes() > _CROWDED * room:
        leaves = np.flatnonzero(sizes)
        promise = tree.weight[leaves] - bayes.class_weights[leaves].max(axis=1)
        order = np.argsort(-promise, kind="stable")
        dropped = order[np.cumsum(sizes[leaves[order]]) + bayes.record_bytes() > _ROOMY * room]
        sleepers = leaves[dropped]
        bayes.record_of[sleepers] = bayes.learned_classes[sleepers] = bayes.scored_stamp = 0
        tree.asleep[sleepers], tree.least_promise = 1, promise[dropped].max(initial=0)
    bayes.compact(room)
