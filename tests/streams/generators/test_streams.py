"""What holds for every generator, and the two wrappers."""

import pickle

import numpy as np
import pytest

from kappaplus.common.errors import InputError
from kappaplus.streams.generators.catalog import (
    GENERATORS,
    LED,
    SEA,
    Autocorrelated,
    Drift,
    Sine,
    as_generator,
)
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import NO_LABEL, Block, Feature, Schema

SPECS = [
    "SEA()",
    "Agrawal(function=5)",
    "Hyperplane(speed=0.01)",
    "RandomRBF(speed=0.01)",
    "LED()",
    "STAGGER()",
    "Sine()",
    "Mixed()",
    "Waveform(irrelevant=True)",
    "RandomTree(n_classes=3)",
    "Imbalanced(SEA(), [0.7, 0.3], final_shares=[0.2, 0.8])",
    "Drift([SEA(), SEA(function=3)], every=3000, width=500)",
    "Autocorrelated(Drift([SEA(), SEA(function=3)], positions=[2500, 9500]), rho=0.8)",
]


def read(data, **options):
    return collect(open_stream(data, ReadOptions(**options))).rows


def same(first, second):
    return np.array_equal(first.x, second.x) and np.array_equal(first.labels, second.labels)


def autocorrelation(labels, lag=1):
    chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
    return ((labels[lag:] == labels[:-lag]).mean() - chance) / (1 - chance)


def test_every_generator_is_covered():
    assert {spec.partition("(")[0] for spec in SPECS} == set(GENERATORS)


@pytest.mark.parametrize("spec", SPECS)
def test_rows_depend_on_neither_block_size_nor_limit(spec):
    whole = read(spec, limit=15_000)
    stream = open_stream(spec, ReadOptions(limit=9_001))
    for size in (37, 5_000):
        blocks = list(stream.blocks(size))
        assert [len(block) for block in blocks] == [size] * (9_001 // size) + [9_001 % size]
        assert all(same(b, whole[i * size : i * size + len(b)]) for i, b in enumerate(blocks))
        assert all(block.x.flags.c_contiguous for block in blocks)
    assert (whole.x.dtype, whole.labels.dtype) == (np.float64, np.int64)
    assert whole.x.shape[1] == len(stream.schema.features)


@pytest.mark.parametrize("spec", SPECS)
def test_seeds_and_specs_repeat_a_stream(spec):
    generator = pickle.loads(pickle.dumps(as_generator(spec)))
    assert generator.name == spec
    assert same(read(spec, limit=50), read(generator, limit=50, seed=1))
    assert not same(read(spec, limit=50), read(spec, limit=50, seed=2))
    assert same(read(spec, limit=50, seed=2), read(generator.replace(seed=2), limit=50, seed=3))


def test_lengths():
    assert len(read("sea")) == 100_000
    assert len(read("SEA", limit=123_456)) == 123_456
    assert len(read("Autocorrelated(SEA, 0.5)", limit=123_456)) == 123_456
    assert len(read(SEA(rows=10), limit=20)) == 10
    assert len(read(open_stream(SEA, ReadOptions(limit=20)))) == 20


def test_columns_can_be_dropped():
    stream = open_stream("SEA(rows=9)", ReadOptions(drop=("x2",)))
    assert [feature.name for feature in stream.schema.features] == ["x1", "x3"]
    assert np.array_equal(collect(stream).rows.x, read("SEA(rows=9)").x[:, [0, 2]])


@pytest.mark.parametrize("text", ["sea.csv", "data/SEA", "sea (1).csv", "electricity", "-"])
def test_other_data_is_not_taken_for_a_generator(text):
    assert as_generator(text) is None


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("Hyperplan()", {}, "Did you mean Hyperplane"),
        ("SEA(function=2", {}, "Cannot read the generator"),
        ("SEA(function=5)", {}, "at most 4"),
        ("SEA(noise=10)", {}, "at most 1"),
        ("SEA", {"drop": ("x9",)}, "no column 'x9'"),
        ("SEA", {"entity": "x1"}, "--entity is for tables"),
        ("Drift([SEA()])", {}, "list of concepts"),
        ("Drift([SEA(), LED()])", {}, "columns or classes differ"),
        ("Drift([SEA(), 'electricity'])", {}, "plain generators"),
        ("Drift([SEA(rows=5), SEA()])", {}, "to Drift itself"),
        ("Drift([SEA(), SEA()], positions=[9, 3])", {}, "rising row numbers"),
        ("Drift([SEA(), SEA()], positions=[0.5])", {}, "rising row numbers"),
        ("Drift([SEA(), SEA()], positions=[3], every=4)", {}, "not both"),
        ("Autocorrelated(SEA(), rho=1)", {}, "below 1"),
    ],
)
def test_bad_specs_are_refused(spec, options, message):
    with pytest.raises(InputError, match=message):
        open_stream(spec, ReadOptions(**options))


