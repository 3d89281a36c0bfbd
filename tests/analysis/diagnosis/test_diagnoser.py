import tracemalloc

import numpy as np
import pytest

from kappaplus.analysis.diagnosis.diagnoser import Diagnoser, diagnose
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block, Feature, Schema


def kinds(diagnosis):
    return [finding.kind for finding in diagnosis.findings]


def test_electricity():
    diagnosis = diagnose(open_stream("electricity"))
    assert kinds(diagnosis) == [
        "label_rule", "temporal_dependence", "label_period", "split_inflation", "delay_decay",
    ]  # fmt: skip
    rule = diagnosis.to_dict()["findings"][0]
    assert (rule["column"], rule["window"]) == ("nswprice", 48)
    assert rule["accuracy"] > 0.999
    assert diagnosis.period == 48
    assert (round(diagnosis.no_change, 2), round(diagnosis.independent, 2)) == (0.85, 0.51)
    back = [diagnosis.agreement[lag - 1] for lag in (1, 2, 4, 12, 24, 48)]
    assert back == pytest.approx([0.853, 0.796, 0.705, 0.551, 0.479, 0.656], abs=0.001)


def test_electricity_has_no_rule_without_its_price():
    assert "label_rule" not in kinds(
        diagnose(open_stream("electricity", ReadOptions(drop=("nswprice",))))
    )


def test_weather_has_nothing_serious():
    diagnosis = diagnose(open_stream("weather", ReadOptions(identifiers=True)))
    assert "serious" not in {finding.severity for finding in diagnosis.findings}
    assert diagnosis.period == pytest.approx(365, rel=0.02)  # some days are missing


def test_shuffling_leaves_nothing(rng):
    stream = collect(open_stream("electricity"))
    shuffled = MemoryStream(stream.schema, stream.rows[rng.permutation(len(stream.rows))])
    assert diagnose(shuffled).findings == []


@pytest.mark.parametrize(
    ("name", "serious"),
    [
        ("elec2_raw.arff", ["label_rule", "temporal_dependence"]),
        ("rialto.arff", ["label_cycle", "label_period"]),
        ("occupancy.csv", ["temporal_dependence"]),
        ("spam.arff", ["temporal_dependence"]),
        ("bank_marketing.csv", []),
        ("ozone_eighthr.csv", []),
    ],
)
def test_public_streams(shared, name, serious):
    stream = open_stream(str(shared / "data" / f"{name}.gz"), ReadOptions(identifiers=True))
    assert [f.kind for f in diagnose(stream).findings if f.severity == "serious"] == serious


@pytest.mark.parametrize("by_entity", [False, True])
def test_block_size_changes_nothing(diagnose_arrays, rng, by_entity):
    rows = 130_000
    x, who = rng.normal(size=(rows, 2)).cumsum(axis=0), rng.integers(7, size=rows)
    labels = np.where(rng.random(rows) < 0.05, -1, np.diff(x[:, 1], prepend=0) > 0)
    given = {"entities": np.sort(who)} if by_entity else {"identifiers": {"who": who}}
    whole = diagnose_arrays(labels, x, size=rows, **given)
    assert "label_rule" in kinds(whole)
    assert diagnose_arrays(labels, x, size=333, **given) == whole


def test_memory_does_not_grow_with_the_stream(rng):
    x = rng.normal(size=(20_000, 1))
    block = Block(x, (x[:, 0] > 0).astype(np.int64))
    diagnoser = Diagnoser(Schema([Feature("x")], classes=["low", "high"]))
    for _ in range(10):
        diagnoser.update(block)
    tracemalloc.start()
    for _ in range(100):
        diagnoser.update(block)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 5e6  # the rows are 48 MB
    assert kinds(diagnoser.result())[0] == "label_rule"


def test_a_long_stream_is_sampled_alike_in_blocks_of_any_size(diagnose_arrays, rng):
    rows = 300_000  # past the point where the sample, the class counts and the far lags are thinned
    labels = (rng.random(rows) < np.where(np.arange(rows) % 300 < 150, 0.3, 0.7)).astype(int)
    x = rng.normal(size=rows) + np.where(np.arange(rows) < 270_000, 1, -1) * (labels - 0.5)
    labels[rng.random(rows) < 0.03] = -1
    whole = diagnose_arrays(labels, x[:, None], size=rows)
    assert whole.period == 300
    assert whole.finding("concept_drift").details["rows"] == pytest.approx([270_000], abs=2_000)
    assert diagnose_arrays(labels, x[:, None], size=1_001) == whole


def test_occupancy_without_light_is_inflated_by_shuffled_folds(shared):
    stream = open_stream(str(shared / "data" / "occupancy.csv.gz"), ReadOptions(drop=("Light",)))
    found = diagnose(stream).finding("split_inflation").details
    assert found["shuffled"] > 0.97
    assert found["blocked"] < 0.8


def test_a_price_in_raw_elec2_is_no_entity(shared):
    options = ReadOptions(identifiers=True, limit=10_000)
    stream = open_stream(str(shared / "data" / "elec2_raw.arff.gz"), options)
    assert "entity_column" not in kinds(diagnose(stream))
