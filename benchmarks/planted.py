"""Families of made-up streams whose traits are known. Each draws its own shape from ``rng``."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.planting import (
    CONCEPT,
    CYCLE,
    ENTITY,
    PERIOD,
    PRIOR,
    RULE,
    RUNS,
    SHARES,
    SPLIT,
    Family,
    Planted,
    flipped,
    length,
    noise,
    panel,
    planted,
    segments,
    sticky,
    tied,
    wave,
)

FAMILIES: dict[str, Family] = {}


def family(*has: str, may: tuple[str, ...] = ()) -> Callable:
    def register(make: Callable[[Generator], Planted]) -> Callable:
        FAMILIES[make.__name__] = Family(make, has, may)
        return make

    return register


# Streams whose order means nothing.


@family()
def independent(rng):
    labels = rng.choice(4, int(rng.integers(300, 20_000)), p=rng.dirichlet([2] * 4))
    return planted(labels, noise(rng, len(labels)) + 0.5 * labels[:, None])


@family()
def good_input(rng):
    labels = rng.integers(2, size=rng.integers(1_000, 10_000))
    return planted(labels, rng.uniform(2, 4) * labels + rng.normal(size=len(labels)))


@family()
def rare_events(rng):
    x = noise(rng, length(rng))
    return planted(2 * x[:, 0] + rng.logistic(size=len(x)) > rng.uniform(5, 7), np.exp(x))


@family()
def many_inputs(rng):
    x = noise(rng, 1_500, columns=200)
    return planted(x[:, :5].sum(axis=1) + rng.normal(size=len(x)) > 0, x)


@family()
def telling_category(rng):
    codes = rng.integers(rng.integers(3, 200), size=length(rng))
    return planted(flipped(rng, codes % 2, 0.15), codes, identifiers=codes)


# Runs and seasons, and no drift.


@family(RUNS)
def markov_runs(rng):
    labels = sticky(rng, length(rng))
    return planted(labels, tied(rng, labels))


@family(RUNS, may=(SPLIT,))
def very_long_runs(rng):
    labels = sticky(rng, length(rng), rng.uniform(0.001, 0.01))
    return planted(labels, tied(rng, labels))


@family(RUNS, may=(SPLIT,))
def log_normal_runs(rng):
    lengths = np.ceil(rng.lognormal(rng.uniform(1.5, 3), rng.uniform(0.5, 1.3), 10_000))
    labels = np.repeat(np.arange(10_000) % 2, lengths.astype(int))[: length(rng)]
    return planted(labels, tied(rng, labels))


@family(RUNS, may=(SPLIT,))
def rare_bursts(rng):
    lengths = rng.geometric(np.resize([1 / 800, 1 / 20], 400))
    labels = np.repeat(np.arange(400) % 2, lengths)[:20_000]
    return planted(labels, tied(rng, labels))


@family(RUNS, may=(SPLIT,))
def runs_and_slow_inputs(rng):
    labels = sticky(rng, length(rng))
    return planted(labels, tied(rng, labels, rng.uniform(0.8, 0.98)))


@family(RUNS, may=(SPLIT,))
def runs_from_slow_inputs(rng):
    x = noise(rng, length(rng), rng.uniform(0.8, 0.98))
    return planted(x[:, 0] + x[:, 1] ** 2 / 2 + rng.normal(0, 0.5, len(x)) > 0.5, x)


@family(RUNS, may=(SPLIT,))
def short_and_slow(rng):
    x = noise(rng, int(rng.integers(600, 4_000)), rng.uniform(0.8, 0.97))
    return planted(x[:, 0] + rng.normal(0, 0.5, len(x)) > 0, x)


@family(RUNS, PERIOD)
def cycle_under_slow_noise(rng):
    rows, period = 20_000, int(rng.choice([12, 24, 48]))
    level = noise(rng, rows, 0.97, 1)[:, 0] + 0.55 * wave(rng, rows, period)
    return planted(level + rng.normal(0, 0.3, rows) > 0, noise(rng, rows), period=period)


@family(PERIOD, may=(RUNS, SPLIT))
def seasonal_inputs(rng):
    rows, period = length(rng), int(rng.choice([7, 24, 52, 96, 168]))
    x = noise(rng, rows, 0.5) + 1.5 * wave(rng, rows, period)[:, None]
    return planted(x[:, 0] + x[:, 1] + rng.logistic(size=rows) > 0, x, period=period)


@family(PERIOD, may=(RUNS, CYCLE))
def repeating_pattern(rng):
    period = int(rng.integers(5, 300))
    pattern = rng.permutation(np.arange(period) < period // 2)
    period = next(p for p in range(1, period + 1) if (np.roll(pattern, p) == pattern).all())
    labels = flipped(rng, np.resize(pattern, length(rng)), 0.2)
    return planted(labels, tied(rng, labels), period=period)


@family(CYCLE, may=(RUNS, PERIOD))
def classes_in_turn(rng):
    classes, rows = rng.integers(3, 8), length(rng)
    labels = np.cumsum(np.where(rng.random(rows) < 0.8, 1, rng.integers(classes, size=rows)))
    return planted(labels % classes, noise(rng, rows))


# Drift, and what only looks like it.


@family(PRIOR, may=(SPLIT,))
def moving_prior(rng):
    classes, rows = rng.integers(2, 6), rng.integers(500, 4_000)
    shares = rng.dirichlet(np.ones(classes), 20_000 // rows)
    labels = np.concatenate([rng.choice(classes, rows, p=each) for each in shares])
    return planted(labels, noise(rng, len(labels)) + 0.7 * labels[:, None])


@family(PRIOR, may=(SPLIT,))
def gliding_prior(rng):
    rows = length(rng)
    labels = rng.random(rows) < np.linspace(rng.uniform(0.02, 0.3), rng.uniform(0.5, 0.9), rows)
    return planted(labels, tied(rng, labels, 0.5))


@family(PRIOR, RUNS, may=(SPLIT,))
def moving_prior_with_runs(rng):
    segment, changes = segments(rng, rows := length(rng), 6)
    drawn = rng.random(rows) < np.where(segment % 2, 0.75, 0.25)
    fresh = rng.random(rows) < rng.uniform(0.05, 0.5)
    labels = drawn[np.maximum.accumulate(fresh * np.arange(rows))]
    return planted(labels, tied(rng, labels), changes=changes)


@family(may=(PRIOR, SPLIT, RUNS))
def moving_inputs(rng):
    segment, _ = segments(rng, rows := length(rng))
    x = noise(rng, rows)
    x += rng.normal(0, 0.8, (5, x.shape[1]))[segment]
    boundary = [x[:, 1], np.sin(2 * x[:, 1]), np.abs(x[:, 1]) - 1][rng.integers(3)]
    return planted(x[:, 0] + rng.normal(0, 0.4, rows) > boundary, x)


@family(CONCEPT, may=(SPLIT,))
def reversals(rng):
    segment, changes = segments(rng, rows := length(rng))
    labels = rng.integers(2, size=rows)
    return planted(labels, tied(rng, labels, sign=(-1) ** segment), changes=changes)


@family(CONCEPT, may=(SPLIT,))
def frequent_reversals(rng):
    labels = rng.integers(2, size=length(rng))
    segment = np.arange(len(labels)) // rng.integers(400, 1_500)
    return planted(labels, tied(rng, labels, sign=(-1) ** segment))


@family(CONCEPT, RUNS, may=(SPLIT,))
def reversals_with_runs(rng):
    segment, changes = segments(rng, rows := length(rng))
    labels = sticky(rng, rows)
    x = tied(rng, labels, rng.choice([0, 0.5, 0.9]), (-1) ** segment)
    return planted(labels, x, changes=changes)


@family(CONCEPT, RUNS, may=(SPLIT,))
def another_slow_input_decides(rng):
    segment, changes = segments(rng, rows := length(rng))
    x = noise(rng, rows, rng.uniform(0.8, 0.95))
    labels = x[np.arange(rows), segment % 2] + rng.normal(0, 0.5, rows) > 0
    return planted(labels, x, changes=changes)


@family(CONCEPT, may=(PRIOR, SPLIT))
def shifting_threshold(rng):
    segment, changes = segments(rng, rows := length(rng), 3)
    x = rng.uniform(0, 10, (rows, 3))
    labels = x[:, 0] + x[:, 1] > np.array([8, 9.5, 7, 9])[segment]
    return planted(flipped(rng, labels, 0.1), x, changes=changes)


@family(CONCEPT, may=(SPLIT,))
def turning_plane(rng):
    x = noise(rng, rows := length(rng), columns=10)
    angle = np.linspace(0, rng.uniform(0.7, 3), rows)
    level = x[:, :5].sum(axis=1) * np.cos(angle) + x[:, 5:].sum(axis=1) * np.sin(angle)
    return planted(flipped(rng, level > 0, 0.05), x)


@family(CONCEPT, may=(SPLIT,))
def reversed_xor(rng):
    segment, changes = segments(rng, rows := length(rng))
    x = noise(rng, rows)
    labels = (x[:, 0] > 0) ^ (x[:, 1] > 0) ^ (segment % 2 == 1)
    return planted(flipped(rng, labels, 0.1), x, changes=changes)


@family(RUNS, SPLIT)
def sessions(rng):
    """Each session, such as a patient's visit, has its own label and its own place."""
    session = np.cumsum(rng.random(length(rng)) < rng.uniform(0.01, 0.05))
    places = rng.normal(size=(session[-1] + 1, 6))
    x = places[session] + rng.normal(0, 0.3, (len(session), 6))
    return planted(rng.integers(2, size=len(places))[session], x)


