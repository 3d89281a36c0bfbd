"""Is the label a simple rule on one input? One is chosen on the first rows, and must hold after."""

from typing import Any, NamedTuple

import numpy as np

from kappaplus.analysis.diagnosis.counting import FOLLOWED_ENTITIES, clearly_fewer, covering
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.analysis.diagnosis.rule_search import Lookup, Rule, RuleSearch
from kappaplus.analysis.diagnosis.series import Series, group_rows
from kappaplus.analysis.diagnosis.steps import Steps
from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.streams.stream import NO_LABEL, Schema

# The first rows are held until there are this many, and the rule is chosen on half of them.
HELD_CELLS = 4_000_000
MIN_HELD_ROWS, MAX_HELD_ROWS = 500, 100_000
CONFIRM_ROWS = 1 << 16  # at a time

MIN_ACCURACY = 0.88
MAX_ERROR_RATIO = 0.25  # to the errors of always naming the commonest class


class _Rows(NamedTuple):
    x: FloatMatrix
    labels: Ints
    entities: Ints

    def at(self, rows: slice | Ints) -> "_Rows":
        return _Rows(self.x[rows], self.labels[rows], self.entities[rows])


def _joined(*pieces: _Rows) -> _Rows:
    return _Rows._make(np.concatenate(arrays) for arrays in zip(*pieces, strict=True))


class RuleFinder:
    """Rows are regrouped into pieces of fixed size, so that block size changes no rounding."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._waiting: list[_Rows] = []
        self._waiting_rows = 0
        self._width: int | None = None  # of the first row; features that appear later are left out
        self._chosen_on: int | None = None
        self._check: _Confirmation | None = None

    def update(self, x: FloatMatrix, labels: Ints, entities: Ints) -> None:
        if self._width is None:
            self._width = x.shape[1]
        if not self._width or (self._chosen_on is not None and self._check is None):
            return
        followed = np.flatnonzero(entities < FOLLOWED_ENTITIES)
        if not len(followed):
            return
        self._waiting.append(_Rows(self._columns(x), labels, entities).at(followed))
        self._waiting_rows += len(followed)
        held = min(max(HELD_CELLS // self._width, MIN_HELD_ROWS), MAX_HELD_ROWS)
        if self._chosen_on is None and self._waiting_rows >= held:
            self._choose(held // 2)
        while self._check and self._waiting_rows >= CONFIRM_ROWS:
            self._check.update(self._take(CONFIRM_ROWS))

    def finding(self) -> Finding | None:
        """Ends the search: no more rows may follow."""
        if self._chosen_on is None and self._waiting_rows:
            self._choose(self._waiting_rows // 2)
        if self._check is None:
            return None
        self._check.update(self._take(self._waiting_rows))
        if not self._check.holds():
            return None
        return _describe(self._check, self._chosen_on or 0, self._schema)

    def _columns(self, x: FloatMatrix) -> FloatMatrix:
        return x[:, [self._check.rule.column]] if self._check else x[:, : self._width]

    def _take(self, count: int) -> _Rows:
        rows = self._waiting[0]
        if len(self._waiting) > 1:
            rows = _joined(*self._waiting)
        self._waiting = [rows.at(slice(count, None))]
        self._waiting_rows -= count
        return rows.at(slice(count))

    def _choose(self, count: int) -> None:
        self._chosen_on = count
        first, (rest,) = self._take(count), self._waiting
        nominal = [feature.nominal for feature in self._schema.features[: self._width]]
        with np.errstate(all="ignore"):  # huge inputs overflow, and then match no rule
            rule = RuleSearch(*first, nominal).best()
        self._waiting = []
        if rule is not None:
            self._check = _Confirmation(rule, first._replace(x=first.x[:, [rule.column]]))
            self._waiting = [rest._replace(x=self._columns(rest.x))]


class _Confirmation:
    """Scores a rule, and two blind predictors, on the rows to which the rule applies."""

    def __init__(self, rule: Rule, earlier: _Rows) -> None:
        self.rule = rule
        self.labelled = self.rows = self.errors = self.changes = 0
        self.classes = np.zeros(0, np.int64)
        self._context = earlier  # each entity's latest rows, enough to fill the window

    def update(self, new: _Rows) -> None:
        rows = _joined(self._context, new)
        order, ages = group_rows(rows.entities)
        rows = rows.at(order)
        remaining = np.searchsorted(rows.entities, rows.entities, "right") - np.arange(len(ages))
        self._context = rows.at(np.flatnonzero(remaining <= max(1, self.rule.quantity.window)))

        labelled = np.flatnonzero(rows.labels != NO_LABEL)
        changed = np.diff(rows.labels[labelled], prepend=NO_LABEL) != 0
        fresh = order[labelled] >= len(order) - len(new.labels)
        with np.errstate(all="ignore"):
            values = Series(rows.x[:, 0], ages).measure(self.rule.quantity, labelled)
        applies = fresh & np.isfinite(values)
        self._count(values[applies], rows.labels[labelled[applies]])
        self.labelled += int(fresh.sum())
        self.changes += int(changed[applies].sum())

    def _count(self, values: Floats, labels: Ints) -> None:
        self.rows += len(labels)
        self.errors += int((self.rule.decision.predict(values) != labels).sum())
        self.classes = covering(self.classes, int(labels.max(initial=0)) + 1)
        self.classes += np.bincount(labels, minlength=len(self.classes))

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.rows

    def holds(self) -> bool:
        """An input that drifts along with slow labels fits them well, but no better than
        No-Change does. That makes it a good predictor at most, and not the label's definition."""
        return (
            self.rows > self.labelled / 2
            and self.accuracy >= MIN_ACCURACY
            and clearly_fewer(self.errors, self.rows - self.classes.max(), MAX_ERROR_RATIO)
            and self.errors <= self.changes
        )


