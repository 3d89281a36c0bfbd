"""The prequential loop. Learners, baselines and logged predictions all pass through it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import IntMatrix
from kappaplus.evaluation.checkpoint import Checkpoint
from kappaplus.evaluation.compile_ahead import compiling_ahead
from kappaplus.evaluation.interrupts import Interrupts
from kappaplus.evaluation.metrics import Goal
from kappaplus.evaluation.options import DEFAULT_WINDOW
from kappaplus.evaluation.predictions import PredictionsFile
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.evaluation.settings import Settings
from kappaplus.learners.base import Learner
from kappaplus.streams.stream import BLOCK_CELLS, Block, Schema, Stream

Observer = Callable[[Block, IntMatrix, NDArray[np.bool_]], None]

_STEP_SECONDS = 0.25  # short enough for a progress bar and for Ctrl-C
_LEAST_STEP_ROWS, _MOST_STEP_ROWS = 128, 1 << 16


def prequential(
    stream: Stream,
    learners: Sequence[Learner],
    *,
    schedule: ScheduleOptions | None = None,
    delay: Any = 0,
    goal: Goal | None = None,
    seed: int = 1,
    jobs: int = 1,
    window: int = DEFAULT_WINDOW,
    fading: float | None = None,
    logged: Sequence[str] = (),
    breakdown: bool = False,
    information: bool = False,
    probabilities: bool = False,
    observers: Sequence[Observer] = (),
    progress: Callable[[int, int | None], None] | None = None,
    watch: Callable[[Run], None] | None = None,
    predictions: str | PathLike[str] | None = None,
    checkpoint: str | PathLike[str] | None = None,
    partial: bool = False,
) -> Run:
    """Run fresh clones of ``learners`` and the blind baselines over ``stream``.

    ``delay`` is short for a ``schedule`` that has only a delay. With ``probabilities`` the
    learners give them whatever the ``goal``, and they are written with the ``predictions``.
    ``logged`` names the stream's own prediction columns, which are scored after the learners.
    Each observer gets every block, its predictions and which of its rows are scored. ``watch``
    gets the run so far after each block. With ``partial``, Ctrl-C ends the run early and
    marks it ``interrupted`` instead of raising.
    """
    schedule = (schedule or ScheduleOptions(delay=delay, seed=seed)).fitted(stream)
    settings = Settings(
        schedule, seed, window, fading, tuple(logged), breakdown, goal or Goal(), probabilities,
        information,
    )  # fmt: skip
    run = Run(stream, learners, settings)
    blocks = stream.blocks()
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(jobs))
        stack.enter_context(compiling_ahead(learners, jobs))
        interrupts = stack.enter_context(Interrupts())
        file = None
        if predictions:
            file = PredictionsFile(predictions, run, bool(checkpoint), probabilities)
        saver = Checkpoint(checkpoint, run, file) if checkpoint else None
        if saver:
            blocks = saver.resume(blocks)
        if file:
            stack.enter_context(file)
        try:
            for block in _paced(blocks, stream.schema):
                with interrupts.held():
                    predicted, scored = run.advance(block, pool, jobs)
                    for observer in observers:
                        observer(block, predicted, scored)
                    if file:
                        file.write(block, predicted, run.probabilities)
                    if saver:
                        saver.passed(block)
                if progress:
                    progress(run.rows, stream.length)
                if watch:
                    watch(run)
        except KeyboardInterrupt:
            if interrupts.forced or not run.rows:
                raise
            run.interrupted = True
        if saver:
            saver.save()
        if run.interrupted and not partial:
            raise KeyboardInterrupt
    return run


def _paced(blocks: Iterable[Block], schema: Schema) -> Iterator[Block]:
    """Cut blocks so that the work on each is brief, however slow the learners are, and its
    probabilities take little room, however many classes there are."""
    size = _LEAST_STEP_ROWS
    for block in blocks:
        done = 0
        while done < len(block):
            size = min(size, BLOCK_CELLS // max(1, len(schema.classes)))
            piece, start = block[done : done + size], time.monotonic()
            yield piece
            done += len(piece)
            rows_a_second = len(piece) / max(time.monotonic() - start, 1e-6)
            size = min(int(rows_a_second * _STEP_SECONDS), 32 * size, _MOST_STEP_ROWS)
            size = max(size, _LEAST_STEP_ROWS)
