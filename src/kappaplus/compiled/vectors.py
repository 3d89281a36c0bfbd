"""Short loops over whole arrays. NumPy's own forms allocate, and are slow to compile."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import inline, kernel
from kappaplus.compiled.lanes import (
    LANES,
    counting_from,
    first,
    largest,
    load,
    maximum,
    repeat,
    store,
    total,
    where,
)


@kernel
@inline
def fill(values: Floats, value: float) -> None:
    """For an array whose length is a multiple of `LANES`, like the others here."""
    for start in range(0, len(values), LANES):
        store(values, start, repeat(value))


@kernel
@inline
def sum_of(values: Floats) -> float:
    sums = load(values, 0)
    for start in range(LANES, len(values), LANES):
        sums = sums + load(values, start)
    return total(sums)


@kernel
@inline
def largest_of(values: Floats) -> float:
    tops = load(values, 0)
    for start in range(LANES, len(values), LANES):
        tops = maximum(tops, load(values, start))
    return largest(tops)


@kernel
@inline
def argmax(values: Floats) -> int:
    """The first index of the largest value."""
    top = largest_of(values)
    for start in range(0, len(values), LANES):
        lane = first(load(values, start) == top)
        if lane < LANES:
            return start + lane
    return 0


@kernel
@inline
def add_at(values: Floats, index: int, amount: float) -> None:
    """``values[index] += amount``, for an array that is soon loaded as lanes."""
    start = index - index % LANES
    store(values, start, load(values, start) + where(counting_from(start) == index, amount, 0))


@kernel
@inline
def one_hot(values: Floats, index: int) -> Floats:
    for start in range(0, len(values), LANES):
        store(values, start, where(counting_from(start) == index, 1, 0))
    return values


@kernel
@inline
def add_shares(tally: Floats, votes: Floats, weight: float) -> None:
    """Soft voting: add ``votes``, scaled to sum to ``weight``. Votes that are all 0 abstain."""
    whole = sum_of(votes)
    if whole > 0:
        for start in range(0, len(tally), LANES):
            store(tally, start, load(tally, start) + load(votes, start) / whole * weight)
