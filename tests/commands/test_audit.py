import csv
import json
import re

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.analysis import ablation
from kappaplus.report.chart import Chart

LEARNERS = ["NoChange", "NaiveBayes"]


def planted(rows=3000):
    """The label is a threshold on `signal`, of which `echo` is a noisy copy."""
    for signal, noise in np.random.default_rng(1).normal(size=(rows, 2)).tolist():
        yield {"echo": signal + noise, "signal": signal}, "high" if signal > 0 else "low"


def accuracy(data, **options):
    return kp.evaluate(data, "NaiveBayes", **options).results[0].accuracy


@pytest.fixture(scope="module")
def electricity():
    return kp.audit()


def test_adaptive_learners_lose_to_no_change_and_swt_turns_that_round(electricity):
    verdicts = {result.learner: result.verdict for result in electricity.results}
    assert electricity.baselines["no_change"] == pytest.approx(0.8533, abs=5e-5)
    assert verdicts["HoeffdingAdaptiveTree()"] == "worse"
    assert verdicts["SWT(LeveragingBag())"] == "better"
    (swt,) = (r for r in electricity.results if r.learner == "SWT(HoeffdingAdaptiveTree())")
    assert swt.kappa_plus > 0.05


def test_json_has_the_diagnosis_and_the_alarm_test(electricity):
    data = json.loads(electricity.render("json"))
    findings = {finding["kind"]: finding for finding in data["diagnosis"]["findings"]}
    assert data["diagnosis"]["period"] == findings["label_rule"]["window"] == 48
    assert data["ablation"]["column"] == findings["label_rule"]["column"] == "nswprice"
    assert data["alarms"]["random_accuracy"] > data["alarms"]["plain_accuracy"]


def test_the_best_figure_never_stands_without_the_one_without_the_column(electricity):
    best = max(electricity.results, key=lambda result: result.accuracy)
    (reduced,) = kp.evaluate("electricity", best.learner, drop="nswprice").results
    assert electricity.ablation.without.accuracy == reduced.accuracy < best.accuracy
    for name in ("table", "markdown", "latex"):
        assert re.search(
            rf"without nswprice\W+{100 * reduced.accuracy:.2f}", electricity.render(name)
        )
    assert f"without that column it scores {reduced.accuracy:.1%}" in electricity.page().lead


def test_the_page_is_self_contained_and_opens_with_the_answer(electricity):
    html = electricity.render("html")
    assert re.search(r"<h1>(Only )?\d of the \d learners beat No-Change, which scores 85.3% ", html)
    assert "No-Change would score 51.1%" in html
    assert not re.search(r"<script|<link|<img|src=|https?:|@import", html)
    assert {chart.name for chart in electricity.page().parts(Chart)} >= {
        "ranking", "accuracy", "kappa", "kappa_plus", "class_prior", "autocorrelation",
        "alarm_sweep",
    }  # fmt: skip


def test_an_iterator_is_audited_in_its_one_pass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = kp.audit(planted(), LEARNERS, delay=3)
    assert (result.ablation.column, result.ablation.rows) == ("signal", 3000)
    assert result.ablation.without.accuracy == accuracy(planted(), drop="signal", delay=3)
    assert result.alarms.rows == 3000
    assert list(tmp_path.iterdir()) == []


def test_a_long_iterator_is_compared_on_its_first_rows(monkeypatch):
    monkeypatch.setattr(ablation, "KEPT_ROWS", 1000)
    result = kp.audit(planted(), LEARNERS)
    assert result.ablation.accuracy_with == accuracy(planted(1000))
    assert result.ablation.without.accuracy == accuracy(planted(1000), drop="signal")
    assert "on the first 1,000 rows" in result.page().lead


def test_a_long_file_is_read_again_in_full(tmp_path, monkeypatch):
    monkeypatch.setattr(ablation, "KEPT_ROWS", 1000)
    path = tmp_path / "planted.csv"
    lines = [f"{x['signal']},{x['echo']},{label}" for x, label in planted()]
    path.write_text("\n".join(["signal,echo,label", *lines]))
    assert kp.audit(path, LEARNERS).ablation.without.accuracy == accuracy(path, drop="signal")


def test_a_rule_on_the_only_column_leaves_a_blind_learner():
    rows = (({"signal": x["signal"]}, label) for x, label in planted())
    assert kp.audit(rows, LEARNERS).ablation.without.accuracy == pytest.approx(0.5, abs=0.03)


def test_every_column_of_a_rule_is_left_out_together():
    x = np.random.default_rng(1).random((3000, 4)) < 0.2
    rows = [(dict(zip("abcd", row, strict=True)), row[0] or row[2]) for row in x.tolist()]
    found = kp.audit(iter(rows), LEARNERS).ablation
    assert (found.column, found.columns) == ("a and c", ("a", "c"))
    assert found.without.accuracy == accuracy(iter(rows), drop=["a", "c"]) < 0.7


def test_the_figure_without_the_column_scores_the_same_rows():
    found = kp.audit(planted(), LEARNERS, warm_up=2000).ablation
    assert found.without.accuracy == accuracy(planted(), drop="signal", warm_up=2000)


def test_the_report_says_that_nothing_drifts():
    text = " ".join(kp.audit("electricity", "NaiveBayes", limit=5000).render("table").split())
    assert "No drift found. Neither the rule nor the class shares" in text


def test_a_fair_dataset_has_no_second_figure():
    assert kp.audit("weather", "NaiveBayes", limit=3000).ablation is None


def test_its_own_report_is_replaced(tmp_path):
    for rows in (3, 4):
        kp.audit("weather", "NaiveBayes", limit=rows, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert "of 4 rows" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_figure_without_the_column_goes_wherever_the_best_one_does(electricity):
    without = electricity.ablation.without.accuracy
    *others, best = csv.DictReader(electricity.render("csv").splitlines())
    assert (best["without_column"], float(best["without_accuracy"])) == ("nswprice", without)
    assert {row["without_accuracy"] for row in others} == {""}
    sections = {section.title: section.parts for section in electricity.page().sections}
    for title in ("Over time", "The best against the rest"):
        assert f"Without it, TemporalEnsemble scores {without:.1%}" in sections[title][0]
    for form in ("table", "markdown", "latex"):
        assert "without nswprice" in electricity.render(form)
