"""The metrics that a verdict can rest on. Nothing heavy is imported, for the sake of ``--help``."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from kappaplus.common.errors import InputError

MetricName: TypeAlias = Literal[
    "accuracy", "balanced_accuracy", "macro_f1", "g_mean", "brier", "log_loss", "auc",
    "average_precision", "cost",
]  # fmt: skip


@dataclass(frozen=True)
class Metric:
    """
    Attributes:
        noun: Its name in a sentence.
        kind: What it is made from: ``hits``, counts by ``class``, a ``loss`` on probabilities, a
            ``ranking`` by probability, or the ``cost`` of misses and false alarms.
    """

    noun: str
    kind: Literal["hits", "class", "loss", "ranking", "cost"]

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    @property
    def sign(self) -> int:
        """1 if higher is better, and -1 if lower is."""
        return -1 if self.kind in ("loss", "cost") else 1

    @property
    def in_percent(self) -> bool:
        """Whether people see it as a percentage."""
        return self.kind in ("hits", "class")

    @property
    def needs_probabilities(self) -> bool:
        return self.kind in ("loss", "ranking")

    def show(self, value: float | None) -> str:
        """For a sentence: "85.3%" or "0.0173"."""
        if value is None:
            return "undefined"
        return f"{value:.1%}" if self.in_percent else _significant(value, 3)

    def show_lead(self, lead: float, unit: bool = True) -> str:
        """A difference, with its sign: "+1.2 points" or "-0.0031"."""
        if not self.in_percent:
            return "+" * (lead > 0) + _significant(lead, 2)
        digits = 1 if abs(lead) >= 0.001 or lead == 0 else 2 if abs(lead) >= 0.0001 else 3
        return "+" * (lead > 0) + f"{100 * lead:z.{digits}f}" + " points" * unit


def _significant(value: float, digits: int) -> str:
    """At least so many significant digits, and no exponent."""
    leading = math.floor(math.log10(abs(value))) if value else 0
    return f"{value:z,.{min(8, max(2, digits - 1 - leading))}f}"


METRICS: dict[str, Metric] = {
    "accuracy": Metric("accuracy", "hits"),
    "balanced_accuracy": Metric("balanced accuracy", "class"),
    "macro_f1": Metric("macro F1", "class"),
    "g_mean": Metric("G-mean", "class"),
    "brier": Metric("Brier score", "loss"),
    "log_loss": Metric("log loss", "loss"),
    "auc": Metric("AUC", "ranking"),
    "average_precision": Metric("average precision", "ranking"),
    "cost": Metric("cost", "cost"),
}


@dataclass(frozen=True)
class Goal:
    """What the user asks verdicts to rest on. With no metric, each result gets its default."""

    metric: str | None = None
    miss_cost: float | None = None  # in false alarms
    positive: Hashable | None = None  # the event class, as the user spelt it

    def __post_init__(self) -> None:
        if self.miss_cost is not None and self.metric is None:
            object.__setattr__(self, "metric", "cost")
        if self.metric == "cost" and self.miss_cost is None:
            raise InputError(
                "--metric cost needs --miss-cost X: how many false alarms a missed event is worth."
            )
        if self.metric != "cost" and self.miss_cost is not None:
            raise InputError(
                f"--miss-cost makes the verdict rest on cost, so leave out --metric {self.metric}."
            )

    @property
    def kind(self) -> str:
        return METRICS[self.metric or "accuracy"].kind

    @property
    def uses_probabilities(self) -> bool:
        """Under a cost, whatever gives probabilities chooses its class from them."""
        return self.kind in ("loss", "ranking", "cost")
