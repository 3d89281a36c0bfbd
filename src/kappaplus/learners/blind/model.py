"""The compiled BlindEnsemble: contexts give estimates, and a mixer weighs them."""

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import inline, interpreted, scratch, sized
from kappaplus.compiled.elementary import log
from kappaplus.compiled.lanes import (
    LANES,
    counting_from,
    gather,
    load,
    repeat,
    store,
    total,
    where,
)
from kappaplus.compiled.vectors import one_hot
from kappaplus.learners.blind.contexts import (
    CONTEXTS,
    ENTITY_PHASE,
    PHASE,
    ROUGH_PHASE,
    SITUATION,
    STREAM_PHASE,
    Histories,
)
from kappaplus.learners.blind.counts import WIDTH, Counts
from kappaplus.learners.blind.mixing import WeightFilter, normalise_scores
from kappaplus.learners.blind.seasons import UNKNOWN, Seasons
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row

_NONE = -1
_FIRST_VARIANCE, _WANDER = 0.1, 2e-6  # of the mixer's weights
_WAITING_CELLS = 1 << 22  # for the forecasts of rows that wait; the other rows are only counted

# Training the mixer costs more than all else, so on a long stream it takes a sample of the rows.
_TRAIN_ALL_UNTIL, _SPARSEST = 16_384, 24
_SURPRISE = 0.1  # a label that was less likely than this is always taken
_GOLDEN, _TURN = 0x9E3779B1, 1 << 32  # multiples of the golden ratio fall evenly on any period

# What is kept of a waiting row, after its situation.
_AWAKE, _CLASSES, _GUESS = range(SITUATION, SITUATION + 3)


