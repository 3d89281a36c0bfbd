"""The contexts in which labels are counted, and how a row's key in each is found."""

from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.compiled import State, inline, kernel, scratch, sized
from kappaplus.learners.blind.seasons import SIDE_BY_SIDE, Seasons


class Context(NamedTuple):
    """A way to group rows. The rows that share a key share their counts."""

    parent: str  # the wider context that it leans on while its own counts are few
    memory: float  # labels of one key, beyond which its counts fade
    bits: int  # it has room for 2 ** bits keys
    trust: float  # its weight in the mixer at the start
    for_each_entity: bool = False  # whether every entity adds to that room
    repeats: bool = False  # whether it counts only how often the latest label came again


_LONG = 30_000
ORDERS = 1, 2, 3, 4, 6, 8, 10, 12, 16

# Parents come before their children. The later groups sleep until the stream needs them.
_SERIES = {
    "repeat": Context("overall", _LONG, 8, 1.0, repeats=True),
    **{
        f"order {order}": Context(
            f"order {lower}" if lower else "repeat", 4000, min(2 * order + 6, 14), 0.8
        )
        for lower, order in zip((0, *ORDERS), ORDERS, strict=False)
    },
    "rough run": Context("order 1", _LONG, 8, 0.4, repeats=True),
    "run": Context("rough run", 4000, 13, 0.6, repeats=True),
    "run of class": Context("run", 4000, 13, 0.6),
    "run after run": Context("run", 4000, 13, 0.5, repeats=True),
}
_RATES = {
    "overall": Context("overall", 1e6, 0, 1.0),
    "slowly": Context("overall", 400, 0, 0.5),
    "lately": Context("slowly", 40, 0, 0.4),
    "just now": Context("lately", 6, 0, 0.2),
}
_SEASON = {
    "rough phase": Context("overall", _LONG, 6, 0.6),
    "phase": Context("rough phase", 2000, 12, 0.6),
    "phase and latest": Context("phase", 2000, 13, 0.2),
    "periods back": Context("overall", 4000, 12, 0.2),
}
_PANEL = {
    "entity": Context("overall", 4000, 0, 0.6, for_each_entity=True),
    "entity lately": Context("entity", 16, 0, 0.3, for_each_entity=True),
    "entity and latest": Context("entity", 2000, 2, 0.2, for_each_entity=True),
    "entity and phase": Context("phase", 500, 8, 0.5, for_each_entity=True),
    "round": Context("overall", 4000, 10, 0.2),
    "stream order 1": Context("overall", 4000, 10, 0.2),
    "stream order 3": Context("stream order 1", 4000, 12, 0.2),
    "stream order 8": Context("stream order 3", 4000, 12, 0.2),
    "stream run": Context("stream order 1", 4000, 12, 0.2),
    "stream phase": Context("overall", 4000, 12, 0.5),
}
CONTEXTS = _RATES | _SERIES | _SEASON | _PANEL
INDEX = {name: index for index, name in enumerate(CONTEXTS)}

_REPEAT, _ORDER_1, _ROUGH_RUN = INDEX["repeat"], INDEX["order 1"], INDEX["rough run"]
ROUGH_PHASE, ENTITY = INDEX["rough phase"], INDEX["entity"]
PHASE, ENTITY_PHASE, STREAM_PHASE = INDEX["phase"], INDEX["entity and phase"], INDEX["stream phase"]
_ROUND, _STREAM_ORDER_1, _ALL = INDEX["round"], INDEX["stream order 1"], len(CONTEXTS)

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
_PHASE_BANDS = 24


@kernel
@inline
def _pattern(history: Ints, order: int) -> int:
    """A key for the latest ``order`` labels."""
    low = history[_LOW] & (1 << order) - 1
    high = history[_HIGH] & (1 << 7 * min(order, 8)) - 1
    others = high % _PRIME * 4099 if high else 0
    return low + others + min(history[_DEPTH], order) * _ODD[0]


