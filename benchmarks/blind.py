"""BlindEnsemble beside an oracle that knows each stream's pattern from the first row."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.processes import print_header, print_row
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import LabelTransition, MajorityClass, NoChange
from kappaplus.learners.batch import ARRIVAL, Batch
from kappaplus.learners.blind.ensemble import BlindEnsemble
from kappaplus.learners.seasonal import SeasonalNaive
from kappaplus.streams.stream import Schema

Random = np.random.Generator


class Labels(NamedTuple):
    labels: np.ndarray
    truth: np.ndarray  # the oracle's probabilities, by row and class
    entities: np.ndarray | None = None
    burst: int = 1  # rows that arrive before any of their labels
    delay: int = 0  # in bursts


def binary(chance: np.ndarray) -> np.ndarray:
    return np.c_[1 - chance, chance]


def drawn(random: Random, truth: np.ndarray, **layout) -> Labels:
    labels = (random.random((len(truth), 1)) > truth.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return Labels(labels, truth, **layout)


def logistic(score: np.ndarray) -> np.ndarray:
    return binary(1 / (1 + np.exp(-score)))


def independent(random: Random, rows: int, share: float = 0.3) -> Labels:
    return drawn(random, binary(np.full(rows, share)))


def markov(random: Random, rows: int, order: int, classes: int = 2) -> Labels:
    table = random.dirichlet(np.full(classes, 1.5 / classes), classes**order)
    edges, draws = table.cumsum(axis=1)[:, :-1].tolist(), random.random(rows).tolist()
    labels, states, state = [], [], 0
    for draw in draws:
        states.append(state)
        labels.append(sum(draw > edge for edge in edges[state]))
        state = (state * classes + labels[-1]) % len(table)
    return Labels(np.array(labels), table[states])


def sticky(random: Random, rows: int, classes: int = 2, delay: int = 0) -> Labels:
    redrawn = 0.05
    labels = random.integers(classes, size=rows + 1)[np.cumsum(random.random(rows) < redrawn)]
    kept = (1 - redrawn) ** (delay + 1)
    truth = kept * np.eye(classes)[np.roll(labels, delay + 1)] + (1 - kept) / classes
    return Labels(labels, truth, delay=delay)


def counted_runs(random: Random, rows: int, length: int, classes: int = 2) -> Labels:
    """Runs of ``length``, or one more at a fifth of them, and then any other class."""
    lengths = length + (random.random(rows // length + 1) < 0.2)
    labels = np.repeat(random.integers(1, classes, len(lengths)).cumsum() % classes, lengths)[:rows]
    age = np.roll(np.concatenate([np.arange(1, each + 1) for each in lengths])[:rows], 1)
    ends = np.select([age == length, age > length], [0.8, 1.0])[:, None]
    same = np.eye(classes)[np.roll(labels, 1)]
    return Labels(labels, same * (1 - ends) + (1 - same) * ends / (classes - 1))


def season(random: Random, rows: int, period: int, spread: float = 1.5, delay: int = 0) -> Labels:
    return drawn(random, logistic(np.resize(random.normal(0, spread, period), rows)), delay=delay)


def days_and_weeks(random: Random, rows: int) -> Labels:
    days, weeks = (np.resize(random.normal(0, *each), rows) for each in [(1.5, 24), (0.7, 168)])
    return drawn(random, logistic(days + weeks))


def wave(random: Random, rows: int, period: int) -> Labels:
    return drawn(random, logistic(0.6 * np.sin(2 * np.pi * np.arange(rows) / period)))


def moving_prior(random: Random, rows: int, classes: int = 4, every: int = 2000) -> Labels:
    """The oracle knows when the prior moves, but must count to learn where to."""
    priors = random.dirichlet(np.ones(classes), rows // every)
    labels = drawn(random, np.repeat(priors, every, axis=0)).labels
    hot = np.eye(classes)[labels].reshape(-1, every, classes)
    counts = (hot.cumsum(axis=1) - hot + 1).reshape(-1, classes)
    return Labels(labels, counts / counts.sum(axis=1, keepdims=True))


def base_rates(random: Random, rows: int, entities: int) -> Labels:
    """The oracle knows how rates are spread, but must count to learn each entity's."""
    who = random.integers(entities, size=rows)
    labels = (random.random(rows) < random.beta(1, 1.5, entities)[who]) * 1
    ones, seen, chance = [1.0] * entities, [2.5] * entities, []
    for entity, label in zip(who.tolist(), labels.tolist(), strict=True):
        chance.append(ones[entity] / seen[entity])
        ones[entity] += label
        seen[entity] += 1
    return Labels(labels, binary(np.array(chance)), who)


def own_seasons(random: Random, rows: int, entities: int = 20, period: int = 7) -> Labels:
    day, who = np.divmod(np.arange(rows), entities)
    scores = random.normal(0, 1.5, (entities, period))[who, day % period]
    return drawn(random, logistic(scores), entities=who, burst=entities)


def shared_season(random: Random, rows: int, entities: int = 500, period: int = 24) -> Labels:
    scores = np.resize(random.normal(0, 1, period), rows)
    return drawn(random, logistic(scores), entities=random.integers(entities, size=rows))


