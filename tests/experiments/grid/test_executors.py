"""The same grid in series, on local cores and on Dask, with processes killed along the way."""

import json
import multiprocessing
import socket
import subprocess
import sys

import pytest

from benchmarks.cluster import loopback_cluster
from kappaplus.common.errors import InputError
from kappaplus.experiments.grid import cluster

CELLS = 126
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


def killing(processes):
    return lambda stage, done, total: done == 5 and processes[0].kill()


def test_local_cores_agree_although_a_worker_is_killed(run, expected):
    def kill(stage, done, total):
        if done == 5:
            multiprocessing.active_children()[0].terminate()

    assert scores(run(EXPERIMENT, jobs=2, progress=kill)) == expected
    assert not multiprocessing.active_children()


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


@pytest.fixture
def deadly(tmp_path):
    """One cell that kills its process, and one that is slow enough to be running beside it."""
    (tmp_path / "mine.py").write_text("""
import os, time

class Slow:
    def predict_one(self, x): time.sleep(0.02)
    def learn_one(self, x, y): pass

class Killer(Slow):
    def learn_one(self, x, y): os._exit(1)
""")
    learners = [{"name": name, "spec": f"{tmp_path}/mine.py:{name}"} for name in ("Slow", "Killer")]
    return {"datasets": ["SEA(rows=100)"], "learners": learners}


def test_only_the_cell_that_keeps_killing_its_worker_fails(run, deadly):
    ((place, error),) = run(deadly, jobs=2).errors.items()
    assert place.learner == "Killer"
    assert "worker died 3 times" in error


def test_a_killer_does_not_take_down_the_cells_that_share_its_dask_worker(run, deadly):
    distributed = pytest.importorskip("distributed")
    import dask

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as up,
    ):
        errors = run(deadly, scheduler=up.scheduler_address).errors
    assert [place.learner for place in errors] == ["Killer"]


def test_an_absent_scheduler_is_named(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            run(EXPERIMENT, scheduler=address)
