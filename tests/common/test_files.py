"""Outputs replace only earlier outputs, whole, and users' text stays text in them."""

import csv
import random

import pytest
from matplotlib.figure import Figure

import kappaplus as kp
from kappaplus.common.csv_text import escaped, unescaped
from kappaplus.common.files import FileKind, replacing, write_file

DATA = "row,label,pred\n" + "1,a,a\n2,b,a\n" * 20
USERS_FILES = {
    "d.csv": DATA,
    "scores.csv": "learner,accuracy\nmine,0.9\n",
    "d.json": '{"format_version": 1, "rows": 3}\n',
    "d.md": "| Learner | Accuracy |\n| --- | --- |\n| mine | 90 |\n",
    "d.tex": "\\documentclass{article}\n",
    "d.html": "<!doctype html><p>Mine</p>",
}


@pytest.fixture(scope="module")
def result():
    return kp.evaluate("electricity", "NoChange", limit=300)


@pytest.fixture
def no_receipts(monkeypatch, tmp_path, result):
    """As for files from an earlier release, or from another machine."""
    monkeypatch.setattr("kappaplus.common.files._receipt", lambda *_: tmp_path / "x/y")
    (tmp_path / "x").touch()


@pytest.mark.parametrize("name", USERS_FILES)
def test_no_output_replaces_a_users_file(result, tmp_path, name):
    path = tmp_path / name
    path.write_text(USERS_FILES[name])
    with pytest.raises(kp.InputError, match="is not a kappaplus"):
        result.save(path)
    for option in ("predictions", "curve"):
        with pytest.raises(kp.InputError, match="is not a kappaplus"):
            kp.evaluate("electricity", "NoChange", limit=50, **{option: path})
    assert [file.read_text() for file in tmp_path.iterdir()] == [USERS_FILES[name]]


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_users_figure_is_told_from_ours(result, tmp_path, no_receipts, suffix):
    figure = Figure()
    figure.add_subplot().plot([1, 2])
    figure.savefig(tmp_path / f"mine.{suffix}")
    with pytest.raises(kp.InputError, match="not a kappaplus figure"):
        result.save(tmp_path / f"mine.{suffix}")
    result.save(result.save(tmp_path / f"ours.{suffix}"))


@pytest.mark.parametrize("suffix", ["json", "csv", "md", "tex"])
def test_a_result_is_recognised_by_its_content(result, tmp_path, no_receipts, suffix):
    other = kp.evaluate("electricity", "NoChange", limit=200)
    path = other.save(result.save(tmp_path / f"r.{suffix}"))
    assert path.read_text() == other.save(tmp_path / f"new.{suffix}").read_text()


def test_a_table_that_the_user_has_built_on_is_theirs(result, tmp_path):
    path = result.save(tmp_path / "r.tex")
    path.write_text(path.read_text() + "\\caption{Mine}\n")
    with pytest.raises(kp.InputError, match="is not a kappaplus"):
        result.save(path)


def test_a_rerun_replaces_its_own_kind_of_file_only(result, tmp_path, no_receipts):
    files = {"predictions": tmp_path / "p.csv", "curve": tmp_path / "c.csv"}
    for limit in (50, 20):
        kp.evaluate("electricity", "NoChange", limit=limit, **files)
    assert len(files["predictions"].read_text().splitlines()) == 21
    with pytest.raises(kp.InputError, match="is not a kappaplus"):
        result.save(files["predictions"])


def test_a_receipt_vouches_for_a_file_until_it_is_edited(tmp_path):
    path, kind = tmp_path / "plain", FileKind("list")
    write_file(path, "one", kind)
    write_file(path, "two", kind)
    path.write_text("two, and my own")
    with pytest.raises(kp.InputError, match="is not a kappaplus list"):
        write_file(path, "three", kind)


def test_two_writers_leave_one_whole_file(tmp_path):
    path, kind = tmp_path / "plain", FileKind("list")
    with replacing(path, kind) as first:
        first.write_text("first")
        write_file(path, "second", kind)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first"]


def test_a_second_run_cannot_write_the_same_predictions(tmp_path):
    options = {"limit": 200, "predictions": tmp_path / "p.csv"}

    def second_run(*_):
        with pytest.raises(kp.InputError, match="Another run is writing"):
            kp.evaluate("weather", "NoChange", **options)

    kp.evaluate("electricity", "NoChange", progress=second_run, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["p.csv"]
    assert len(options["predictions"].read_text().splitlines()) == 201


def test_predictions_hold_no_formula_and_are_read_back(tmp_path):
    labels = ["=1+1", "'=1+1", "@a", "\x1b[31mred", "\\x1b[31mred", 'a,"b"\nc', "-1"]
    rows = [({"x": 1}, label) for label in labels * 2 + labels[::-1]]
    made = kp.evaluate(rows, "NoChange", predictions=tmp_path / "p.csv")
    with (tmp_path / "p.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert not [cell for cell in cells if cell.startswith(("=", "@")) or "\x1b" in cell]
    scored = kp.score(tmp_path / "p.csv", "NoChange()")
    assert scored.to_dict()["classes"] == labels
    assert scored.results[0].accuracy == made.results[0].accuracy


def test_escaping_loses_nothing():
    rng = random.Random(0)
    pieces = [*"'=+-@ \t\r\n\\x1b5cu\x1b\u202e", "\\x1b", "\\u202e"]
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randrange(6)))
        assert unescaped(escaped(text)) == text
