"""The options that steer a run. Nothing heavy is imported, for the sake of ``--help``."""

import os
from collections.abc import Hashable
from dataclasses import dataclass

from kappaplus.common.errors import InputError
from kappaplus.evaluation.metrics import METRICS, Goal, MetricName
from kappaplus.recipes.options import Options, option

DEFAULT_WINDOW = 1000

_SCORING = ("audit", "evaluate", "score")
_LEARNING = ("audit", "evaluate", "alarms", "reproduce")


@dataclass(frozen=True)
class RunOptions(Options):
    metric: MetricName | None = option(
        None, "NAME", f"What verdicts rest on: {', '.join(METRICS)}. By default, accuracy for "
        "classes and brier for a column of probabilities.", (*_SCORING, "alarms"),
    )  # fmt: skip
    miss_cost: float | None = option(
        None, "X", "A missed event costs as much as X false alarms. Implies --metric cost.",
        _SCORING, above=0, at_most=1_000_000_000,
    )  # fmt: skip
    window: int | None = option(
        None, "N", "The rows behind each point of a curve; by default, 1,000.", _SCORING,
        at_least=1, at_most=1_000_000,
    )  # fmt: skip
    fading: float | None = option(
        None, "F", "Instead of a window, fade curves by this factor a row, such as 0.999.",
        _SCORING, at_least=0.5, below=1,
    )  # fmt: skip
    seed: int = option(
        1, "N", "The seed of whatever is random and has none of its own.", _LEARNING, at_least=0
    )
    jobs: int | None = option(
        None, "N", "Cores to use; by default, all. It changes no result.",
        (*_LEARNING, "score", "grid"), at_least=1,
    )  # fmt: skip

    positive: Hashable | None = None  # declared with the options for reading

    def check(self) -> None:
        Goal(self.metric, self.miss_cost)
        if self.window and self.fading:
            raise InputError("Give either --window or --fading: curves use one or the other.")

    @property
    def goal(self) -> Goal:
        return Goal(self.metric, self.miss_cost, self.positive)

    @property
    def cores(self) -> int:
        """The jobs asked for, or by default every core that this process may use."""
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    @property
    def window_rows(self) -> int:
        return self.window or DEFAULT_WINDOW


@dataclass(frozen=True)
class GateOptions(Options):
    against: str | None = option(
        None, "COL", "The incumbent's predictions. The gate also needs a lead over them.",
        ("score",),
    )  # fmt: skip
    min_margin: float = option(
        0.0, "X", "The gate needs a lead of at least X, in the metric's units: 0.02 is two points "
        "of accuracy.", ("score",),
    )  # fmt: skip