# Entities.


@family()
def shared_coin(rng):
    day, shop = panel(rng)
    labels = flipped(rng, rng.integers(2, size=day[-1] + 1)[day], rng.uniform(0.02, 0.3))
    order = np.argsort(shop, kind="stable") if rng.random() < 0.3 else np.arange(len(day))
    return planted(labels[order], noise(rng, len(day)), shop[order])


@family()
def regional_coins(rng):
    day, shop = panel(rng)
    labels = flipped(rng, rng.integers(2, size=(day[-1] + 1, 4))[day, shop % 4], 0.1)
    kept = rng.random(len(day)) < 0.95
    return planted(labels[kept], noise(rng, kept.sum()), shop[kept])


@family(RUNS, may=(SPLIT,))
def shared_runs(rng):
    day, shop = panel(rng)
    labels = flipped(rng, sticky(rng, day[-1] + 1, rng.uniform(0.15, 0.25))[day], 0.1)
    return planted(labels, tied(rng, labels), shop)


@family(PERIOD, may=(RUNS,))
def shared_week(rng):
    day, shop = panel(rng)
    labels = rng.random(len(day)) < np.where(day % 7 < 5, 0.25, 0.75)
    return planted(labels, tied(rng, labels), shop, period=7)


@family(SHARES)
def own_base_rates(rng):
    who = rng.integers(count := rng.integers(20, 500), size=length(rng))
    labels = rng.random(len(who)) < rng.beta(1, 1, count)[who]
    return planted(labels, tied(rng, labels), who)


