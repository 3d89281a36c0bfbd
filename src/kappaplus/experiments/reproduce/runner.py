"""Runs every experiment of both papers."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.analysis.diagnosis.diagnoser import diagnose
from kappaplus.analysis.verdicts import judge
from kappaplus.common.notices import Progress
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.experiments.reproduce import electricity, published
from kappaplus.experiments.reproduce.published import Row
from kappaplus.experiments.reproduce.results import Measured, Reproduction
from kappaplus.learners.baselines import MajorityClass
from kappaplus.learners.literature.tasvm import TASVM
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Stream

RHOS = (0.0, 0.005, 0.01, 0.02, 0.05, *(tenths / 10 for tenths in range(1, 11)))
_NOT_RAW = "This file is not the raw Elec2 file, on which the table was run."
_NO_SOLVER = "It did not run, since it needs scikit-learn: pip install scikit-learn"


class Reproducer:
    """Every run is plain test-then-train."""

    def __init__(self, seed: int = 1, jobs: int = 1, progress: Progress | None = None) -> None:
        self.seed, self.jobs, self._progress = seed, jobs, progress

    def everything(self, file: str | os.PathLike[str] | None = None) -> Reproduction:
        """``file`` takes the place of the rebuilt raw file, in Table 1 only."""
        embedded = collect(open_stream("electricity"))
        version: electricity.Version = "rebuilt"
        if file is None:
            raw = electricity.rebuilt(embedded)
        else:
            raw = electricity.users_copy(file, embedded)
            version = electricity.version_of(raw, embedded)
        candidates = [Row(name, None, spec) for name, spec in published.AUE_CANDIDATES.items()]
        drawn = published.ADAPTIVE | published.AUGMENTED
        scheduled = ScheduledRows(embedded.schema, embedded.rows, ScheduleOptions(seed=self.seed))
        restarted = AlarmExperiment(scheduled, MajorityClass(), self.jobs, self._progress)
        return Reproduction(
            file=raw.name,
            version=version,
            table1=self.table1(raw, version),
            aue_candidates=self.measure("Candidates for the third AUE", raw, candidates),
            table2=self.table("Table 2", embedded, published.TABLE_2),
            relatives=self.table("Relatives of Table 2", embedded, published.RELATIVES),
            electricity=self.slides(embedded, published.SIMPLE | drawn),
            without_price=self.slides(
                electricity.without_price(embedded), published.SIMPLE | drawn
            ),
            covertype=self.slides(open_stream("covertype"), drawn),
            diagnosis=diagnose(embedded),
            sweep=restarted.sweep(RHOS),
            notes=[] if file is None else raw.notes(),
        )

    def table1(self, raw: MemoryStream, version: electricity.Version) -> list[Measured]:
        def explained(measured: Measured) -> Measured:
            if version == "other" and measured.score:
                return replace(measured, reason=_NOT_RAW)
            if version == "rebuilt" and measured.row.rebuilt_reason:
                return replace(measured, reason=measured.row.rebuilt_reason)
            return measured

        return [*map(explained, self.table("Table 1", raw, published.TABLE_1))]

    def table(self, stage: str, stream: MemoryStream, rows: Sequence[Row]) -> list[Measured]:
        """With and without the price, on which the label is a rule."""
        if not TASVM.available():
            rows = [
                replace(r, spec=None, reason=_NO_SOLVER) if r.spec == "TASVM" else r for r in rows
            ]
        full = self.measure(stage, stream, rows)
        if not electricity.has_price(stream):
            return full
        stage += f" without {electricity.PRICE}"
        reduced = self.measure(stage, electricity.without_price(stream), rows)
        return [replace(a, without_price=b.score) for a, b in zip(full, reduced, strict=True)]

    def measure(self, stage: str, stream: Stream, rows: Sequence[Row]) -> list[Measured]:
        run = self._run(stage, stream, [row.spec for row in rows if row.spec])
        sizes = (learner.nbytes / 2**20 for learner in run.learners)
        found = zip(judge(run, curves=False).results, sizes, strict=True)
        return [Measured(row, row.reason, *(next(found) if row.spec else ())) for row in rows]

    def slides(self, stream: Stream, specs: Mapping[str, str]) -> Evaluation:
        run = self._run(f"Slides: {stream.name}", stream, specs.values())
        run.names = list(specs)
        return judge(run)

    def _run(self, stage: str, stream: Stream, specs: Iterable[str]) -> Run:
        progress = partial(self._progress, stage) if self._progress else None
        learners = [as_learner(spec) for spec in specs]
        return prequential(stream, learners, seed=self.seed, jobs=self.jobs, progress=progress)
