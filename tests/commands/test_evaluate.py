import csv
import json

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from tests.evaluation.protocol import untidy_stream

SCORES = ("accuracy", "kappa", "kappa_plus", "kappa_m", "kappa_plus_interval", "verdict")


def lines_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def scores(result):
    return [[figures[key] for key in SCORES] for figures in result.to_dict()["results"]]


@pytest.mark.parametrize(("data", "accuracy"), [("electricity", 85.33), ("covertype", 95.06)])
def test_no_change_scores_as_published(data, accuracy):
    figures = json.loads(kp.evaluate(data, kp.NoChange()).render("json"))
    assert round(100 * figures["baselines"]["no_change"], 2) == accuracy
    assert (figures["format_version"], figures["scored"]) == (1, figures["rows"] - 1)
    assert figures["results"][0]["kappa_plus"] == 0


def test_under_a_delay_a_tree_beats_no_change_and_swt_does_no_harm():
    learners = ["HoeffdingTree", "SWT(HoeffdingTree())", "NoChange"]
    tree, swt, no_change = kp.evaluate("electricity", learners, delay=47).results
    assert no_change.kappa_plus == 0
    assert tree.kappa_plus > 0.2
    assert swt.accuracy >= tree.accuracy - 0.01


def test_on_a_cycle_a_positive_kappa_plus_is_still_worse(shared):
    result = kp.evaluate(shared / "data/rialto.arff.gz", "HoeffdingTree")
    assert result.baselines["no_change"] == 0
    assert result.results[0].kappa_plus > 0
    assert result.results[0].verdict == "worse"


def test_the_baseline_of_each_station_equals_an_independent_calculation(shared):
    path = shared / "data/rain_australia.csv.gz"
    result = kp.evaluate(path, "NoChange", entity="Location", time="Date")
    frame = pd.read_csv(path).sort_values("Date", kind="stable")
    frame = frame.dropna(subset=frame.columns[-1])
    labels = (frame.iloc[:, -1] != frame.iloc[0, -1]).astype(int)
    majority = (2 * labels.cumsum().shift() > np.arange(len(frame))).astype(int)
    previous = labels.groupby(frame.Location).shift().fillna(majority)
    assert result.evaluation.scored == len(frame) - 1
    assert result.baselines["no_change"] == (previous == labels)[1:].mean()


def test_predictions_keep_the_users_spelling(tmp_path):
    labels = ['say "no", twice', "été", "=1+1"] * 3
    path = tmp_path / "new/p.csv"
    kp.evaluate((np.zeros((9, 1)), labels), ["NoChange", "NoChange"], predictions=path)
    header, first, *others = lines_of(path)
    assert header == ["row", "label", "NoChange()", "NoChange() #2"]
    assert first == ["1", labels[0], "", ""]
    labels = [label.replace("=", "'=") for label in labels]  # or a spreadsheet would run it
    assert others == [[str(i + 1), labels[i], labels[i - 1], labels[i - 1]] for i in range(1, 9)]


@pytest.mark.parametrize("delay", [0, 48])
def test_score_reads_predictions_back_to_the_same_figures(tmp_path, delay):
    path, learners = tmp_path / "p.csv", ["NaiveBayes()", "SWT(NaiveBayes(), lags=2)"]
    evaluated = kp.evaluate("electricity", learners, delay=delay, predictions=path)
    assert scores(kp.score(path, learners, delay=delay)) == scores(evaluated)
    assert scores(kp.score(path, learners[0], delay=delay)) == scores(evaluated)[:1]


def test_entities_and_label_times_are_read_back_too(tmp_path):
    path = tmp_path / "p.csv"
    stream = untidy_stream(timed=True, declared=False)
    stream.rows.entities[:] = pd.factorize(stream.rows.entities)[0]  # numbered as a file's are
    evaluated = kp.evaluate(stream, "NaiveBayes", predictions=path)
    scored = kp.score(path, "NaiveBayes()", entity="entity", time="time", label_time="label_time")
    assert scored.baselines == evaluated.baselines
    assert scored.results[0].kappa_plus_interval == evaluated.results[0].kappa_plus_interval


def test_the_curve_file_holds_every_predictor(tmp_path):
    result = kp.evaluate("electricity", "NaiveBayes", window=500, curve=tmp_path / "c.csv")
    frame = pd.read_csv(tmp_path / "c.csv")
    assert list(frame.learner.unique()) == ["NaiveBayes()", *result.baselines]
    ours = frame[frame.learner == "NaiveBayes()"]
    assert ours.row.tolist() == result.evaluation.curves.rows
    assert ours.accuracy.tolist() == pytest.approx(result.evaluation.curves.results[0].accuracy)


@pytest.mark.parametrize("option", ["predictions", "curve", "checkpoint"])
def test_no_output_overwrites_the_input(tmp_path, option):
    data, text = tmp_path / "data.csv", "x,y\n1,a\n2,b\n"
    data.write_text(text)
    (tmp_path / "link.csv").symlink_to(data)
    with pytest.raises(kp.InputError, match="would overwrite the input"):
        kp.evaluate(data, "NoChange", **{option: tmp_path / "link.csv"})
    assert data.read_text() == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"delay": -1}, "delay must be at least 0"),
        ({"delay": 1.5}, "delay must be a whole number"),
        ({"jobs": 0}, "jobs must be at least 1"),
        ({"fading": 1}, "fading must be"),
        ({"fading": 0.99, "window": 10}, "either --window or --fading"),
        ({"learners": []}, "at least one learner"),
        ({"predictions": "same", "curve": "same"}, "both name"),
        ({"predictions": "."}, "not a file"),
        ({"curve": "file/c.csv"}, "not a folder"),
    ],
)
def test_bad_options_are_refused(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(kp.InputError, match=cause):
        kp.evaluate("electricity", **{"learners": "NoChange"} | options)


def test_the_trained_clones_are_at_hand_and_say_what_carried_them(tmp_path):
    pairs = [({"x": i % 10 + i % 7 / 10}, "high" if i % 10 > 4 else "low") for i in range(300)]
    result = kp.evaluate(pairs, ["NaiveBayes", "TemporalEnsemble"], delay=3)
    bayes, ensemble = result.models
    bayes.save(tmp_path / "model")
    for model in (bayes, kp.load(tmp_path / "model")):
        assert [model.predict_one({"x": x}) for x in (0.5, 9.0)] == ["low", "high"]
    part, share = next(iter(ensemble.contributions().items()))
    assert f"TemporalEnsemble() was carried by: {part} {share:.0%}" in result.notes()[-1]
