"""What an editor, a type checker and a reader of the reference see of each public name."""

import doctest
import inspect
import os
import re
import subprocess
import sys

import pytest

import kappaplus as kp
from scripts.describe_api import BASES, FILES, PUBLIC, ROOT, described, public_methods, sections

EVERYTHING = {name: getattr(kp, name) for name in PUBLIC}
EVERYTHING |= {f"{base}.{one.__name__}": one for base in BASES for one in public_methods(base)}

SCRIPT = """
import kappaplus as kp

model = kp.SWT("HoeffdingTree", lags=2)
model.learn_one({"x": 1.0}, "up")
result = kp.evaluate("weather", [model, kp.HoeffdingTree(grace_period=50)], delay="2d", drop="x")
accuracy: float | None = result.results[0].accuracy
kp.HoefdingTre(nonsense=1)  # error
kp.HoeffdingTree(grace_perod=50)  # error
kp.HoeffdingTree(grace_period="50")  # error
kp.evaluate("weather", model, dealy=3)  # error
kp.score("log.csv", "pred", trials=3)  # error
kp.SEA(function=3).no_such_method()  # error
result.reslts  # error
"""


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_generated_files_are_current(path):
    assert path.read_text(encoding="utf-8") == FILES[path](), "run `make api`"


@pytest.mark.parametrize("name", EVERYTHING)
def test_every_parameter_is_described(name):
    public = EVERYTHING[name]
    parts = sections(inspect.cleandoc(public.__doc__))
    assert parts[""]
    if name not in BASES and not name.endswith("Error"):
        parameters = inspect.signature(public).parameters
        assert set(described(parts.get("Args", ""))) == set(parameters) - {"self", "_"}


@pytest.mark.parametrize("name", EVERYTHING)
def test_the_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(EVERYTHING[name].__doc__, {}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_mypy_rejects_misspellings_and_nothing_else(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "script.py"]
    environment = os.environ | {"MYPYPATH": str(ROOT / "src")}
    output = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    found = set(map(int, re.findall(r"script.py:(\d+): error", output.stdout)))
    expected = {n for n, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# error")}
    assert found == expected, output.stdout
