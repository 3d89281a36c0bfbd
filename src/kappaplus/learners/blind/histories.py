"""The past labels of each entity and of the whole stream, and the keys that they give a row."""

from typing import Any

import numpy as np

from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.compiled import State, inline, kernel, scratch, sized
from kappaplus.compiled.lanes import prefetch
from kappaplus.learners.blind.contexts import ENTITY, INDEX, ORDERS, ROUGH_PHASE, WIDTH
from kappaplus.learners.blind.seasons import SIDE_BY_SIDE, Seasons

_REPEAT, _ORDER_1, _ROUGH_RUN = INDEX["repeat"], INDEX["order 1"], INDEX["rough run"]
_ORDER_2_LATELY, _PHASE, _ENTITY_PHASE = (
    INDEX["order 2 lately"],
    INDEX["phase"],
    INDEX["entity and phase"],
)
_ROUND, _STREAM_ORDER_1, _STREAM_PHASE = (
    INDEX["round"],
    INDEX["stream order 1"],
    INDEX["stream phase"],
)

# A history is a series' latest labels, packed into integers, and the run that they end in.
# `_LOW` has the lowest bit of each label and `_HIGH` the next seven, so that the keys of two
# classes are consecutive and stay the same when a third class appears.
_LATEST, _LOW, _HIGH, _DEPTH, _RUN_START, _LAST_RUN, _NEWEST, _POSITION = range(8)
_HISTORY = 8

# A situation is what was known when a row arrived: the history of its entity, that of the whole
# stream, and the labels of whole periods ago.
_PERIODS_BACK = 2 * _HISTORY
SITUATION = _PERIODS_BACK + 1

_KEY_MASK = (1 << 40) - 1
_ODD = 0x1F3D5B79, 0x2545F491, 0x3C6EF373  # multipliers that keep the parts of a key apart
_PRIME = 134_217_689
_LONGEST_BANDED = 4095
_PHASE_BANDS = 8


@kernel
@inline
def _pattern(history: Ints, order: int) -> int:
    """A key for the latest ``order`` labels."""
    low = history[_LOW] & (1 << order) - 1
    high = history[_HIGH] & (1 << 7 * min(order, 8)) - 1
    others = high % _PRIME * 4099 if high else 0
    return low + others + min(history[_DEPTH], order) * _ODD[0]


@kernel
@inline
def entity_and_latest(entity: int, latest: int) -> int:
    return 4 * entity + (latest & 3) + (latest >> 2) * _ODD[0]


@kernel
@inline
def _extend(history: Ints, position: int, label: int) -> None:
    """A label that a later row's has overtaken tells less of what is next, and is left out."""
    if position < history[_NEWEST]:
        return
    if label != history[_LATEST] or history[_DEPTH] == 0:
        history[_LAST_RUN], history[_RUN_START] = position - history[_RUN_START], position
    history[_LATEST], history[_NEWEST] = label, position
    history[_LOW] = (history[_LOW] & (1 << 32) - 1) << 1 | label & 1
    history[_HIGH] = (history[_HIGH] & (1 << 49) - 1) << 7 | label >> 1 & 127
    history[_DEPTH] += 1


