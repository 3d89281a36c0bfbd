import subprocess
import sys
from unittest.mock import Mock

import pytest

import kappaplus as kp
from kappaplus.common.notices import announce_compile
from kappaplus.evaluation import compile_ahead

LISTING = """
from kappaplus.evaluation import compile_ahead
compile_ahead.compiled_method = lambda cls, name: print(f"{cls.__name__}.{name}")
compile_ahead.main(0.0, ["NaiveBayes()", "Perceptron()"])
"""


class Mine(kp.NaiveBayes):
    pass


@pytest.mark.parametrize(("jobs", "processes"), [(1, 0), (2, 1), (64, 3)])
def test_processes_start_once_and_only_for_built_in_code(jobs, processes, monkeypatch):
    monkeypatch.setattr(compile_ahead, "_started", [])
    monkeypatch.setattr(subprocess, "Popen", start := Mock())
    for expected in 0, processes:
        with compile_ahead.compiling_ahead([kp.KNN(k=3), kp.SWT(Mine())], jobs):
            announce_compile()
            assert start.call_count == expected
            announce_compile(built_in=True)
        assert start.call_count == processes
    assert all(call.args[0][5:] == ["KNN(k=3)"] for call in start.call_args_list)
    assert start.return_value.kill.called == (processes > 0)


def test_a_process_begins_with_what_the_run_needs_last():
    methods = subprocess.check_output([sys.executable, "-c", LISTING], text=True).split()
    assert methods.index("PerceptronModel.learn") < methods.index("NaiveBayesModel.learn")
