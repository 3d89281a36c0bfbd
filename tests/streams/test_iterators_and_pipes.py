import io
import os
import sys
from datetime import UTC, date, datetime
from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from river import datasets

from kappaplus.common.errors import InputError
from kappaplus.streams.sources import open_stream


def test_the_users_dicts_come_back_exactly(read):
    pairs = [
        (
            {
                "n": i,
                ("a", 1): i / 3,
                "word": ["Up ", "up", "NA"][i],
                "flag": i == 1,
                "day": date(2024, 1, 1 + i),
                "at": datetime(2024, 1, 1, 12, 0, i, 123_456),
                "utc": datetime(2024, 1, 1, i, tzinfo=UTC),
                "long": 2**60 + i,
            },
            i == 2,
        )
        for i in range(3)
    ]
    stream = read(iter(pairs))
    assert repr(stream.schema.records(stream.rows.x)) == repr([x for x, _ in pairs])
    assert repr(stream.schema.classes) == "[False, True]"
    assert stream.notes()[1] == "Read as seconds since 1970: day, at, utc."


@pytest.mark.parametrize("dataset", [datasets.Phishing(), datasets.ImageSegments()], ids=type)
def test_river_datasets(read, dataset):
    stream = read(dataset)
    labels = [stream.schema.classes[code] for code in stream.rows.labels]
    assert list(zip(stream.schema.records(stream.rows.x), labels, strict=True)) == list(dataset)


def test_a_late_key_widens_the_stream_at_its_row(read):
    pairs = [({"a": 1.0, "b": None}, 0)] * 3 + [({"b": "x", "a": 2.0}, 1), ({"a": 3.0}, 0)]
    stream = open_stream(iter(pairs))
    shapes = [(block.x.shape, len(stream.schema.features)) for block in stream.blocks()]
    assert shapes == [((3, 1), 1), ((2, 2), 2)]
    assert_array_equal(read(pairs).rows.x[:, 1], [np.nan, np.nan, np.nan, 0, np.nan])


def test_a_generator_may_reuse_its_dict_and_never_end(read):
    def endless():
        x = {}
        for x["i"] in count():
            yield x, x["i"] % 2

    assert_array_equal(read(endless(), limit=5).rows.x[:, 0], range(5))


def test_keys_can_have_roles(read):
    pairs = [({"t": datetime(2024, 1, 3 - i), "who": i % 2, "x": i}, "ab"[i % 2]) for i in range(3)]
    stream = read(pairs, time="t", entity="who")
    assert stream.schema.records(stream.rows.x) == [{"x": 2}, {"x": 1}, {"x": 0}]
    assert_array_equal(stream.rows.entities, [0, 1, 0])
    with pytest.raises(InputError, match=r"row 2, column t: .* is earlier"):
        read(iter(pairs), time="t")
    dicts = read([{"x": 0.5, "y": 1}, {"x": 1.5, "y": 0}])
    assert (dicts.schema.target, dicts.schema.classes) == ("y", [1, 0])


def test_a_spent_iterator_is_an_error(read):
    pairs = iter([({"a": 1}, 0), ({"a": 2}, 1)])
    stream = open_stream(pairs)
    assert sum(map(len, stream.blocks())) == 2
    with pytest.raises(InputError, match="only once"):
        list(stream.blocks())
    with pytest.raises(InputError, match="is it spent"):
        read(pairs)


def test_an_iterable_that_does_not_start_again_loses_no_row():
    class Feed:
        source = iter(range(12_000))

        def __iter__(self):
            return (({"i": i}, i % 2) for i in self.source)

    stream = open_stream(Feed())
    assert_array_equal(np.concatenate([b.x[:, 0] for b in stream.blocks()]), range(12_000))
    with pytest.raises(InputError, match="fewer rows when read again"):
        list(stream.blocks())


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([({"a": 1}, 0), ([1], 0)], "row 2: expected a dict of features and a label"),
        ([({"a": 1}, 0), ({"a": "x"}, 0)], "row 2, column a: 'x' is not a number"),
        ([({"a": 1}, {"y": 0})], "row 1, column label: .* not a single value"),
    ],
)
def test_refusals(read, pairs, message):
    with pytest.raises(InputError, match=message):
        read(pairs)


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can wait on a pipe")
def test_a_live_pipe_yields_rows_as_they_come(monkeypatch):
    monkeypatch.setattr("kappaplus.streams.formats.text._FIRST_WAIT", 0.05)
    reading, writing = os.pipe()
    with open(reading, "rb") as source, open(writing, "wb", buffering=0) as sink:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
        sink.write(b"x,y\n" + b"1.5,a\n2.5,b\n" * 100 + b"3.")
        blocks = open_stream("-").blocks()
        assert len(next(blocks)) == 200
        sink.write(b"5,c\n")
        assert_array_equal(next(blocks).x, [[3.5]])
        sink.close()
        assert list(blocks) == []
