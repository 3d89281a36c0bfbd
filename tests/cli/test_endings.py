"""Bad input, Ctrl-C, a closed pipe and a full disk each end with their own status."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kappaplus as kp

KAPPAPLUS = [sys.executable, "-m", "kappaplus"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("audit missing.csv", "missing.csv"),
        ("audit empty.csv", "empty"),
        ("audit --target nonesuch", "nonesuch"),
        ("audit --learner NaiveBays", "Did you mean NaiveBayes?"),
        ("audit --learner SWT(NaiveBayes,lags=-1)", "lags"),
        ("audit --out empty.csv/page", "not a folder"),
        ("audit --out mine", "not a kappaplus report"),
        ("audit --delay soon", "delay must be"),
        ("audit --jobs 0", "jobs must be at least 1"),
        ("audit --format xml", "markdown"),
        ("audit --lerner NaiveBayes", "--learner"),
        ("audit --learner", "--learner"),
        ("evaluate electricity", "--learner"),
        ("score", "LOG"),
        ("audt", "audit"),
        ("grid missing.toml", "missing.toml"),
        ("alarms electricity --detector NaiveBayes", "detector"),
        ("alarms electricity --detector DDM --detector ADWIN", "one --detector"),
        ("alarms electricity --learner KNN --learner NaiveBayes", "one --learner"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, arguments, cause):
    Path("empty.csv").touch()
    Path("mine").mkdir()
    Path("mine/report.html").write_text("my own")
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "")
    (line,) = err.splitlines()
    assert line.startswith("kappaplus: ")
    assert cause in line
    assert sorted(path.name for path in Path().rglob("*")) == [
        "empty.csv",
        "mine",
        "report.html",
    ]
    assert Path("mine/report.html").read_text() == "my own"


@pytest.mark.parametrize(
    ("failure", "status", "said"),
    [
        (KeyboardInterrupt(), 130, "kappaplus: interrupted.\n"),
        (kp.LearnerError("two\nlines\x1b[2J"), 2, "kappaplus: two lines\\x1b[2J\n"),
        (OSError(28, "No space left", "p.csv"), 2, "kappaplus: p.csv: No space left.\n"),
        (ZeroDivisionError("a bug"), 70, "ZeroDivisionError: a bug\n"),
    ],
)
def test_no_failure_looks_like_a_verdict(cli, monkeypatch, failure, status, said):
    def fail():
        raise failure

    monkeypatch.setattr(kp, "list", fail)
    outcome = cli("list")
    assert outcome.status == status
    assert outcome.err.endswith(said)
    assert ("Traceback" in outcome.err) == (status == 70)


@pytest.mark.parametrize("arguments", [[], ["--help"], ["audit", "-h"]])
def test_help_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "kappaplus", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "usage: kappaplus" in run.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "numba", "duckdb", "matplotlib", "jinja2", "rich"}


def run_with_output(output):
    buffered = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    run = subprocess.run(
        [*KAPPAPLUS, "--help"], stdout=output, stderr=subprocess.PIPE, env=buffered
    )
    return run.returncode, run.stderr.decode()


@posix
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert run_with_output(pipe) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        assert run_with_output(full) == (2, "kappaplus: No space left on device.\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_notes_that_cannot_be_written_do_not_cost_the_result(cli, monkeypatch):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", full)
        status, out, _ = cli("evaluate", "weather", "--learner=NoChange", "--format=csv")
    assert (status, out.splitlines()[1][:11]) == (0, "NoChange(),")


@posix
@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_closed_stream_does_not_look_like_a_verdict(closing):
    run = subprocess.run(["sh", "-c", f'"$@" {closing}', "-", *KAPPAPLUS, "--version"])
    assert run.returncode == 0


@posix
def test_an_endless_pipe_has_a_running_verdict_and_a_result_on_ctrl_c():
    rows = (
        "import random\nprint('x,label')\n"
        "while True: x = random.random(); print(x, 'ab'[x > 0.5], sep=',')"
    )
    arguments = ["evaluate", "-", "--learner", "NaiveBayes", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "text": True}
    source = subprocess.Popen([sys.executable, "-c", rows], stderr=subprocess.DEVNULL, **pipes)
    process = subprocess.Popen(
        [*KAPPAPLUS, *arguments],
        stdin=source.stdout,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
        **pipes,
    )
    with source, process:
        try:
            running = next(line for line in process.stderr if line.startswith("After"))
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
            source.kill()
    assert "NaiveBayes" in running
    assert "better" in running
    assert process.returncode == 130
    assert "Traceback" not in err
    assert json.loads(out)["interrupted"]


def test_a_report_that_cannot_be_written_does_not_lose_the_table(cli, monkeypatch):
    def full(path, content):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    status, out, err = cli("audit", "--limit", 2, "--learner", "NaiveBayes")
    assert status == 2
    assert "NaiveBayes" in out
    assert err.endswith("report.html: No space left on device.\n")
    assert not list(Path().rglob("*.html"))


@pytest.mark.parametrize("breaks_the_compiler", [True, False])
def test_ctrl_c_inside_a_callback_from_c_is_not_lost(cli, monkeypatch, breaks_the_compiler):
    def callback():
        raise KeyboardInterrupt

    def compiling(*arguments, **options):
        ctypes.CFUNCTYPE(None)(callback)()
        for _ in range(0 if breaks_the_compiler else 500):
            time.sleep(0.01)
        raise RuntimeError("no compiled object yet")

    monkeypatch.setattr(kp, "audit", compiling)
    assert cli("audit") == (130, "", "kappaplus: interrupted.\n")
