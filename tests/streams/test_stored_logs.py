"""Logs in many files, labels in a second table, and labels that silence implies."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.dataset as ds
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError

LOG = {"predictions": ("pred",)}


@pytest.fixture
def log():
    random, rows = np.random.default_rng(0), 600
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 2, "h")
    frame = pd.DataFrame({"request": [f"r{row}" for row in range(rows)], "ts": times})
    frame["pred"], frame["label"] = random.integers(2, size=(2, rows))
    return frame


def daily(log):
    return enumerate(part for _, part in log.groupby(log["ts"].dt.date))


def named(stream, codes):
    return [None if code < 0 else int(float(stream.schema.classes[code])) for code in codes]


def assert_same(first, second):
    assert named(first, first.rows.labels) == named(second, second.rows.labels)
    assert named(first, first.rows.predictions[:, 0]) == named(
        second, second.rows.predictions[:, 0]
    )
    assert_array_equal(first.rows.times, second.rows.times)
    assert_array_equal(first.rows.label_times, second.rows.label_times)


@pytest.mark.parametrize("suffix", ["parquet", "csv.gz", "jsonl"])
def test_a_folder_a_glob_and_a_list_are_the_one_table(read, log, tmp_path, suffix):
    log = log.drop(columns="request")
    paths = []
    for day, part in daily(log):
        paths.append(tmp_path / f"day{day}.{suffix}")
        part = part.drop(columns="ts")[["label", "pred"] if day % 2 else ["pred", "label"]]
        if suffix == "parquet":
            part.astype(float if day == 3 else int).to_parquet(paths[-1], index=False)
        elif suffix == "jsonl":
            part.to_json(paths[-1], orient="records", lines=True)
        else:
            part.to_csv(paths[-1], index=False)
    for name in ("_SUCCESS", "README.txt", "notes.md", f"day99.{suffix}"):
        (tmp_path / name).write_text("" if "99" in name else "done")
    whole = read(log.drop(columns="ts"), **LOG)
    for data in (tmp_path, str(tmp_path / "day*"), paths, tuple(map(str, paths))):
        stream = read(data, **LOG)
        assert_same(stream, whole)
        assert set(paths) <= set(stream.files)
        assert f"Read 13 files, from day0.{suffix} to day12.{suffix}" in stream.notes()[1]


def test_a_partitioned_dataset_is_read_alike_by_every_route(read, log, tmp_path):
    log["region"], log["date"] = ["north/east", "south"] * 300, log["ts"].dt.strftime("%Y-%m-%d")
    log.to_parquet(tmp_path / "logs", partition_cols=["region", "date"], index=False)
    whole = read(log, entity="region", **LOG)
    dataset = ds.dataset(tmp_path / "logs", partitioning="hive")
    lazy = pl.scan_parquet(tmp_path / "logs", hive_partitioning=True)
    for data in (tmp_path / "logs", str(tmp_path / "logs/**/*.parquet"), dataset, lazy):
        stream = read(data, entity="region", **LOG)
        assert_same(stream, whole)
        assert stream.schema.entities == ["north/east", "south"]
    assert read(dataset).schema.target == read(tmp_path / "logs").schema.target == "label"
    assert len(read(dataset).files) == 26
    assert len(read(tmp_path / "logs" / "region=south", entity="region", **LOG).rows) == 300


def test_files_may_gain_or_lose_a_column_or_have_no_rows(read, save, tmp_path):
    save("x,z,y\n1,5,a\n", "1.csv")
    save("x,z,y\n", "2.csv")
    save("x,y\n2,b\n", "3.csv")
    save("w,x,z,y\n0,3,6,a\n", "4.csv")
    stream = read(tmp_path)
    assert_array_equal(stream.rows.x, [[1, 5], [2, np.nan], [3, 6]])
    assert "absent from 3.csv and perhaps later files: z" in stream.notes()[1]
    assert "Set aside, as absent from 1.csv: w" in stream.notes()[1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("2.csv", "x,guess,y\n1,a,a\n", "2.csv lacks p, which 1.csv has, and has guess instead"),
        ("2.csv", "x,p,y\n1,a,a\n-1,a,a\n", "2.csv, line 3, column x: '-1' is not a weight"),
        ("2.jsonl", '{"x": 1}\n', r"several formats \(csv, jsonl\)"),
        ("_delta_log", "", "Delta or Iceberg"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(read, save, tmp_path, name, text, message):
    first = save("x,p,y\n1,a,a\n", "1.csv")
    save(text, name)
    with pytest.raises(InputError, match=message):
        read(tmp_path, weight="x")
    with pytest.raises(InputError, match="named twice"):
        read([first, first])


@pytest.mark.parametrize("keys", [str, int])
def test_a_label_table_gives_the_joined_table(read, log, tmp_path, pipe, short_runs, keys):
    if keys is int:
        log["request"] = 2**60 + np.arange(600)
    log["known"] = (log["ts"] + pd.Timedelta(days=2, nanoseconds=7)).dt.tz_localize("UTC")
    labels = log[["request", "known", "label"]].sample(frac=0.8, random_state=0)
    log = log.drop(columns=["known", "label"])
    expected = read(
        log.merge(labels.astype({"label": "Int64"}), how="left"), label_time="known", **LOG
    )
    again = labels[:7].assign(known=labels["known"].max())
    strangers = labels[:3].assign(request=[keys(n) for n in range(3)])
    labels = pd.concat([again, labels, strangers])
    (tmp_path / "logs").mkdir()
    for day, part in daily(log):
        part.to_parquet(tmp_path / "logs" / f"{day}.parquet", index=False)
    labels.to_parquet(tmp_path / "logs" / "labels.parquet", index=False)
    labels.to_csv(tmp_path / "labels.csv", index=False)
    for data, table in [
        (tmp_path / "logs", tmp_path / "logs" / "labels.parquet"),
        (log, tmp_path / "labels.csv"),
        (pipe(log.to_csv(index=False)), labels),
        (log.to_dict("records"), labels.to_dict("records")),
    ]:
        stream = read(data, labels=table, key="request", label_time="known", **LOG)
        assert_same(stream, expected)
        counts = "120 in the log and 3 among the labels. Duplicate keys: 0 in the log and 7 among"
        assert counts in stream.notes()[1]
    stream = read(log, labels=tmp_path / "labels.csv", key="request", **LOG)
    assert_same(stream, expected)
    assert stream.files == [tmp_path / "labels.csv"]
    assert set(stream.rows.label_time_remainders) == {0, 7}
    assert read(log, labels=labels, key="request", delay="2d", **LOG).rows.label_times is None


def test_both_tables_may_name_their_times_alike_and_spell_keys_apart(read):
    log = {"id": [1, 2, 2, None], "ts": [10, 20, 30, 40], "pred": [0, 1, 1, 0]}
    labels = {"id": [" 2", "1.0", ""], "ts": [35, 15, 50], "fraud": [1, 0, 1]}
    stream = read(log, labels=labels, key="id", time="ts", label_time="ts", **LOG)
    assert named(stream, stream.rows.labels) == [0, 1, 1, None]
    assert_array_equal(stream.rows.label_times, [15, 35, 35, np.nan])
    assert "Duplicate keys: 1 in the log" in stream.notes()[1]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"id": [1, 2, 1], "y": [0, 1, 1]}, "conflicting labels for id 1: 0 and 1"),
        ({"id": [7, 8], "y": [0, 1]}, "No id in the labels matches"),
        ({"key": [1, 2], "y": [0, 1]}, "the labels has no column id"),
        ({"id": [1, 2]}, "no column of labels"),
        ("absent.csv", "there is no absent.csv"),
    ],
)
def test_bad_label_tables_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read({"id": [1, 2], "pred": [0, 1]}, labels=labels, key="id", **LOG)


def chargebacks():
    days = pd.date_range("2024-01-01", periods=40)
    log = pd.DataFrame({"id": range(40), "ts": days, "pred": np.arange(40) % 2})
    waits = pd.to_timedelta([3, 10, 11, 1], "D")
    return log, pd.DataFrame({"id": [2, 5, 20, 35], "at": days[[2, 5, 20, 35]] + waits, "label": 1})


def test_silence_becomes_a_label_and_young_rows_wait(read):
    log, labels = chargebacks()
    options = {"assume": 0, "after": "10d", "label_time": "at", **LOG}
    for stream in (
        read(log, labels=labels, key="id", **options),
        read(log.merge(labels, how="left"), **options),
    ):
        assert named(stream, stream.rows.labels) == [0, 0, 1, 0, 0, 1] + [0] * 24 + [None] * 10
        waits = (stream.rows.label_times - stream.rows.times) / 86_400
        assert_array_equal(waits, [10, 10, 3] + [10] * 27 + [np.nan] * 10)
        assert_array_equal(named(stream, stream.rows.predictions[:30, 0]), log["pred"][:30])
        assert "1 whose label came later" in stream.notes()[1]


def test_the_wait_may_be_in_rows_and_the_log_a_pipe(read, pipe):
    stream = read(
        pipe("pred,label\nno,\nyes,yes\nyes,\nno,yes\nno,\n"), assume="no", after=2, **LOG
    )
    assert [stream.schema.classes[code] for code in stream.rows.labels[:3]] == ["no", "yes", "no"]
    assert_array_equal(stream.rows.labels[3:], [-1, -1])


def test_a_log_in_which_one_class_arrives_is_refused(read):
    log, labels = chargebacks()
    joined = log.merge(labels, how="left").fillna({"label": 0})
    with pytest.raises(InputError, match=r"only the class 1.* ever gets a label time.*--assume"):
        read(joined, label_time="at", **LOG)
    with pytest.raises(InputError, match=r"only the class 1 ever gets a label \(4 rows; 36 have"):
        read(log, labels=labels.drop(columns="at"), key="id", **LOG)
    with pytest.raises(InputError, match="--assume no is not among the classes that pred predicts"):
        read(log, labels=labels, key="id", assume="no", after="10d", **LOG)


def test_a_label_table_with_two_likely_labels_is_asked_about(read):
    log = {"id": np.arange(60), "p": np.arange(60) % 2}
    labels = {"id": log["id"], "agent": log["id"] % 5, "fraud": log["p"]}
    options = {"predictions": ("p",), "key": "id"}
    assert read(log, labels=labels, **options).schema.target == "fraud"
    with pytest.raises(InputError, match=r"could be the label \(fraud, seen\)"):
        read(log, labels=labels | {"seen": log["id"] // 30}, **options)


def test_a_label_that_is_repeated_as_a_float_is_no_conflict(read, save):
    labels = save("id,label\n1,0\n2,1\n2,1.0\n")
    stream = read({"id": [1, 2], "p": [0, 1]}, predictions=("p",), labels=labels, key="id")
    assert stream.rows.labels.tolist() == [0, 1]


@pytest.mark.parametrize("units", [(1, 1000), (1000, 1)])
def test_times_and_label_times_in_different_units_are_refused(read, units):
    seconds = 1_700_000_000 + np.arange(60)
    log = {"ts": seconds * units[0], "came": (seconds + 9) * units[1], "label": seconds % 2}
    with pytest.raises(InputError, match="Write both in one unit"):
        read(log, time="ts", label_time="came")
