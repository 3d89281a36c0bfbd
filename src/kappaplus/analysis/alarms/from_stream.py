"""From a stream to its alarm test, for the command and for a grid's cell."""

from collections.abc import Iterable
from dataclasses import asdict
from numbers import Integral
from typing import Any

from kappaplus.analysis.alarms.detection import KnownDrifts
from kappaplus.analysis.alarms.detector_run import DetectorRun
from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.analysis.alarms.held import all_rows
from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.detectors.base import Detector
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.base import Learner
from kappaplus.streams.stream import Stream

_VERDICT_KEYS = ("p_value", "timing_verdict", "drift_test", "verdict")


def scheduled_rows(
    stream: Stream,
    schedule: ScheduleOptions,
    metric: str = "accuracy",
    progress: Progress | None = None,
) -> ScheduledRows:
    if METRICS[metric].kind not in ("hits", "class"):
        usable = ", ".join(name for name, m in METRICS.items() if m.kind in ("hits", "class"))
        raise InputError(f"The alarm test scores predicted classes, by {usable}; not by {metric}.")
    schedule = schedule.fitted(stream)
    scheduled = ScheduledRows(stream.schema, all_rows(stream, progress), schedule, metric)
    if not scheduled.scored:
        raise InputError(f"No row of {stream.name} can be scored: none follows a revealed label.")
    return scheduled


def known_drifts(
    stream: Stream,
    scheduled: ScheduledRows,
    tolerance: int | None = None,
    given: Iterable[int] | None = None,
) -> KnownDrifts | None:
    """The ``given`` rows, or else those that a generator knows."""
    drifts, width, rows = stream.drifts, stream.drift_width, len(scheduled.rows)
    if given is not None:
        drifts, width = tuple(given) if isinstance(given, Iterable) else (given,), 0
        for row in drifts:
            if not isinstance(row, Integral) or not 0 < row < rows:
                raise InputError(f"A drift must be at a row from 1 to {rows - 1:,}, not {row!r}.")
    if drifts is None:
        return None
    return KnownDrifts(drifts, rows, tolerance=tolerance, width=width, delay=scheduled.lateness())


def detector_figures(
    stream: Stream,
    learner: Learner,
    detector: Detector,
    schedule: ScheduleOptions,
    options: AlarmOptions | None = None,
    *,
    verdict: bool = False,
    metric: str = "accuracy",
) -> dict[str, Any]:
    """The keys ``detector``, ``alarms``, ``alarm_rows`` and ``detection`` of the command's JSON.

    With ``verdict``, also those of the two tests, which take some 300 runs.
    """
    options, scheduled = options or AlarmOptions(), scheduled_rows(stream, schedule, metric)
    known = known_drifts(stream, scheduled, options.tolerance)
    if verdict:
        test = AlarmExperiment(scheduled, learner).test(detector, options.trials, known=known)
        figures = test.to_dict()
        return {
            key: figures[key]
            for key in ("detector", "alarms", "alarm_rows", "detection", *_VERDICT_KEYS)
        }
    run = DetectorRun(scheduled, learner, detector)
    detection = asdict(run.detection(known, options.trials)) if known else None
    rows = run.alarm_rows.tolist()
    return {
        "detector": repr(detector),
        "alarms": len(rows),
        "alarm_rows": rows,
        "detection": detection,
    }