def _describe(check: _Confirmation, chosen_on: int, schema: Schema) -> Finding:
    column, quantity, decision = check.rule
    name = schema.features[column].name
    details: dict[str, Any] = {
        "column": str(name),
        "form": quantity.form,
        "window": quantity.window or None,
        "accuracy": check.accuracy,
        "chosen_on": chosen_on,
        "confirmed_on": check.rows,
    }
    if isinstance(decision, Lookup):
        rule = f"Each value of {name} has its own label."
    else:
        rule = _in_words(check.rule, decision, schema)
        details["thresholds"] = list(decision.thresholds)
        details["classes"] = [str(schema.classes[label]) for label in decision.labels]
    # Rounded down, so that 100% means no error at all.
    percent = (check.rows - check.errors) * 10_000 // check.rows / 100
    message = (
        f"{rule} This rule was chosen on the first {chosen_on:,} rows, and is right on "
        f"{percent:g}% of {check.rows:,} later ones. A high score may show only that a model has "
        f"found it: also report results without the column (--drop {name})."
    )
    return Finding("label_rule", "serious", f"The label is a rule on {name}", message, details)


def _in_words(rule: Rule, steps: Steps, schema: Schema) -> str:
    name, (form, window) = schema.features[rule.column].name, rule.quantity
    rows = "row" if window == 1 else "rows"
    whose = "the" if schema.entities is None else "the entity's"
    reference = f"its mean over {whose} previous {window} {rows}"
    if form == "change":
        reference = f"its value {window} {rows} earlier"
        reference += "" if schema.entities is None else " for the same entity"
    lowest, *higher = (schema.classes[label] for label in steps.labels)
    if window and steps.thresholds == (0,):
        return f"The label is {higher[0]} when {name} is above {reference}, and {lowest} otherwise."
    subject = f"{name} minus {reference}" if window else name
    (first, top), *others = reversed(list(zip(steps.thresholds, higher, strict=True)))
    clauses = [f"{top} when {subject} is above {first:.12g}"]
    clauses += [f"else {label} when it is above {threshold:.12g}" for threshold, label in others]
    return f"The label is {', '.join(clauses)}, and {lowest} otherwise."
