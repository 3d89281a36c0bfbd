"""Formats are read as their specifications say, and what is inferred can be stated instead."""

import bz2
import io
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from kappaplus.common.errors import InputError

# Each of day, month and year could pass for another.
MOMENTS = [datetime(2001, 2, 3, 4, 5), datetime(2001, 3, 2, 16, 5), datetime(2002, 1, 1, 0, 30)]


def seconds(moments):
    return [(moment - datetime(1970, 1, 1)).total_seconds() for moment in moments]


@pytest.mark.parametrize(
    ("java", "python"),
    [
        ("yy-MM-dd HH:mm", "%y-%m-%d %H:%M"),
        ("MM.dd.yyyy H.mm", "%m.%d.%Y %H.%M"),
        ("ddMMyyyyHHmm", "%d%m%Y%H%M"),
        ("EEE, d MMM yyyy 'at' hh:mm a", "%a, %d %b %Y at %I:%M %p"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "%Y-%m-%dT%H:%M:%S.000+0000"),
        ("yyyy-dd-MM HH:mm", "%Y-%d-%m %H:%M"),
    ],
)
def test_dates_follow_a_declared_or_stated_format(read, save, java, python):
    rows = "".join(f'"{moment:{python}}",a\n' for moment in reversed(MOMENTS))
    arff = f'@relation r\n@attribute t date "{java}"\n@attribute y {{a}}\n@data\n{rows}'
    assert_array_equal(read(save(arff), time="t").rows.times, seconds(MOMENTS))
    stream = read(save("t,y\n" + rows), time="t", date_format=python)
    assert_array_equal(stream.rows.times, seconds(MOMENTS))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date_format": "%d/%m/%Y"}, "line 3, column t: '30/02/2024' is not a date in the format"),
        ({"date_format": "%Q"}, "Cannot use the date format"),
        ({"separator": "::"}, "must be one character"),
        ({"header": 9}, "line 9: there is no header here"),
    ],
)
def test_a_wrong_statement_is_refused(read, save, options, message):
    with pytest.raises(InputError, match=message):
        read(save("t,y\n28/02/2024,a\n30/02/2024,b\n"), time="t", **options)


@pytest.mark.parametrize(
    "spelling", ["{0.day}-{0.month}-{0:%y} {0.hour}.{0:%M}", "{:%d.%m.%y %H.%M}"]
)
def test_short_dates_with_dotted_times(read, save, spelling):
    moments = pd.date_range("2018-01-01 00:15", periods=60, freq="405min")
    text = "t,y\n" + "".join(f"{spelling.format(moment)},a\n" for moment in moments)
    assert_array_equal(read(save(text), time="t").rows.times, seconds(moments))


def test_dates_that_may_be_year_first_are_not_reordered(read, save):
    days = pd.date_range("2018-01-20", periods=30)
    with pytest.raises(InputError, match=r"could be day first or year first\. State the format"):
        read(save("t,y\n" + "".join(f"{day:%y-%m-%d},a\n" for day in days)), time="t")
    with pytest.raises(
        InputError, match=r"line 3, column t: '31/02/18' is a date only if the year"
    ):
        read(save("t,y\n28/02/18,a\n31/02/18,b\n01/03/18,a\n"), time="t")


@pytest.mark.parametrize("kind", ["whole", "digits", "timestamp", "iso", "slashes"])
def test_nanoseconds_are_exact(read, kind):
    ticks = 1_700_000_000_000_000_003 + 10 * np.arange(300)
    iso = ticks.astype("M8[ns]").astype(str)
    times = {
        "whole": ticks,
        "digits": ticks.astype(str),
        "timestamp": pa.array(ticks, pa.timestamp("ns")),
        "iso": iso,
        "slashes": [text.replace("-", "/").replace("T", " ") for text in iso],
    }[kind]
    rows = read({"t": times[::-1], "y": ticks % 2}, time="t").rows
    floats = rows.times if kind in ("whole", "digits") else np.round(rows.times * 1e6)
    unit = 1 if kind in ("whole", "digits") else 1000
    assert_array_equal(floats.astype(np.int64) * unit + rows.time_remainders, ticks)


def test_an_attribute_with_no_type_is_named(read, save):
    with pytest.raises(InputError, match="line 2: attribute price has no type"):
        read(save("@relation r\n@attribute price\n@attribute y {a}\n@data\n1,a\n"))


def test_a_flipped_bit_fails_parquets_checksum(read, save):
    file, x = io.BytesIO(), np.arange(1000) / 7
    options = {"compression": "none", "use_dictionary": False, "write_page_checksum": True}
    parquet.write_table(pa.table({"x": x, "y": x > 9}), file, **options)
    content = bytearray(file.getvalue())
    content[content.index(x[500].tobytes())] ^= 1
    with pytest.raises(InputError, match=r"as Parquet: .*checksum"):
        read(save(bytes(content), "a.parquet"))


@pytest.mark.parametrize("level", [1, 5, 9, "zstd"])
def test_any_compression_level(read, save, level):
    text = b"x,y\n1,a\n2,b\n"
    packed = (
        pa.compress(text, level, asbytes=True) if level == "zstd" else bz2.compress(text, level)
    )
    assert_array_equal(read(save(packed)).rows.x, [[1], [2]])


def test_json_keys_that_differ_in_case_never_overwrite_each_other(read, save, short_runs):
    first, both = '{"x": 1, "y": "a"}\n', '{"x": 2, "X": 3, "y": "b"}\n'
    stream = read(save(first + both))
    assert stream.schema.records(stream.rows.x) == [{"x": 1}, {"x": 2, "X": 3}]
    late = read(save(first * 100 + both))
    assert late.rows.x[-1].tolist() == [2]
    assert "rows: X." in late.notes()[1]


def test_a_long_cell_beside_a_comment(read, save):
    rows = "".join(f'{i},"{"word " * 28_000 * (i == 1)}",{i % 2}\n' for i in range(4))
    assert read(save("# exported\nx,text,y\n" + rows + "# end\n")).length == 4


def test_polars_long_integers_keep_every_digit(read):
    who = pl.Series([2**100, 2**100 + 1], dtype=pl.Int128)
    frame = pl.DataFrame({"who": who, "x": pl.Series([5, 3], dtype=pl.Int128), "y": [0, 1]})
    stream = read(frame, entity="who")
    assert (stream.rows.entities.tolist(), stream.rows.x.tolist()) == ([0, 1], [[5], [3]])


def test_a_third_item_is_the_rows_weight(read):
    rows = [({"x": 1}, "a"), ({"x": 2}, "b", {"w": 10})]
    assert_array_equal(read(rows).rows.weights, [1, 10])
    with pytest.raises(InputError, match="row 2: a third item can only give the row's weight"):
        read([rows[0], ({"x": 2}, "b", {"colour": 1})])


def test_the_separator_header_and_decimal_mark_can_be_stated(read, save):
    text = "a,b,c\n1:2\n1,234:0\n5,678:1\n"
    stream = read(save(text), separator=":", header=2, decimal=",")
    assert stream.schema.records(stream.rows.x) == [{"1": 1.234}, {"1": 5.678}]
    assert read(save("x\ty\na\tb\n"), separator="tab", header=0).schema.classes == ["y", "b"]
