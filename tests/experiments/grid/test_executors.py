"""The same grid in series, on local cores and on Dask, with processes killed along the way."""

import json
import socket
import subprocess
import sys

import pytest

from benchmarks.cluster import loopback_cluster
from kappaplus.common.errors import InputError
from kappaplus.experiments.grid import cluster, local

CELLS = 108
EXPERIMENT = {
    "datasets": ["electricity", "Autocorrelated(SEA(), 0.8)", "LED"],
    "learners": ["NaiveBayes", "OzaBag(n_models=3)"],
    "seeds": [1, 2, 3],
    "delays": [0, 20],
    "limit": 1_000,
}


def scores(outcome):
    assert not outcome.errors
    return {
        place: ({**record["result"], "seconds": None}, record["curve"])
        for place, record in outcome.records.items()
    }


@pytest.fixture(scope="module")
def expected(run):
    in_series = scores(run(EXPERIMENT))
    assert len(in_series) == CELLS
    return in_series


@pytest.fixture
def started(monkeypatch):
    """The local worker processes, as they start."""
    processes, start = [], local._start
    monkeypatch.setattr(local, "_start", lambda: processes.append(start()) or processes[-1])
    return processes


def killing(processes):
    return lambda stage, done, total: done == 5 and processes[0].kill()


def test_local_cores_agree_although_a_worker_is_killed(run, expected, started):
    assert scores(run(EXPERIMENT, jobs=2, progress=killing(started))) == expected
    assert len(started) == 3
    assert all(process.poll() is not None for process in started)


def test_dask_agrees_although_a_worker_is_killed(run, expected, tmp_path):
    pytest.importorskip("distributed")
    with loopback_cluster(tmp_path, workers=2) as (address, workers):
        assert scores(run(EXPERIMENT, scheduler=address)) == expected
        assert scores(run(EXPERIMENT, scheduler=address, progress=killing(workers))) == expected
        assert workers[0].poll() is not None


def test_a_killed_client_loses_no_finished_cell_and_repeats_none(run, expected, tmp_path):
    script = f"""
import os, signal, kappaplus as kp
def progress(stage, done, total):
    if done == 40:
        os.kill(os.getpid(), signal.SIGKILL)
kp.grid({json.dumps(EXPERIMENT)}, out="out", jobs=2, progress=progress)
"""
    (tmp_path / "unguarded.py").write_text(script)
    # The workers share the captured pipe, so this returns only once they too have ended.
    client = subprocess.run(
        [sys.executable, "unguarded.py"], cwd=tmp_path, capture_output=True, timeout=300
    )
    assert client.returncode == -9, client.stderr
    outcome = run(EXPERIMENT, tmp_path / "out")
    assert (outcome.reused, outcome.computed) == (40, CELLS - 40)
    assert scores(outcome) == expected


def test_a_cell_that_keeps_killing_its_worker_fails(run, monkeypatch):
    def dying():
        pipe = subprocess.PIPE
        return subprocess.Popen([sys.executable, "-S", "-c", ""], stdin=pipe, stdout=pipe)

    monkeypatch.setattr(local, "_start", dying)
    outcome = run({"datasets": ["SEA"], "learners": ["NaiveBayes"]}, jobs=2)
    assert len(outcome.errors) == 5
    assert all("worker died 3 times" in error for error in outcome.errors.values())


def test_an_absent_scheduler_is_named(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            run(EXPERIMENT, scheduler=address)
