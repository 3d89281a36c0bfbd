"""One run of a learner with its detector, and what can be read from its alarms alone."""

import numpy as np

from kappaplus.analysis.alarms.detection import KnownDrifts
from kappaplus.analysis.alarms.restarts import with_detector
from kappaplus.analysis.alarms.result import DriftScores, ErrorCurve
from kappaplus.analysis.alarms.retiming import Retiming
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.common.arrays import Ints
from kappaplus.detectors.base import DRIFT, Detector
from kappaplus.detectors.scripted import Recorded
from kappaplus.learners.base import Learner

_CURVE_POINTS, _LEAST_CURVE_ROWS = 150, 50


class DetectorRun:
    def __init__(self, scheduled: ScheduledRows, learner: Learner, detector: Detector) -> None:
        self._scheduled, recorded = scheduled, Recorded(detector=detector)
        name = repr(with_detector(learner, detector))
        self.predictions = scheduled.predictions(with_detector(learner, recorded), name)
        self._signals = recorded.signals
        # A batch model's detector sees no label from before its first fit.
        rows = scheduled.learning_rows()
        self._signal_rows = rows[len(rows) - len(self._signals) :]
        self.alarm_rows = self._signal_rows[self._signals == DRIFT]
        self._retiming = Retiming(self._signals) if len(self.alarm_rows) else None

    def retimed(self, trial: int) -> Ints:
        """The signals at random times. Each trial has its own seed, so threads change nothing."""
        if self._retiming is None:
            return self._signals
        return self._retiming.draw(np.random.default_rng([self._scheduled.options.seed, 1, trial]))

    def detection(self, known: KnownDrifts, trials: int) -> DriftScores:
        chance = (self._signal_rows[self.retimed(trial) == DRIFT] for trial in range(trials))
        own = known.match([self.alarm_rows])
        return DriftScores(len(known.drifts), known.tolerance, own, known.match(chance))

    def times(self, rows: Ints) -> list[str] | None:
        times, clock = self._scheduled.rows.times, self._scheduled.schema.clock
        return None if times is None else [clock.text(time) for time in times[rows].tolist()]

    def curve(self, plain_predictions: Ints) -> ErrorCurve:
        scheduled, count = self._scheduled, len(self.predictions)
        points = min(_CURVE_POINTS, max(1, count // _LEAST_CURVE_ROWS))
        edges = np.arange(points + 1) * count // points
        scored = np.add.reduceat(scheduled.is_scored, edges[:-1], dtype=int).tolist()

        def errors(predictions: Ints) -> list[float | None]:
            hits = np.add.reduceat(scheduled.hits(predictions), edges[:-1], dtype=int).tolist()
            return [1 - hit / n if n else None for hit, n in zip(hits, scored, strict=True)]

        ends = edges[1:] - 1
        return ErrorCurve(
            ends.tolist(), self.times(ends), errors(self.predictions), errors(plain_predictions)
        )
