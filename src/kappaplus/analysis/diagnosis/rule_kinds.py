"""The kinds of rule that a label can be: what each predicts, and how it is put into words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kappaplus.analysis.diagnosis.counting import listed
from kappaplus.analysis.diagnosis.steps import Steps
from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.temporal import rule_signals
from kappaplus.learners.temporal.rule_signals import Series
from kappaplus.streams.stream import NO_LABEL, Schema

# For each form of signal: its name in JSON, and in a sentence.
_FORMS = {
    rule_signals.DEVIATION: ("trailing_mean", "{name} minus {mean}"),
    rule_signals.RATIO: ("ratio", "the relative excess of {name} over {mean}"),
    rule_signals.PAST_MEAN: ("past_mean", "the mean of {name} over {whose} previous {rows}"),
    rule_signals.MEAN: ("mean", "the mean of {name} over this row and {whose} previous {rows}"),
    rule_signals.LAGGED: ("lagged", "the value of {name} {earlier}"),
    rule_signals.CHANGE: ("change", "{name} minus its value {earlier}"),
}


@dataclass(frozen=True)
class LabelRule(ABC):
    """Its methods take ``x`` with only the rule's columns, and with rows in the order and with the
    ``starts`` that `group_rows` gives."""

    columns: tuple[int, ...]

    @property
    def window(self) -> int:
        """How many of the entity's earlier rows it reads."""
        return 0

    @abstractmethod
    def predict(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        """The label of each of ``rows``, or NO_LABEL where the rule does not apply."""

    @abstractmethod
    def describe(self, schema: Schema) -> tuple[str, dict[str, Any]]:
        """The rule as a sentence, and as the figures of a finding."""

    def near_threshold(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        """Places in ``rows`` where an input that is merely a good predictor would go wrong."""
        return np.zeros(0, np.int64)

    def names(self, schema: Schema) -> list[str]:
        return [str(schema.features[column].name) for column in self.columns]


@dataclass(frozen=True)
class Lookup(LabelRule):
    """A class for each value of a nominal column."""

    labels: tuple[int, ...]  # NO_LABEL for values that were never seen

    def predict(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        codes = np.fmin(x[rows, 0], len(self.labels)).astype(np.int64)
        return np.array([*self.labels, NO_LABEL])[codes]

    def describe(self, schema: Schema) -> tuple[str, dict[str, Any]]:
        return f"Each value of {self.names(schema)[0]} has its own label.", {"form": "category"}


@dataclass(frozen=True)
class Thresholds(LabelRule):
    """Thresholds on a column's value, or on the first of two columns less the second."""

    steps: Steps

    def measure(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Floats:
        return x[rows, 0] - x[rows, 1] if len(self.columns) == 2 else x[rows, 0]

    def predict(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        values = self.measure(x, starts, rows)
        return np.where(np.isfinite(values), self.steps.predict(values), NO_LABEL)

    def near_threshold(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        values = self.measure(x, starts, rows)
        distances = np.abs(values[:, None] - self.steps.thresholds).min(axis=1, initial=np.inf)
        return np.argsort(distances, kind="stable")[: len(rows) // 10]

    def describe(self, schema: Schema) -> tuple[str, dict[str, Any]]:
        names = self.names(schema)
        form = "difference" if len(names) == 2 else "value"
        return self._described(schema, " minus ".join(names), form)

    def _described(self, schema: Schema, subject: str, form: str) -> tuple[str, dict[str, Any]]:
        thresholds = list(self.steps.thresholds)
        lowest, *higher = classes = [str(schema.classes[label]) for label in self.steps.labels]
        (first, top), *others = reversed(list(zip(thresholds, higher, strict=True)))
        name = self.names(schema)[0]
        clauses = [f"{top} when {subject} is above {first:.12g}"]
        clauses += [f"else {label} when it is above {value:.12g}" for value, label in others]
        if thresholds == [0] and subject.startswith(f"{name} minus "):
            clauses = [f"{top} when {name} is above {subject.removeprefix(f'{name} minus ')}"]
        sentence = f"The label is {', '.join(clauses)}, and {lowest} otherwise."
        return sentence, {"form": form, "thresholds": thresholds, "classes": classes}


@dataclass(frozen=True)
class WindowThresholds(Thresholds):
    """Thresholds on a signal that reads a column's earlier rows."""

    signal: rule_signals.Signal

    @property
    def window(self) -> int:
        return self.signal.window

    def measure(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Floats:
        values = Series(x[:, 0], starts).signal(self.signal.form, self.window, rows)
        return np.where(rows - starts[rows] >= self.window, values, np.nan)

    def describe(self, schema: Schema) -> tuple[str, dict[str, Any]]:
        alone = schema.entities is None
        whose = "the" if alone else "the entity's"
        rows = "1 row" if self.window == 1 else f"{self.window} rows"
        form, template = _FORMS[self.signal.form]
        subject = template.format(
            name=self.names(schema)[0],
            whose=whose,
            rows=rows,
            mean=f"its mean over {whose} previous {rows}",
            earlier=f"{rows} earlier" + ("" if alone else " for the same entity"),
        )
        return self._described(schema, subject, form)


class Condition(NamedTuple):
    column: int
    relation: str  # "is", "is above" or "is at most"
    value: float

    def holds(self, values: Floats) -> np.ndarray:
        if self.relation == "is":
            return np.equal(values, self.value)
        return values > self.value if self.relation == "is above" else values <= self.value


@dataclass(frozen=True)
class AnyOf(LabelRule):
    """One class where any of some conditions holds, and the other elsewhere. This covers AND too,
    which is an OR for the other class."""

    conditions: tuple[Condition, ...]
    labels: tuple[int, int]  # where none holds, and where one does

    def predict(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        met = [c.holds(x[rows, self.columns.index(c.column)]) for c in self.conditions]
        return np.array(self.labels)[np.any(met, axis=0).astype(np.int64)]

    def near_threshold(self, x: FloatMatrix, starts: Ints, rows: Ints) -> Ints:
        nearest = [np.zeros(0, np.int64)]
        for column, relation, value in self.conditions:
            if relation != "is":
                distances = np.abs(x[rows, self.columns.index(column)] - value)
                nearest.append(np.argsort(distances)[: len(rows) // 10 // len(self.conditions)])
        return np.unique(np.concatenate(nearest))

    def describe(self, schema: Schema) -> tuple[str, dict[str, Any]]:
        conditions = []
        for column, relation, value in self.conditions:
            feature = schema.features[column]
            shown = f"{value:.12g}" if feature.values is None else feature.values[int(value)]
            conditions.append(f"{feature.name} {relation} {shown}")
        otherwise, when = classes = [str(schema.classes[label]) for label in self.labels]
        sentence = (
            f"The label is {when} when {listed(conditions, 'or')}, and {otherwise} otherwise."
        )
        return sentence, {"form": "any_of", "conditions": conditions, "classes": classes}