def shared_shock(random: Random, rows: int, switch: float, entities: int = 40) -> Labels:
    """Each day's labels follow one hidden coin, with 10% noise. The oracle sees yesterday's."""
    coin = np.repeat(np.cumsum(random.random(rows // entities) < switch) % 2, entities)
    chance = 0.1 + 0.8 * np.abs(np.roll(coin, entities) - switch)
    labels = coin ^ (random.random(rows) < 0.1)
    return Labels(labels, binary(chance), np.arange(rows) % entities, entities)


def mixture(random: Random, rows: int, entities: int = 50) -> Labels:
    """A base rate, a weekly season and the entity's latest label."""
    scores = random.normal(0, 1, entities) + np.resize(
        random.normal(0, 1, 7), (rows // entities, 1)
    )
    labels = np.zeros(scores.shape, int)
    for day in range(len(scores)):
        scores[day] += 2 * labels[day - 1] - 1
        labels[day] = random.random(entities) < 1 / (1 + np.exp(-scores[day]))
    return Labels(labels.ravel(), logistic(scores.ravel()), np.arange(rows) % entities, entities)


FAMILIES: dict[str, Callable[[Random, int], Labels]] = {
    "Independent": independent,
    "Independent, 2% positive": partial(independent, share=0.02),
    "Sticky": sticky,
    "Sticky, 10 rows late": partial(sticky, delay=10),
    "Sticky, 40 classes": partial(sticky, classes=40),
    "Markov, order 3": partial(markov, order=3),
    "Markov, order 5": partial(markov, order=5),
    "Markov, order 8": partial(markov, order=8),
    "Markov, order 10": partial(markov, order=10),
    "Markov, order 3, 5 classes": partial(markov, order=3, classes=5),
    "Runs of 6 or 7": partial(counted_runs, length=6),
    "Runs of 200 or 201": partial(counted_runs, length=200),
    "Runs of 30 or 31, 10 classes": partial(counted_runs, length=30, classes=10),
    "Season of 24": partial(season, period=24),
    "Season of 24, faint": partial(season, period=24, spread=0.25),
    "Season of 336": partial(season, period=336),
    "Season of 48, 100 rows late": partial(season, period=48, delay=100),
    "Seasons of 24 and 168": days_and_weeks,
    "Wave of 500": partial(wave, period=500),
    "Moving prior": moving_prior,
    "Moving prior, every 200 rows": partial(moving_prior, classes=2, every=200),
    "Base rates, 200 entities": partial(base_rates, entities=200),
    "Base rates, 5,000 entities": partial(base_rates, entities=5000),
    "Each entity's own season": own_seasons,
    "A season that entities share": shared_season,
    "Shared shock, new each day": partial(shared_shock, switch=0.5),
    "Shared shock, lasting": partial(shared_shock, switch=0.1),
    "Mixture": mixture,
}


def batch_of(stream: Labels) -> Batch:
    rows, classes = stream.truth.shape
    schema = Schema([], classes=[str(code) for code in range(classes)], classes_declared=True)
    row = np.arange(rows)
    entities = np.zeros(rows, int) if stream.entities is None else stream.entities
    bursts = row // stream.burst
    events = np.argsort(np.r_[bursts, bursts + stream.delay + 0.5], kind="stable")
    labels = np.r_[np.full(rows, ARRIVAL), stream.labels][events]
    tickets = row % (stream.burst * (stream.delay + 1))
    return Batch(
        schema, rows, np.zeros((rows, 0)), np.ones(rows), entities, tickets, events % rows, labels
    )


def forecast(learner: Learner, stream: Labels) -> np.ndarray:
    """A class that is not yet revealed gets a share that shrinks with every label."""
    batch = batch_of(stream)
    shares = learner.run_with_probabilities(batch)[1]
    revealed = np.cumsum(batch.labels != ARRIVAL)[batch.labels == ARRIVAL]
    shares = np.where(shares > 0, shares, 1 / (1 + revealed[:, None]))
    return shares / shares.sum(axis=1, keepdims=True)


def scores(shares: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Accuracy in percent, and log loss."""
    given = np.maximum(shares[np.arange(len(labels)), labels], 1e-6)
    return 100 * np.mean(shares.argmax(axis=1) == labels), -np.log(given).mean()


def calibration_error(shares: np.ndarray, labels: np.ndarray) -> float:
    """Of the likeliest class, in ten bins."""
    top = shares.max(axis=1)
    gaps = np.bincount((top * 9.999).astype(int), top - (shares.argmax(axis=1) == labels))
    return np.abs(gaps).sum() / len(labels)


def quality(rows: int, seed: int) -> None:
    print_header("Labels", "Accuracy", "Oracle", "Log loss", "Oracle", "Calibration error")
    for name, family in FAMILIES.items():
        stream = family(np.random.default_rng(seed), rows)
        shares = forecast(BlindEnsemble(), stream)
        ours, best = scores(shares, stream.labels), scores(stream.truth, stream.labels)
        figures = f"{ours[0]:.2f}", f"{best[0]:.2f}", f"{ours[1]:.4f}", f"{best[1]:.4f}"
        print_row(name, *figures, f"{calibration_error(shares, stream.labels):.3f}")


def speed(seed: int) -> None:
    kinds = NoChange, MajorityClass, LabelTransition, SeasonalNaive, BlindEnsemble
    print_header("ns a row", *(kind.__name__ for kind in kinds), "All")
    for name in "Independent", "Sticky", "Season of 24", "Base rates, 5,000 entities":
        batch, times = batch_of(FAMILIES[name](np.random.default_rng(seed), 2_000_000)), []
        for kind in kinds:
            learner = kind()
            learner.prepare(batch.schema)
            start = time.process_time()
            learner.run(batch)
            times.append(1e9 * (time.process_time() - start) / batch.arrivals)
        print_row(name, *(f"{each:.0f}" for each in [*times, sum(times)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", default="quality", choices=["quality", "speed"])
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=2024)
    options = parser.parse_args()
    if options.table == "speed":
        speed(options.seed)
    else:
        quality(options.rows, options.seed)


if __name__ == "__main__":
    main()
