"""What the parts of the diagnosis share: limits, small tests and turns of phrase."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

# Long histories are kept for this many entities, the first to appear. It bounds memory.
FOLLOWED_ENTITIES = 1_000

# A finding needs evidence that chance would give no more often than this.
LEVEL = 0.001


def covering(array: np.ndarray, *shape: int, fill: int = 0) -> np.ndarray:
    """``array``, extended with ``fill`` if its leading dimensions fall short of ``shape``."""
    padding = [(0, 0)] * array.ndim
    for axis, wanted in enumerate(shape):
        if wanted > array.shape[axis]:
            padding[axis] = (0, (1 << (wanted - 1).bit_length()) - array.shape[axis])
    if not any(after for _, after in padding):
        return array
    return np.pad(array, padding, constant_values=fill)


def clearly_fewer(errors: float, other_errors: float, ratio: float) -> bool:
    """Whether ``errors`` is at most ``ratio`` of ``other_errors``, by far more than luck."""
    margin = 4 * math.sqrt(errors + other_errors)
    return errors <= ratio * other_errors and other_errors - errors > margin


def normal_score(t: Any, degrees: float) -> Any:
    """The normal score that is as rare as Student's ``t`` (Wallace 1959). It takes arrays too."""
    shrink = (8 * degrees + 1) / (8 * degrees + 3)
    return np.sign(t) * shrink * np.sqrt(degrees * np.log1p(np.square(t) / degrees))


def around_rows(rows: Sequence[int]) -> str:
    """As in "around rows 2,000 and 4,100". They are estimates, so three digits will do."""
    shown = [f"{float(f'{row:.3g}'):,.0f}" for row in rows]
    if len(shown) > 6:
        return f"many times, first around row {shown[0]} and last around row {shown[-1]}"
    return f"around row{'s' * (len(shown) > 1)} {listed(shown)}"


def listed(items: Sequence[str], word: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
