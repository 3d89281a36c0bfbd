"""Learners and detectors from the user's files."""

import json

import pytest

import kappaplus as kp
from kappaplus.cli import main
from kappaplus.experiments.grid.cell import run_cell
from kappaplus.experiments.grid.experiment import read_experiment

CODE = """
import kappaplus as kp

class Above:
    def __init__(self, threshold=5):
        self.threshold, self.labels = threshold, []

    def learn_one(self, x, y):
        self.labels = sorted({*self.labels, y})

    def predict_one(self, x):
        return self.labels[-(next(iter(x.values())) > self.threshold)] if self.labels else None

class Broken(Above):
    def learn_one(self, x, y):
        raise ValueError("no such column")

class NaiveBayes(kp.MajorityClass):
    "Not the one of that name in kappaplus."
"""
SPECS = ["mine.py:Above", "SWT(mine.py:Above)", "mine.py:Above(threshold=2)", "mine.py:NaiveBayes"]


@pytest.fixture
def paper(tmp_path):
    """Writes an experiment beside the code, in a folder that is not the working directory."""
    folder = tmp_path / "my paper (v2)"
    folder.mkdir()
    (folder / "mine.py").write_text(CODE)

    def write(specs):
        path = folder / "paper.toml"
        path.write_text(f'datasets = ["SEA(rows=300)"]\nlearners = {json.dumps(specs)}')
        return path

    return write


def test_workers_give_what_evaluate_does(run, paper, monkeypatch):
    experiment = paper(SPECS)
    outcome = run(experiment, jobs=2)
    assert not outcome.errors
    found = {place.learner: cell["result"]["accuracy"] for place, cell in outcome.records.items()}
    monkeypatch.chdir(experiment.parent)
    alone = kp.evaluate("SEA(rows=300)", SPECS).results
    assert [found[spec] for spec in SPECS] == [score.accuracy for score in alone]
    assert found["mine.py:NaiveBayes"] == found["MajorityClass()"]


def test_cells_follow_the_content_of_the_code(run, paper, tmp_path):
    experiment = paper(SPECS[:2])
    assert run(experiment, tmp_path).computed == 7
    folder = experiment.parent.rename(tmp_path / "moved")
    assert run(folder / "paper.toml", tmp_path).computed == 0
    cell, *_ = read_experiment(folder / "paper.toml").cells().values()
    (folder / "mine.py").write_text(CODE.replace("threshold=5", "threshold=4"))
    assert run(folder / "paper.toml", tmp_path).computed == 2
    assert "is not what it was" in run_cell(cell)["error"]


def test_cells_follow_the_modules_that_the_code_imports(run, paper, tmp_path):
    experiment = paper(SPECS[:1])
    (experiment.parent / "mine.py").write_text("import my_tools.more\n" + CODE)
    (tools := experiment.parent / "my_tools").mkdir()
    (tools / "more.py").write_text("from . import deeper")
    for content, computed in [("size = 1", 6), ("size = 1", 0), ("size = 2", 1)]:
        (tools / "deeper.py").write_text(content)
        assert run(experiment, tmp_path).computed == computed


def test_a_failed_cell_is_reported_and_sets_the_status(paper, tmp_path, capsys):
    experiment = paper(["mine.py:Broken", "NaiveBayes"])
    status = main(["grid", str(experiment), f"--out={tmp_path}", "--jobs=1", "--format=json"])
    out, err = capsys.readouterr()
    assert (status, json.loads(out)["computed"]) == (2, 6)
    assert "mine.py:Broken failed on SEA(rows=300) in 1 cell" in err
    assert "no such column" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mine.py:Abov", "Did you mean"),
        ("SWT(none.py:x)", "Cannot open"),
        ("SWT(mine.py:Above", ""),
    ],
)
def test_a_bad_reference_is_refused_before_anything_runs(paper, spec, cause):
    with pytest.raises(kp.InputError, match=f"paper.toml: in .*{cause}"):
        read_experiment(paper([spec]))


def test_an_object_is_never_taken_for_our_learner_of_its_name():
    class Perceptron(kp.NaiveBayes):
        pass

    class ADWIN:
        drift_detected = False

        def update(self, error):
            pass

    for learner in (Perceptron, kp.SWT(Perceptron()), kp.DriftReset(kp.NaiveBayes(), ADWIN())):
        with pytest.raises(kp.InputError, match=r"list it as 'file\.py:name'"):
            read_experiment({"datasets": ["SEA"], "learners": [learner]})
    ours = read_experiment({"datasets": ["SEA"], "learners": [kp.Perceptron, kp.SWT("KNN")]})
    assert list(ours.learners)[:2] == ["Perceptron()", "SWT(KNN())"]


def test_no_learner_takes_a_baselines_name():
    learner = {"name": "NoChange()", "spec": "NaiveBayes"}
    with pytest.raises(kp.InputError, match="blind baseline's name"):
        read_experiment({"datasets": ["SEA"], "learners": [learner]})


def test_a_batch_model_is_refitted_and_one_that_does_not_pickle_has_no_size(run, paper):
    experiment = paper(["Retrain(mine.py:Tree, every=100)", "mine.py:Locked"])
    more = """
import threading
from sklearn.tree import DecisionTreeClassifier as Tree

class Locked(Above):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()
"""
    (experiment.parent / "mine.py").write_text(CODE + more)
    outcome = run(experiment)
    assert not outcome.errors
    retrained, locked, *_ = (record["result"] for record in outcome.records.values())
    assert (retrained["fits"], locked["model_bytes"]) == (2, None)
