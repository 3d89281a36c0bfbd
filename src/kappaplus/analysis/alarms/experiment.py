"""Žliobaitė's (2013) experiment as a Monte Carlo test: is it the timing of alarms that helps?"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from kappaplus.analysis.alarms.course import Course
from kappaplus.analysis.alarms.detection import KnownDrifts, average
from kappaplus.analysis.alarms.result import LEVEL, AlarmTest, Detections, DriftScores, SweepPoint
from kappaplus.analysis.alarms.retiming import Retiming
from kappaplus.common.arrays import Ints
from kappaplus.common.notices import Progress
from kappaplus.detectors.base import DRIFT, Detector
from kappaplus.detectors.blind import RandomAlarm
from kappaplus.detectors.scripted import Recorded, Replay
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import NoChange
from kappaplus.learners.drift_reset import DriftReset

T = TypeVar("T")

RHOS = (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)


class AlarmExperiment:
    """Restarts one learner on one course in many ways, on ``jobs`` threads."""

    def __init__(
        self, course: Course, learner: Learner, jobs: int = 1, progress: Progress | None = None
    ) -> None:
        self.course, self.learner = course, learner
        self._jobs = jobs if learner.compiled else 1  # Python's threads would only take turns
        self._progress = progress

    def test(
        self,
        detector: Detector,
        trials: int,
        *,
        rhos: Sequence[float] = RHOS,
        known: KnownDrifts | None = None,
        truncated: bool = False,
    ) -> AlarmTest:
        course, recorded = self.course, Recorded(detector=detector)
        accuracy, plain, no_change = self._each(
            "Running the detector",
            [
                partial(self._restarted, course, recorded, repr(self._wrapped(detector))),
                partial(course.accuracy, self.learner),
                partial(course.accuracy, NoChange()),
            ],
        )
        signals = recorded.signals
        alarms = int(np.count_nonzero(signals == DRIFT))
        match = _matcher(known, course)
        if alarms:
            trial = partial(self._trial, Retiming(signals), match)
            outcomes = self._each("Random alarms", [partial(trial, i) for i in range(trials)])
        else:  # nothing to move, so every trial would repeat the detector's run
            outcomes = [(accuracy, match(signals))] * trials
        accuracies, matches = [a for a, _ in outcomes], [m for _, m in outcomes if m]
        random = accuracy + float(np.mean(np.subtract(accuracies, accuracy)))  # exact if all tie
        detection = None
        if known and (own := match(signals)):
            detection = DriftScores(len(known.drifts), known.tolerance, own, average(matches))
        return AlarmTest(
            learner=repr(self.learner),
            detector=repr(detector),
            rows=len(course.rows),
            truncated=truncated,
            scored=course.scored,
            delay=course.delay,
            seed=course.seed,
            accuracy=accuracy,
            alarms=alarms,
            plain_accuracy=plain,
            no_change=no_change,
            trial_accuracies=accuracies,
            random_accuracy=random,
            random_range=np.quantile(accuracies, [0.025, 0.975]).tolist(),
            gain=accuracy - plain,
            random_share=(random - plain) / (accuracy - plain) if accuracy > plain else None,
            p_value=p_value(accuracy, accuracies),
            verdict=_verdict(accuracy, accuracies),
            sweep=self.sweep(rhos),
            detection=detection,
        )

    def sweep(self, rhos: Sequence[float] = RHOS) -> list[SweepPoint]:
        """Alarms after each row with probability ρ, on the stream and on a shuffled copy."""
        courses = (self.course, self.course.shuffled()) if rhos else ()
        runs = [partial(self._restarted, c, RandomAlarm(rho=rho)) for rho in rhos for c in courses]
        scores = self._each("Sweeping the alarm rate", runs)
        return list(map(SweepPoint, rhos, scores[::2], scores[1::2]))

    def _wrapped(self, detector: Detector) -> Learner:
        return DriftReset(learner=self.learner, detector=detector)

    def _restarted(self, course: Course, detector: Detector, name: str = "") -> float:
        return course.accuracy(self._wrapped(detector), name or repr(self.learner))

    def _trial(
        self, retiming: Retiming, match: Callable[[Ints], Detections | None], index: int
    ) -> tuple[float, Detections | None]:
        # Each trial has a seed of its own, so the thread that runs it makes no difference.
        signals = retiming.draw(np.random.default_rng([self.course.seed, 1, index]))
        return self._restarted(self.course, Replay(signals=signals)), match(signals)

    def _each(self, stage: str, tasks: Sequence[Callable[[], T]]) -> list[T]:
        results = []
        pool = ThreadPoolExecutor(self._jobs)
        try:
            for future in [pool.submit(task) for task in tasks]:
                results.append(future.result())
                if self._progress:
                    self._progress(stage, len(results), len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def p_value(observed: float, trials: Iterable[float]) -> float:
    """The observed value counts as one of the trials, and ties count against it."""
    as_good = [trial >= observed for trial in trials]
    return (1 + sum(as_good)) / (1 + len(as_good))


def _verdict(accuracy: float, trials: list[float]) -> Literal["better", "worse", "inconclusive"]:
    if p_value(accuracy, trials) <= LEVEL:
        return "better"
    return "worse" if p_value(-accuracy, (-t for t in trials)) <= LEVEL else "inconclusive"


def _matcher(known: KnownDrifts | None, course: Course) -> Callable[[Ints], Detections | None]:
    if known is None:
        return lambda signals: None
    rows = course.learning_rows()
    return lambda signals: known.match(rows[signals == DRIFT])
