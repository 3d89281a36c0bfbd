"""Streams and predictions are written so that they read back as they were."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import arff

import kappaplus as kp
from kappaplus.evaluation.predictions import PredictionsFile
from kappaplus.streams.stream import Block, Schema

SUFFIXES = ["csv", "arff", "parquet"]
PAIRS = [
    ({"size": 0.1, "town": "St. John's, NL"}, "a b"),
    ({"size": 1e-30}, None),
    ({"size": 3.0, "town": 'the "other" one', "late": 7.0}, "{c}"),
]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_rows_come_back(tmp_path, suffix):
    assert list(kp.stream(kp.stream(iter(PAIRS)).save(tmp_path / f"rows.{suffix}"))) == PAIRS


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_generator_is_saved_exactly_and_can_be_saved_again(read, tmp_path, suffix):
    kp.SEA(rows=10).save(tmp_path / f"sea.{suffix}")
    generator = kp.SEA(rows=500, seed=2)
    path = generator.save(tmp_path / f"sea.{suffix}")
    assert_array_equal(read(path).rows.x, read(generator).rows.x)
    assert [str(y) for _, y in kp.stream(path)] == [str(y) for _, y in generator]


def test_another_reader_takes_the_arff(tmp_path):
    stream = kp.stream("electricity", limit=50)
    rows, _ = arff.loadarff(stream.save(tmp_path / "e.arff"))
    assert [(*row[:-1], row[-1].decode()) for row in rows.tolist()] == [
        (*x.values(), y) for x, y in stream
    ]


def test_saving_spares_the_users_files(save):
    path = save("x,y\n1.50,a\n2,b\n")
    with pytest.raises(kp.InputError, match="would overwrite the input"):
        kp.stream(path).save(path)
    with pytest.raises(kp.InputError, match="is not a kappaplus copy of a stream"):
        kp.SEA(rows=5).save(path)


@pytest.mark.parametrize("unit", ["M8[ns]", "i8"])
def test_times_and_entities_are_written_exactly(read, tmp_path, unit):
    ticks = (1_700_000_000_000_000_000 + 10 * np.arange(40) ** 5).astype(unit)
    table = pd.DataFrame({"t": ticks, "who": ["a", "b"] * 20, "x": 0.5, "label": [0, 0, 1, 0] * 10})
    roles = {"time": "t", "entity": "who"}
    kp.evaluate(table, "NoChange", predictions=tmp_path / "p.csv", **roles)
    expected = read(table, **roles).rows
    copies = [kp.stream(table, **roles).save(tmp_path / name) for name in ("s.csv", "s.parquet")]
    for path in (tmp_path / "p.csv", *copies):
        rows = read(path, target="label", **roles).rows
        for name in ("times", "time_remainders", "entities"):
            assert_array_equal(getattr(rows, name), getattr(expected, name))


def test_a_late_class_gets_its_column_of_probabilities(read, tmp_path):
    schema = Schema([], classes=["a\nb"])
    run = SimpleNamespace(stream=SimpleNamespace(schema=schema, files=[]), names=["M()", "N()"])
    with PredictionsFile(tmp_path / "p.csv", run, False, probabilities=True) as file:
        for run.rows, shares in enumerate([[1.0], [0.25, 0.75]], 1):
            block = Block(np.empty((1, 0)), np.array([run.rows - 1]))
            schema.classes[:] = ["a\nb", "c"][: run.rows]
            file.write(block, np.zeros((2, 1), int), [np.array([shares]), None])
    frame = pd.read_csv(tmp_path / "p.csv")
    assert frame[["M():a\nb", "M():c"]].to_numpy().tolist() == [[1, 0], [0.25, 0.75]]
    assert frame[["N():a\nb", "N():c"]].isna().all(axis=None)
    assert [path.name for path in tmp_path.iterdir()] == ["p.csv"]
    rows = read(tmp_path / "p.csv", probabilities=("M():",)).rows
    assert rows.probabilities[:, 0].tolist() == [[1, 0], [0.25, 0.75]]


def test_score_gives_a_predictions_file_the_figures_of_its_run(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    table = pd.DataFrame(
        {
            "day": np.datetime64("2024-01-01") + rng.integers(60, size=600),
            "shop": rng.choice([*"abc"], 600),
            "x": x,
            "y": np.where(x + rng.normal(size=600) > 0, "up", "down"),
        }
    )
    table.loc[table["day"] > "2024-02-20", "y"] = "late"
    path, options = tmp_path / "p.csv", {"entity": "shop", "time": "day", "metric": "brier"}
    made = kp.evaluate(table, "NaiveBayes", predictions=path, probabilities=True, **options)
    scored = kp.score(path, probabilities="NaiveBayes():", **options)
    for figure in ("accuracy", "margin"):
        expected = getattr(made.results[0], figure)
        assert getattr(scored.results[0], figure) == pytest.approx(expected)
