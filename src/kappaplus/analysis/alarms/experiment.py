"""Two Monte Carlo tests of a detector. Does the timing of its alarms help (Žliobaitė 2013)? And
does that need drift, or only runs?"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call
from typing import NamedTuple, TypeVar

import numpy as np

from kappaplus.analysis.alarms.detection import KnownDrifts
from kappaplus.analysis.alarms.detector_run import DetectorRun
from kappaplus.analysis.alarms.held import MAX_CELLS
from kappaplus.analysis.alarms.restarts import refits, with_detector
from kappaplus.analysis.alarms.result import (
    LEVEL,
    AlarmTest,
    BlockPoint,
    DriftTest,
    SweepPoint,
    Verdict,
)
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.analysis.alarms.shuffling import BlockShuffle
from kappaplus.analysis.alarms.time_scale import LEAST_SEASONS, time_scale
from kappaplus.common.notices import Progress
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, Detector
from kappaplus.detectors.blind import RandomAlarm
from kappaplus.detectors.scripted import Recorded, Replay
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import MajorityClass, NoChange

T = TypeVar("T")

RHOS = (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
_PLAIN_COPIES = 4  # on which the learner also runs without the detector

# Even with no drift, the seams between blocks break some dependence, which costs a copy a little
# gain and a few alarms. So only this share of the stream's gain counts.
_COUNTED_GAIN = 0.8


class _CopyRun(NamedTuple):
    accuracy: float
    alarms: float
    plain_accuracy: float  # NaN if it was not run


class AlarmExperiment:
    """Restarts one learner on one stream in many ways, on ``jobs`` threads."""

    def __init__(
        self,
        scheduled: ScheduledRows,
        learner: Learner,
        jobs: int = 1,
        progress: Progress | None = None,
    ) -> None:
        self.scheduled, self.learner = scheduled, learner
        self._jobs = jobs if learner.compiled else 1  # Python's threads would only take turns
        self._progress = progress

    def test(
        self,
        detector: Detector,
        trials: int,
        *,
        rhos: Sequence[float] = (),
        block_sweep: bool = False,
        known: KnownDrifts | None = None,
        truncated: bool = False,
    ) -> AlarmTest:
        """``rhos`` and ``block_sweep`` ask for curves, on which no verdict rests."""
        scheduled = self.scheduled
        run = DetectorRun(scheduled, self.learner, detector)
        others = (self.learner, NoChange(), MajorityClass())
        predictions = self._each("Baselines", [partial(scheduled.predictions, m) for m in others])
        accuracy, plain, no_change, majority = map(scheduled.score, [run.predictions, *predictions])
        gain = accuracy - plain

        accuracies = self._random_times(run, trials) or [accuracy] * trials
        random = accuracy + float(np.mean(np.subtract(accuracies, accuracy)))  # exact if all tie
        timing = _timing_verdict(accuracy, accuracies)
        copies = max(min(trials, 19), trials // 2)  # each costs about two trials
        drift = self._drift_test(detector, copies, _CopyRun(accuracy, len(run.alarm_rows), plain))
        return AlarmTest(
            learner=repr(self.learner),
            detector=repr(detector),
            refits=refits(self.learner),
            metric=scheduled.metric,
            rows=len(scheduled.rows),
            truncated=truncated,
            scored=scheduled.scored,
            delay=scheduled.options.delay,
            seed=scheduled.options.seed,
            accuracy=accuracy,
            alarms=len(run.alarm_rows),
            alarm_rows=run.alarm_rows.tolist(),
            alarm_times=run.times(run.alarm_rows),
            plain_accuracy=plain,
            no_change=no_change,
            majority=majority,
            gain=gain,
            trial_accuracies=accuracies,
            random_accuracy=random,
            random_range=np.quantile(accuracies, [0.025, 0.975]).tolist(),
            random_share=(random - plain) / gain if gain > 0 else None,
            p_value=p_value(accuracy, accuracies),
            timing_verdict=timing,
            drift_test=drift,
            verdict="inconclusive" if timing == "better" and not drift.passed else timing,
            curve=run.curve(predictions[0]),
            block_sweep=self._block_sweep(detector, copies) if block_sweep else [],
            sweep=self.sweep(rhos),
            detection=run.detection(known, trials) if known else None,
            known_drifts=known.drifts.tolist() if known else [],
        )

    def sweep(self, rhos: Sequence[float] = RHOS) -> list[SweepPoint]:
        """Alarms after each row with probability ρ, on the stream and on a shuffled copy."""
        if not rhos:
            return []
        rows = self.scheduled.rows
        shuffled = rows.reordered(self._random(2).permutation(len(rows)))
        both = self.scheduled, self.scheduled.with_rows(shuffled)
        runs = [partial(self._score, each, RandomAlarm(rho=rho)) for rho in rhos for each in both]
        scores = self._each("Sweeping the alarm rate", runs)
        return list(map(SweepPoint, rhos, scores[::2], scores[1::2]))

    def _random_times(self, run: DetectorRun, trials: int) -> list[float]:
        """Empty if there is no alarm to move."""

        def trial(index: int) -> float:
            return self._score(self.scheduled, Replay(signals=run.retimed(index)))

        count = trials if len(run.alarm_rows) else 0
        return self._each("Random alarms", [partial(trial, index) for index in range(count)])

    def _drift_test(self, detector: Detector, copies: int, own: _CopyRun) -> DriftTest:
        """It compares the gain for each alarm. Accuracy would not do: on a copy, a detector that
        found real drift fires far more often, and makes up its loss by following runs."""
        schema, rows = self.scheduled.schema, self.scheduled.rows
        scale = time_scale(schema, rows, by_entity=_reads_past_labels(self.learner))
        shuffle = BlockShuffle(schema, rows, scale.block_rows, scale.period)
        if scale.too_short or shuffle.blocks < LEAST_SEASONS:
            return DriftTest(scale.block_rows, scale.runs)
        tasks = [partial(self._on_copy, shuffle, detector, index) for index in range(copies)]
        runs = self._each("Shuffled blocks", tasks, copying=True)
        mean, gain = _mean(runs), own.accuracy - own.plain_accuracy
        plain = _mean([own, *runs]).plain_accuracy  # one base for all, so that none is favoured
        observed, *others = ((run.accuracy - plain) / (run.alarms + 1) for run in [own, *runs])
        return DriftTest(
            block_rows=max(scale.block_rows, round(len(rows) / shuffle.blocks)),
            runs=scale.runs,
            copies=copies,
            p_value=p_value(_COUNTED_GAIN * observed, others) if min(gain, observed) > 0 else 1.0,
            accuracy=mean.accuracy,
            alarms=mean.alarms,
            plain_accuracy=mean.plain_accuracy,
            remaining_share=(mean.accuracy - mean.plain_accuracy) / gain if gain > 0 else None,
        )

    def _block_sweep(self, detector: Detector, copies: int) -> list[BlockPoint]:
        """Blocks of 1, 4, 16, ... rows, up to a sixth of the stream."""
        schema, rows = self.scheduled.schema, self.scheduled.rows
        lengths = [4**power for power in range(12) if 4**power <= len(rows) // 6]
        by_count = {}  # rows that share a time make short lengths all alike
        for length in lengths:
            shuffle = BlockShuffle(schema, rows, length, at_runs=False)
            by_count[shuffle.blocks] = shuffle
        each = min(_PLAIN_COPIES, max(1, copies // 19))
        runs = [
            partial(self._on_copy, shuffle, detector, index)
            for shuffle in by_count.values()
            for index in range(each)
        ]
        scores = self._each("Sweeping the block length", runs, copying=True)
        means = [_mean(scores[start : start + each]) for start in range(0, len(runs), each)]
        return [
            BlockPoint(round(len(rows) / blocks), mean.accuracy, mean.plain_accuracy)
            for blocks, mean in zip(by_count, means, strict=True)
        ]

    def _on_copy(self, shuffle: BlockShuffle, detector: Detector, index: int) -> _CopyRun:
        copy = self.scheduled.with_rows(shuffle.draw(self._random(3, index)))
        plain = copy.score(copy.predictions(self.learner)) if index < _PLAIN_COPIES else np.nan
        accuracy = self._score(copy, recorded := Recorded(detector=detector))
        return _CopyRun(accuracy, int(np.count_nonzero(recorded.signals == DRIFT)), plain)

    def _score(self, scheduled: ScheduledRows, detector: Detector) -> float:
        learner = with_detector(self.learner, detector)
        return scheduled.score(scheduled.predictions(learner, repr(self.learner)))

    def _random(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.scheduled.options.seed, *place])

    def _each(self, stage: str, tasks: Sequence[Callable[[], T]], copying: bool = False) -> list[T]:
        """Tasks that are ``copying`` the rows run on only as many threads as memory allows."""
        rows = self.scheduled.rows
        fitting = max(1, MAX_CELLS // (rows.x.size + 10 * len(rows))) if copying else self._jobs
        jobs, results = min(self._jobs, fitting), []
        pool = ThreadPoolExecutor(jobs)
        try:
            for result in (pool.map if jobs > 1 else map)(call, tasks):
                results.append(result)
                if self._progress:
                    self._progress(stage, len(results), len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def p_value(observed: float, trials: Iterable[float]) -> float:
    """The observed value counts as one of the trials, and ties count against it."""
    as_good = [trial >= observed for trial in trials]
    return (1 + sum(as_good)) / (1 + len(as_good))


def _timing_verdict(accuracy: float, trials: list[float]) -> Verdict:
    if p_value(accuracy, trials) <= LEVEL:
        return "better"
    return "worse" if p_value(-accuracy, (-t for t in trials)) <= LEVEL else "inconclusive"


def _mean(runs: Sequence[_CopyRun]) -> _CopyRun:
    return _CopyRun(*np.nanmean(runs, axis=0).tolist())


def _reads_past_labels(learner: Learner) -> bool:
    parts = learner.build_member(Seed()).walk() if learner.compiled else ()
    return any(getattr(part, "lags", 0) for part in parts)
