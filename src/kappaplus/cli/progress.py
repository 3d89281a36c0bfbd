"""What standard error shows while a command works."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from kappaplus.cli.output import note
from kappaplus.common.notices import Progress, on_compile
from kappaplus.report.escaping import printable

if TYPE_CHECKING:
    from kappaplus.commands.evaluate import Watch
    from kappaplus.evaluation.results import Evaluation


_COMPILING = "Compiling for this machine, which can take a minute. Built-in code compiles once."
_VERDICT_SECONDS = 3.0
_JUDGING_SHARE = 0.03  # of a run's time, at most


@contextmanager
def working() -> Iterator[Progress | None]:
    """Say so if code has to be compiled, and yield a progress bar if someone can see one."""
    with ExitStack() as stack:
        stack.enter_context(on_compile(lambda: note(_COMPILING)))
        stack.enter_context(redirect_stdout(sys.stderr))  # a user's model may print
        yield stack.enter_context(_bar()) if sys.stderr.isatty() else None


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    stage, task = "", display.add_task("Starting", total=None, count="")

    def update(name: str, done: int, total: int | None) -> None:
        nonlocal stage, task
        if name != stage:  # a task cannot go back to an unknown total
            display.remove_task(task)
            stage, task = name, display.add_task(printable(name), total=total, count="")
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        display.update(task, completed=done, total=total, count=count)

    with display:
        yield update


@contextmanager
def running_verdict(data: str) -> Iterator["Watch | None"]:
    """For a pipe, which may never end, yield a watcher that prints the verdict so far."""
    if data != "-" and (os.path.isfile(data) or os.path.isdir(data) or not os.path.exists(data)):
        yield None
        return
    from kappaplus.report.evaluation import wording

    unprinted: list[str] = []
    began, spent = time.monotonic(), 0.0
    finished = threading.Event()

    def watch(so_far: Callable[[], "Evaluation"]) -> None:
        nonlocal spent
        start = time.monotonic()
        if spent > 0.25 + _JUDGING_SHARE * (start - began):
            return
        evaluation = so_far()
        if evaluation.scored:
            unprinted[:] = [wording.running_verdict(evaluation)]
        spent += time.monotonic() - start

    def report() -> None:
        # On a thread of its own, so that the latest line appears although the pipe has gone quiet.
        while not finished.wait(_VERDICT_SECONDS):
            if unprinted:
                note(unprinted.pop())

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield watch
    finally:
        finished.set()
        reporter.join()