def own_runs(rng):
    who = rng.integers(count := rng.integers(5, 300), size=length(rng))
    labels = np.empty(len(who), np.int64)
    labels[np.argsort(who, kind="stable")] = sticky(rng, len(who), rng.uniform(0.02, 0.1))
    return labels ^ rng.integers(2, size=count)[who], who


@family(RUNS)
def named_entities(rng):
    labels, who = own_runs(rng)
    return planted(labels, tied(rng, labels), who)


@family(ENTITY, may=(RUNS, SPLIT))
def unnamed_entities(rng):
    labels, who = own_runs(rng)
    return planted(labels, np.column_stack([who, tied(rng, labels)]), identifiers=who)


# Rules.


@family(RULE, RUNS, may=(SPLIT,))
def tariff(rng):
    """A price that moves among 12 steps, which are set anew every 400 rows."""
    rows, window = 6_000, rng.integers(10, 100)
    step = np.clip((noise(rng, rows, 0.85, 1)[:, 0] + 2.4) * 2.5, 0, 11).astype(int)
    price = np.sort(rng.integers(1_000, 4_000, (16, 12)))[np.arange(rows) // 400, step]
    above = price * window > lfilter([0.0] + [1.0] * window, 1, price)
    return planted(above, price, identifiers=price)


@family(RULE)
def threshold(rng):
    x = noise(rng, length(rng))
    return planted(flipped(rng, x[:, 1] > rng.uniform(-0.7, 0.7), rng.choice([0, 0.02])), x)


@family(RULE)
def any_flag(rng):
    flags = rng.random((length(rng), 10)) < rng.uniform(0.005, 0.1, 10)
    x = np.hstack([flags, noise(rng, len(flags))])
    return planted(flags[:, : rng.integers(2, 6)].any(axis=1), x)
