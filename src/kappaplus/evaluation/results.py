"""What an evaluation found, as plain data. Scores are fractions, and undefined is ``None``."""

import math
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, TypeAlias

from kappaplus.evaluation.metrics import METRICS

FORMAT_VERSION = 1

BASELINE_NAMES = {
    "no_change": "No-Change",
    "majority": "Majority class",
    "transition": "Label transition",
    "seasonal": "Seasonal naive",
    "blind_ensemble": "Blind ensemble",
}
BASELINES_IN_PROSE = {
    "no_change": "No-Change",
    "majority": "the majority class",
    "transition": "the label-transition baseline",
    "seasonal": "the seasonal baseline",
    "blind_ensemble": "the blind ensemble",
}

Interval: TypeAlias = list[float]  # low and high, at 95%
Series: TypeAlias = list[float | None]
Verdict: TypeAlias = Literal["better", "worse", "inconclusive"]


@dataclass
class EntityScore:
    entity: str
    rows: int
    accuracy: float
    no_change: float


@dataclass
class Breakdown:
    """Where a predictor errs. Lists follow ``Evaluation.classes``."""

    recall: Series
    precision: Series
    balanced_accuracy: float | None
    confusion: list[list[int]]  # [label][prediction]; abstentions are in no column
    change_rows: int  # rows whose label is not the previous one, where No-Change scores 0
    change_accuracy: float | None
    worst_entities: list[EntityScore]


@dataclass
class Information:
    """What a result adds to the past labels, when it is blended with BlindEnsemble."""

    gain: float  # the share of the strongest blind baseline's Brier score that goes
    interval: Interval
    accuracy: float  # of the blend


@dataclass
class Decline:
    """That a result's lead over the strongest blind baseline has gone, by the end of the stream."""

    row: int  # about where it went, from 1
    date: str | None  # or the time, if the stream has times that are not dates
    rows: int  # scored since
    metric: str  # in which it was seen
    lead_before: float
    lead_since: float


@dataclass
class Score:
    """One learner, logged prediction column or baseline."""

    learner: str
    accuracy: float | None = None
    kappa: float | None = None
    kappa_plus: float | None = None
    kappa_m: float | None = None
    kappa_combined: float | None = None
    kappa_plus_interval: Interval | None = None
    verdict: Verdict = "inconclusive"  # the sign of margin_interval, unless it depends on costs
    seconds: float | None = None  # None for a logged column
    accuracy_interval: Interval | None = None
    margin: float | None = None  # its lead in `metric` over the strongest blind baseline
    margin_interval: Interval | None = None
    margin_sequence: Interval | None = None  # wider, and valid whenever the run is stopped
    among_best: bool = False  # it cannot be told from the best of the results
    abstained: int = 0  # scored rows with no prediction, each an error
    breakdown: Breakdown | None = None

    metric: str = "accuracy"  # what its margin and verdict rest on
    metrics: dict[str, float] = field(default_factory=dict)  # all that its output allows
    metric_interval: Interval | None = None
    learning_cost: float | None = None  # the ensemble's, by which margin_interval reaches lower
    no_change_verdict: Verdict = "inconclusive"  # against No-Change alone
    depends_on_costs: bool = False  # accuracy and balanced accuracy disagree, on lopsided labels
    cost_range: Interval | None = None  # the miss costs at which it beats every blind baseline
    information: Information | None = None
    decline: Decline | None = None  # looked for in logged columns
    recall: Series | None = None  # for each of Evaluation.classes
    fits: int | None = None  # how often a batch model was fitted
    model_bytes: int | None = None  # if asked for


@dataclass
class Rival:
    """The blind baseline to beat on one metric."""

    baseline: str  # the strongest; a key of BASELINE_NAMES
    stands_out: bool  # whether it is clearly stronger than No-Change


@dataclass
class Comparison:
    """The lead of ``first`` over ``second`` in the evaluation's metric, on the same rows."""

    first: str
    second: str
    difference: float
    interval: Interval
    verdict: Verdict


@dataclass
class Curve:
    """One predictor's recent scores at each of ``Curves.rows``, with pointwise 95% bands."""

    learner: str
    accuracy: Series
    accuracy_low: Series
    accuracy_high: Series
    kappa: Series
    kappa_plus: Series
    kappa_plus_low: Series
    kappa_plus_high: Series
    kappa_m: Series
    kappa_combined: Series
    metric: Series | None = None  # the evaluation's metric, unless that is accuracy


@dataclass
class Curves:
    """Scores over time, at no more than about 500 points."""

    window: int | None  # scored rows behind each point, unless they fade
    fading: float | None
    rows: list[int]  # counted from 1
    results: list[Curve]  # in the order of Evaluation.results
    baselines: dict[str, Curve]
    class_prior: list[Series]  # one for each of Evaluation.classes
    dates: list[datetime] | None = None  # those of the rows
    metric_window: int | None = None  # as `window`, for Curve.metric


@dataclass
class EventCurves:
    """How one predictor treats the event class, over the whole stream."""

    learner: str
    precision: list[float]  # at falling thresholds; one point if it gives only classes
    recall: list[float]
    forecast: list[float]  # the mean probability in groups of rows; none if it gives only classes
    observed: list[float]  # the share of events in those groups
    value: list[float]  # the share of the best fixed answer's cost that is saved, by miss cost


@dataclass
class Events:
    miss_costs: list[float]
    results: list[EventCurves]
    blind: EventCurves  # BlindEnsemble's


@dataclass
class Evaluation:
    dataset: str
    rows: int
    scored: int
    unscored: dict[str, int]  # "before_first_label", "no_label" and "pending"
    classes: list[str]
    class_counts: list[int]  # among the scored rows
    delay: int | str  # rows, or a duration such as "2d"
    baselines: dict[str, float | None]  # accuracies, with the keys of BASELINE_NAMES
    strongest_baseline: str  # on `metric`
    results: list[Score]
    baseline_scores: dict[str, Score]
    comparisons: list[Comparison]  # each pair of results
    entities: int | None = None
    interrupted: bool = False
    notes: list[str] = field(default_factory=list)  # such as why a figure is undefined
    metric: str = "accuracy"  # what ranks rest on, and verdicts unless a result names another
    positive: str | None = None  # the event class of two
    miss_cost: float | None = None
    rivals: dict[str, Rival] = field(default_factory=dict)  # by metric
    schedule: dict[str, Any] = field(default_factory=dict)  # the delay, and such options as are set
    timing: str = ""  # when labels were revealed, as the end of a sentence
    curves: Curves | None = None
    events: Events | None = None

    def merit(self, score: Score) -> float:
        """A key that ranks results: the higher the better, whichever way the metric points."""
        value = score.accuracy if self.metric == "accuracy" else score.metrics.get(self.metric)
        return -math.inf if value is None else METRICS[self.metric].sign * value

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. What is only drawn is left out."""
        figures = asdict(replace(self, curves=None, events=None))
        for drawn in ("curves", "events", "timing"):
            del figures[drawn]
        return {"format_version": FORMAT_VERSION, **figures}
