"""Plays a batch's events to a backtest, predicting whole stretches between its fits."""

from functools import partial

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.compiled import interpreted, kernel
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, Monitor
from kappaplus.learners.batch import ARRIVAL, Batch
from kappaplus.learners.core.row import Row
from kappaplus.learners.foreign.model import PythonModel
from kappaplus.learners.retrain.backtest import Backtest, Plan, check_times
from kappaplus.learners.retrain.examples import Examples, Texts
from kappaplus.recipes.prototypes import Prototype

_LOOK_AHEAD = 8192  # rows predicted at once while an alarm could make the work useless
_POSITION, _TIME, _GUESS = range(3)
_UNFITTED = -2  # the guess of a row that came before the first fit


class RetrainModel(PythonModel):
    monitor: Monitor

    def __init__(self, prototype: Prototype, seed: Seed, plan: Plan, monitor: Monitor) -> None:
        super().__init__(prototype, monitor=monitor)
        self._fresh = partial(prototype.fresh, seed)
        self.backtest, self._waiting = Backtest(plan), np.zeros((0, 3))

    @property
    def learned(self) -> object:
        return self.backtest, self._waiting

    @learned.setter
    def learned(self, saved: tuple[Backtest, FloatMatrix]) -> None:
        self.backtest, self._waiting = saved

    def play(self, batch: Batch, texts: Texts, classes: int) -> tuple[Ints, FloatMatrix]:
        check_times(self.backtest.plan, self.schema, batch.times is not None)
        return _Pass(self, batch, texts, classes).play()

    # Inside a wrapper, or row by row: each event is a batch of its own.

    def observe(self, row: Row) -> None:
        self.note_arrival(row)

    @interpreted
    def note_arrival(self, row: Row) -> None:
        self._play_one(row, ARRIVAL, 1.0)

    def _play_one(self, row: Row, label: int, weight: float) -> None:
        time = self.time()
        batch = Batch(
            self.schema, int(label == ARRIVAL), row.values[None].copy(), np.array([weight]),
            np.array([row.entity]), np.array([row.ticket]), np.array([0]), np.array([label]),
            None if time is None else np.array([time]),
        )  # fmt: skip
        if label == ARRIVAL and time is None:  # it can still serve, with its latest fit
            _Pass(self, batch, np.array([self.texts()]), 0).play()
        else:
            self.play(batch, np.array([self.texts()]), 0)

    def _answer(self, row: Row, classes: int) -> tuple[int, Floats]:
        backtest, time = self.backtest, self.time()
        if row.labelled:  # a wrapper wants to know whether the row was predicted right
            guess = int(self._waiting[row.ticket, _GUESS])
            guess = backtest.latest_label if guess == _UNFITTED else guess
            return guess, np.arange(classes) == guess
        moment = np.nan if time is None else time
        if not backtest.rows_until_due(np.array([moment]), self.schema):
            backtest.fit(moment, self.schema, self._fresh)
        if backtest.fitted is None:
            return backtest.latest_label, np.arange(classes) == backtest.latest_label
        x, texts = row.values[None].copy(), np.array([self.texts()])
        predictions, votes = backtest.fitted.answers(x, texts, self.schema, classes)
        return int(predictions[0]), votes[0]

    @interpreted
    def ask(self, row: Row) -> int:
        return self._answer(row, 0)[0]

    @interpreted
    def ask_for_votes(self, row: Row) -> None:
        self.votes[:] = self._answer(row, len(self.votes))[1]

    @interpreted
    def teach(self, row: Row, label: int, weight: float) -> None:
        self._play_one(row, label, weight)

    @interpreted
    def renew(self) -> None:
        self.backtest = Backtest(self.backtest.plan)
        self._waiting[:, _GUESS] = _UNFITTED
        self.monitor.reset()


