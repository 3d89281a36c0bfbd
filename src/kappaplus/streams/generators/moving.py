"""Generators whose concept can move a little at every row."""

from collections.abc import Hashable, Iterator
from itertools import count

import numpy as np

from kappaplus.common.arrays import FloatMatrix
from kappaplus.common.limits import MAX_CLASSES, MAX_FEATURES
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Concept, Random, noisy, numeric
from kappaplus.streams.stream import Block, Feature


class Hyperplane(Concept):
    """The unit cube, halved by a plane through its centre (Hulten, Spencer and Domingos, 2001).

    Args:
        n_features: The cube's dimensions.
        n_drifting: How many of the plane's coefficients move.
        speed: How far each of them moves after a row.
        reversal: The chance that it then turns round.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.evaluate(kp.Hyperplane(speed=0.001, rows=5000), "Perceptron").results[0].verdict
        'better'
    """

    n_features: int = parameter(10, at_least=1, at_most=MAX_FEATURES)
    n_drifting: int = parameter(2, at_least=0)
    speed: float = parameter(0.0, at_least=0, at_most=1)
    reversal: float = parameter(0.1, at_least=0, at_most=1)
    noise: float = parameter(0.05, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return numeric(self.n_features)

    def _moves(self) -> bool:
        return self.speed > 0 and self.n_drifting > 0

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, drifting = self._chunk_size(), min(self.n_drifting, self.n_features)
        coefficients = random.random(self.n_features)
        offsets = self._offsets(size, drifting, random)
        while True:
            x = random.random((size, self.n_features))
            side = np.einsum("ij,j->i", x, coefficients) - coefficients.sum() / 2
            if self._moves():
                side += np.einsum("ij,ji->i", x[:, :drifting] - 0.5, next(offsets))
            yield Block(x, noisy(side >= 0, self.noise, random))

    def _offsets(self, size: int, drifting: int, random: Random) -> Iterator[FloatMatrix]:
        """How far each drifting coefficient has moved, as ``[coefficient, row]``."""
        offset, falling = np.zeros((drifting, 1)), np.zeros((drifting, 1), dtype=bool)
        while True:
            turns = random.random((drifting, size)) < self.reversal
            falling_after = falling ^ np.logical_xor.accumulate(turns, axis=1)
            steps = self.speed - 2 * self.speed * (falling_after ^ turns)
            offset_after = offset + steps.cumsum(axis=1)
            yield offset_after - steps
            offset, falling = offset_after[:, -1:], falling_after[:, -1:]


class RandomRBF(Concept):
    """Clouds of points round random centres, each of one class (Bifet et al., 2009).

    Args:
        n_features: The inputs.
        n_classes: The classes, which the centres draw from.
        n_centroids: The centres.
        n_drifting: How many of them move; by default, all.
        speed: How far they move at each row, in straight lines that bounce off the unit cube.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.RandomRBF(n_classes=3).schema.classes
        [0, 1, 2]
    """

    n_features: int = parameter(10, at_least=1, at_most=MAX_FEATURES)
    n_classes: int = parameter(2, at_least=2, at_most=MAX_CLASSES)
    n_centroids: int = parameter(50, at_least=1, at_most=10_000)
    n_drifting: int | None = parameter(None, at_least=0)
    speed: float = parameter(0.0, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return numeric(self.n_features)

    def _classes(self) -> list[Hashable]:
        return list(range(self.n_classes))

    def _moves(self) -> bool:
        return self.speed > 0 and self.n_drifting != 0

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, centroids = self._chunk_size(), self.n_centroids
        centres = random.random((centroids, self.n_features))
        classes = random.integers(self.n_classes, size=centroids)
        spreads, weights = random.random((2, centroids))
        velocities = self.speed * _unit(random.random((centroids, self.n_features)))
        if self.n_drifting is not None:
            velocities[self.n_drifting :] = 0
        for start in count(1, size):
            chosen = random.choice(centroids, size, p=weights / weights.sum())
            centre = centres[chosen]
            if self._moves():
                elapsed = np.arange(start, start + size)[:, None]
                centre = _bounce(centre + elapsed * velocities[chosen])
            direction = _unit(random.uniform(-1, 1, (size, self.n_features)))
            distance = random.standard_normal(size) * spreads[chosen]
            yield Block(centre + direction * distance[:, None], classes[chosen])


def _unit(vectors: FloatMatrix) -> FloatMatrix:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def _bounce(positions: FloatMatrix) -> FloatMatrix:
    """Fold a straight path into [0, 1]."""
    return np.abs(positions - 2 * np.round(positions / 2))
