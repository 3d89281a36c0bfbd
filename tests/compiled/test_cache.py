import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kappaplus
from kappaplus.compiled import cache

CALLEE = "from kappaplus.compiled import kernel\n@kernel\ndef inner():\n    return {}\n"
CALLER = """
from kappaplus.compiled import kernel
from kappaplus.callee import inner
@kernel
def outer():
    return inner()
"""
SCRIPT = """
from numba.core.event import install_recorder
from kappaplus.caller import outer
with install_recorder("numba:compile") as recorder:
    print(outer(), len(recorder.buffer) // 2)
"""


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "kappaplus"
    shutil.copytree(
        Path(kappaplus.__file__).parent, copy, ignore=shutil.ignore_patterns("*.parquet")
    )
    (copy / "callee.py").write_text(CALLEE.format(1))
    (copy / "caller.py").write_text(CALLER)
    return copy


def start(package, cache="cache", script=SCRIPT):
    settings = {
        "PYTHONPATH": str(package.parent),
        "KAPPAPLUS_CACHE_DIR": str(package.parent / cache),
    }
    return subprocess.Popen(
        [sys.executable, "-B", "-c", script],
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """What the kernel returned, and how many functions were compiled."""
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return tuple(map(int, output.split()))


def test_code_is_compiled_once_until_it_or_its_entry_changes(package):
    together = [start(package), start(package)]
    assert sorted(map(finish, together)) == [(1, 0), (1, 2)]

    (package / "callee.py").write_text(CALLEE.format(22))
    assert finish(start(package)) == (22, 2)

    for entry in (package.parent / "cache").glob("outer-*"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert finish(start(package)) == (22, 1)


def test_entries_that_go_unused_are_evicted_and_other_files_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_BYTES", 250)
    days = {"fresh": 0, "recent": 1, "over_the_limit": 2, "old": 31}
    for name, age in days.items():
        entry = tmp_path / f"{name}-{'0' * 24}"
        entry.write_bytes(b"" if name == "old" else bytes(100))
        Path(f"{entry}.lock").touch()
        os.utime(entry, (time.time() - age * 86400,) * 2)
    (tmp_path / "notes").write_bytes(bytes(1000))
    os.utime(tmp_path / "notes", (0, 0))
    cache.evict(tmp_path)
    left = sorted(path.name.partition("-")[0] for path in tmp_path.iterdir())
    assert left == ["fresh", "fresh", "notes", "recent", "recent"]


def test_without_a_writable_folder_it_runs_and_warns_once(package):
    output, errors = start(package, "kappaplus/caller.py/cache").communicate()
    assert output.split() == ["1", "2"]
    assert errors.count("Set KAPPAPLUS_CACHE_DIR") == 1


def test_a_process_that_outlives_an_upgrade_leaves_no_stale_code(package):
    upgrade = f"open({str(package / 'callee.py')!r}, 'w').write({CALLEE.format(22)!r})"
    assert finish(start(package, script=SCRIPT.replace("with ", f"{upgrade}\nwith "))) == (1, 2)
    assert finish(start(package)) == (22, 2)
