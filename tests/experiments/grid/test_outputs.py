"""What a grid writes for a paper, from one run of the command."""

import csv
import io
import json
import shutil
import statistics
import subprocess
from contextlib import redirect_stdout

import pytest
from scipy import stats

import kappaplus as kp
from kappaplus.cli.app import run

NAME = "R&D_50% $x$ <script>"
DATASETS = [NAME, "Sine", "ρ = 0.9"]
EXPERIMENT = f"""
datasets = [
    {{ name = "{NAME}", data = "SEA" }},
    "Sine",
    {{ name = "ρ = 0.9", data = "Autocorrelated(SEA(), rho=0.9)" }},
]
learners = [
    "NaiveBayes",
    {{ name = "=tree_1 & 2%, δ ≈ λΣ", spec = "HoeffdingTree(grace_period=50)" }},
]
seeds = [1, 2]
limit = 2500
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("grid")


@pytest.fixture(scope="module")
def printed(out):
    (out / "paper.toml").write_text(EXPERIMENT, encoding="utf-8")
    arguments = ["grid", str(out / "paper.toml"), "--out", str(out), "--jobs", "1"]
    with redirect_stdout(io.StringIO()) as output:
        assert run([*arguments, "--format", "json"]) == 0
    return json.loads(output.getvalue())


def accuracies(printed, dataset, learner):
    cells = printed["cells"]
    return [c["accuracy"] for c in cells if (c["dataset"], c["learner"]) == (dataset, learner)]


def test_json_counts_every_cell(printed):
    assert (printed["computed"], printed["reused"], len(printed["cells"])) == (42, 0, 42)
    assert {"dataset", "seed", "delay", "kappa_plus", "verdict"} < set(printed["cells"][0])


def test_tables_hold_the_mean_and_spread_over_seeds(printed, out):
    values = accuracies(printed, "Sine", "NaiveBayes()")
    mean, spread = statistics.mean(values), statistics.stdev(values)
    with (out / "accuracy.csv").open(encoding="utf-8") as file:
        bayes, tree, *_ = csv.DictReader(file)
    assert (float(bayes["Sine"]), float(bayes["Sine_sd"])) == pytest.approx((mean, spread))
    assert tree["learner"] == "'=tree_1 & 2%, δ ≈ λΣ"
    assert f"{100 * mean:.1f} ± {100 * spread:.1f}" in (out / "accuracy.md").read_text("utf-8")


def test_the_ranking_is_scipys_on_the_means(printed):
    (ranking,) = printed["rankings"]
    means = [
        [round(statistics.mean(accuracies(printed, dataset, learner)), 12) for dataset in DATASETS]
        for learner in ranking["average_ranks"]
    ]
    assert len(means) == 7
    assert ranking["friedman_p_value"] == pytest.approx(stats.friedmanchisquare(*means).pvalue)


def test_names_stay_text_on_the_page(printed, out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "R&amp;D_50% $x$ &lt;script&gt;" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_and_figure_compiles_with_pdflatex(printed, out, tmp_path):
    tables = [rf"\input{{{path}}}" for path in out.glob("*.tex")]
    figures = [rf"\includegraphics{{{path}}}" for path in out.glob("*.pdf")]
    assert (len(tables), len(figures)) == (9, 6)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(
        "\n\n".join([preamble, *tables, *figures, r"\end{document}"])
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert compiled.returncode == 0, compiled.stdout


def test_a_grid_with_nothing_to_rank_still_reports():
    experiment = {"datasets": ["SEA(rows=50)"], "learners": ["NaiveBayes"], "delays": [0, 100]}
    result = kp.grid(experiment, jobs=1)
    assert "only over two datasets or more" in result.page().lead
    assert "No learner has a score on every dataset at a delay of 100" in result.render("html")


def test_electricity_is_not_reported_with_its_price_alone():
    experiment = {"datasets": ["electricity"], "learners": ["NaiveBayes"], "limit": 200}
    alone = kp.grid(experiment, jobs=1)
    assert "a rule on its input nswprice" in alone.page().lead
    assert "nswprice" in str(alone)
    experiment["datasets"].append({"data": "electricity", "drop": "nswprice"})
    assert "rule" not in kp.grid(experiment, jobs=1).page().lead
