"""The statistic of `LongRunDetector`: has the mean of a dependent series moved?

These are plain arithmetic, so they serve numbers and NumPy arrays, and compile for the detector.
"""

from typing import Any

_TYPICAL_THRESHOLD = 20.0  # of `rise`


def rise(
    earlier_mean: Any,
    earlier_variance: Any,
    earlier_rows: Any,
    recent_mean: Any,
    recent_variance: Any,
    recent_rows: Any,
    variance_ratio: Any,
) -> Any:
    """The squared z-score of the recent mean against the earlier one, negative for a fall.

    ``variance_ratio`` is the variance of a long mean over what independent rows would give.

    A third of the noise is measured by the recent rows' own distance from the earlier mean
    (self-normalisation). So skewed losses need no other scale, and one burst scores at most three
    times its length over ``variance_ratio``, however high it is.
    """
    gap = recent_mean - earlier_mean
    extra = recent_variance + gap * gap - earlier_variance
    variance = earlier_variance + (extra + abs(extra)) / 6  # a third of it, if it is positive
    noise = variance * variance_ratio * (earlier_rows + recent_rows)
    return gap * abs(gap) * earlier_rows * recent_rows / (noise + 1e-300)


def caution(runs: Any) -> Any:
    """The factor by which to raise a variance ratio that rests on only so many ``runs``.

    It is Student's correction, (e^x - 1) / x, to its fourth term.
    """
    x = _TYPICAL_THRESHOLD / (2 * runs + 1e-9)
    return 1 + x / 2 * (1 + x / 3 * (1 + x / 4))
