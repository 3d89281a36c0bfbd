"""Real files, against the figures that come with them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError


@pytest.mark.parametrize(
    ("name", "rows", "numeric", "nominal", "classes", "no_change"),
    [
        ("elec2_raw.arff.gz", 45_312, 7, 1, 2, 85.33),
        ("elecNormNew.arff.gz", 45_312, 7, 1, 2, 85.33),
        ("bank_marketing.csv.gz", 45_211, 7, 9, 2, 84.31),
        ("insects_gradual_balanced.csv.gz", 24_150, 33, 0, 6, 36.59),
        ("occupancy.csv.gz", 20_560, 5, 0, 2, 99.45),
        ("outdoor.csv.gz", 4_000, 21, 0, 40, 90.25),
        ("ozone_eighthr.csv.gz", 2_534, 72, 0, 2, 91.55),
        ("rain_australia.csv.gz", 142_193, 16, 5, 2, 76.02),
        ("rialto.arff.gz", 82_250, 27, 0, 10, 0.0),
        ("spam.arff.gz", 6_213, 499, 0, 2, 88.88),
        ("wild/bank.csv", 4_521, 7, 9, 2, None),
        ("wild/datatest.txt", 2_665, 5, 0, 2, None),
        ("wild/labor.arff", 57, 8, 8, 2, None),
        ("wild/soybean.arff", 683, 0, 35, 19, None),
        ("wild/simple_weight.arff", 4, 18, 0, 2, None),
        ("wild/quotes_in_factor_levels.arff", 2, 0, 1, 3, None),
    ],
)
def test_schema(shared, read, name, rows, numeric, nominal, classes, no_change):
    stream = read(shared / "data" / name, drop="Date" if "rain" in name else ())  # in file order
    kinds = [feature.nominal for feature in stream.schema.features]
    assert (stream.length, kinds.count(False), kinds.count(True)) == (rows, numeric, nominal)
    assert len(stream.schema.classes) == classes
    if no_change is not None:
        labels = stream.rows.labels
        assert 100 * np.mean(labels[1:] == labels[:-1]) == pytest.approx(no_change, abs=0.006)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("AirQualityUCI.csv", "target AH looks continuous"),
        ("airline.arff", "target Date holds dates"),
        ("many_types.arff", "target x5 holds dates"),
    ],
)
def test_files_whose_last_column_is_no_class(shared, read, name, cause):
    with pytest.raises(InputError, match=cause):
        read(shared / "data" / "wild" / name)


def test_decimal_commas_and_stray_separators_agree_with_pandas(shared, read):
    path = shared / "data" / "wild" / "AirQualityUCI.csv"
    expected = pd.read_csv(path, sep=";", decimal=",").iloc[:, 2:15].dropna(how="all")
    assert_array_equal(read(path, target="Time", nominal=("Time",), drop="Date").rows.x, expected)


def test_stations_in_time_order_agree_with_pandas(shared, read):
    path = shared / "data" / "rain_australia.csv.gz"
    expected = pd.read_csv(path).sort_values(["Date", "Location"])
    rows = read(path, entity="Location", time="Date").rows
    assert_array_equal(rows.entities, pd.factorize(expected["Location"])[0])
    assert_array_equal(rows.labels, pd.factorize(expected["RainTomorrow"])[0])
    assert_array_equal(rows.x[:, :5], expected.iloc[:, 2:7])
