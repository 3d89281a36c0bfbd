"""exp, log and the normal distribution function on lanes, each good to about 1e-14.

A processor spends most of their time waiting for one operation's result before the next. So the
polynomials are evaluated four terms at a time (Estrin's scheme), which shortens the longest chain.
"""

import math

from kappaplus.compiled import inline, kernel
from kappaplus.compiled.lanes import (
    Lanes,
    bits_of_float,
    exponent,
    float_of_bits,
    floor,
    mantissa,
    maximum,
    minimum,
    multiply_add,
    power_of_two,
    where,
)

LOG_2 = math.log(2.0)
ROUGH_LOG_ERROR = 0.06
_SQRT_2 = math.sqrt(2.0)
_UNDERFLOW = -708.0


@kernel
@inline
def _cubic(x: Lanes, a: float, b: float, c: float, d: float) -> Lanes:
    """a + b x + c x² + d x³."""
    return multiply_add(x * x, multiply_add(x, d, c), multiply_add(x, b, a))


@kernel
@inline
def exp(x: Lanes) -> Lanes:
    """For x up to 709. As 2**k * exp(r), with |r| <= log(2) / 2 and Taylor's series in r."""
    k = floor(multiply_add(maximum(x, _UNDERFLOW), 1 / LOG_2, 0.5))
    r = multiply_add(k, -LOG_2, maximum(x, _UNDERFLOW))
    r4 = (r * r) * (r * r)
    low = _cubic(r, 1.0, 1.0, 1 / 2, 1 / 6)
    middle = _cubic(r, 1 / 24, 1 / 120, 1 / 720, 1 / 5040)
    high = _cubic(r, 1 / 40320, 1 / 362880, 1 / 3628800, 1 / 39916800)
    series = multiply_add(r4, multiply_add(r4, high, middle), low)
    return series * where(x > _UNDERFLOW, power_of_two(k), 0.0)


@kernel
@inline
def log(x: Lanes) -> Lanes:
    """For positive x; finite at 0. As k log(2) + 2 atanh((m - 1) / (m + 1)), with m near 1."""
    scaled = x * _SQRT_2  # so that m lies between sqrt(1/2) and sqrt(2)
    s = (mantissa(scaled) - _SQRT_2) / (mantissa(scaled) + _SQRT_2)
    z = s * s
    low, high = _cubic(z, 2.0, 2 / 3, 2 / 5, 2 / 7), _cubic(z, 2 / 9, 2 / 11, 2 / 13, 2 / 15)
    return multiply_add(s, multiply_add((z * z) * (z * z), high, low), exponent(scaled) * LOG_2)


@kernel
@inline
def normal_cdf(x: Lanes) -> Lanes:
    """By Hart's rational approximation 5666 (Computer Approximations, 1968)."""
    z = minimum(abs(x), 38.0)
    z4 = (z * z) * (z * z)
    above = multiply_add(
        z4,
        _cubic(z, 6.37396220353165, 0.700383064443688, 0.0352624965998911, 0.0),
        _cubic(z, 220.206867912376, 221.213596169931, 112.079291497871, 33.912866078383),
    )
    below = multiply_add(
        z4,
        _cubic(z, 86.7807322029461, 16.064177579207, 1.75566716318264, 0.0883883476483184),
        _cubic(z, 440.413735824752, 793.826512519948, 637.333633378831, 296.564248779674),
    )
    tail = exp(-0.5 * (z * z)) * (above / below)
    return where(x > 0, 1 - tail, tail)


@kernel
@inline
def rough_log(x: float) -> float:
    """At most `ROUGH_LOG_ERROR` below log(x). A float's bits are nearly its logarithm already."""
    return (bits_of_float(x) - (1023 << 52)) * (LOG_2 / 2**52)


@kernel
@inline
def split_float(x: float) -> tuple[float, int]:
    """A positive number's mantissa, which is in [1, 2), and its exponent."""
    bits = bits_of_float(x)
    return float_of_bits(bits & (2**52 - 1) | 1023 << 52), (bits >> 52) - 1023
