"""Metrics, partial labels, tuning, detectors and the choice of what is ranked."""

import pytest

import kappaplus as kp

DRIFTING = "Drift([Sine(), Sine(function=2)], every=1500, rows=6000)"


def cell_of(printed, learner, **keys):
    (cell,) = (c for c in printed["cells"] if c.items() >= (keys | {"learner": learner}).items())
    return cell


def test_a_cell_follows_the_protocol_as_evaluate_does():
    data = "Imbalanced(SEA(), rows=3000)"
    protocol = {"metric": "brier", "label_share": 0.3, "delay_spread": "uniform", "warm_up": 500}
    experiment = {"datasets": [data], "learners": ["NaiveBayes"], "delays": [20], **protocol}
    printed = kp.grid(experiment, jobs=1).to_dict()
    alone = kp.evaluate(data, "NaiveBayes", delay=20, **protocol).results[0]
    cell = cell_of(printed, "NaiveBayes()")
    assert (cell["metrics"], cell["verdict"], cell["scored"]) == (
        alone.metrics,
        alone.verdict,
        2500,
    )
    briers = {cell["learner"]: cell["metrics"]["brier"] for cell in printed["cells"]}
    assert list(printed["rankings"][0]["average_ranks"]) == sorted(briers, key=briers.get)


def test_a_sweep_is_tuned_on_the_first_rows_and_ranked_once():
    # A rarely restarted model wins the calm first rows, and would lose on all the rest.
    data = "Drift([Sine(), Sine(function=2)], positions=[2000], rows=5000)"
    entry = {"name": "Restarts", "spec": "DriftReset(NaiveBayes, PeriodicAlarm({period}))"}
    experiment = {"datasets": [data], "learners": [entry], "sweep": {"period": [30, 10_000]}}
    printed = kp.grid(experiment | {"tune": 2000, "ranked": "learners"}, jobs=1).to_dict()
    cell, specs = (
        cell_of(printed, "Restarts"),
        [entry["spec"].format(period=p) for p in (30, 10_000)],
    )
    often, seldom = kp.evaluate(data, specs, warm_up=2000).results
    assert (cell["chosen"], cell["accuracy"]) == (seldom.learner, seldom.accuracy)
    assert often.accuracy > seldom.accuracy
    assert {cell["scored"] for cell in printed["cells"]} == {3000}
    assert list(printed["rankings"][0]["average_ranks"]) == ["Restarts"]


@pytest.fixture(scope="module")
def detected():
    datasets = [{"name": "Reversals", "data": DRIFTING}, "SEA(rows=3000)", "weather"]
    experiment = {"datasets": datasets, "learners": ["NaiveBayes"], "limit": 6000, "trials": 19}
    more = {"detectors": ["ADWIN", kp.DDM()], "ranked": "learners", "control": "naivebayes + adwin"}
    return kp.grid(experiment | more, jobs=1)


def test_a_detectors_cell_is_what_alarms_gives(detected):
    cell = cell_of(detected.to_dict(), "NaiveBayes()", dataset="Reversals", detector="ADWIN()")
    alone = kp.alarms(DRIFTING, detector="ADWIN", trials=19).to_dict()
    for key in ("alarms", "detection", "accuracy", "timing_verdict"):
        assert cell[key] == alone[key]
    assert cell["alarm_verdict"] == alone["verdict"] == "better"
    assert cell["detection"]["detector"]["f1"] > 0.5 > cell["detection"]["chance"]["f1"]


def test_only_the_chosen_methods_are_ranked_and_the_control_meets_each(detected):
    (ranking,) = detected.to_dict()["rankings"]
    assert len(ranking["average_ranks"]) == 3
    rivals = [contest["rival"] for contest in ranking["against_control"]]
    assert rivals == ["NaiveBayes()", "NaiveBayes() + DDM()"]
    assert "BlindEnsemble" in detected.to_latex()


def test_tables_go_in_unedited(detected):
    from kappaplus.report.table import Column, Table

    tables = {table.name: table.to_markdown() for table in detected.page().parts(Table)}
    assert not any("()" in text for text in tables.values())
    assert "Average rank" in tables["accuracy"]
    assert "MTR" in tables["detection"]
    assert [Column("p", "p", "p", 4).show(p) for p in (1e-9, 0.02)] == ["< 0.0001", "0.0200"]
    assert Column("a", "a", "percent", 1, "spread").show((0.5, 0.0)) == "50.0"
