"""A stand-in for the blind predictor that knew the labels' pattern from row 1.

BlindEnsemble's forecast is the mean of its belief about a row's true probabilities, and its
leverage tells how firm that belief is. Take the belief as a Dirichlet distribution, add the row's
label, and draw from it. The draw then goes with the label just as the true probabilities do, so on
any metric it scores what they would.
"""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, lean_kernel
from kappaplus.compiled.random import hashed

_LEAST_LEVERAGE = 1e-9


@lean_kernel
def draw_knowing(
    forecasts: FloatMatrix,
    leverages: Floats,
    labels: Ints,
    first_row: int,
    knowing: FloatMatrix,
    likeliest: Ints,
) -> None:
    """A draw follows from the row's number and the class's probability, so it depends on neither
    the size of blocks nor the order of classes."""
    for i in range(len(labels)):
        likeliest[i] = 0
        firmness = 1 / max(leverages[i], _LEAST_LEVERAGE) - 1
        row_key, whole = hashed(hashed(0, first_row + i), 0), 1e-300
        for candidate in range(forecasts.shape[1]):
            forecast, is_label = forecasts[i, candidate], int(candidate == labels[i])
            key = hashed(row_key, 2 * int(forecast * 1_000_003) + is_label)
            knowing[i, candidate] = draw = _gamma(firmness * forecast + is_label, key)
            whole += draw
            likeliest[i] = candidate if draw > knowing[i, likeliest[i]] else likeliest[i]
        for candidate in range(forecasts.shape[1]):
            knowing[i, candidate] /= whole


@lean_kernel
@inline
def _gamma(shape: float, key: int) -> float:
    """The cube of a normal draw (Wilson and Hilferty 1931). A shape below 1 is raised by 1, and
    the draw then shrunk (Stuart 1962)."""
    bits = hashed(key, 1)
    uniforms = (bits & 127) + (bits >> 8 & 127) + (bits >> 16 & 127) + (bits >> 24)
    normal = (uniforms - 254) / 73.9  # their sum is nearly normal
    raised = shape + (shape < 1)
    variance = 1 / (9 * raised)
    draw = raised * max(1 - variance + normal * math.sqrt(variance), 0.05) ** 3
    if shape >= 1:
        return draw
    return draw * math.exp(math.log((hashed(bits, 2) + 0.5) / 2**31) / shape) if shape > 0 else 0.0
