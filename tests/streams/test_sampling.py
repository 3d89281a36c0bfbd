"""What is inferred from the first rows, however they arrive, and how to overrule it."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError


@pytest.fixture
def drip(monkeypatch):
    """A pipe that gives one line at a time, and never has the next one ready."""

    class Lines(io.BufferedReader):
        def read1(self, size):
            return self.readline()

    def drip(text):
        monkeypatch.setattr("kappaplus.streams.formats.text._is_ready", lambda *_: False)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Lines(io.BytesIO(text.encode()))))
        return "-"

    monkeypatch.setattr("kappaplus.streams.table.SAMPLE_ROWS", 400)
    return drip


def table(cell, rows=450):
    return "x,y\n" + "".join(f"{cell(i)},{'ab'[i % 2]}\n" for i in range(rows))


@pytest.mark.parametrize(
    "cell",
    [
        lambda i: i % 7,
        lambda i: i,
        lambda i: f"order{i}",
        lambda i: f"shop{i % 190}",  # nearly all different at first
        lambda i: "" if i < 300 else "red",
    ],
)
@pytest.mark.parametrize("limit", [None, 50, 320])
def test_a_slow_pipe_is_read_as_the_file_is(read, save, drip, cell, limit):
    slow, file = read(drip(table(cell)), limit=limit), read(save(table(cell)), limit=limit)
    assert slow.schema == file.schema
    assert_array_equal(slow.rows.x, file.rows.x)
    assert_array_equal(slow.rows.labels, file.rows.labels)


def test_a_slow_pipe_whose_first_rows_misled_is_refused(read, drip):
    minutes = table(lambda i: i % 300)
    with pytest.raises(InputError, match="after 200 rows, but the first 400 show column x"):
        read(drip(minutes))
    assert_array_equal(read(drip(minutes), keep=("x",)).rows.x[:, 0], np.arange(450) % 300)
    with pytest.raises(InputError, match="line 251: the key z is new"):
        read(drip('{"x": 1, "y": 0}\n' * 250 + '{"x": 1, "z": 2, "y": 1}\n'))


def test_a_slow_iterator_has_its_target_checked_too(read, monkeypatch):
    monkeypatch.setattr("kappaplus.streams.formats.records._WAIT", -1)
    with pytest.raises(InputError, match="looks continuous"):
        read(({"x": 1}, i / 7) for i in range(100))


def test_a_column_that_starts_late_takes_the_kind_of_its_first_values(read, save, short_runs):
    text = table(lambda i: "" if i < 100 else ["red", "blue"][i % 2], rows=120)
    for data in (save(text), pd.read_csv(io.StringIO(text))):
        assert read(data).schema.features[0].values == ["red", "blue"]


def test_sorted_quantities_are_features(read):
    frame = pd.DataFrame({"age": range(18, 78), "x": range(60)}).assign(
        revenue=np.linspace(7e8, 3e9, 60), response_time=np.linspace(26e3, 70e3, 60), y="a"
    )
    assert [feature.name for feature in read(frame).schema.features] == list(frame)[:-1]


def test_a_long_count_is_set_aside_unless_it_is_kept_or_in_x(read):
    frame = pd.DataFrame({"step": range(300), "id": range(300), "y": [0, 1] * 150})
    assert read(frame).schema.features == []
    for stream in (read(frame, keep=("step",)), read((frame[["step", "id"]], frame.y))):
        assert_array_equal(stream.rows.x, frame[["step"]])


def test_kept_text_is_nominal_and_dates_cannot_be_kept(read):
    frame = pd.DataFrame({"at": pd.date_range("2024", periods=30), "y": 0})
    frame.insert(0, "code", [f"k{i}" for i in range(30)])
    assert read(frame, keep=("code",)).schema.features[0].values == list(frame.code)
    with pytest.raises(InputError, match="column at holds timestamps"):
        read(frame, keep=("at",))


def test_a_kept_target_is_taken_as_spelt(read, save):
    path = save("x,y\n1,NA\n2,1.1\n3,1.10\n4,a\n5,A\n6,\n")
    assert "Read 'NA' as no label in y" in read(path).notes()[1]
    kept = read(path, keep=("y",))
    assert kept.schema.classes == ["NA", "1.1", "1.10", "a", "A"]
    assert_array_equal(kept.rows.labels, [0, 1, 2, 3, 4, -1])