class BlindModel(Classifier):
    """Logistic mixing of context models, as in the PAQ compressors (Mahoney 2005).

    A context's evidence for a class is the logarithm of its estimate over its parent's. Classes
    have codes of their own here, in the order in which they were revealed.
    """

    histories: Histories
    counts: Counts
    mixer: WeightFilter
    classes_seen: int
    codes: Ints = sized("classes", fill=_NONE)
    labels: Ints = sized("classes")  # by code
    learned: int
    period: int  # that the counts by phase are for
    stream_period: int

    # Rows that share a shock are worth fewer rows. These follow sums of their errors.
    error_sum: float
    summed_power: float = 1.0
    single_power: float = 1.0
    mixer_leverage: float

    # The latest forecast.
    forecast_entity: int = scratch(fill=_NONE)
    keyed_ticket: int = scratch(fill=_NONE)
    latest: int = scratch()
    guess: int = scratch()
    situation: Ints = scratch(_GUESS + 1)
    keys: Ints = scratch(WIDTH)
    room: int = 2
    lines: int = 3
    forecast: FloatMatrix = scratch("lines", WIDTH)  # the leanings, then the ratios of each class
    evidence: FloatMatrix = scratch("room", WIDTH)  # for each class against the first
    shares: Floats = scratch("room")
    arrivals: int = scratch()
    leverages: Floats = scratch()

    waiting: IntMatrix = sized("tickets", _GUESS + 1)
    places: int
    waiting_forecasts: FloatCube
    waiting_shares: FloatMatrix

    def __init__(self) -> None:
        trust = np.array([context.trust for context in CONTEXTS.values()])
        super().__init__(
            histories=Histories(),
            counts=Counts(),
            mixer=WeightFilter(trust, _FIRST_VARIANCE, _WANDER),
            waiting_forecasts=np.zeros((0, 3, WIDTH)),
            waiting_shares=np.zeros((0, 2)),
            leverages=np.zeros(0),
        )

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.keyed_ticket = self.forecast_entity = _NONE
        self.make_room(self.room)

    @interpreted
    def make_room(self, classes: int) -> None:
        self.room, self.lines = classes, 1 + classes
        self.counts.make_room(classes)
        self.grow()
        self.places = min(self._sizes["tickets"], _WAITING_CELLS // (self.lines * WIDTH))
        self.waiting_forecasts = _refitted(self.waiting_forecasts, (self.places, self.lines, WIDTH))
        self.waiting_shares = _refitted(self.waiting_shares, (self.places, classes))

    def vote(self, row: Row) -> Floats:
        if row.labelled:  # a wrapper wants to know whether the row was predicted right
            return one_hot(self.votes, self.waiting[row.ticket, _GUESS])
        self.predict(row)
        # A class that was never revealed gets a share that shrinks with every label.
        unseen = 1 / (1 + self.learned) / (1 + self.classes_seen)
        for label in range(row.classes):
            code = self.codes[label]
            self.votes[label] = (
                unseen * self.shares[self.codes[self.guess]] if code == _NONE else self.shares[code]
            )
        return self.votes

    def predict(self, row: Row) -> int:
        if row.labelled:
            return self.waiting[row.ticket, _GUESS]
        if row.entity != self.forecast_entity:
            self.make_forecast(row.entity)
        return self.guess

    def make_forecast(self, entity: int) -> None:
        counts, situation = self.counts, self.situation
        awake, classes = self.histories.awake(), max(self.classes_seen, 2)
        self.histories.describe(entity, situation)
        self.latest = self.histories.find_keys(entity, situation, self.keys)
        counts.estimate(self.keys, awake, classes, self.latest)
        for start in range(0, awake, LANES):
            places = counting_from(start)
            store(self.forecast[0], start, load(counts.leanings, start))
            for code in range(classes):
                estimates = counts.estimates[code]
                parents = where(places == 0, 1 / classes, gather(estimates, counts.parents, start))
                ratios = where(places < awake, load(estimates, start) / parents, 1.0)
                store(self.forecast[1 + code], start, ratios)
        self.mix(self.forecast, awake, classes)
        best = 0
        for code in range(1, self.classes_seen):
            best = code if self.shares[code] > self.shares[best] else best
        self.guess = self.labels[best]
        situation[_AWAKE], situation[_CLASSES], situation[_GUESS] = awake, classes, self.guess
        self.forecast_entity, self.keyed_ticket = entity, _NONE

    def mix(self, forecast: FloatMatrix, awake: int, classes: int) -> None:
        """Find the `evidence` and the `shares`."""
        self.shares[0] = 0.0
        for code in range(1, classes):
            score = repeat(0.0)
            for start in range(0, awake, LANES):
                evidence = log(load(forecast[1 + code], start) / load(forecast[1], start))
                store(self.evidence[code], start, evidence)
                score += evidence * load(self.mixer.weights, start)
            self.shares[code] = total(score)
        normalise_scores(self.shares, classes)

    def observe(self, row: Row) -> None:
        self.predict(row)
        ticket, situation = row.ticket, self.situation
        for field in range(_GUESS + 1):
            self.waiting[ticket, field] = situation[field]
        if ticket < self.places:
            for line in range(1 + situation[_CLASSES]):
                for start in range(0, situation[_AWAKE], LANES):
                    store(
                        self.waiting_forecasts[ticket, line],
                        start,
                        load(self.forecast[line], start),
                    )
            for code in range(situation[_CLASSES]):
                self.waiting_shares[ticket, code] = self.shares[code]
        if self.arrivals < len(self.leverages):
            self.leverages[self.arrivals] = self.leverage(situation[_AWAKE])
            self.arrivals += 1
        self.histories.arrive(row.entity, situation)
        self.forecast_entity, self.keyed_ticket = _NONE, ticket

    @inline
    def leverage(self, awake: int) -> float:
        """How far the forecast would move towards a label if it learned that label first."""
        own, sums = self.counts.leverages, repeat(0.0)
        for start in range(0, awake, LANES):
            places = counting_from(start)
            parents = where(places == 0, 0.0, gather(own, self.counts.parents, start))
            added = where(places < awake, load(own, start) - parents, 0.0)
            sums += added * load(self.mixer.weights, start)
        return min(max(total(sums), 0.0) + self.mixer_leverage, 1.0)

    def learn(self, row: Row, label: int, weight: float) -> None:
        histories, situation = self.histories, self.waiting[row.ticket]
        if situation[_AWAKE] == 0:  # the row arrived before a reset
            return
        if self.codes[label] == _NONE:
            self.add_class(label)
        code, awake = self.codes[label], histories.awake()
        if row.ticket != self.keyed_ticket or awake != situation[_AWAKE]:
            self.latest = histories.find_keys(row.entity, situation, self.keys)
        self.forecast_entity = self.keyed_ticket = _NONE
        self.learned += 1
        if row.ticket < self.places and code < situation[_CLASSES] and awake == situation[_AWAKE]:
            self.train(row.ticket, code)
        self.counts.add(self.keys, 0, awake, code, self.latest)
        histories.reveal(row.entity, situation, code)
        if self.period != histories.seasons.period:
            self.period = histories.seasons.period
            self.recount_phases(histories.seasons)
        if self.stream_period != histories.stream_seasons.period:
            self.stream_period = histories.stream_seasons.period
            self.recount_phases(histories.stream_seasons)

    @interpreted
    def add_class(self, label: int) -> None:
        self.codes[label], self.labels[self.classes_seen] = self.classes_seen, label
        self.classes_seen += 1
        if self.classes_seen > self.room:
            self.make_room(2 * self.room)

    @inline
    def train(self, ticket: int, code: int) -> None:
        """Teach the mixer and the strengths, from the forecast that the row really got."""
        weight = self.independence((code == 0) - self.waiting_shares[ticket, 0])
        if self.learned > _TRAIN_ALL_UNTIL and self.waiting_shares[ticket, code] > _SURPRISE:
            sparseness = min(self.learned / _TRAIN_ALL_UNTIL, _SPARSEST)
            if (self.learned & _TURN // 2 - 1) * _GOLDEN % _TURN * sparseness > _TURN:
                return
        elif self.learned > _TRAIN_ALL_UNTIL:
            weight /= min(self.learned / _TRAIN_ALL_UNTIL, _SPARSEST)
        forecast, contrast = self.waiting_forecasts[ticket], self.mixer.contrast
        awake, classes = self.waiting[ticket, _AWAKE], self.waiting[ticket, _CLASSES]
        self.counts.adapt(forecast[0], forecast[1 + code], awake, weight)
        self.mix(forecast, awake, classes)
        miss = max(1 - self.shares[code], 1e-9)
        for start in range(0, awake, LANES):
            mean = repeat(0.0)
            for other in range(1, classes):
                mean += self.shares[other] * load(self.evidence[other], start)
            store(contrast, start, (load(self.evidence[code], start) - mean) / miss)
        leverage = self.mixer.update(awake, weight * miss)
        self.mixer_leverage += (leverage - self.mixer_leverage) * max(8 / (7 + self.learned), 1e-3)

    @inline
    def independence(self, error: float) -> float:
        """What a row is worth beside an independent one, from how its error adds to recent ones."""
        self.error_sum = 0.97 * self.error_sum + error
        rate = 0.002
        self.summed_power += rate * (self.error_sum**2 * (1 - 0.97**2) - self.summed_power)
        self.single_power += rate * (error * error + 1e-12 - self.single_power)
        return min(1.0, 1.5 * self.single_power / self.summed_power)

    def recount_phases(self, seasons: Seasons) -> None:
        """Count the labels that are still kept by their phase in a period that was just found."""
        histories, keys = self.histories, self.keys
        for series in range(len(seasons.known)):
            known = seasons.known[series]
            for position in range(max(0, known - seasons.span), known):
                code = seasons.label_at(series, position)
                if code == UNKNOWN:
                    continue
                if seasons.pooled:
                    keys[STREAM_PHASE] = histories.stream_phase_key(position)
                    self.counts.add(keys, STREAM_PHASE, STREAM_PHASE + 1, code, 0)
                else:
                    histories.find_phase_keys(series, position, keys)
                    self.counts.add(keys, ROUGH_PHASE, PHASE + 1, code, 0)
                    self.counts.add(keys, ENTITY_PHASE, ENTITY_PHASE + 1, code, 0)

    def reset(self) -> None:
        self.start_afresh()

    @interpreted
    def start_afresh(self) -> None:
        fresh = BlindModel()
        fresh.resize(self._sizes)
        self.load(fresh.dump())


def _refitted(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The array, cut or padded with zeros to a shape."""
    kept = array[tuple(map(slice, shape))]
    return np.pad(kept, [(0, want - have) for want, have in zip(shape, kept.shape, strict=True)])
