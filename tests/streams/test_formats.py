"""The same rows give the same blocks, whatever holds them."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import kappaplus as kp
from kappaplus.common.errors import InputError
from kappaplus.streams.memory import join
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

ROWS = 300


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "row": np.arange(ROWS),
            "when": pd.date_range("2024-01-01", periods=ROWS, freq="7h"),
            "price": rng.normal(size=ROWS).round(4),
            "count": rng.integers(0, 9, ROWS),
            "city": rng.choice(["Paris", "São Paulo", "Rome, Italy"], ROWS),
            "member": rng.choice([True, False], ROWS),
            "label": rng.choice(["yes", "no", "maybe"], ROWS),
        }
    )
    frame.loc[[3, 250], "price"] = np.nan
    frame.loc[[4, 260], "city"] = None
    frame.loc[[5, 270], "label"] = None
    return frame


def as_arff(frame):
    lines = ["@relation test"]
    for name, column in frame.items():
        values = ",".join(f"'{value}'" for value in column.dropna().unique())
        kind = {"i": "integer", "f": "real", "M": "date"}.get(column.dtype.kind, f"{{{values}}}")
        lines.append(f"@attribute {name} {kind}")
    rows = frame.astype(object).itertuples(index=False)
    cells = (["?" if pd.isna(value) else f"'{value}'" for value in row] for row in rows)
    return "\n".join([*lines, "@data", *map(",".join, cells)])


@pytest.fixture
def stored(save, pipe, tmp_path):
    def written(name, write):
        write(tmp_path / name)
        return tmp_path / name

    def csv(frame):
        return frame.to_csv(index=False)

    return {
        "csv": lambda f: save(csv(f)),
        "tsv": lambda f: save(f.to_csv(index=False, sep="\t"), "data.tsv"),
        "gzip": lambda f: save(gzip.compress(csv(f).encode()), "data.csv.gz"),
        "pipe": lambda f: pipe(csv(f)),
        "gzip pipe": lambda f: pipe(gzip.compress(csv(f).encode())),
        "arff": lambda f: save(as_arff(f), "data.arff"),
        "arff pipe": lambda f: pipe(as_arff(f)),
        "jsonl": lambda f: save(f.to_json(orient="records", lines=True, date_format="iso")),
        "parquet": lambda f: written("a.parquet", lambda p: f.to_parquet(p, row_group_size=7)),
        "workbook": lambda f: written("a.xlsx", lambda p: f.to_excel(p, index=False)),
        "pandas": lambda f: f,
        "objects": lambda f: f.astype(object),
        "categorical": lambda f: f.astype({"city": "category", "label": "category"}),
        "polars": pl.from_pandas,
        "arrow": pa.Table.from_pandas,
        "arrow reader": lambda f: pa.Table.from_pandas(f).to_reader(11),
        "columns": lambda f: f.to_dict("list"),
    }


FORMATS = "csv,tsv,gzip,pipe,gzip pipe,arff,arff pipe,jsonl,parquet,workbook,pandas,objects"
FORMATS += ",categorical,polars,arrow,arrow reader,columns"


@pytest.mark.parametrize("position", [0, 3, 6])
@pytest.mark.parametrize("kind", FORMATS.split(","))
def test_format_and_place_of_target_change_nothing(frame, stored, read, short_runs, kind, position):
    names = list(frame.columns[:-1])
    names.insert(position, "label")
    stream = read(stored[kind](frame[names]), target=None if position == 6 else "label")

    city, member = (pd.factorize(frame[name])[0] for name in ("city", "member"))
    expected = np.c_[frame["price"], frame["count"], np.where(city < 0, np.nan, city), member]
    labels, classes = pd.factorize(frame["label"])
    assert_array_equal(stream.rows.x, expected)
    assert_array_equal(stream.rows.labels, labels)
    assert stream.schema.classes == list(classes)
    assert [f.nominal for f in stream.schema.features] == [False, False, True, True]
    assert "Set aside: row (row numbers), when (timestamps)." in stream.notes()[1]


@pytest.mark.parametrize("kind", [f for f in FORMATS.split(",") if "pipe" not in f][:-2])
def test_every_table_is_put_in_time_order(frame, stored, read, kind):
    expected = read(frame, time="when", drop=("row",)).rows
    shuffled = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    stream = read(stored[kind](shuffled), time="when", drop=("row",))
    assert_array_equal(stream.rows.times, expected.times)
    assert_array_equal(stream.rows.x[:, :2], expected.x[:, :2])
    assert [stream.schema.classes[c] for c in stream.rows.labels[:5]] == list(frame["label"][:5])
    if kind != "arff":  # whose values keep their declared order
        assert_array_equal(stream.rows.x, expected.x)


@pytest.mark.parametrize("size", [1, 7, None])
def test_blocks_are_contiguous_and_their_size_changes_nothing(frame, read, size):
    stream = open_stream(frame)
    blocks = list(stream.blocks(size))
    assert max(map(len, blocks)) == (size or ROWS)
    assert all(b.x.flags.c_contiguous and b.x.flags.writeable for b in blocks)
    assert_array_equal(join(blocks).x, read(frame).rows.x)
    assert_array_equal(join(list(stream.blocks())).labels, join(blocks).labels)


def test_learners_predict_the_same_from_every_format(frame, stored, tmp_path):
    learners = ["NaiveBayes", "HoeffdingTree(grace_period=20, split_confidence=0.2)"]
    logs = set()
    for kind in ("csv", "arff", "parquet", "pipe", "pandas"):
        log = tmp_path / f"{kind}.log.csv"
        kp.evaluate(stored[kind](frame), learners, predictions=log)
        logs.add(log.read_text())
    assert [log.count("\n") for log in logs] == [ROWS + 1]


def test_columns_of_other_things_are_set_aside_or_refused(read):
    months = pd.period_range("2024-01", periods=3, freq="M")
    frame = pd.DataFrame({"tags": [[1], [], [2]], "month": months, "y": pd.cut([1, 2, 3], 2)})
    for data in (frame, pa.table({"tags": frame["tags"], "y": [0, 0, 1]})):
        stream = read(data)
        assert (stream.schema.features, stream.rows.labels.tolist()) == ([], [0, 0, 1])
        with pytest.raises(InputError, match=r"row 1, column tags: .* is not a single value"):
            read(data, nominal=("tags",))


def test_a_pandas_index_is_no_target_but_can_be_named(frame, read, tmp_path):
    indexed = frame.set_index("when")
    indexed.to_parquet(tmp_path / "a.parquet")
    for data in (indexed, tmp_path / "a.parquet"):
        stream = read(data, time="when")
        assert stream.schema.target == "label"
        assert stream.rows.times[1] - stream.rows.times[0] == 7 * 3600


def test_pairs(read):
    x = np.arange(60, dtype=np.float32).reshape(30, 2)
    x[:, 0] = np.arange(30)
    x[2, 1] = np.inf
    stream = read((x, np.arange(30) % 2 == 0))
    assert stream.schema.classes == [True, False]
    assert_array_equal(stream.rows.x, np.where(np.isinf(x), np.nan, x))
    assert "1 infinity" in stream.notes()[1]

    stream = read(([[1.5, "a"], [2.5, "b"]], [(1, 2), (3, 4)]))
    assert stream.schema.classes == [(1, 2), (3, 4)]
    assert stream.schema.records(stream.rows.x) == [{0: 1.5, 1: "a"}, {0: 2.5, 1: "b"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((np.zeros((3, 2)), [0, 1]), "X has 3 rows but y has 2"),
        ((np.zeros(3), [0, 1, 0]), "rows and columns"),
        ((np.zeros((2, 2)), np.eye(2)), "one label a row"),
        (([[1], [1, 2]], [0, 1]), "differ in length"),
        (pd.DataFrame({"a": [], "b": []}), "no rows"),
        (pd.DataFrame(), "no column"),
        (np.zeros((3, 2)), "Cannot read a ndarray"),
        (7, "Cannot read a int"),
        ("electricty", "Did you mean electricity"),
        ("absent.csv", "no file"),
    ],
)
def test_what_is_not_data_is_refused(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_damaged_files_are_refused(read, save):
    whole = gzip.compress(b"a,b\n" + b"1,x\n" * 1000)
    for content, name, message in [
        (whole[:-12], "a.csv.gz", "Cannot read a.csv.gz"),
        (b"PAR1 and no more", "a.parquet", "as Parquet"),
        (b"PK\x03\x04 and no more", "a.xlsx", "as a workbook"),
        (b"PK\x03\x04 and no more", "a.zip", "zip archive"),
        ("a,b\n1,é\n".encode("latin-1"), "a.csv", "line 2: not UTF-8"),
        ("a,b\n1,x\n".encode("utf-16"), "a.csv", "line 1: not UTF-8"),
        ('{"a": 1, "b": 2}\n{"a": 1,\n', "a.jsonl", "line 2: .* not a whole JSON object"),
        ('[{"a": 1, "b": 2}]', "a.json", "one object on each line"),
    ]:
        with pytest.raises(InputError, match=message):
            read(save(content, name))


def test_json_lines_with_absent_nested_and_stray_keys(read, save):
    stream = read(
        save(
            '{"a": 1, "y": true}\n'
            '{"a": 2, "user": {"age": 30}, "tags": [1], "y": false}\n'
            '{"Y": true, "a": null, "note": 7}\n'
        )
    )
    assert (stream.schema.target, stream.schema.classes) == ("y", ["true", "false"])
    records = stream.schema.records(stream.rows.x)
    assert records == [{"a": 1}, {"a": 2, "user.age": 30}, {"note": 7}]


@pytest.mark.parametrize(
    ("name", "shape", "no_change", "classes"),
    [
        ("electricity", (45_312, 6), 0.8533, ["UP", "DOWN"]),
        ("covertype", (581_012, 54), 0.9506, [1, 2, 3, 4, 5, 6, 7]),
        ("weather", (18_159, 8), 0.6803, [0, 1]),
    ],
)
def test_embedded_datasets(name, shape, no_change, classes):
    stream = open_stream(name)
    labels = np.concatenate([block.labels for block in stream.blocks()])
    assert (stream.length, len(stream.schema.features)) == shape
    assert (len(labels), stream.schema.classes) == (stream.length, classes)
    assert np.mean(labels[1:] == labels[:-1]) == pytest.approx(no_change, abs=5e-5)
    assert sum(f.nominal for f in stream.schema.features) == 44 * (name == "covertype")


def test_embedded_datasets_follow_the_options(read):
    stream = read("Electricity", drop=("nswprice",), nominal=("period",), limit=100)
    assert stream.rows.x.shape == (100, 5)
    assert len(stream.schema.features[0].values) == 48
    assert open_stream("SEA(rows=50)", ReadOptions(limit=20)).length == 20


def test_reading_files_imports_neither_pandas_nor_duckdb(frame, stored):
    script = (
        "import sys; from kappaplus.streams.sources import open_stream\n"
        "for data in sys.argv[1:]: list(open_stream(data).blocks())\n"
        "sys.exit('pandas' in sys.modules or 'duckdb' in sys.modules)"
    )
    paths = [stored[kind](frame) for kind in ("csv", "arff", "parquet")]
    assert subprocess.run([sys.executable, "-c", script, "weather", *paths]).returncode == 0
