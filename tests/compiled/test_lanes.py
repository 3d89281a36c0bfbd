import numpy as np
import pytest
from scipy.special import ndtr

from kappaplus.compiled import elementary, kernel, lanes, vectors
from kappaplus.compiled.lanes import LANES, load, store


@kernel
def every_operation(a, b, order, out):
    x, y = load(a, 0), lanes.gather(b, order, 0)
    store(out[0], 0, (x + 2) * y - 1 / y)
    store(out[1], 0, lanes.where((x < y) & (x >= 0) | (y == 3), -x, 7))
    store(out[2], 0, lanes.minimum(x, y) + lanes.maximum(x, 0.5))
    store(out[3], 0, lanes.sqrt(abs(x)) + lanes.floor(y) + lanes.counting_from(4))
    store(out[4], 0, lanes.mantissa(y) * lanes.power_of_two(lanes.exponent(y) + 1))
    out[5, 0], out[5, 1] = lanes.total(x), lanes.largest(x)
    out[5, 3], out[5, 4], out[5, 5] = lanes.count(x > 0), lanes.first(x > 1), lanes.first(x > 99)
    store(out[6], 0, lanes.multiply_add(y, 3, y))
    out[5, 2], out[5, 6] = lanes.product(x), lanes.lowest_bit(lanes.bits(x > 0) + 256)
    out[5, 7] = lanes.float_of_bits(lanes.natural(lanes.bits_of_float(b[0])) + 2**52)


@pytest.mark.parametrize("seed", range(5))
def test_instructions_do_what_their_numpy_forms_say(seed):
    random = np.random.default_rng(seed)
    given = 2 * random.normal(size=LANES), random.lognormal(size=20), random.permutation(20)
    compiled, plain = np.zeros((2, 7, LANES))
    every_operation(*given, compiled)
    getattr(every_operation, "py_func", every_operation)(*given, plain)
    np.testing.assert_allclose(compiled, plain, rtol=1e-13)


@kernel
def elementary_functions(x, out):
    for start in range(0, len(x), LANES):
        store(out[0], start, elementary.exp(load(x, start)))
        store(out[1], start, elementary.log(abs(load(x, start))))
        store(out[2], start, elementary.normal_cdf(load(x, start)))


def test_elementary_functions_agree_with_scipy():
    x = np.concatenate([np.linspace(-700, 700, 4000), np.linspace(-9, 9, 4000)])
    out = np.zeros((3, len(x)))
    elementary_functions(x, out)
    np.testing.assert_allclose(out[0], np.exp(x), rtol=2e-13)
    np.testing.assert_allclose(out[1], np.log(abs(x)), atol=5e-14)
    np.testing.assert_allclose(out[2], ndtr(x), rtol=0, atol=1e-14)


def test_elementary_functions_at_their_ends():
    out = np.zeros((3, LANES))
    elementary_functions(np.array([-np.inf, -800, 0, 0, 0, 0, 0, 0]), out)
    assert out[0, :3].tolist() == [0, 0, 1]
    assert np.isfinite(out[1, 2])
    assert out[2, :3].tolist() == [0, 0, pytest.approx(0.5)]


@pytest.mark.parametrize("x", [1e-300, 0.7, 1, 1.44, 2, 12345.678, 1e300])
def test_the_rough_logarithm_keeps_to_its_bound(x):
    assert -1e-12 < np.log(x) - elementary.rough_log(float(x)) < elementary.ROUGH_LOG_ERROR


def test_argmax_takes_the_first_of_equals_in_any_group():
    values = np.zeros(3 * LANES)
    assert vectors.argmax(values) == 0
    values[[11, 13, 20]] = 5
    assert vectors.argmax(values) == 11
