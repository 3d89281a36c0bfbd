import shutil
import signal
import subprocess
import sys
import types
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.streams.memory import MemoryStream
from tests.evaluation.protocol import Cut, figures, stream_of, untidy_stream

FIXTURE = Path(__file__).with_name("version1.checkpoint")
LEARNERS = ["NaiveBayes", "SWT(HoeffdingTree())"]


def stop_after(rows):
    def progress(stage, done, total):
        if done >= rows:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("delay", "timed"), [(0, False), (25, False), (0, True)])
def test_a_stopped_run_resumes_to_the_same_results_and_predictions(tmp_path, delay, timed):
    stream = untidy_stream(timed=timed, declared=False)
    unbroken = kp.evaluate(stream, LEARNERS, delay=delay, predictions=tmp_path / "unbroken.csv")
    options = {"delay": delay, "checkpoint": tmp_path / "c", "predictions": tmp_path / "p.csv"}
    stopped = kp.evaluate(Cut(stream, 100), LEARNERS, progress=stop_after(700), **options)
    assert stopped.evaluation.interrupted
    assert len((tmp_path / "p.csv").read_text().splitlines()) == stopped.evaluation.rows + 1
    for _ in range(2):  # the second time there is nothing left to do
        resumed = kp.evaluate(Cut(stream, 333), LEARNERS, **options)
        assert figures(resumed.evaluation) == figures(unbroken.evaluation)
        assert (tmp_path / "p.csv").read_bytes() == (tmp_path / "unbroken.csv").read_bytes()
    assert "Resumed after row 1,500." in resumed.notes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c", "p.csv", "unbroken.csv"]


KILLED = """
import os, signal, sys
import kappaplus as kp

def die(stage, done, total):
    if done > 20_000:
        os.kill(os.getpid(), signal.SIGKILL)

kp.evaluate("electricity", sys.argv[1:], delay=9, checkpoint="c", predictions="p", progress=die)
"""


def test_a_killed_run_resumes_to_the_same_results_and_predictions(tmp_path):
    unbroken = kp.evaluate("electricity", LEARNERS, delay=9, predictions=tmp_path / "unbroken")
    killed = subprocess.run([sys.executable, "-c", KILLED, *LEARNERS], cwd=tmp_path, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "p").exists()
    files = {"checkpoint": tmp_path / "c", "predictions": tmp_path / "p"}
    resumed = kp.evaluate("electricity", LEARNERS, delay=9, **files)
    assert any(note.startswith("Resumed after row") for note in resumed.notes())
    assert figures(resumed.evaluation) == figures(unbroken.evaluation)
    assert (tmp_path / "p").read_bytes() == (tmp_path / "unbroken").read_bytes()


def test_an_iterator_resumes_when_it_is_replayed(tmp_path):
    def rows():
        random = np.random.default_rng(0)
        for x in random.random(3000).tolist():
            yield {"x": x}, "high" if x + random.normal(0, 0.2) > 0.5 else "low"

    kp.evaluate(rows(), LEARNERS, checkpoint=tmp_path / "c", limit=1234)
    resumed = kp.evaluate(rows(), LEARNERS, checkpoint=tmp_path / "c")
    assert figures(resumed.evaluation) == figures(kp.evaluate(rows(), LEARNERS).evaluation)


def changed(stream, **arrays):
    return MemoryStream(stream.schema, replace(stream.rows, **arrays))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: {"delay": 1}, "with delay = 0, not 1"),
        (lambda s: {"seed": 2}, "with seed = 1, not 2"),
        (lambda s: {"learners": "NoChange"}, "with learners"),
        (lambda s: {"data": changed(s, x=s.rows.x + 1)}, "other data"),
        (lambda s: {"data": changed(s, labels=s.rows.labels[::-1].copy())}, "other data"),
        (lambda s: {"data": changed(s, entities=None)}, "other data"),
        (lambda s: {"data": MemoryStream(s.schema, s.rows[:99])}, "300 rows or more, not 99"),
        (lambda s: {"data": MemoryStream(replace(s.schema, classes=[1, 2, 3]), s.rows)}, "other"),
    ],
)
def test_other_data_or_settings_are_refused(tmp_path, change, cause):
    stream, path = untidy_stream(300), tmp_path / "c"
    arguments = {"data": stream, "learners": "NaiveBayes", "checkpoint": path}
    kp.evaluate(**arguments)
    saved = path.read_bytes()
    with pytest.raises(kp.InputError, match=cause):
        kp.evaluate(**arguments | change(stream))
    assert path.read_bytes() == saved


def write_table(path, times=range(300), colours=("red", "blue")):
    lines = [f"{time},{n % 3},{colours[n % 2]},{n * n // 7 % 2}" for n, time in enumerate(times)]
    path.write_text("\n".join(["at,code,colour,label", *lines, ""]))
    return path


