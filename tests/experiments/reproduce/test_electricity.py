import gzip

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.experiments.reproduce import electricity, published
from kappaplus.experiments.reproduce.runner import Reproducer
from kappaplus.streams.memory import collect
from kappaplus.streams.sources import open_stream

COLUMNS = "date,day,period,nswprice,nswdemand,vicprice,vicdemand,transfer,class"


@pytest.fixture(scope="module")
def embedded():
    return collect(open_stream("electricity"))


@pytest.fixture(scope="module")
def raw(shared, embedded):
    return electricity.users_copy(shared / "data/elec2_raw.arff.gz", embedded)


def test_the_rebuilt_file_gives_moas_figures_for_it(embedded):
    moa = {
        "NaiveBayes(fallback=False)": 74.044,
        "HoeffdingTree(fallback=False)": 79.334,
        "DriftReset(NaiveBayes(fallback=False))": 84.373,
    }
    result = kp.evaluate(electricity.rebuilt(embedded), list(moa)).to_dict()
    measured = [100 * score["accuracy"] for score in result["results"]]
    assert measured == pytest.approx(list(moa.values()), abs=0.15)


def test_the_rebuilt_file_has_the_days_and_gaps_of_the_raw_one(embedded, raw):
    rebuilt = electricity.rebuilt(embedded).rows
    assert (rebuilt.labels == raw.rows.labels).all()
    assert (rebuilt.x[:, 1] == raw.rows.x[:, 1]).all()
    assert (rebuilt.x[:17_424, 0] == raw.rows.x[:17_424, 0]).all()
    assert (np.isnan(rebuilt.x[:, 5]) == np.isnan(raw.rows.x[:, 5])).all()


def test_table_1_is_reproduced_on_the_raw_file(embedded, raw):
    assert electricity.version_of(raw, embedded) == "raw"
    differences = {m.row.name: m.difference for m in Reproducer().table1(raw, "raw") if m.score}
    assert len(differences) == 12
    assert min(differences.pop("LeveragingBag"), differences.pop("OzaBagADWIN")) > -0.5
    assert differences == pytest.approx(dict.fromkeys(differences, 0), abs=0.5)


def test_the_raw_file_as_csv_reads_the_same(shared, embedded, raw, tmp_path):
    text = gzip.decompress((shared / "data/elec2_raw.arff.gz").read_bytes()).decode()
    (tmp_path / "raw.csv").write_text(COLUMNS.upper() + text.split("@data")[1])
    copy = electricity.users_copy(tmp_path / "raw.csv", embedded)
    np.testing.assert_array_equal(copy.rows.x, raw.rows.x)
    assert copy.schema.features[1].nominal
    assert electricity.version_of(copy, embedded) == "raw"


def test_another_version_is_not_passed_off_as_the_raw_file(shared, embedded):
    copy = electricity.users_copy(shared / "data/elecNormNew.arff.gz", embedded)
    assert electricity.version_of(copy, embedded) == "other"
    reasons = {m.row.name: m.reason for m in Reproducer().table1(copy, "other") if m.needs_reason}
    assert "not the raw" in reasons["SingleClassifierDrift DDM"]


@pytest.mark.parametrize("text", ["x,y\n1,a\n2,b\n", "class,nswprice\nUP,1\nUP,2\nDOWN,3\n"])
def test_other_data_is_refused(tmp_path, text):
    (tmp_path / "other.csv").write_text(text)
    with pytest.raises(kp.InputError, match=r"other\.csv is not the Electricity data"):
        kp.reproduce(tmp_path / "other.csv")


def test_without_scikit_learn_only_the_svm_is_left_out(embedded, monkeypatch):
    monkeypatch.setattr(kp.TASVM, "available", staticmethod(lambda: False))
    calds, svm = (m.to_dict() for m in Reproducer().table("", embedded, published.TABLE_2[-2:]))
    assert calds["measured"] > 50
    assert (svm["name"], svm["measured"], svm["verdict"]) == ("TA-SVM", None, None)
    assert "needs scikit-learn" in svm["reason"]