@kernel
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
    """The past labels of each entity and of the whole stream.

    The whole stream moves in *ticks*: rows that arrive with no label between them share a tick,
    as the rows of one day do. Its label for a tick is the majority of those revealed together.
    """

    entities: IntMatrix = sized("entities", _HISTORY)
    stream: Ints = sized(_HISTORY)
    seasons: Seasons
    stream_seasons: Seasons
    bands: Ints = scratch()  # lengths on a logarithmic scale
    orders: Ints = scratch()

    in_panel: bool  # whether the stream has shown entities, or labels that come in bursts
    revealed: int  # labels since the latest arrival
    leader: int  # their majority, by Boyer and Moore's vote
    lead: int
    burst_tick: int

    def __init__(self) -> None:
        bands = np.floor(4 * np.log2(1 + np.arange(_LONGEST_BANDED + 1))).astype(np.int64)
        seasons = {"seasons": Seasons(), "stream_seasons": Seasons(pooled=True)}
        super().__init__(bands=bands, orders=np.array(ORDERS), **seasons)

    @inline
    def awake(self) -> int:
        """How many of the contexts are in use."""
        if self.in_panel:
            return _ALL
        return ENTITY if self.seasons.period > 0 else ROUGH_PHASE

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
    def arrive(self, entity: int, situation: Ints) -> None:
        self.entities[entity, _POSITION] += 1
        for field in range(_HISTORY):
            self.stream[field] = situation[_HISTORY + field]
        self.in_panel |= entity > 0 or self.revealed > 1
        self.revealed = self.lead = 0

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
        keys[_ROUGH_RUN] = self.band(run) + waited
        keys[_ROUGH_RUN + 1] = run + waited
        keys[_ROUGH_RUN + 2] = run + waited + latest * _ODD[0]
        keys[_ROUGH_RUN + 3] = run + waited + situation[_LAST_RUN] * _ODD[0] & _KEY_MASK
        if self.awake() > ROUGH_PHASE:
            self.find_phase_keys(entity, position, keys)
            keys[PHASE + 1] = keys[PHASE] + latest * _ODD[2] & _KEY_MASK
            keys[PHASE + 2] = situation[_PERIODS_BACK] + self.seasons.period * _ODD[0] & _KEY_MASK
        if self.in_panel:
            keys[ENTITY] = keys[ENTITY + 1] = entity
            keys[ENTITY + 2] = 4 * entity + (latest & 3) + (latest >> 2) * _ODD[0]
            keys[_ROUND] = position
            self.find_stream_keys(situation[_HISTORY:], keys)
        return latest

    def find_phase_keys(self, entity: int, position: int, keys: Ints) -> None:
        period = max(self.seasons.period, 1)
        phase = position % period
        keys[ROUGH_PHASE] = phase * _PHASE_BANDS // period + (period << 24)
        keys[PHASE] = phase + (period << 24)
        keys[ENTITY_PHASE] = entity * period + phase + (period << 28) & _KEY_MASK

    @inline
    def find_stream_keys(self, stream: Ints, keys: Ints) -> None:
        keys[_STREAM_ORDER_1] = _pattern(stream, 1)
        keys[_STREAM_ORDER_1 + 1] = _pattern(stream, 3)
        keys[_STREAM_ORDER_1 + 2] = _pattern(stream, 8)
        run = stream[_POSITION] - stream[_RUN_START]
        keys[_STREAM_ORDER_1 + 3] = run + stream[_LATEST] * _ODD[0]
        keys[STREAM_PHASE] = self.stream_phase_key(stream[_POSITION])

    @inline
    def stream_phase_key(self, tick: int) -> int:
        period = max(self.stream_seasons.period, 1)
        return tick % period + (period << 24)

    @inline
    def band(self, length: int) -> int:
        return self.bands[min(length, _LONGEST_BANDED)]
