"""Users' own compiled learners. The manual's example is run with the rest of the manual."""

import sys
import types

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.compiled.kernels import JIT_ENABLED
from kappaplus.extending import Classifier, Floats, Row, kernel, sized

SOURCE = """
from kappaplus.extending import Classifier, Learner, Row

class Model(Classifier):
    def predict(self, row: Row) -> int:
        return {answer}

class Mine(Learner):
    def build(self, seed):
        return Model(lags=1)
"""


class Allocates(Classifier):
    def vote(self, row: Row) -> Floats:
        return np.zeros(8)


class UsesArrayExpression(Classifier):
    def reset(self) -> None:
        self.votes[:] = self.votes * 0.9


class Unannotated(Classifier):
    def learn(self, row, label: int, weight: float):
        pass


class Reannotated(Classifier):
    def learn(self, row: Row, label: float, weight: float) -> None:
        pass


class Misspelt(Classifier):
    def reset(self) -> None:
        self.vots[0] = 0


def middle(values):
    return np.sort(values)[len(values) // 2]


@kernel
def halved(values):
    return values[0] / "2"


class Sorts(Classifier):
    def reset(self) -> None:
        self.votes[0] = np.sort(self.votes)[0]


class CallsPython(Classifier):
    def reset(self) -> None:
        self.votes[0] = middle(self.votes)


class CallsBadKernel(Classifier):
    def reset(self) -> None:
        self.votes[0] = halved(self.votes)


class MisspeltSize(Classifier):
    means: Floats = sized("feature")


class Overruns(Classifier):
    def learn(self, row: Row, label: int, weight: float) -> None:
        self.votes[10**9] = 1


def learner_of(model):
    return type("Mine", (kp.Learner,), {"build": lambda self, seed: model()})


def kappa_plus(learner):
    return kp.evaluate("electricity", learner, limit=300).to_dict()["results"][0]["kappa_plus"]


@pytest.mark.skipif(not JIT_ENABLED, reason="nothing is compiled")
@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Allocates, r"Allocates.vote \(line \d+\): `zeros` allocates"),
        (UsesArrayExpression, "it allocates"),
        (Sorts, "`sort` allocates memory.* into a `@kernel`"),
        (CallsPython, "plain Python function `middle`"),
        (CallsBadKernel, r"compile halved \(line \d+\): .* no `truediv` that takes"),
        (MisspeltSize, "sized by 'feature'.* Did you mean features"),
        (Unannotated, "needs an annotation for return, row"),
        (Reannotated, "must keep the annotations"),
        (Misspelt, "Unknown attribute 'vots'"),
    ],
)
def test_what_does_not_compile_is_explained_in_a_line(model, message):
    with pytest.raises(kp.InputError, match=message) as caught:
        kp.check_learner(learner_of(model))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("annotation", "sizes", "message"),
    [
        (Floats, ("classes", "features"), "as a 1-D array, but is sized as a 2-D one"),
        (Floats, (("classes", 2),), "Each size is a whole number"),
        (float, ("classes",), "annotate it as an array"),
        (np.ndarray, ("classes",), "cannot be a ndarray"),
        (None, ("classes",), "needs a type"),
    ],
)
def test_a_field_that_is_declared_wrongly_is_named(annotation, sizes, message):
    body = {"__annotations__": {"means": annotation} if annotation else {}, "means": sized(*sizes)}
    with pytest.raises(kp.InputError, match=f"Mine.means .*{message}"):
        type("Mine", (Classifier,), body)


def test_an_index_out_of_bounds_is_an_error_and_no_crash():
    with pytest.raises(kp.LearnerError, match="failed at row 1: IndexError"):
        kappa_plus(learner_of(Overruns))


def test_from_a_file_that_is_then_edited(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "mine.py"
    path.write_text(SOURCE.format(answer="row.past[0]"))
    assert kappa_plus(f"SWT({path}:Mine)") == 0
    path.write_text(SOURCE.format(answer="0"))
    assert kappa_plus(f"{path}:Mine") < 0


def test_from_a_notebook_cell_that_is_run_again(monkeypatch):
    notebook = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    scores = []
    for answer in "row.past[0]", "0":
        exec(compile(SOURCE.format(answer=answer), "<cell 1>", "exec"), vars(notebook))
        scores.append(kappa_plus(notebook.Mine))
    assert scores[0] == 0 > scores[1]
