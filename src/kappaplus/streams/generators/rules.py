"""Generators whose label is a short rule on uniform inputs."""

from collections.abc import Hashable, Iterator

import numpy as np

from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Concept, Random, noisy, nominal, numeric
from kappaplus.streams.stream import Block, Feature

_SEA_THRESHOLDS = {1: 8.0, 2: 9.0, 3: 7.0, 4: 9.5}

_SEGMENTS = ["top", "upper_left", "upper_right", "middle", "lower_left", "lower_right", "bottom"]
_DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_LIT = np.array([[bit == "1" for bit in digit] for digit in _DIGITS.split()])
_IRRELEVANT_BITS = 17


class SEA(Concept):
    """Three inputs on [0, 10); class 0 if x1 + x2 is at most a threshold (Street and Kim, 2001).

    Args:
        function: 1 to 4, for a threshold of 8, 9, 7 or 9.5.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.evaluate(kp.SEA(rows=5000), "NaiveBayes").results[0].verdict
        'better'
    """

    function: int = parameter(1, at_least=1, at_most=4)
    noise: float = parameter(0.1, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return numeric(3)

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        while True:
            x = 10 * random.random((size, 3))
            above = x[:, 0] + x[:, 1] > _SEA_THRESHOLDS[self.function]
            yield Block(x, noisy(above, self.noise, random))


class STAGGER(Concept):
    """Objects with a size, a colour and a shape (Schlimmer and Granger, 1986).

    Args:
        function: Class 1 is small and red (1), green or a circle (2), or not small (3).
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> [feature.name for feature in kp.STAGGER().schema.features]
        ['size', 'colour', 'shape']
    """

    function: int = parameter(1, at_least=1, at_most=3)
    noise: float = parameter(0.0, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return [
            nominal("size", ["small", "medium", "large"]),
            nominal("colour", ["red", "blue", "green"]),
            nominal("shape", ["circle", "square", "triangle"]),
        ]

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        while True:
            x = random.integers(3, size=(size, 3))
            small, red, green, circle = x[:, 0] == 0, x[:, 1] == 0, x[:, 1] == 2, x[:, 2] == 0
            rules = {1: small & red, 2: green | circle, 3: ~small}
            yield Block(x.astype(np.float64), noisy(rules[self.function], self.noise, random))


class Sine(Concept):
    """Points of the unit square, below or above a sine curve (Gama et al., 2004).

    Args:
        function: Class 0 is x2 < sin(x1) (1) or x2 < 0.5 + 0.3 sin(3π x1) (3); 2 and 4 swap the
            classes. x3 and x4 are irrelevant.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.Drift([kp.Sine(), kp.Sine(function=2)], every=400, rows=1000).drifts
        (400, 800)
    """

    function: int = parameter(1, at_least=1, at_most=4)
    noise: float = parameter(0.0, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return numeric(4)

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        while True:
            x = random.random((size, 4))
            across, up = x[:, 0], x[:, 1]
            curve = np.sin(across) if self.function <= 2 else _wave(across)
            is_one = up >= curve if self.function in (1, 3) else up < curve
            yield Block(x, noisy(is_one, self.noise, random))


class LED(Concept):
    """A digit on a faulty seven-segment display, and 17 irrelevant bits (Breiman et al., 1984).

    Args:
        noise: The chance that a segment is wrong.
        swapped: How many segments change places with irrelevant bits, which makes another concept
            to drift to.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> len(kp.LED().schema.classes)
        10
    """

    noise: float = parameter(0.1, at_least=0, at_most=1)
    swapped: int = parameter(0, at_least=0, at_most=len(_SEGMENTS))

    def _features(self) -> list[Feature]:
        names = _SEGMENTS + [f"bit{number}" for number in range(1, _IRRELEVANT_BITS + 1)]
        return [nominal(name, [0, 1]) for name in names]

    def _classes(self) -> list[Hashable]:
        return list(range(10))

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, segments = self._chunk_size(), len(_SEGMENTS)
        columns = np.arange(segments)
        columns[: self.swapped] += segments
        while True:
            digits = random.integers(10, size=size)
            bits = random.integers(2, size=(size, segments + _IRRELEVANT_BITS), dtype=bool)
            bits[:, columns] = _LIT[digits] ^ (random.random((size, segments)) < self.noise)
            yield Block(bits.astype(np.float64), digits)


class Mixed(Concept):
    """Two bits and a point of the unit square (Gama et al., 2004).

    Class 0 has at least two of: v is 1, w is 1, and x2 < 0.5 + 0.3 sin(3π x1).

    Args:
        function: 2 swaps the classes.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.Drift([kp.Mixed(), kp.Mixed(function=2)], rows=2000).drifts
        (1000,)
    """

    function: int = parameter(1, at_least=1, at_most=2)
    noise: float = parameter(0.0, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return [nominal("v", [0, 1]), nominal("w", [0, 1]), *numeric(2)]

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        while True:
            x = random.random((size, 4))
            x[:, :2] = x[:, :2] >= 0.5
            holding = x[:, 0] + x[:, 1] + (x[:, 3] < _wave(x[:, 2]))
            yield Block(x, noisy((holding >= 2) == (self.function == 2), self.noise, random))


def _wave(across: np.ndarray) -> np.ndarray:
    return 0.5 + 0.3 * np.sin(3 * np.pi * across)
