"""Labels keep their identity: careless spellings merge, and different classes never do unseen."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError

ROWS = 600
LOG = {"predictions": ("p",)}


@pytest.fixture(params=["csv", "jsonl", "parquet", "frame", "pipe"])
def stored(request, save, pipe, short_runs):
    """The sample is 20 rows, so that anything after those comes late."""

    def stored(**columns):
        frame = pd.DataFrame(columns)
        return {
            "csv": lambda: save(frame.to_csv(index=False)),
            "jsonl": lambda: save(frame.to_json(orient="records", lines=True)),
            "parquet": lambda: save(frame.to_parquet(), "a.parquet"),
            "frame": lambda: frame,
            "pipe": lambda: pipe(frame.to_csv(index=False)),
        }[request.param]()

    return stored


def drawn(values, rows=ROWS, seed=0, p=None):
    return np.random.default_rng(seed).choice(np.array(values, object), rows, p=p)


def hits(stream):
    return (stream.rows.predictions[:, 0] == stream.rows.labels).mean()


def swapped(labels, values):
    return [values[values.index(label) ^ 1] for label in labels]


@pytest.mark.parametrize("codes", [["1.1", "1.10", "2.1", "2.10"], ["7", "07", "8", "008"]])
def test_numerals_that_one_column_tells_apart_are_different_classes(read, stored, codes):
    labels = drawn(codes)
    stream = read(stored(p=swapped(labels, codes), label=labels), **LOG)
    assert (sorted(stream.schema.classes), hits(stream)) == (sorted(codes), 0)
    assert "Kept apart as two classes" in stream.notes()[1]


def test_a_numeral_that_comes_late_is_a_class_too(read, stored):
    labels = [*drawn(["1.1", "1.2"], 1000), *["1.10"] * 3]
    stream = read(stored(p=[*labels[:-3], *["1.1"] * 3], label=labels), **LOG)
    assert hits(stream) == 1000 / 1003


def test_a_columns_own_way_of_writing_numbers_merges_until_it_uses_two(read, stored):
    labels = drawn(["01", "02"], 1000)
    predictions = [label[1] for label in labels]
    assert hits(read(stored(p=predictions, label=labels), **LOG)) == 1
    with pytest.raises(InputError, match="column label holds both '01' and '1'"):
        read(stored(p=[*predictions, "1"], label=[*labels, "1"]), **LOG)


@pytest.mark.parametrize(
    "names", [["a", "A", "b", "B"], ["up", "UP", "down", "DOWN"], ["1", "1.0", "2", "2.0"]]
)
def test_spellings_that_a_model_tells_apart_are_asked_about(read, stored, names):
    labels = drawn(names)
    log = {"p": swapped(labels, names), "label": labels}
    with pytest.raises(InputError, match=r"holds both .* --keep .* --tidy-labels"):
        read(stored(**log), **LOG)
    assert hits(read(stored(**log), keep="label", **LOG)) == 0
    assert hits(read(stored(**log), tidy_labels=True, **LOG)) == 1


@pytest.mark.parametrize(
    ("usual", "late", "message"),
    [
        (["Co", "Fe", "Ni"], "CO", "holds both 'C[oO]' and 'C[oO]'"),
        (["EU", "APAC"], "NA", "holds 'NA' in"),
        (["Europe", "Asia"], "NA", "holds 'NA' in"),
        (["alternative", "unsure"], "null", "holds 'null' in"),
    ],
)
@pytest.mark.parametrize("start", [0, 1000])
def test_a_class_that_would_vanish_is_asked_about(read, stored, usual, late, message, start):
    labels = [*drawn(usual, start), *drawn([*usual, late], 150)]
    predictions = [usual[0] if label == late else label for label in labels]
    with pytest.raises(InputError, match=message):
        read(stored(p=predictions, label=labels), **LOG)


@pytest.mark.parametrize("others", [["DE", "FR"], ["EMEA", "LATAM"], ["Europe", "Asia"]])
def test_a_rare_code_that_reads_as_missing_is_asked_about(read, others):
    with pytest.raises(InputError, match="holds 'NA' in"):
        read({"label": drawn([*others, "NA"], p=[0.49, 0.49, 0.02])})


@pytest.mark.parametrize(
    ("spellings", "shares"),
    [
        (["cat", "dog", "CAT "], [0.3, 0.4, 0.3]),
        (["cat", "dog", "Cat"], [0.49, 0.49, 0.02]),
        (["cat", "dog", "Cat", "Dog"], None),
        (["yes", "no", "YES"], None),
        (["1", "0", "1.0", "0.0"], None),
    ],
)
def test_careless_spellings_merge_and_the_hits_are_counted(read, spellings, shares):
    labels = drawn(spellings, p=shares)
    predictions = [label.strip().lower().removesuffix(".0") for label in labels]
    stream = read({"p": predictions, "label": labels}, **LOG)
    assert (len(stream.schema.classes), hits(stream)) == (2, 1)
    differing = sum(label.strip() != p for label, p in zip(labels, predictions, strict=True))
    assert f"Hits in which the two spellings differ: {differing}." in stream.notes()[1]


def test_joined_files_may_each_have_their_own_spelling(read):
    labels = [*drawn(["cat", "dog"]), *drawn(["CAT", "dog"])]
    assert sorted(read({"label": labels}).schema.classes) == ["cat", "dog"]


@pytest.mark.parametrize(
    ("values", "shares"),
    [
        (["0", "1", "NA"], None),
        (["UP", "DOWN", "NA"], None),
        (["OK", "FAIL", "NA"], [0.5, 0.4, 0.1]),
        (["ok", "bad", "NA"], [0.5, 0.4, 0.1]),
    ],
)
def test_a_missing_label_is_still_missing(read, values, shares):
    labels = drawn(values, p=shares)
    assert_array_equal(read({"label": labels}).rows.labels < 0, labels == "NA")


@pytest.mark.parametrize(
    "values", [["EU", "NA", "APAC"], ["mW", "MW", "kW"], ["1.1", "1.10", "beta", "rc"]]
)
def test_nominal_values_and_entities_keep_their_identity(read, stored, values):
    column = [*values * 10, *drawn(values)]
    stream = read(stored(x=column, who=column, label=drawn(["a", "b"], len(column))), entity="who")
    assert stream.schema.features[0].values == stream.schema.entities == values


def test_a_class_that_is_only_predicted_is_not_the_targets(read):
    notes = read({"p": ["a", "b", "c"], "label": ["a", "b", "a"]}, **LOG).notes()
    assert "with 2 classes (a, b)" in notes[0]
    assert "Predicted, but never a label: c." in notes[1]


def test_a_measurement_in_the_last_column_is_no_target_unless_named(read):
    table = {"kind": drawn(["a", "b"], 3000), "age": np.arange(3000) * 7 % 120}
    with pytest.raises(InputError, match="target age looks like a measurement, with 120"):
        read(table)
    assert len(read(table, target="age").schema.classes) == 120


def test_classes_that_are_numbered_without_a_gap_are_no_measurement(read):
    codes = np.arange(3000) * 7 % 50
    for first in (0, 1):
        assert len(read({"x": codes / 7, "speaker": first + codes}).schema.classes) == 50
    for name, values in ("speaker", codes + 18), ("speaker", codes * 2), ("age", codes):
        with pytest.raises(InputError, match="looks like a measurement"):
            read({"x": codes / 7, name: values})


def test_many_classes_beside_many_columns(read):
    table = dict.fromkeys((f"x{i}" for i in range(1000)), np.zeros(1500))
    assert len(read(table | {"label": np.arange(1500) % 500}).schema.classes) == 500
