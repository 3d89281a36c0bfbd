"""The parts from which streams with known traits are made."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.stream import Block, Feature, Schema

RULE, ENTITY, CYCLE, PERIOD = "label_rule", "entity_column", "label_cycle", "label_period"
RUNS, SHARES = "temporal_dependence", "entity_shares"
PRIOR, CONCEPT, SPLIT = "prior_drift", "concept_drift", "split_inflation"
KINDS = (RULE, ENTITY, CYCLE, PERIOD, RUNS, SHARES, PRIOR, CONCEPT, SPLIT)


class Planted(NamedTuple):
    stream: MemoryStream
    period: int | None = None
    changes: tuple[int, ...] = ()  # the rows of abrupt drifts


class Family(NamedTuple):
    make: Callable[[Generator], Planted]
    has: tuple[str, ...]  # the findings that must be made
    may: tuple[str, ...]  # those that are true of some of its streams only, and go unscored


def planted(labels, x, entities=None, identifiers=None, **truth) -> Planted:
    labels, x = np.asarray(labels, np.int64), np.asarray(x, float).reshape(len(labels), -1)
    schema = Schema([Feature(f"x{i}") for i in range(x.shape[1])])
    schema.classes = list(range(labels.max() + 1))
    if entities is not None:
        schema.entities = list(range(entities.max() + 1))
    if identifiers is not None:  # it is the first input too, as a column of whole numbers would be
        schema.identifiers = ["x0"]
        identifiers = np.unique(identifiers, return_inverse=True)[1][:, None]
    block = Block(x, labels, entities=entities, identifiers=identifiers)
    return Planted(MemoryStream(schema, block), **truth)


def length(rng: Generator) -> int:
    return int(rng.integers(8_000, 25_000))


def noise(rng: Generator, rows: int, memory: float = 0.0, columns: int | None = None):
    """Standard normal columns, each with the autocorrelation ``memory``."""
    shocks = rng.normal(size=(rows + 500, columns or rng.integers(2, 8)))
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks, axis=0)[500:]


def sticky(rng: Generator, rows: int, switch: float | None = None):
    return np.cumsum(rng.random(rows) < (switch or rng.uniform(0.015, 0.15))) % 2


def flipped(rng: Generator, labels, share: float):
    return labels ^ (rng.random(len(labels)) < share)


def tied(rng: Generator, labels, memory: float = 0.0, sign=1):
    """Inputs whose means depend on the label."""
    x = noise(rng, len(labels), memory)
    return x + (sign * (labels - 0.5))[:, None] * rng.uniform(0.5, 1.0, x.shape[1])


def segments(rng: Generator, rows: int, most: int = 4):
    """Each row's segment, and the rows at which a new one starts."""
    count = rng.integers(1, most + 1)
    starts = (np.arange(1, count + 1) + rng.uniform(-0.25, 0.25, count)) / (count + 1) * rows
    return np.searchsorted(starts, np.arange(rows)), tuple(starts.astype(int).tolist())


def wave(rng: Generator, rows: int, period: float):
    return np.sin(2 * np.pi * (np.arange(rows) / period + rng.random()))


def panel(rng: Generator):
    days, shops = int(rng.integers(150, 400)), int(rng.integers(15, 60))
    return np.repeat(np.arange(days), shops), np.tile(np.arange(shops), days)
