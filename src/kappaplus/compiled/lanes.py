"""Eight numbers at a time.

Most streams have a handful of attributes, too few for a compiler to vectorise a loop over them.
Kernels that work on `Lanes` are vector code at any width, and add in the same order on every
processor. Lanes take arithmetic, ``abs`` and comparisons other than ``!=``; masks take ``&`` and
``|``. The bodies here run when compilation is off; `instructions` has what each compiles to.

A processor stalls when it loads lanes that were just stored one number at a time. So hot code
builds lanes with `gather` or `where`, and stores them whole.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints

LANES = 8
Lanes: TypeAlias = Annotated[NDArray[np.float64], "lanes"]
Mask: TypeAlias = NDArray[np.bool_]


def padded(count: int) -> int:
    """The smallest multiple of `LANES` that holds ``count``."""
    return -(-count // LANES) * LANES


def load(array: Floats, start: int) -> Lanes:
    return array[start : start + LANES].copy()


def store(array: Floats, start: int, values: Lanes) -> None:
    array[start : start + LANES] = values


def gather(array: Floats, indices: Ints, start: int) -> Lanes:
    return array[indices[start : start + LANES]]


def counting_from(start: float) -> Lanes:
    return start + np.arange(float(LANES))


def repeat(value: float) -> Lanes:
    return np.full(LANES, float(value))


def where(mask: Mask, chosen: Lanes | float, otherwise: Lanes | float) -> Lanes:
    return np.where(mask, chosen, otherwise)


def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a < b, a, b)


def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a > b, a, b)


def multiply_add(a: Lanes | float, b: Lanes | float, c: Lanes | float) -> Lanes:
    """a * b + c: one instruction, with one rounding, on a processor that has it."""
    return np.add(np.multiply(a, b), c) * np.ones(LANES)


def sqrt(values: Lanes) -> Lanes:
    return np.sqrt(values)


def floor(values: Lanes) -> Lanes:
    return np.floor(values)


def total(values: Lanes) -> float:
    return float(values.sum())


def product(values: Lanes) -> float:
    return float(values.prod())


def largest(values: Lanes) -> float:
    return float(values.max())


def count(mask: Mask) -> int:
    return int(mask.sum())


def first(mask: Mask) -> int:
    """The first lane that is set, or `LANES`."""
    return int(np.append(mask, True).argmax())


def bits(mask: Mask) -> int:
    """The mask as a number, whose lowest bit is the first lane."""
    return int(np.packbits(mask, bitorder="little")[0])


def lowest_bit(number: int) -> int:
    """The place of the lowest bit that is set, in a positive number."""
    return (int(number) & -int(number)).bit_length() - 1


def prefetch(array: NDArray[np.generic], index: int) -> None:
    """Start to load an element into the processor's cache, without waiting for it."""


def natural(index: int) -> int:
    """An index that cannot be negative. Saying so spares each use of it a test."""
    return index


def bits_of_float(value: float) -> int:
    return int(np.float64(value).view(np.int64))


def float_of_bits(number: int) -> float:
    return float(np.int64(number).view(np.float64))


def exponent(values: Lanes) -> Lanes:
    """floor(log2(values)), for normal positive numbers."""
    return np.frexp(values)[1] - 1.0


def mantissa(values: Lanes) -> Lanes:
    """values / 2 ** exponent(values), which is in [1, 2)."""
    return 2.0 * np.frexp(values)[0]


def power_of_two(exponents: Lanes) -> Lanes:
    """2 ** exponents, for whole numbers from -1022 to 1023."""
    return np.exp2(exponents)
