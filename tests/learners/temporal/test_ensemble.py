import pickle

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.evaluation.loop import prequential
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from tests.evaluation.protocol import stream_of

ROWS = 5000


def noise(columns=3):
    return np.random.default_rng(0).normal(size=(ROWS, columns))


def draws():
    return np.random.default_rng(1).random(ROWS)


def scores(data, *rivals, **options):
    """Our accuracy, those of the rivals, and that of the best blind baseline."""
    result = kp.evaluate(data, [kp.TemporalEnsemble(), *rivals], **options).to_dict()
    return *(score["accuracy"] for score in result["results"]), max(result["baselines"].values())


def trained(stream, delay=0):
    return prequential(stream, [kp.TemporalEnsemble()], delay=delay).learners[0]


def test_electricity_with_and_without_its_price():
    assert scores("electricity", limit=10_000)[0] > 0.99
    ours, blind = scores("electricity", drop="nswprice", limit=10_000)
    assert blind < ours < 0.9


@pytest.mark.parametrize(
    ("name", "rival"),
    [("outdoor", 0.88325), ("ozone_eighthr", 0.93804)],
)
def test_it_beats_moas_forest_with_the_last_label(shared, name, rival):
    assert scores(shared / "data" / f"{name}.csv.gz")[0] > rival


@pytest.mark.parametrize("delay", [0, 5])
@pytest.mark.parametrize(
    "labels",
    [np.cumsum(draws() < 0.02) % 2, draws() < 0.2, np.arange(ROWS) % 11, np.zeros(ROWS)],
    ids=["runs", "imbalance", "cycle", "constant"],
)
def test_useless_inputs_cost_next_to_nothing(labels, delay):
    ours, blind = scores(stream_of(labels, noise()), delay=delay)
    assert ours >= blind - 0.002


def test_a_noisy_period_is_averaged_where_the_baseline_copies_it():
    pattern = np.resize(np.random.default_rng(2).integers(2, size=37), ROWS)
    ours, copier, _ = scores(stream_of(pattern ^ (draws() < 0.1), noise()), kp.SeasonalNaive())
    assert copier < 0.83 < 0.87 < ours