class Histories(State):
    """The whole stream moves in *ticks*: rows that arrive with no label between them share a tick,
    as the rows of one day do. Its label for a tick is the majority of those revealed together.
    """

    entities: IntMatrix = sized("entities", _HISTORY)
    stream: Ints = sized(_HISTORY)
    seasons: Seasons
    stream_seasons: Seasons
    bands: Ints = scratch()  # lengths on a logarithmic scale
    orders: Ints = scratch()

    in_panel: bool  # whether the stream has shown entities, or labels that come in bursts
    seasonal: bool  # whether it has ever shown a period
    revealed: int  # labels since the latest arrival
    leader: int  # their majority, by Boyer and Moore's vote
    lead: int
    burst_tick: int

    def __init__(self) -> None:
        bands = np.floor(4 * np.log2(1 + np.arange(_LONGEST_BANDED + 1))).astype(np.int64)
        seasons = {
            "seasons": Seasons(whole=True),
            "stream_seasons": Seasons(pooled=True, whole=True),
        }
        super().__init__(bands=bands, orders=np.array(ORDERS), **seasons)

    @inline
    def contexts_in_use(self) -> int:
        if self.in_panel:
            return WIDTH
        return ENTITY if self.seasonal else ROUGH_PHASE

    @inline
    def fetch(self, entity: int) -> None:
        prefetch(self.entities[entity], 0)
        prefetch(self.entities[entity], _HISTORY - 1)  # which may lie in the next cache line
        prefetch(self.seasons.known, entity)
        prefetch(self.seasons.ring[entity], self.seasons.span - 1)  # where a short series lies

    @inline
    def describe(self, entity: int, situation: Ints) -> None:
        """The situation of a row that arrives now."""
        for field in range(_HISTORY):
            situation[field] = self.entities[entity, field]
            situation[_HISTORY + field] = self.stream[field]
        if self.in_panel and self.revealed > 0:
            _extend(situation[_HISTORY:], self.burst_tick, self.leader)
        situation[_HISTORY + _POSITION] += self.revealed > 0
        seasons, key = self.seasons, 0
        if seasons.period > 0:
            back = seasons.latest_in_phase(entity, situation[_POSITION])
            for periods in range(3):
                key = key * 1031 + seasons.label_at(entity, back - periods * seasons.period) + 1
        situation[_PERIODS_BACK] = key

    @inline
    def arrive(self, entity: int, situation: Ints) -> bool:
        """Returns whether more contexts are in use from now on."""
        self.entities[entity, _POSITION] += 1
        for field in range(_HISTORY):
            self.stream[field] = situation[_HISTORY + field]
        begins = not self.in_panel and (entity > 0 or self.revealed > 1)
        self.in_panel |= begins
        self.revealed = self.lead = 0
        return begins

    @inline
    def reveal(self, entity: int, situation: Ints, label: int) -> None:
        position, tick = situation[_POSITION], situation[_HISTORY + _POSITION]
        _extend(self.entities[entity], position, label)
        self.seasons.add(entity, position, label)
        if self.in_panel and self.revealed < SIDE_BY_SIDE:
            self.stream_seasons.add(self.revealed, tick, label)
        if self.lead == 0:
            self.leader = label
        self.lead += 1 if label == self.leader else -1
        self.revealed += 1
        self.burst_tick = tick

    def find_keys(self, entity: int, situation: Ints, keys: Ints) -> int:
        """Fill in the keys of the contexts that are awake, and return the latest label."""
        latest, position = situation[_LATEST], situation[_POSITION]
        # Late labels tell less, so the wait since the latest one is a part of most keys.
        wait = self.band(position - situation[_NEWEST]) if situation[_DEPTH] else 0
        waited, run = wait * _ODD[1], position - situation[_RUN_START]
        keys[_REPEAT] = wait
        for index in range(len(self.orders)):
            keys[_ORDER_1 + index] = _pattern(situation, self.orders[index]) + waited
        keys[_ORDER_2_LATELY] = keys[_ORDER_1 + 1]
        keys[_ROUGH_RUN] = self.band(run) + waited
        keys[_ROUGH_RUN + 1] = run + waited
        keys[_ROUGH_RUN + 2] = run + waited + latest * _ODD[0]
        keys[_ROUGH_RUN + 3] = run + waited + situation[_LAST_RUN] * _ODD[0] & _KEY_MASK
        if self.contexts_in_use() > ROUGH_PHASE:
            period = max(self.seasons.period, 1)
            keys[ROUGH_PHASE], keys[_PHASE], keys[_ENTITY_PHASE] = self.keys_in_phase(
                period, entity, position
            )
            keys[_PHASE + 1] = keys[_PHASE] + (latest + 1031 * period) * _ODD[2] & _KEY_MASK
            keys[_PHASE + 2] = situation[_PERIODS_BACK] + period * _ODD[0] & _KEY_MASK
        if self.in_panel:
            keys[ENTITY] = keys[ENTITY + 1] = entity
            keys[ENTITY + 2] = entity_and_latest(entity, latest)
            keys[_ROUND] = position
            self.find_stream_keys(situation[_HISTORY:], keys)
        return latest

    @inline
    def keys_in_phase(self, period: int, entity: int, position: int) -> tuple[int, int, int]:
        """For the rough phase, the phase, and the entity and phase."""
        phase = position % period
        return phase * _PHASE_BANDS // period, phase, entity * period + phase

    def phase_keys(self, seasons: Seasons, series: Ints, positions: Ints) -> dict[int, Ints]:
        """The keys of many rows, for each context that counts by the phase of ``seasons``."""
        keys: Any = self.keys_in_phase(seasons.period, series, positions)  # type: ignore[arg-type]
        if seasons.pooled:
            return {_STREAM_PHASE: keys[1]}
        return dict(zip((ROUGH_PHASE, _PHASE, _ENTITY_PHASE), keys, strict=True))

    @inline
    def find_stream_keys(self, stream: Ints, keys: Ints) -> None:
        keys[_STREAM_ORDER_1] = _pattern(stream, 1)
        keys[_STREAM_ORDER_1 + 1] = _pattern(stream, 4)
        run = stream[_POSITION] - stream[_RUN_START]
        keys[_STREAM_ORDER_1 + 2] = run + stream[_LATEST] * _ODD[0]
        keys[_STREAM_PHASE] = stream[_POSITION] % max(self.stream_seasons.period, 1)

    @inline
    def band(self, length: int) -> int:
        return self.bands[min(length, _LONGEST_BANDED)]
