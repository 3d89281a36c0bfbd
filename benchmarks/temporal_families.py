"""Made-up streams of many kinds, on which TemporalEnsemble was developed."""

from collections.abc import Callable

import numpy as np

Random = np.random.Generator
Rows = tuple[np.ndarray, np.ndarray]  # inputs and labels


def wandering(random: Random, rows: int, columns: int, memory: float) -> np.ndarray:
    x = random.normal(size=(rows, columns))
    for row in range(1, rows):
        x[row] = memory * x[row - 1] + (1 - memory**2) ** 0.5 * x[row]
    return x


def flipped(random: Random, labels: np.ndarray, share: float) -> np.ndarray:
    return labels ^ (random.random(len(labels)) < share)


def thresholds(random: Random, rows: int = 8000) -> Rows:
    """An alarm on three of 40 skewed sensors."""
    x = np.exp(wandering(random, rows, 40, 0.7))
    return x, (x[:, 3] > 4) | (x[:, 17] < 0.4) & (x[:, 30] > 1.5)


def short_thresholds(random: Random) -> Rows:
    x = random.random((600, 25))
    return x, flipped(random, (x[:, 2] > 0.6) & (x[:, 20] < 0.7) | (x[:, 11] > 0.9), 0.01)


def wide_thresholds(random: Random) -> Rows:
    x = random.normal(size=(2500, 300))
    return x, (x[:, 250] > 0.3) & (x[:, 40] < 0.8)


def grades(random: Random) -> Rows:
    """The worst of three bands, as in an index of air quality."""
    x = np.exp(0.6 * wandering(random, 6000, 20, 0.9))
    return x, np.digitize(x[:, [1, 8, 15]] * [1, 0.8, 0.6], [0.8, 1.3, 2, 3]).max(axis=1)


def random_tree(random: Random) -> Rows:
    x = np.c_[random.random((12_000, 10)), random.integers(4, size=(12_000, 5))]
    node, columns = np.ones(len(x), int), random.integers(15, size=64)
    cuts = random.uniform(0.25, 0.75, 64) * np.where(columns < 10, 1, 3)
    for _ in range(5):
        node = 2 * node + (x[np.arange(len(x)), columns[node]] > cuts[node])
    return x, random.integers(3, size=64)[node]


def ratios(random: Random) -> Rows:
    """A loan is refused on a ratio or on a difference."""
    x = np.exp(random.normal(3, 0.5, (6000, 12)))
    return x, flipped(random, (x[:, 0] / x[:, 5] > 2) | (x[:, 2] - x[:, 9] > 20), 0.005)


def moving_thresholds(random: Random) -> Rows:
    x = random.random((12_000, 12))
    concept = np.arange(len(x)) // 3000
    first, second = x[np.arange(len(x)), concept], x[np.arange(len(x)), concept + 5]
    return x, flipped(random, (first > 0.4) & (second < 0.7), 0.02)


def rotating_plane(random: Random) -> Rows:
    x = random.normal(size=(10_000, 10))
    return x, flipped(random, (x * wandering(random, len(x), 10, 0.9999)).sum(axis=1) > 0, 0.05)


def blobs(random: Random) -> Rows:
    centres, which = random.normal(size=(60, 8)), random.integers(60, size=8000)
    return centres[which] + random.normal(0, 0.6, (len(which), 8)), which % 6


def hidden_state(random: Random) -> Rows:
    labels = random.integers(3, size=8000)[np.cumsum(random.random(8000) < 0.04)]
    return 0.7 * random.normal(size=(3, 6))[labels] + wandering(random, 8000, 6, 0.5) * 1.5, labels


def jumps(random: Random) -> Rows:
    """A sharp rise in one input while another is high."""
    x = wandering(random, 8000, 15, 0.97)
    return x, (np.diff(x[:, 4], prepend=0) > 0.15) & (x[:, 9] > -0.5)


def rare_risk(random: Random) -> Rows:
    x = random.normal(size=(15_000, 15))
    risk = -4.5 + 1.5 * x[:, 0] + 3 * (x[:, 1] > 1.2) + x[:, 2] * x[:, 3]
    return x, random.logistic(size=len(x)) < risk


FAMILIES: dict[str, Callable[[Random], Rows]] = {
    family.__name__: family
    for family in (
        thresholds, short_thresholds, wide_thresholds, grades, random_tree, ratios,
        moving_thresholds, rotating_plane, blobs, hidden_state, jumps, rare_risk,
    )
}  # fmt: skip