def test_the_end_of_a_run_of_fixed_length_is_foreseen():
    # Each run of 20 is followed by another class, which the inputs show only faintly.
    labels = np.repeat(np.cumsum(1 + (draws()[: ROWS // 20] < 0.5)) % 3, 20)
    ours, blind = scores(stream_of(labels, noise() + 0.5 * np.eye(3)[labels]))
    assert ours > blind > 0.95 + 0.015  # No-Change misses one row in 20


def test_an_input_whose_meaning_depends_on_the_last_label():
    x = noise()
    stream = stream_of(np.cumsum(x[:, 0] > 0) % 2, x)
    assert scores(stream)[0] > 0.95
    assert next(iter(trained(stream).contributions())) in ("temporal_network", "trees")


def test_a_few_telling_columns_are_found_among_many_in_any_unit():
    x = noise(20)
    labels = np.hypot(x[:, 0], x[:, 19]) > 1.2
    ours, knn, _ = scores(stream_of(labels, x * np.logspace(-8, 8, 20) + 3), kp.KNN())
    assert knn < 0.75 < 0.93 < ours


def test_each_entity_has_its_own_past():
    entities = np.random.default_rng(2).integers(40, size=ROWS)
    x, labels = noise() + 10 * entities[:, None], np.zeros(ROWS)
    for entity in range(40):
        own = entities == entity
        labels[own] = np.diff(x[own, 0], prepend=0) > 0
    assert scores(stream_of(labels, x, entities=entities), delay=20)[0] > 0.95


def test_shuffled_rows_are_learned_as_well_as_by_a_forest():
    weather = collect(open_stream("weather", ReadOptions(limit=8000)))
    mixed = MemoryStream(weather.schema, weather.rows[np.random.default_rng(0).permutation(8000)])
    ours, forest, _ = scores(mixed, kp.AdaptiveRandomForest(n_models=30))
    assert ours > forest - 0.005


def test_wild_and_missing_values_in_other_columns_do_no_harm():
    x = noise(4)
    labels = x[:, 0] > 0
    x[draws() < 0.3, 1], x[::97, 2], x[::89, 2], x[:, 3] = np.nan, 1e308, -1e-308, np.nan
    assert scores(stream_of(labels, x))[0] > 0.97


def test_rows_one_at_a_time_get_the_predictions_of_a_batch():
    stream = collect(open_stream("electricity", ReadOptions(limit=2500)))
    stream = stream_of(stream.rows.labels, stream.rows.x)
    batch, single, model = [], [], kp.TemporalEnsemble()
    prequential(stream, [model], observers=[lambda _, found, __: batch.extend(found[0])])
    for values, label in zip(stream.rows.x.tolist(), stream.rows.labels.tolist(), strict=True):
        single.append(model.predict_one(dict(enumerate(values))))
        model.learn_one(dict(enumerate(values)), label)
    assert single[1:] == batch[1:]


def test_labels_later_than_every_memory_are_still_learned():
    x = np.tile(noise(), (3, 1))
    found = []
    prequential(
        stream_of(x[:, 0] > 0, x),
        [kp.TemporalEnsemble()],
        delay=9000,
        observers=[lambda _, predictions, __: found.extend(predictions[0])],
    )
    assert np.mean(found[12_000:] == (x[12_000:, 0] > 0)) > 0.95


def test_sharp_thresholds_on_a_few_of_many_inputs():
    x = noise(60)[:2500]
    stream = stream_of((x[:, 7] > 0.4) & (x[:, 51] < 0.9), x)
    assert scores(stream)[0] > 0.98
    assert next(iter(trained(stream).contributions())) == "trees"


def test_a_threshold_on_the_product_of_two_inputs():
    x = np.exp(noise(6))
    assert scores(stream_of(x[:, 1] * x[:, 4] > 2, x))[0] > 0.985


def test_idle_experts_sleep_and_wake_when_the_concept_changes():
    x = np.random.default_rng(0).normal(size=(16_000, 3))
    labels = np.where(np.arange(len(x)) < 13_000, np.arange(len(x)) % 2, x[:, 0] + x[:, 1] > 0)
    asleep = trained(stream_of(labels[:13_000], x[:13_000]))._engine.drivers[0].model.sleep
    assert [asleep.awake >> expert & 1 for expert in range(6)] == [1, 1, 0, 0, 0, 0]
    found = []
    observers = [lambda _, predictions, __: found.extend(predictions[0])]
    prequential(stream_of(labels, x), [kp.TemporalEnsemble()], observers=observers)
    assert np.mean(found[14_000:] == labels[14_000:]) > 0.95


def test_a_growing_vocabulary_is_learned_in_bounded_memory():
    random, model, right = np.random.default_rng(0), kp.TemporalEnsemble(), []
    for row in range(300):
        label = int(random.integers(2))
        words = {f"word{word}": 1 for word in random.integers(100_000, size=10)}
        words[f"{label}:{random.integers(3)}"] = 1
        model = pickle.loads(pickle.dumps(model)) if row == 150 else model
        right.append(model.predict_one(words) == label)
        model.learn_one(words, label)
    assert np.mean(right[200:]) > 0.95
    assert model.nbytes < 150e6


def test_contributions_name_the_part_that_knows():
    assert kp.TemporalEnsemble().contributions() == {}
    shares = trained(stream_of(np.arange(ROWS) % 5, noise())).contributions()
    assert sum(shares.values()) == pytest.approx(1)
    assert next(iter(shares)) == "labels"
    electricity = open_stream("electricity", ReadOptions(limit=ROWS))
    assert next(iter(trained(electricity).contributions())) == "rule"