class _Pass:
    """The work on one batch."""

    def __init__(self, model: RetrainModel, batch: Batch, texts: Texts, classes: int) -> None:
        self.model, self.backtest, self.batch, self.texts = model, model.backtest, batch, texts
        count, short = batch.arrivals, batch.tickets.max() + 1 - len(model._waiting)
        if short > 0:
            model._waiting = np.pad(model._waiting, ((0, short + len(model._waiting)), (0, 0)))
        self.known = model._waiting[batch.tickets]  # for each row of the batch
        self.known[:count, _POSITION] = self.backtest.arrived + np.arange(count)
        self.known[:count, _TIME] = np.nan if batch.times is None else batch.times[:count]
        self.arrivals = np.append(np.flatnonzero(batch.labels == ARRIVAL), len(batch.labels))
        self.predictions, self.votes = np.zeros(count, np.int64), np.zeros((count, classes))
        self.labels = np.where(batch.weights[batch.rows] > 0, batch.labels, ARRIVAL)  # to learn
        self.arrived = self.predicted = 0

    def play(self) -> tuple[Ints, FloatMatrix]:
        backtest, count, event = self.backtest, self.batch.arrivals, 0
        if count and not backtest.arrived:
            backtest.start_time = self.known[0, _TIME]
        try:
            while event < len(self.batch.labels):
                event = self._stretch(event)
        except InputError:
            raise
        except Exception as error:
            row = min(self.arrived, len(self.batch.x) - 1)
            raise LearnerError(f"{type(error).__name__}: {error}", row) from error
        self.model._waiting[self.batch.tickets[:count]] = self.known[:count]
        return self.predictions, self.votes

    def _stretch(self, event: int) -> int:
        """Play on up to the next event that may call for a fit, and return where that is."""
        backtest, schema = self.backtest, self.model.schema
        times = self.known[self.arrived : self.batch.arrivals, _TIME]
        free = backtest.rows_until_due(times, schema)
        if not free and event == self.arrivals[self.arrived]:
            backtest.fit(times[0], schema, self.model._fresh)
            self.predicted = self.arrived
            return event
        stop = self.arrived + (min(free, _LOOK_AHEAD) if backtest.plan.triggered else free)
        self._predict(event, stop)
        end = self._reveal(event, int(self.arrivals[stop]))
        arrived = int(np.searchsorted(self.arrivals, end))
        backtest.arrived += arrived - self.arrived
        self.arrived = arrived
        return end

    def _predict(self, event: int, stop: int) -> None:
        fitted, batch, classes = self.backtest.fitted, self.batch, self.votes.shape[1]
        if fitted is None:  # the latest label stands in
            rows = slice(self.arrived, stop)
            labels = np.append(self.backtest.latest_label, self.labels[event : self.arrivals[stop]])
            latest = np.maximum.accumulate(np.arange(len(labels)) * (labels != ARRIVAL))
            self.predictions[rows] = labels[latest[self.arrivals[rows] - event]]
            self.votes[rows] = self.predictions[rows, None] == np.arange(classes)
            self.known[rows, _GUESS] = _UNFITTED
        elif stop > self.predicted:
            rows, self.predicted = slice(self.predicted, stop), stop
            answers = fitted.answers(batch.x[rows], self.texts[rows], self.model.schema, classes)
            self.predictions[rows], self.votes[rows] = answers
            self.known[rows, _GUESS] = self.predictions[rows]

    def _reveal(self, event: int, end: int) -> int:
        """Take the labels among these events, and return the event at which that stopped."""
        backtest, batch = self.backtest, self.batch
        events = event + np.flatnonzero(self.labels[event:end] != ARRIVAL)
        if not len(events):
            return end
        events = events[: backtest.labels_until_decision(batch.labels[events])]
        guesses = self.known[batch.rows[events], _GUESS]
        judged = np.flatnonzero((guesses != _UNFITTED) & backtest.plan.triggered)
        errors = (guesses[judged] != batch.labels[events[judged]]).astype(float)
        alarm = _first_alarm(self.model, errors) if len(errors) else -1
        if alarm >= 0:
            events, errors = events[: judged[alarm] + 1], errors[: alarm + 1]
        rows = batch.rows[events]
        positions, times = self.known[rows, _POSITION], self.known[rows, _TIME]
        examples = Examples(
            batch.x[rows], self.texts[rows], batch.labels[events], batch.weights[rows], positions,
            times,
        )  # fmt: skip
        backtest.add(examples, self.model.schema, times.max())
        backtest.judge(errors, positions[-1] if alarm >= 0 else None)
        return int(events[-1]) + 1


@kernel
def _first_alarm(model: RetrainModel, errors: Floats) -> int:
    """Feed the detector until it fires, and return where that was, or -1."""
    for index in range(len(errors)):
        if model.monitor.update(errors[index]) == DRIFT:
            return index
    return -1
