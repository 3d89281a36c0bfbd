"""Is the label a rule on the inputs? One is chosen on the first rows, and must hold after."""

from typing import NamedTuple

import numpy as np

from kappaplus.analysis.diagnosis.counting import FOLLOWED_ENTITIES, clearly_fewer, covering, listed
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.analysis.diagnosis.rule_choice import RuleChoice
from kappaplus.analysis.diagnosis.rule_kinds import LabelRule
from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.learners.temporal.rule_signals import group_rows
from kappaplus.streams.stream import NO_LABEL, Schema

# The first rows are held until there are this many, and the rule is chosen on half of them.
HELD_CELLS = 4_000_000
MIN_HELD_ROWS, MAX_HELD_ROWS = 500, 100_000
CONFIRM_ROWS = 1 << 16  # at a time

# The most errors that a rule may make: as a share of the rows, and of the commonest class's errors.
NEARLY_EXACT = (0.01, 0.05)
NOISY_LABELS = (0.04, 0.15)  # where the errors do not crowd around a threshold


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
        self._first_accuracy = 0.0  # on the rows that the rule was chosen on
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

    def holds_throughout(self) -> bool:
        """Whether the rule that was found leaves no room for another concept, first or last. Noisy
        labels could hide one, but a rule with a window is beyond the test for drift anyway."""
        if self._check is None or not self._check.holds():
            return False
        errors = 1 - self._first_accuracy, self._check.errors / self._check.rows
        noise = min(errors) if self._check.rule.window else 0
        return max(errors) - noise <= NEARLY_EXACT[0]

    def _columns(self, x: FloatMatrix) -> FloatMatrix:
        return x[:, self._check.rule.columns] if self._check else x[:, : self._width]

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
            choice = RuleChoice(*first, nominal)
            rule = choice.best()
            self._first_accuracy, is_sharp = choice.review(rule) if rule else (0.0, False)
        self._waiting = []
        if rule is not None:
            limits = NOISY_LABELS if is_sharp else NEARLY_EXACT
            self._check = _Confirmation(rule, limits, first._replace(x=first.x[:, rule.columns]))
            self._waiting = [rest._replace(x=self._columns(rest.x))]


class _Confirmation:
    """Scores a rule, and two blind predictors, on the rows to which the rule applies."""

    def __init__(self, rule: LabelRule, limits: tuple[float, float], earlier: _Rows) -> None:
        self.rule, self._limits = rule, limits
        self.labelled = self.rows = self.errors = self.changes = 0
        self.classes = np.zeros(0, np.int64)
        self._context = earlier  # each entity's latest rows, enough to fill the window

    def update(self, new: _Rows) -> None:
        rows = _joined(self._context, new)
        order, starts = group_rows(rows.entities)
        rows = rows.at(order)
        remaining = np.searchsorted(rows.entities, rows.entities, "right") - np.arange(len(order))
        self._context = rows.at(np.flatnonzero(remaining <= max(1, self.rule.window)))

        labelled = np.flatnonzero(rows.labels != NO_LABEL)
        labels = rows.labels[labelled]
        fresh = order[labelled] >= len(order) - len(new.labels)
        with np.errstate(all="ignore"):
            guesses = self.rule.predict(rows.x, starts, labelled)
        applies = fresh & (guesses != NO_LABEL)
        self.labelled += int(fresh.sum())
        self.rows += int(applies.sum())
        self.errors += int((guesses != labels)[applies].sum())
        self.changes += int((np.diff(labels, prepend=NO_LABEL) != 0)[applies].sum())
        self.classes = covering(self.classes, int(labels.max(initial=0)) + 1)
        self.classes += np.bincount(labels[applies], minlength=len(self.classes))

    def holds(self) -> bool:
        """An input that drifts along with slow labels fits them well, but no better than
        No-Change does. That makes it a good predictor at most, and not the label's definition."""
        of_rows, of_majority = self._limits
        return (
            self.rows > self.labelled / 2
            and self.errors <= min(of_rows * self.rows, self.changes)
            and clearly_fewer(self.errors, self.rows - self.classes.max(), of_majority)
        )


def _describe(check: _Confirmation, chosen_on: int, schema: Schema) -> Finding:
    names = check.rule.names(schema)
    sentence, figures = check.rule.describe(schema)
    details = {
        "column": names[0],
        "columns": names,
        "window": check.rule.window or None,
        **figures,
        "accuracy": 1 - check.errors / check.rows,
        "chosen_on": chosen_on,
        "confirmed_on": check.rows,
    }
    # Rounded down, so that 100% means no error at all.
    percent = (check.rows - check.errors) * 10_000 // check.rows / 100
    message = (
        f"{sentence} This rule was chosen on the first {chosen_on:,} rows, and is right on "
        f"{percent:g}% of {check.rows:,} later ones. A high score may show only that a model has "
        f"found it: also report results without the column{'s' * (len(names) > 1)} "
        f"({' '.join(f'--drop {name}' for name in names)})."
    )
    title = f"The label is a rule on {listed(names)}"
    return Finding("label_rule", "serious", title, message, details)
