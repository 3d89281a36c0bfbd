"""Do the shares of the classes move, by more than runs and seasons explain?"""

import numpy as np

from kappaplus.analysis.diagnosis import changes
from kappaplus.analysis.diagnosis.counting import around_rows, covering
from kappaplus.analysis.diagnosis.labels import LabelCounts
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.streams.stream import NO_LABEL, Schema

_STRETCHES = 2_048
_MOST_CLASSES = 20
_SHORTEST_SEGMENT = 100  # rows, where labels are independent but for their shares
# A share must move by so much, or by this factor.
_SMALLEST_MOVE, _SMALLEST_FACTOR = 0.03, 1.5


class ClassShares:
    """Counts the classes in stretches of equally many labels, which double as the stream grows."""

    def __init__(self) -> None:
        self._counts: IntMatrix = np.zeros((_STRETCHES, 1), np.int64)
        self._first_rows = np.zeros(_STRETCHES, np.int64)
        self._doublings = self._labelled = self._rows = 0

    def update(self, labels: Ints) -> None:
        rows = np.flatnonzero(labels != NO_LABEL)
        ranks = self._labelled + np.arange(len(rows))
        self._labelled += len(rows)
        while self._labelled > _STRETCHES << self._doublings:
            self._doublings += 1
            self._counts = covering(self._counts[::2] + self._counts[1::2], _STRETCHES)
            self._first_rows = covering(self._first_rows[::2], _STRETCHES)
        self._counts = covering(self._counts, _STRETCHES, int(labels.max()) + 1)
        stretches = ranks >> self._doublings
        np.add.at(self._counts.ravel(), stretches * self._counts.shape[1] + labels[rows], 1)
        firsts = slice(-int(ranks[0]) % self._width if len(ranks) else 0, None, self._width)
        self._first_rows[stretches[firsts]] = self._rows + rows[firsts]
        self._rows += len(labels)

    @property
    def _width(self) -> int:
        return 1 << self._doublings

    def finding(
        self, counts: LabelCounts, schema: Schema, size: float | None, plateau: float | None
    ) -> Finding | None:
        """
        Args:
            counts: The same labels' counts.
            schema: Names the classes.
            size: The labels in a bin, or None if the stream is too short for bins.
            plateau: What `Dependence.plateau` gives. It shows changes too frequent for the bins.
        """
        classes = np.argsort(-counts.classes, kind="stable")[: np.count_nonzero(counts.classes)]
        classes = classes[1:] if len(classes) == 2 else classes[:_MOST_CLASSES]
        shares = self._counts[: self._labelled // self._width, classes] / self._width
        if plateau:
            variance = plateau * shares.mean(axis=0) * (1 - shares.mean(axis=0))
            size = max(_SHORTEST_SEGMENT / 2, 5 * plateau)
        elif size is None or (variance := self._tested(shares, counts, classes, size)) is None:
            return None
        steps = shares * np.sqrt(self._width / np.maximum(variance, 1e-12))
        places = changes.locate(steps, max(1, round(2 * size / self._width)))
        levels = np.array([part.mean(axis=0) for part in np.split(shares, places)])
        moved = int(np.ptp(levels, axis=0).argmax())
        low, high = float(levels[:, moved].min()), float(levels[:, moved].max())
        if high - low < _SMALLEST_MOVE and high < _SMALLEST_FACTOR * low:
            return None
        name, rows = str(schema.classes[classes[moved]]), self._first_rows[places].tolist()
        message = (
            f"The shares of the classes change {around_rows(rows)}: that of {name} goes as low as "
            f"{low:.1%} and as high as {high:.1%}. A predictor can follow that from the recent "
            "labels alone."
        )
        details = {"rows": rows, "class": name, "lowest_share": low, "highest_share": high}
        return Finding("prior_drift", "notable", "The class shares drift", message, details)

    def _tested(
        self, shares: FloatMatrix, counts: LabelCounts, classes: Ints, size: float
    ) -> Floats | None:
        """Each class's long-run variance for one label, or None if no share changes."""
        means = _bin_means(shares, size / self._width)
        overall = shares.mean(axis=0)
        noise = changes.noise_variance(means, overall * (1 - overall))
        # While the noise of a label still grows with the bins, dependence outlasts them.
        quarters = _bin_means(shares, max(1, size / self._width / 4))
        coarse, fine = (changes.typical_noise(each) / len(each) for each in (means, quarters))
        plain = (np.diff(means, axis=0) ** 2).mean(axis=0) / 2
        noise = np.maximum(noise, plain * np.clip(coarse / np.maximum(fine, 1e-12), 1, 4))
        noise = np.maximum(noise, counts.variance_from_runs()[classes] / size)  # for longer runs
        scores = changes.interval_scores(means, noise)
        return noise * size if np.abs(scores).max() > changes.threshold(len(classes)) else None


def _bin_means(shares: FloatMatrix, size: float) -> FloatMatrix:
    """``size`` need not be whole. What is left over is at the start."""
    edges = np.arange(len(shares), -0.49, -size)[::-1].round().astype(np.int64)
    return np.add.reduceat(shares, edges[:-1]) / np.diff(edges)[:, None]
