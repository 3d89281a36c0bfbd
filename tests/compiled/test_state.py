import pickle

import numpy as np
import pytest

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, interpreted, kernel, lean_kernel, sized
from kappaplus.compiled.cache import KernelCache
from kappaplus.compiled.pool import Pool
from kappaplus.compiled.random import Random, Seed, poisson_table


class Sink(State, dynamic=("take",)):
    def take(self, value: float) -> float:
        return 0.0


class Log(Sink):
    size: int
    capacity: int = 1
    values: Floats = sized("capacity", fill=-1)

    def take(self, value: float) -> float:
        if self.size == self.capacity:
            self.capacity *= 2
            self.grow()
        self.values[self.size] = value
        self.size += 1
        return self.size


class Fussy(Sink):
    def take(self, value: float) -> float:
        return self.ask_python(value)

    @interpreted
    def ask_python(self, value: float) -> float:
        return {1: 10, 2: 20, 3: 30}[value]


class Fan(State):
    sinks: list[Sink]


@kernel
def pour(fan, value):
    total = 0.0
    for index in range(len(fan.sinks)):
        total += fan.sinks[index].take(value)
    return total


def new_fan():
    fan = Fan(sinks=[Log(), Fussy()])
    fan.resize({})
    return fan


def test_parts_answer_by_their_own_class_and_grow():
    fan = new_fan()
    assert [pour(fan, value) for value in (1.0, 2.0, 3.0)] == [11, 22, 33]
    assert fan.sinks[0].values.tolist() == [1, 2, 3, -1]


def test_an_exception_in_python_passes_through_compiled_code():
    with pytest.raises(KeyError, match="7"):
        pour(new_fan(), 7.0)


def test_a_dump_is_a_whole_and_independent_copy():
    fan, copy = new_fan(), new_fan()
    pour(fan, 1.0)
    pour(fan, 2.0)
    copy.load(fan.dump())
    assert pour(copy, 3.0) == 33
    assert fan.sinks[0].values.tolist() == [1, 2]


@pytest.mark.parametrize("module", [__name__, "kappaplus.compiled.state"])
def test_a_negative_index_counts_from_the_end_in_our_code_as_in_users(module, monkeypatch):
    monkeypatch.setattr(KernelCache, "save_overload", lambda *_: None)

    def from_the_end(fan, values, back):
        values[-back] = 7.0
        return values[-1] + fan.sinks[-back].take(1.0)

    from_the_end.__module__, values = module, np.array([1.0, 2.0, 3.0])
    assert lean_kernel(from_the_end)(new_fan(), values, 2) == 3 + 1
    assert values.tolist() == [1, 7, 3]


def test_what_would_leave_a_bad_address_is_refused():
    with pytest.raises(TypeError, match="expected a Sink"):
        Fan(sinks=[Pool()])
    with pytest.raises(TypeError, match="needs its 'sinks'"):
        Fan()
    with pytest.raises(TypeError, match="would overwrite"):
        type("Late", (Pool,), {}, dynamic=("take",))
    with pytest.raises(TypeError, match="addresses"):
        pickle.dumps(new_fan())


def test_a_pool_never_hands_out_an_index_twice():
    pool, random, held = Pool(), np.random.default_rng(0), {}
    pool.grow()
    for _ in range(500):
        length = int(random.integers(1, 9))
        held[pool.take(length)] = length
        if random.random() < 0.45:
            start = int(random.choice(list(held)))
            pool.release(start, held.pop(start))
    indices = [index for start, length in held.items() for index in range(start, start + length)]
    assert len(set(indices)) == len(indices)
    assert 0 < min(indices) <= max(indices) < pool.end < 2 * pool.used


def test_seed_1_draws_what_java_does():
    random = Random(Seed(1))
    assert [random.uniform(), random.uniform()] == [0.7308781907032909, 0.41008081149220166]
    random.restart()
    assert [random.below(100) for _ in range(3)] == [85, 88, 47]


@pytest.mark.parametrize("mean", [1, 6, 50])
def test_poisson_draws_have_their_mean_and_variance(mean):
    random, table = Random(Seed(2)), poisson_table(mean)
    draws = [random.poisson(table) for _ in range(4000)]
    assert np.mean(draws) == pytest.approx(mean, rel=0.05)
    assert np.var(draws) == pytest.approx(mean, rel=0.1)
