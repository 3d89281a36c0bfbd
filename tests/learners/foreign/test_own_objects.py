"""Users' own models and detectors: as objects, and named in a file."""

import datetime as dt
import json
import threading
from collections import Counter

import pytest

import kappaplus as kp
from kappaplus.cli import main
from kappaplus.recipes import user_files
from kappaplus.recipes.registry import as_detector, as_learner

ROWS = [({"row": row}, "ab"[row // 7 % 2]) for row in range(1, 301)]
FILE = """
from neighbour import START

class Last:
    def __init__(self, fail_at=0):
        self.label, self.rows, self.fail_at = START, 0, fail_at

    def predict_one(self, x):
        return self.label

    def learn_one(self, x, y):
        self.label, self.rows = y, self.rows + 1
        if self.rows == self.fail_at:
            raise KeyError("oops")

class Every:
    rows = 0

    def update(self, error):
        self.rows += 1
        return self.rows % 60 == 0

model = Last()

def make():
    return Last()

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


class Majority:
    def __init__(self, start=0):
        self.start, self.counts = start, Counter()

    def predict_one(self, x):
        return max(self.counts, key=self.counts.get, default=None)

    def learn_one(self, x, y):
        self.counts[y] += 1


class Constant:
    def __init__(self, answer):
        self.answer = answer

    def predict_one(self, x):
        return self.answer

    def learn_one(self, x, y):
        pass


def result(data, learner, **options):
    return kp.evaluate(data, learner, **options).to_dict()["results"][0]


def spy():
    """A model whose copies all write to the same two lists."""
    asked, taught = [], []

    class Spy:
        def predict_one(self, x):
            asked.append(x)

        def learn_one(self, x, y, w=1):
            taught.append((x, y, w))

    return Spy(), asked, taught


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "restored afterwards")
    (tmp_path / "my.py").write_text(FILE)
    (tmp_path / "neighbour.py").write_text("START = None")
    return tmp_path


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: kp.SWT(model, lags=0)])
def test_it_sees_the_users_own_rows(wrap):
    rows = [
        ({"n": 1, "f": 0.5, 3: "text", "b": True, "day": dt.date(2020, 1, 2)}, (1, 2)),
        ({"n": 2, 3: "more"}, 7),
        ({"b": False, "late": 1.5}, (1, 2)),
    ]
    model, asked, taught = spy()
    kp.evaluate(rows, wrap(model))
    assert repr(asked) == repr([x for x, _ in rows])
    assert taught == [(x, label, 1) for x, label in rows]


def test_under_swt_a_late_row_is_learned_as_it_was_predicted():
    model, asked, taught = spy()
    kp.evaluate(ROWS, kp.SWT(model), delay=5)
    assert [x for x, _, _ in taught] == asked[: len(taught)]
    assert [x["label_lag_1"] for x in asked[6:]] == [label for _, label in ROWS[:-6]]


def test_weights_are_passed_or_else_repeated():
    model, _, taught = spy()
    as_learner(model).learn_one({}, "a", 2.5)
    assert taught == [({}, "a", 2.5)]
    majority = as_learner(Majority())
    for label, weight in ("a", 1), ("a", 1), ("b", 3):
        majority.learn_one({}, label, weight)
    assert majority.predict_proba_one({}) == {"a": 0, "b": 1}


@pytest.mark.parametrize("spec", [as_learner, kp.SWT, kp.DriftReset])
@pytest.mark.parametrize("answer", [None, "no such class"])
def test_an_abstention_is_an_error(spec, answer):
    learner = spec(Constant(answer))
    assert (result(ROWS, learner)["accuracy"], result(ROWS, learner)["abstained"]) == (0, 299)
    learner.learn_one({}, "a")
    assert learner.predict_one({}) is None


@pytest.mark.parametrize("ensemble", [kp.OzaBag, kp.DWM, kp.AUE2])
def test_members_may_abstain(ensemble):
    assert kp.check_learner(ensemble(Constant(None), n_models=2), rows=100, skip="seeds")


@pytest.mark.parametrize("answer", ["1", 1, True, 1.0])
def test_answers_match_labels_as_a_file_spells_them(answer, tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n" + "0.5,0\n0.7,1\n0.2,1\n" * 5 + "0.1,0\n")
    assert result(tmp_path / "data.csv", Constant(answer))["accuracy"] == pytest.approx(10 / 15)


def test_names_hold_no_address_and_the_object_stays_untrained():
    model = Majority(start=2)
    assert result(ROWS, model)["learner"] == "Majority(start=2)"
    assert not model.counts


def test_what_cannot_be_copied_can_be_made_by_a_function():
    with pytest.raises(kp.InputError, match="function that makes a new one"):
        kp.evaluate(ROWS, Constant(threading.Lock()))
    assert result(ROWS, lambda: Constant(threading.Lock()))["accuracy"] == 0


@pytest.mark.parametrize("spec", ["my.py:model", "my.py:Last", "./my.py:make", "my.py:Last(0)"])
def test_a_file_names_an_object_a_class_or_a_function(spec, folder):
    assert result(ROWS, spec, delay=3)["kappa_plus"] == 0
    assert result(ROWS, f"SWT({spec}, lags=2)", delay=3)["kappa_plus"] == 0


def test_a_path_may_hold_spaces_and_brackets(folder):
    path = folder / "copy (2).py"
    path.write_text(FILE)
    assert repr(as_learner(f"{path}:model")) == f"{path}:model"
    nested = f"DriftReset('{path}:model', detector=my.py:Every)"
    assert result(ROWS, nested)["accuracy"] > 0.8
    assert user_files.references(nested) == [f"{path}:model", "my.py:Every"]


def test_a_file_names_a_detector(folder):
    theirs = result(ROWS, "DriftReset(detector=my.py:Every)")
    assert theirs["accuracy"] == result(ROWS, "DriftReset(detector=PeriodicAlarm(60))")["accuracy"]
    assert theirs["learner"] == "DriftReset(NaiveBayes(), my.py:Every)"
    assert kp.check_detector(as_detector("my.py:Every"))


def test_the_command_line_takes_files_even_if_they_print(folder, capsys):
    (folder / "my.py").write_text(FILE + "print('loaded')")
    shared = ["electricity", "--limit", "300", "--format", "json", "--learner"]
    assert main(["evaluate", *shared, "my.py:model"]) == 0
    assert json.loads(capsys.readouterr().out)["results"][0]["kappa_plus"] == 0
    assert main(["alarms", *shared, "my.py:model", "--detector=my.py:Every", "--trials=2"]) == 0
    assert json.loads(capsys.readouterr().out)["alarms"] == 5
    assert main(["evaluate", *shared, "my.py:Last(fail_at=10)"]) == 2
    output, errors = capsys.readouterr()
    assert not output
    assert errors.endswith("Last(fail_at=10) failed at row 10: KeyError: 'oops'\n")


@pytest.mark.parametrize("template", ["{}", "SWT({})", "DriftReset({}, PeriodicAlarm(99))"])
@pytest.mark.parametrize("delay", [0, 280])
def test_a_failure_names_learner_and_row(template, delay, folder):
    with pytest.raises(kp.LearnerError, match=r"fail_at=10\).* failed at row 10: ") as caught:
        kp.evaluate(ROWS, ["NoChange", template.format("my.py:Last(10)")], delay=delay)
    assert isinstance(caught.value.__cause__, KeyError)


def test_a_late_failure_names_its_row(folder):
    with pytest.raises(kp.LearnerError, match="failed at row 3,333: "):
        kp.evaluate("electricity", "my.py:Last(3333)", delay=40)


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        ("", "absent.py:model", "Cannot open absent.py: No such file"),
        ("", "bad.py", "as in bad.py:model"),
        ("modle = 1", "bad.py:model", "defines no 'model'. Did you mean modle"),
        ("model = 1", "SWT(bad.py:model)", "bad.py:model is not a learner"),
        ("model = 1", "bad.py:model(2)", "Calling int failed"),
        ("\nimport absent", "bad.py:model", "bad.py, line 2 failed: ModuleNotFoundError"),
        ("def model(:", "bad.py:model", "SyntaxError"),
        ("raise SystemExit(0)", "bad.py:model", "SystemExit"),
    ],
)
def test_a_bad_file_is_explained(source, spec, message, folder):
    (folder / "bad.py").write_text(source)
    with pytest.raises(kp.InputError, match=message):
        as_learner(spec)


@pytest.mark.parametrize("spec", ["my.py:model", "DriftReset(SWT(my.py:Last), my.py:Every)"])
def test_checkpoints_resume_only_the_same_model(spec, folder):
    kp.evaluate(ROWS[:150], spec, delay=2, checkpoint="run")
    resumed = result(ROWS, spec, delay=2, checkpoint="run")
    assert resumed | {"seconds": 0} == result(ROWS, spec, delay=2) | {"seconds": 0}
    (folder / "my.py").write_text(FILE + "# edited")
    with pytest.raises(kp.InputError, match="has changed since it was saved"):
        kp.evaluate(ROWS, spec, delay=2, checkpoint="run")


def test_a_checkpoint_of_what_does_not_pickle_is_refused_at_once(folder):
    model, asked, _ = spy()
    with pytest.raises(kp.InputError, match="cannot be saved"):
        kp.evaluate("electricity", model, checkpoint="run")
    assert len(asked) < 1000
    assert not (folder / "run").exists()
