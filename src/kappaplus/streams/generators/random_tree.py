"""The generator whose label comes from a random decision tree."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_CLASSES, MAX_FEATURES, MAX_NOMINAL_VALUES
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Concept, Random, nominal, numeric
from kappaplus.streams.stream import Block, Feature

_MOST_LEAVES = 1_000_000
_LEAF = -1


class _Nodes(NamedTuple):
    """A tree as arrays. A node's children are next to each other."""

    column: Ints  # or _LEAF
    threshold: Floats  # NaN for a nominal test
    target: Ints  # the first child, or a leaf's class


class RandomTree(Concept):
    """Uniform inputs, labelled by a random decision tree (Domingos and Hulten, 2000).

    Args:
        n_classes: The classes, which the leaves draw from.
        n_nominal: The nominal inputs.
        n_values: The values of each of them.
        n_numeric: The numeric inputs, on [0, 1).
        max_depth: The depth at which every node is a leaf.
        first_leaf_depth: The depth from which a node may be one.
        leaf_share: The chance that it then is.
        tree_seed: Fixes the tree, so that two streams can share a concept but not their rows.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows and the tree; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> len(kp.RandomTree(n_nominal=2, n_numeric=3).schema.features)
        5
    """

    n_classes: int = parameter(2, at_least=2, at_most=MAX_CLASSES)
    n_nominal: int = parameter(5, at_least=0, at_most=MAX_FEATURES // 2)
    n_values: int = parameter(5, at_least=2, at_most=MAX_NOMINAL_VALUES)
    n_numeric: int = parameter(5, at_least=0, at_most=MAX_FEATURES // 2)
    max_depth: int = parameter(5, at_least=1, at_most=20)
    first_leaf_depth: int = parameter(3, at_least=1)
    leaf_share: float = parameter(0.15, at_least=0, at_most=1)
    tree_seed: int | None = parameter(None, at_least=0)

    def check(self) -> None:
        if not self.n_nominal + self.n_numeric:
            raise InputError("RandomTree needs at least one input.")
        nominal_tests = min(self.n_nominal, self.max_depth)
        numeric_tests = self.max_depth - nominal_tests if self.n_numeric else 0
        if self.n_values**nominal_tests * 2**numeric_tests > _MOST_LEAVES:
            raise InputError(
                f"RandomTree could grow over {_MOST_LEAVES:,} leaves. Lower max_depth or n_values."
            )

    def _features(self) -> list[Feature]:
        names = (f"nominal{number}" for number in range(1, self.n_nominal + 1))
        return [nominal(name, range(self.n_values)) for name in names] + numeric(self.n_numeric)

    def _classes(self) -> list[Hashable]:
        return list(range(self.n_classes))

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        tree = self._grown(random if self.tree_seed is None else self._random(self.tree_seed, 1))
        while True:
            codes = random.integers(self.n_values, size=(size, self.n_nominal))
            x = np.hstack([codes, random.random((size, self.n_numeric))])
            yield Block(x, _classified(tree, x))

    def _grown(self, random: Random) -> _Nodes:
        """Breadth first. A path holds the interval that its tests leave of each column."""
        nodes: list[tuple[int, float, int]] = []
        paths: list[tuple[int, dict[int, tuple[float, float]]]] = [(0, {})]
        for depth, path in paths:  # which grows
            used = [column for column in path if column < self.n_nominal]
            choices = self.n_nominal + self.n_numeric - len(used)
            ends = depth >= self.first_leaf_depth and random.random() < self.leaf_share
            if ends or depth == self.max_depth or not choices:
                nodes.append((_LEAF, np.nan, int(random.integers(self.n_classes))))
                continue
            column = int(random.integers(choices))
            for taken in sorted(used):
                column += column >= taken
            low, high = path.get(column, (0.0, 1.0))
            if column < self.n_nominal:
                threshold, parts = np.nan, [(low, high)] * self.n_values
            else:
                threshold = random.uniform(low, high)
                parts = [(low, threshold), (threshold, high)]
            nodes.append((column, threshold, len(paths)))
            paths += [(depth + 1, path | {column: part}) for part in parts]
        return _Nodes(*map(np.array, zip(*nodes, strict=True)))


def _classified(tree: _Nodes, x: FloatMatrix) -> Ints:
    at = np.zeros(len(x), np.int64)
    while len(rows := np.flatnonzero(tree.column[at] != _LEAF)):
        node = at[rows]
        value, threshold = x[rows, tree.column[node]], tree.threshold[node]
        at[rows] = tree.target[node] + np.where(np.isnan(threshold), value, value >= threshold)
    return tree.target[at]