@pytest.mark.parametrize(
    ("options", "colours", "cause"),
    [
        ({"nominal": "code"}, ("red", "blue"), "the column 'code' read in another way"),
        ({}, ("blue", "red"), "the column 'colour' read in another way"),
        ({"drop": "code"}, ("red", "blue"), "read in another way"),
        ({"weight": "code"}, ("red", "blue"), "read in another way"),
    ],
)
def test_other_reading_is_refused(tmp_path, options, colours, cause):
    kp.evaluate(write_table(tmp_path / "t.csv"), "NaiveBayes", checkpoint=tmp_path / "c")
    table = write_table(tmp_path / "t.csv", colours=colours)
    with pytest.raises(kp.InputError, match=cause):
        kp.evaluate(table, "NaiveBayes", checkpoint=tmp_path / "c", **options)


COMPILED = """
from kappaplus.extending import Classifier, Learner, Row, kernel
ANSWER = {}

@kernel
def answer():
    return ANSWER

class Model(Classifier):
    def predict(self, row: Row) -> int:
        return answer()

class Mine(Learner):
    def build(self, seed):
        return Model()
"""
PLAIN = """
class Mine:
    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return {}
"""


@pytest.mark.parametrize("source", [COMPILED, PLAIN], ids=["compiled", "plain"])
@pytest.mark.parametrize("place", ["file", "notebook"])
def test_edited_code_is_refused_and_the_same_code_resumes(source, place, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", notebook := types.ModuleType("notebook"))
    monkeypatch.syspath_prepend(tmp_path)

    def run(answer, limit):
        (tmp_path / "mine.py").write_text(source.format(answer))
        exec(source.format(answer), vars(notebook))
        learner = kp.SWT(f"{tmp_path}/mine.py:Mine" if place == "file" else notebook.Mine)
        table = write_table(tmp_path / "t.csv")
        return kp.evaluate(table, learner, limit=limit, checkpoint=tmp_path / "c")

    run(0, 30)
    assert "Resumed after row 30." in run(0, 60).notes()
    with pytest.raises(kp.InputError, match=r"other code: SWT.* has changed"):
        run(-1, 90)


def test_a_file_of_the_users_is_not_taken_for_a_checkpoint(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(kp.InputError, match="not a kappaplus checkpoint"):
        kp.evaluate(untidy_stream(50), "NoChange", checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_lost_predictions_are_refused(tmp_path):
    files = {"checkpoint": tmp_path / "c", "predictions": tmp_path / "p"}
    kp.evaluate(untidy_stream(50), "NoChange", **files)
    (tmp_path / "p").unlink()
    with pytest.raises(kp.InputError, match="no longer holds the predictions"):
        kp.evaluate(untidy_stream(50), "NoChange", **files)


def fixture_run(rows, checkpoint=None):
    """The fixture is the checkpoint of this run on 40 rows."""
    stream = stream_of(np.arange(rows) ** 2 // 7 % 3, declared=False)
    return judge(prequential(stream, [kp.NoChange()], delay=2, window=10, checkpoint=checkpoint))


@pytest.mark.parametrize(("name", "resumes"), [("distinct", True), ("tied", False)])
def test_a_first_release_checkpoint_never_mixes_two_rules_for_ties(name, resumes, tmp_path):
    """The fixtures are that release's checkpoints of these runs, with ``limit=100``."""
    table = write_table(tmp_path / "t.csv", [n if resumes else n // 5 for n in range(300)])
    saved = shutil.copy(FIXTURE.with_name(f"version1_{name}_times.checkpoint"), tmp_path)
    if resumes:
        with pytest.raises(kp.InputError, match="other columns read as nominal"):
            kp.evaluate(table, LEARNERS, time="at", nominal="code", checkpoint=saved)
    resumed = kp.evaluate(table, LEARNERS, time="at", checkpoint=saved)
    assert ("Resumed after row 100." if resumes else "Started afresh") in " ".join(resumed.notes())
    for found, expected in zip(
        resumed.models, kp.evaluate(table, LEARNERS, time="at").models, strict=True
    ):
        assert found.predict_proba_one({"code": 1}) == expected.predict_proba_one({"code": 1})


def test_a_checkpoint_of_the_first_release_resumes(tmp_path):
    resumed = fixture_run(100, shutil.copy(FIXTURE, tmp_path))
    assert "Resumed after row 40." in resumed.notes
    found, expected = resumed.to_dict(), fixture_run(100).to_dict()
    assert found["baselines"] == expected["baselines"]
    for figure in "accuracy", "kappa", "kappa_plus", "margin", "margin_interval", "verdict":
        assert found["results"][0][figure] == expected["results"][0][figure]
