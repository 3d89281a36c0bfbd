"""The compiled BlindEnsemble: contexts give estimates, and a mixer weighs them."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import inline, interpreted, scratch, sized
from kappaplus.compiled.lanes import LANES, gather, load, store
from kappaplus.compiled.vectors import one_hot
from kappaplus.learners.blind.contexts import ENTITY, ORDER_CONTEXTS, WIDTH
from kappaplus.learners.blind.counts import Counts
from kappaplus.learners.blind.histories import SITUATION, Histories, entity_and_latest
from kappaplus.learners.blind.mixer import Mixer
from kappaplus.learners.blind.roster import Roster, Rosters
from kappaplus.learners.blind.seasons import Seasons
from kappaplus.learners.blind.watch import WATCHED, Watch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row

_NONE = -1
_WAITING_CELLS = 1 << 22  # for the forecasts of rows that wait; the other rows are only counted

# Training costs more than all else, so on a long stream it takes an ever smaller share of rows.
_TRAIN_ALL_UNTIL, _THINNING, _LEAST_SHARE = 50_000, 1 - 1 / 15_000, 1 / 32
_GOLDEN, _TURN = 0x9E3779B1, 1 << 32  # multiples of the golden ratio fall evenly on any period

# What is kept of a waiting row, after its situation. `_TRAINS` counts contexts, or is 0.
# `_STAY` is the probability that the latest label had, in parts of `_TURN`.
_TRAINS, _CLASSES, _STAY, _GUESS = range(SITUATION, SITUATION + 4)


class BlindModel(Classifier):
    """Classes have codes of their own here, in the order in which they were revealed."""

    histories: Histories
    counts: Counts
    rosters: Rosters
    mixer: Mixer
    watch: Watch
    classes_seen: int
    codes: Ints = sized("classes", fill=_NONE)
    labels: Ints = sized("classes")  # by code
    learned: int  # labels since the start, or since the pattern changed
    share: float = 1.0  # of the rows that train
    draw: int  # decides whether the next row trains
    period: int  # that the counts by phase are for
    stream_period: int

    # The latest forecast.
    forecast_entity: int = scratch(fill=_NONE)
    keyed_ticket: int = scratch(fill=_NONE)
    latest: int = scratch()
    leverage: float = scratch()
    situation: Ints = scratch(_GUESS + 1)
    keys: Ints = scratch(WIDTH)
    lines: int = 3
    forecast: FloatMatrix = scratch("lines", WIDTH)  # the leanings, then each class's ratios

    arrivals: int = scratch()
    leverages: Floats = scratch()

    waiting: IntMatrix = sized("tickets", _GUESS + 1)
    places: int
    waiting_forecasts: FloatCube = sized("places", "lines", WIDTH)

    def __init__(self, always_awake: Sequence[int] = ()) -> None:
        super().__init__(
            histories=Histories(),
            counts=Counts(),
            rosters=Rosters(always_awake),
            mixer=Mixer(),
            watch=Watch(),
            leverages=np.zeros(0),
        )

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.keyed_ticket = self.forecast_entity = _NONE
        self.make_room(self.counts.room)
        self.rosters.draw_up(self.histories.contexts_in_use())

    def make_room(self, classes: int) -> None:
        self.counts.make_room(classes)
        self.mixer.room, self.lines = classes, 1 + classes
        self.places = min(self._sizes["tickets"], _WAITING_CELLS // (self.lines * WIDTH))
        self.mixer.grow()
        self.grow()

    def vote(self, row: Row) -> Floats:
        guess = self.predict(row)
        if row.labelled or self.classes_seen == 0:
            return one_hot(self.votes, guess)
        shares = self.mixer.shares
        for label in range(row.classes):
            code = self.codes[label]
            self.votes[label] = 0.0 if code == _NONE else shares[code]
        return self.votes

    def predict(self, row: Row) -> int:
        if row.labelled:  # a wrapper wants to know whether the row was predicted right
            return self.waiting[row.ticket, _GUESS]
        if row.entity != self.forecast_entity:
            self.make_forecast(row.entity)
        return self.situation[_GUESS]

    def make_forecast(self, entity: int) -> None:
        situation, classes = self.situation, max(self.classes_seen, 2)
        trains = self.draw < self.share * _TURN
        roster = self.rosters.full if trains else self.rosters.awake
        self.fetch(entity)
        self.histories.describe(entity, situation)
        self.latest = self.histories.find_keys(entity, situation, self.keys)
        self.counts.estimate(roster.members(), self.keys, classes, self.latest)
        self.find_ratios(roster, classes)
        self.mixer.mix(self.forecast, roster, classes)
        shares, best = self.mixer.shares, 0
        for code in range(1, self.classes_seen):
            best = code if shares[code] > shares[best] else best
        self.leverage = self.mixer.leverage(self.counts.leverages, roster)
        situation[_TRAINS], situation[_CLASSES] = trains * roster.count, classes
        situation[_STAY], situation[_GUESS] = int(shares[self.latest] * _TURN), self.labels[best]
        self.forecast_entity, self.keyed_ticket = entity, _NONE

    @inline
    def fetch(self, entity: int) -> None:
        """Many entities overflow the processor's cache, so ask for all of this one's at once."""
        if entity > 0:
            self.histories.fetch(entity)
            self.counts.fetch(ENTITY, entity)
            self.counts.fetch(ENTITY + 1, entity)
            for latest in range(2):
                self.counts.fetch(ENTITY + 2, entity_and_latest(entity, latest))

    @inline
    def find_ratios(self, roster: Roster, classes: int) -> None:
        """Of each context's estimates to its parent's."""
        for code in range(classes):
            estimates, ratios = self.counts.estimates[code], self.forecast[1 + code]
            for start in range(0, roster.count, LANES):
                own = gather(estimates, roster.contexts, start)
                store(ratios, start, own / gather(estimates, roster.parents, start))

    def observe(self, row: Row) -> None:
        self.predict(row)
        ticket, situation, waiting = row.ticket, self.situation, self.waiting[row.ticket]
        for field in range(_GUESS + 1):
            waiting[field] = situation[field]
        if situation[_TRAINS] > 0 and ticket < self.places:
            kept = self.waiting_forecasts[ticket]
            for start in range(0, situation[_TRAINS], LANES):
                store(kept[0], start, load(self.counts.leanings, start))
                for line in range(1, 1 + situation[_CLASSES]):
                    store(kept[line], start, load(self.forecast[line], start))
        if self.arrivals < len(self.leverages):
            self.leverages[self.arrivals] = self.leverage
            self.arrivals += 1
        self.draw = (self.draw + _GOLDEN) % _TURN
        self.forecast_entity, self.keyed_ticket = _NONE, ticket
        if self.histories.arrive(row.entity, situation):
            self.keyed_ticket = _NONE
            self.rosters.draw_up(self.histories.contexts_in_use())

    def learn(self, row: Row, label: int, weight: float) -> None:
        histories, rosters, situation = self.histories, self.rosters, self.waiting[row.ticket]
        if situation[_CLASSES] == 0:  # the row arrived before a reset
            return
        if self.codes[label] == _NONE:
            self.add_class(label)
        code, trains = self.codes[label], situation[_TRAINS] == rosters.full.count
        if row.ticket != self.keyed_ticket:
            self.fetch(row.entity)
            self.latest = histories.find_keys(row.entity, situation, self.keys)
        self.forecast_entity = self.keyed_ticket = _NONE
        self.learned += 1
        if self.learned > _TRAIN_ALL_UNTIL:
            self.share = max(self.share * _THINNING, _LEAST_SHARE)
        if trains and row.ticket < self.places and code < situation[_CLASSES]:
            self.train(self.waiting_forecasts[row.ticket], code, situation[_CLASSES])
        roster = rosters.full if situation[_TRAINS] > 0 else rosters.awake
        self.counts.add(roster.members(), self.keys, code, self.latest)
        if self.watch.add(self.keys[WATCHED], (code == self.latest) - situation[_STAY] / _TURN):
            self.start_over()
        histories.reveal(row.entity, situation, code)
        period, stream_period = histories.seasons.period, histories.stream_seasons.period
        if period != self.period or stream_period != self.stream_period:
            self.follow_periods()

    @interpreted
    def add_class(self, label: int) -> None:
        self.codes[label], self.labels[self.classes_seen] = self.classes_seen, label
        self.classes_seen += 1
        if self.classes_seen > self.counts.room:
            self.make_room(2 * self.counts.room)

    @inline
    def train(self, forecast: FloatMatrix, code: int, classes: int) -> None:
        """From the forecast that the row really got."""
        full = self.rosters.full
        weight = self.mixer.learn(forecast, full, classes, code)
        self.counts.adapt(forecast[0], forecast[1 + code], full.count, weight)
        self.rosters.credit(forecast[1 + code], weight)

    @interpreted
    def start_over(self) -> None:
        """The pattern has changed, so old counts and weights are worth little."""
        self.learned, self.share = 0, 1.0
        self.counts.loosen(ORDER_CONTEXTS)
        self.mixer.loosen(ORDER_CONTEXTS)

    @interpreted
    def follow_periods(self) -> None:
        """Count the labels that are still kept by their phase in a period that was just found."""
        histories = self.histories
        if histories.seasons.period not in (0, self.period):
            self.recount(histories.seasons)
        if histories.stream_seasons.period not in (0, self.stream_period):
            self.recount(histories.stream_seasons)
        self.period, self.stream_period = histories.seasons.period, histories.stream_seasons.period
        histories.seasonal |= self.period > 0
        self.rosters.draw_up(histories.contexts_in_use())

    def recount(self, seasons: Seasons) -> None:
        series, positions, codes = seasons.kept()
        keys = self.histories.phase_keys(seasons, series, positions)
        for context, each in keys.items():
            self.counts.refill(context, each, codes)

    def reset(self) -> None:
        self.start_afresh()

    @interpreted
    def start_afresh(self) -> None:
        fresh = BlindModel()
        fresh.resize(cast(Layout, self._sizes))
        self.load(fresh.dump())
