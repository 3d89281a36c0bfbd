"""Breiman's waves."""

from collections.abc import Hashable, Iterator

import numpy as np

from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Concept, Random, numeric
from kappaplus.streams.stream import Block, Feature

_POINTS, _IRRELEVANT = 21, 19
_PEAKS = np.array([[6, 14], [6, 10], [14, 10]])  # of the two triangles that each class mixes
_TRIANGLES = np.maximum(0, 6 - np.abs(np.arange(_POINTS) - _PEAKS[..., None]))


class Waveform(Concept):
    """Three classes, each a noisy mix of two of three triangular waves (Breiman et al., 1984).

    Args:
        irrelevant: Whether 19 inputs of pure noise follow the wave's 21.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> len(kp.Waveform(irrelevant=True).schema.features)
        40
    """

    irrelevant: bool = parameter(False)

    def _features(self) -> list[Feature]:
        return numeric(_POINTS + _IRRELEVANT * self.irrelevant)

    def _classes(self) -> list[Hashable]:
        return [0, 1, 2]

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, width = self._chunk_size(), len(self._features())
        while True:
            labels, mix = random.integers(3, size=size), random.random((size, 1))
            x = random.standard_normal((size, width))
            x[:, :_POINTS] += mix * _TRIANGLES[labels, 0] + (1 - mix) * _TRIANGLES[labels, 1]
            yield Block(x, labels)
