"""One whole reproduction, looked at from every side."""

import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

import kappaplus as kp


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduce")
    (folder / "sweep.csv").write_text("mine")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return kp.reproduce(out=folder)


@pytest.fixture(scope="module")
def data(result):
    return json.loads(result.render("json"))


def test_the_rows_are_those_that_the_note_prints(data, shared):
    note = (shared / "papers/zliobaite-2013-electricity.txt").read_text()
    printed = re.findall(r"^([^\t\n]+)\t(\d\d\.\d)", note.replace(r"$\lambda$", "λ"), re.MULTILINE)
    rows = [row for row in data["table1"] + data["table2"] if row["name"] != "EAE"]
    assert [(row["name"], str(row["published"])) for row in rows] == printed


def test_every_row_but_the_unidentified_one_is_measured_with_and_without_the_price(data):
    rows = data["table1"] + data["table2"]
    assert (len(data["table1"]), len(data["table2"])) == (13, 19)
    assert [row["name"] for row in rows if row["measured"] is None] == ["AccuracyUpdatedEnsemble"]
    for row in filter(lambda row: row["measured"], rows):
        assert 57 < row["without_nswprice"]["measured"] <= row["measured"] < 92
        assert row["kappa_plus"] == pytest.approx((row["measured"] - 85.33) / 0.1467, abs=0.05)


def test_each_difference_of_more_than_a_point_is_explained(data, folder):
    page = (folder / "report.html").read_text()
    for row in data["table1"] + data["table2"]:
        differs = row["measured"] is None or abs(row["measured"] - row["published"]) > 1
        assert bool(row["reason"]) == differs
        assert not differs or f"{row['name']}, " in page


def test_a_row_is_what_evaluate_gives_for_its_learner(data):
    (row,) = (row for row in data["table2"] if row["name"] == "KNN-SPRT")
    for drop, figures in (([], row), (["nswprice"], row["without_nswprice"])):
        (score,) = kp.evaluate("electricity", row["learner"], drop=drop).to_dict()["results"]
        assert figures["measured"] == pytest.approx(100 * score["accuracy"])
        assert figures["verdict"] == score["verdict"]


def test_the_methods_said_to_beat_no_change_are_those_whose_interval_does(data, result):
    ahead = [row["name"] for row in data["table2"] if (row["kappa_plus_interval"] or [0])[0] > 0]
    assert ahead
    assert f"clearly beat No-Change: {', '.join(ahead)}." in " ".join(str(result).split())


def test_no_curve_leaves_its_axes(result):
    (axes,) = result.plot("covertype_kappa_plus").axes
    assert all(np.nanmin(line.get_ydata()) >= axes.get_ylim()[0] for line in axes.lines)


def test_random_alarms_lead_from_the_majority_to_no_change(data):
    accuracies = [point["accuracy"] for point in data["sweep"]]
    assert accuracies == sorted(accuracies)
    assert (accuracies[0], accuracies[-1]) == pytest.approx((57.5, 85.3), abs=0.05)
    assert max(point["shuffled_accuracy"] for point in data["sweep"]) < 57.6


def test_the_slides_agree_with_moa(data):
    found = {(row["dataset"], row["name"]): row["measured"] for row in data["slides"]}
    moa = {
        ("electricity", "VFDT"): 78.242,
        ("electricity", "SWT Lev. Bagging"): 89.047,
        ("covertype", "HAT"): 82.602,
        ("covertype", "SWT HAT"): 95.387,
        ("covertype", "Lev. Bagging"): 91.712,
    }
    assert {key: found[key] for key in moa} == pytest.approx(moa, abs=0.5)


def test_each_figure_is_also_a_pdf_and_each_table_a_csv(result, data, folder):
    page, figures = (folder / "report.html").read_text(), list(folder.glob("*.pdf"))
    assert len(figures) == 19 <= page.count("<svg")
    assert all(figure.read_bytes().startswith(b"%PDF") for figure in figures)
    assert len(list(folder.glob("*.tex"))) == page.count("<table")
    with result.files["table2.csv"].open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["measured"]) for row in rows] == [row["measured"] for row in data["table2"]]
    assert sum(row["kind"] == "reconstruction" for row in rows) == 11


def test_a_file_of_the_users_is_kept(result, folder):
    assert (folder / "sweep.csv").read_text() == "mine"
    assert result.files["sweep.csv"].read_text().startswith("rho,")
    assert any("Kept your sweep.csv" in note for note in result.notes())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile(result, folder, tmp_path):
    tables = "\n\n".join(path.read_text("utf-8") for path in folder.glob("*.tex"))
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
    source = rf"{preamble}\begin{{document}}{tables}{result.to_latex()}\end{{document}}"
    (tmp_path / "all.tex").write_text(source, "utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-600:]


def test_every_format_has_both_tables(result):
    for text in (str(result), result.render("csv"), result.render("markdown"), result.to_latex()):
        assert "AdaHoeffdingOptionTree" in text
        assert "TA-SVM" in text
    assert len(result.to_frame()) == 32


def test_the_folder_holds_only_reports(result, folder):
    assert (folder / "report.html").is_file()
    assert not [path for path in folder.iterdir() if path.is_dir()]
