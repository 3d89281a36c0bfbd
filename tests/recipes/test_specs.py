import random
import re

import pytest

import kappaplus as kp
from kappaplus.common.limits import MAX_SPEC_DEPTH
from kappaplus.recipes import registry
from kappaplus.recipes.registry import as_detector, as_learner


@pytest.mark.parametrize(
    ("spec", "meant"),
    [
        (" naivebayes\n", "NaiveBayes()"),
        ("kp.SWT(kappaplus.NaiveBayes, 2,)", "SWT(NaiveBayes(), lags=2)"),
        ("swt('NaiveBayes')", "SWT(NaiveBayes())"),
        ("HoeffdingTree(binary_splits=true)", "HoeffdingTree(binary_splits=True)"),
        ("OzaBag(n_models=1e1, seed=none)", "OzaBag()"),
        ("DriftReset(detector=randomalarm(.5))", "DriftReset(NaiveBayes(), RandomAlarm(rho=0.5))"),
    ],
)
def test_spellings(spec, meant):
    assert repr(as_learner(spec)) == meant


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "Cannot read the learner"),
        ("HoefdingTree", "Did you mean HoeffdingTree?"),
        ("SWT(lag=2)", "Did you mean lags?"),
        ("SWT(lags=-1)", "at least 0"),
        ("SWT(lags=1, lags=2)", "twice"),
        ("SWT(NaiveBayes", "never closed"),
        ("SWT(lags=1+1)", "only names, numbers"),
        ("SWT(*[NaiveBayes])", "only names, numbers"),
        ("SWT(lags=0x" + "f" * 1900 + ")", "whole number"),
        ("DDM", "DDM() is not a learner"),
        ("SWT(3)", "3 is not a learner"),
        ("DriftReset(detector=NaiveBayes)", "NaiveBayes() is not a detector"),
        ("DriftReset(detector=[])", "is not a detector"),
        ("OzaBagASHT(NaiveBayes)", "Expected a HoeffdingTree"),
        ("__import__('os').getcwd()", "without its module"),
        ("'print'(1)", "write path/to/file.py:name"),
        ("SWT(" * 100 + ")" * 100, "nest at most"),
        ("[" * 1000 + "]" * 1000, "Cannot read"),
        ("x" * 5000, "at most 2,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_name_the_cause(spec, message):
    with pytest.raises(kp.InputError, match=re.escape(message)):
        as_learner(spec)


def test_the_deepest_spec_that_is_allowed_runs():
    deepest = as_learner("SWT(" * MAX_SPEC_DEPTH + "NaiveBayes" + ")" * MAX_SPEC_DEPTH)
    deepest.learn_one({"x": 1}, "a")
    assert deepest.predict_one({"x": 1}) == "a"


@pytest.mark.parametrize(
    "spec",
    [
        "OzaBag(" * 7 + ")" * 7,
        "DWM(DWM(DWM))",
        "LeveragingBag(SWT(AdaptiveRandomForest(n_models=10000)), n_models=10000)",
        "AWE(AWE(n_models=1, n_stored=9999), n_models=1, n_stored=9999)",
        "DriftReset(DriftReset(OzaBag(n_models=10000)))",
    ],
)
def test_absurd_numbers_of_models_are_refused_before_any_is_built(spec):
    with pytest.raises(kp.InputError, match=r"models\. The limit is 20,000"):
        as_learner(spec)


VALUES = [
    "0", "1", "2", "-1", "0.5", "1e400", "9" * 30, "1j", "None", "true", "'majority'", "''", "[]",
    "(1, 2)", "{}", "...", "b'x'", "f'{1}'", "lambda: 0", "-True", "absent.py:x", "'\\x00.py:x'",
]  # fmt: skip
NOISE = [*"()[],=.:'\"\\*# \n\0é", "**", "kp.", ".py"]


def random_spec(draw, depth=0):
    name = draw.choice([*registry.LEARNERS, *registry.DETECTORS])
    arguments = [random_spec(draw, depth + 1)] if depth < 9 and draw.random() < 0.3 else []
    for parameter in registry.NAMES[name]().parameters():
        if draw.random() < 0.15:
            arguments.append(f"{parameter}={draw.choice(VALUES[: draw.choice([5, 99])])}")
    return f"{name}({', '.join(arguments)})"


def test_fuzzed_specs_are_refused_in_a_line_or_survive_a_round_trip():
    draw, built, refused = random.Random(0), 0, []
    for _ in range(3000):
        spec = random_spec(draw)
        for _ in range(draw.choice([0, 0, 1, 3])):
            place = draw.randrange(len(spec))
            spec = spec[:place] + draw.choice(NOISE) + spec[place + draw.randrange(2) :]
        resolve = as_detector if draw.random() < 0.2 else as_learner
        try:
            text = repr(resolve(spec))
        except kp.InputError as error:
            refused.append(str(error))
            continue
        assert repr(resolve(text)) == text
        built += 1
    assert min(built, len(refused)) > 300
    assert [message for message in refused if "\n" in message] == []
