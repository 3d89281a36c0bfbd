"""What the alarm test returns. Accuracies are fractions."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from kappaplus.recipes.spans import Span

LEVEL = 0.05
Verdict: TypeAlias = Literal["better", "worse", "inconclusive"]


@dataclass(frozen=True)
class SweepPoint:
    """The learner restarted after each row with probability ``rho``."""

    rho: float
    accuracy: float
    shuffled_accuracy: float  # on the same rows in random order


@dataclass(frozen=True)
class BlockPoint:
    """Means over copies of the stream whose blocks of about ``block_rows`` were shuffled."""

    block_rows: int
    accuracy: float
    plain_accuracy: float


@dataclass(frozen=True)
class DriftTest:
    """Against copies of the stream that keep its runs and lose its drift.

    The figures are None where the stream is too short to tell the two apart.
    """

    block_rows: int
    runs: bool  # whether neighbouring labels resemble each other at all
    copies: int = 0
    p_value: float | None = None  # the chance that a copy gains as much for each alarm
    accuracy: float | None = None  # with the detector, as a mean over the copies
    alarms: float | None = None
    plain_accuracy: float | None = None
    remaining_share: float | None = None  # of the detector's gain; None unless there is a gain

    @property
    def passed(self) -> bool:
        return self.p_value is not None and self.p_value <= LEVEL


@dataclass(frozen=True)
class ErrorCurve:
    """Error rates over equal stretches of rows; None where a stretch has no scored row."""

    rows: list[int]  # the last of each stretch, from 0
    times: list[str] | None
    error: list[float | None]  # with the detector
    plain_error: list[float | None]


@dataclass(frozen=True)
class Detections:
    """Alarms matched to known drifts. For random alarms, each count is a mean over trials."""

    detected: float
    missed: float
    false_alarms: float
    delay: float | None  # the mean over detected drifts, in rows
    f1: float | None  # None where there is no drift to detect
    mtfa: float  # mean rows between false alarms; with under one of those, a lower bound
    mtr: float | None  # mtfa over the mean time to detection, times the share detected


@dataclass(frozen=True)
class DriftScores:
    drifts: int
    tolerance: int  # the rows after a drift within which an alarm detects it
    detector: Detections
    chance: Detections


@dataclass(frozen=True)
class AlarmTest:
    learner: str
    detector: str
    refits: bool  # whether an alarm refits a batch model, and does not restart the learner
    metric: str  # that every accuracy below is in
    rows: int
    truncated: bool  # whether these are only the stream's first rows
    scored: int
    delay: Span
    seed: int

    accuracy: float  # with the detector
    alarms: int
    alarm_rows: list[int]  # from 0
    alarm_times: list[str] | None  # where the stream has times
    plain_accuracy: float  # never restarted
    no_change: float
    majority: float
    gain: float  # of the detector over never restarting

    trial_accuracies: list[float]  # with the same alarms at random times
    random_accuracy: float  # their mean
    random_range: list[float]  # holds 95% of them
    random_share: float | None  # of the gain, given by random alarms; None unless there is a gain
    p_value: float  # the chance that random times do as well
    timing_verdict: Verdict  # against random times
    drift_test: DriftTest
    verdict: Verdict  # better only if the drift test is passed too

    curve: ErrorCurve
    block_sweep: list[BlockPoint]
    sweep: list[SweepPoint]
    detection: DriftScores | None  # where the drifts are known
    known_drifts: list[int]

    @property
    def trials(self) -> int:
        return len(self.trial_accuracies)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"trials": self.trials}