OPPOSITES = [Sine(), Sine(function=2)]


def of_second_concept(stream):
    rows = collect(stream).rows
    return rows.labels == (rows.x[:, 1] < np.sin(rows.x[:, 0]))


@pytest.mark.parametrize(
    ("options", "drifts"),
    [
        ({}, (5_000,)),
        ({"positions": 77}, (77,)),
        ({"positions": [10, 9_999, 20_000]}, (10, 9_999)),
        ({"every": 2_500}, (2_500, 5_000, 7_500)),
    ],
)
@pytest.mark.parametrize("rho", [None, 0.9])
def test_abrupt_drift_is_exactly_where_it_is_said_to_be(options, drifts, rho):
    stream = Drift(OPPOSITES, rows=10_000, **options)
    stream = Autocorrelated(stream, rho) if rho else stream
    changes = np.flatnonzero(np.diff(of_second_concept(stream), prepend=False))
    assert stream.drifts == tuple(changes) == drifts


def test_gradual_drift_follows_the_sigmoid():
    second = of_second_concept(Drift(OPPOSITES, rows=60_000, width=20_000))
    expected = 1 / (1 + np.exp(-4 * (np.arange(60_000) - 30_000) / 20_000))
    shares = [values.reshape(12, -1).mean(axis=1) for values in (second, expected)]
    assert shares[0] == pytest.approx(shares[1], abs=0.02)


def test_concepts_with_one_spec_get_different_rows():
    rows = read("Drift([SEA(), SEA()], rows=200)")
    assert len(np.unique(rows.x, axis=0)) == 200


@pytest.mark.parametrize("rho", [0, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("data", [SEA(), LED(), "electricity"], ids=str)
def test_labels_get_the_chosen_autocorrelation(data, rho):
    labels = read(Autocorrelated(data, rho)).labels
    assert autocorrelation(labels) == pytest.approx(rho, abs=0.002 + 0.012 * (1 - rho))
    assert autocorrelation(labels, 3) == pytest.approx(rho**3, abs=0.02)


def test_reordering_keeps_every_row_and_each_class_in_order():
    before, after = read("weather"), read("Autocorrelated('weather', 0.9, window=1000)")
    for label in (0, 1):
        assert np.array_equal(before.x[before.labels == label], after.x[after.labels == label])
    assert before.labels[:1_000].sum() == after.labels[:1_000].sum()


def test_times_and_unlabelled_rows_stay_while_weights_move():
    numbers = np.arange(300.0)
    labels = np.tile([0, 1, NO_LABEL], 100)
    rows = Block(numbers[:, None], labels, weights=numbers, times=numbers)
    after = read(Autocorrelated(MemoryStream(Schema([Feature("n")], classes=[0, 1]), rows), 0.8))
    assert np.array_equal(after.times, numbers)
    assert np.array_equal(after.weights, after.x[:, 0])
    assert np.array_equal(after.x[2::3, 0], numbers[2::3])
    assert autocorrelation(after.labels[after.labels != NO_LABEL]) > 0.6
