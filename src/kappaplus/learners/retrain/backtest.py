"""When a batch model is refitted, and on which rows."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.learners.retrain.examples import Examples, Store
from kappaplus.learners.retrain.fitted import AS_GIVEN, FittedModel
from kappaplus.recipes.spans import Span
from kappaplus.streams.stream import Schema

DEFAULT_FIRST = 1_000  # rows
_TRIAL_ROWS = 100  # on which a triggered refit is judged
_CLEARLY = 3  # standard errors
_GROWTH = 4


class Plan(NamedTuple):
    first: Span | None
    every: Span | None
    window: Span | None
    triggered: bool


class Moment(NamedTuple):
    """When a row arrives, in both of the ways in which a span can be measured."""

    position: float
    time: float

    def on(self, span: Span) -> float:
        return self.time if span.rows is None else self.position


class Backtest:
    """All that `Retrain` has learned. It pickles, so the calls bring what does not."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.store = plan, Store()
        self.fitted: FittedModel | None = None
        self.fits = 0
        self.arrived = 0
        self.start_time = math.nan
        self.latest_label = -1
        self.varied = False  # whether two classes were revealed, before which nothing is fitted
        self.anchor = math.nan  # of the schedule: where the first fit fell due
        self.periods = 0  # of the schedule that were complete at the latest fit
        self.wanted = False  # a refit, before the next row
        self.fitted_rows = self.trimmed_to = 0

        # For triggers.
        self.errors = self.judged = 0  # of the models since the latest trial
        self.trial: tuple[float, int, int] | None = None  # the alarm's place, and those two then
        self.next_size = self.full_size = 0  # of the training set, while it grows back

    # When to fit

    def rows_until_due(self, times: Floats, schema: Schema) -> int:
        """How many of the rows that arrive at ``times`` come before the next fit."""
        if self.wanted:
            return 0
        if not self.varied or (self.fitted and not self.plan.every):
            return len(times)
        span, due = self._next_fit(schema)
        if span.rows is None:
            return int(np.searchsorted(np.nan_to_num(times, nan=-np.inf), due))
        return int(np.clip(due - self.arrived, 0, len(times)))

    def _next_fit(self, schema: Schema) -> tuple[Span, float]:
        """A span that gives the unit, and the position or time at which the fit is due."""
        plan = self.plan
        if self.fitted and plan.every:
            return plan.every, self.anchor + (self.periods + 1) * _length(plan.every, schema)
        first = plan.first or schema.warm_up or plan.every or plan.window or DEFAULT_FIRST
        span = Span.coerce(first)
        return span, Moment(0, self.start_time).on(span) + _length(span, schema)

    def fit(self, time: float, schema: Schema, fresh: Callable[[], Any]) -> None:
        """Just before a row that arrives at ``time``."""
        now = self._settled(Moment(self.arrived, time), schema)
        self.wanted = False
        self._trim(now, schema)
        fitted = self.fitted
        if self.store.count:
            form = fitted.form if fitted else AS_GIVEN
            fitted = FittedModel(fresh, self.store.joined(), schema, form)
            self.fits += fitted.model is not None
        if self.fits:
            self.fitted, self.fitted_rows = fitted, self.store.count
        else:  # the window lacks a second class, so the first fit waits for one
            self.varied = False

    def _settled(self, now: Moment, schema: Schema) -> Moment:
        """Move the schedule on. A fit on schedule counts as made when it fell due, and not when
        the next row happened to arrive."""
        every = self.plan.every
        if not self.fitted:
            span, due = self._next_fit(schema)
            now = now._replace(time=due) if span.rows is None and not every else now
            same_unit = every and (span.rows is None) == (every.rows is None)
            self.anchor = due if same_unit or not every else now.on(every)
            self.periods = -1
        if every:
            periods = int((now.on(every) - self.anchor) // _length(every, schema))
            if periods > self.periods and every.rows is None:
                now = now._replace(time=self.anchor + periods * _length(every, schema))
            self.periods = max(periods, self.periods)
        return now

    # What to fit on

    def add(self, examples: Examples, schema: Schema, time: float) -> None:
        """Take labels that were revealed by ``time``."""
        self.varied |= bool((examples.labels != examples.labels[0]).any())
        self.varied |= self.latest_label not in (-1, examples.labels[0])
        self.latest_label = int(examples.labels[-1])
        if self.fitted and not (self.plan.every or self.plan.triggered):
            self.store = Store()
            return
        self.store.add(examples)
        if self.next_size and self.store.count >= self.next_size:
            self._regrow()
        settled = self.fitted and not (self.trial or self.next_size)
        if settled and self.store.count > 2 * max(self.trimmed_to, DEFAULT_FIRST):
            if self.plan.every and self.plan.every.rows is None:
                time = min(time, self._next_fit(schema)[1])
            self._trim(Moment(self.arrived, time), schema)  # no later fit is dated earlier

    def _trim(self, now: Moment, schema: Schema) -> None:
        if (window := self.plan.window) and self.store.count:
            if window.rows:
                self.store.keep(slice(-window.rows, None))
            else:
                self.store.keep(self.store.joined().times >= now.time - _length(window, schema))
        self.trimmed_to = self.store.count

    # Triggers

    def labels_until_decision(self, labels: Ints) -> int:
        """How many of these labels can be taken before a refit may be wanted, an alarm aside."""
        counts = [len(labels)]
        if not self.varied:
            first = labels[0] if self.latest_label < 0 else self.latest_label
            counts += (np.flatnonzero(labels != first)[:1] + 1).tolist()
        if self.trial:
            counts.append(self.trial[2] + _TRIAL_ROWS - self.judged)
        if self.next_size:
            counts.append(self.next_size - self.store.count)
        return max(1, min(counts))

    def judge(self, errors: Floats, alarm_position: float | None) -> None:
        """Take the errors of fitted models. The detector may have fired at the last of them.

        A refit right after an alarm learns mostly the old concept. So if its first errors are
        still clearly above the level before the alarm, the older rows are dropped.
        """
        self.errors, self.judged = self.errors + int(errors.sum()), self.judged + len(errors)
        if self.trial and self.judged >= self.trial[2] + _TRIAL_ROWS:
            (position, errors_before, judged_before), self.trial = self.trial, None
            level = (errors_before + 1) / (judged_before + 2)
            spread = math.sqrt(level * (1 - level) * (1 / _TRIAL_ROWS + 1 / judged_before))
            if (self.errors - errors_before) / _TRIAL_ROWS > level + _CLEARLY * spread:
                rows = self.plan.window and self.plan.window.rows
                self.full_size = max(self.full_size, rows or self.fitted_rows)
                self.store.keep(self.store.joined().positions >= position)
                self.errors = self.judged = 0
                self._regrow()
        if alarm_position is not None:
            self.wanted = True
            if self.judged:
                self.trial = self.trial or (alarm_position, self.errors, self.judged)

    def _regrow(self) -> None:
        """Refit now, and again as the rows since the alarm grow to the former training set."""
        self.wanted, count = True, self.store.count
        self.next_size = min(_GROWTH * count, self.full_size) if count < self.full_size else 0


def _length(span: Span, schema: Schema) -> float:
    """In rows, or in the stream's unit of time."""
    if span.microseconds is None:
        return span.rows or 0
    return span.microseconds * (schema.clock.per_second or math.nan) / 1e6


def check_times(plan: Plan, schema: Schema, has_times: bool) -> None:
    for span in (plan.first, plan.every, plan.window):
        if span and span.rows is None and not (has_times and schema.clock.per_second):
            raise InputError(
                f"Retrain cannot measure {span} on rows without dates. Name their column with "
                "--time, or give a number of rows."
            )
