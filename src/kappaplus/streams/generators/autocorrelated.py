"""Temporal dependence of a chosen strength, made by reordering any stream's rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Generator, Random, Synthetic
from kappaplus.streams.generators.rows import Rows
from kappaplus.streams.generators.specs import open_generator
from kappaplus.streams.generators.standalone import STANDALONE
from kappaplus.streams.stream import NO_LABEL, Block, Schema, Stream, default_size
from kappaplus.streams.tables import open_table

_LARGEST_WINDOW_CELLS = 1 << 25
_SMALLEST_WINDOW = 2_000
_RUNS_PER_CLASS = 20  # in a window


class Autocorrelated(Synthetic):
    """The rows of ``data``, reordered so that the labels' autocorrelation at lag k is ``rho``^k.

    Every row is used once and keeps its label, and each class keeps its order.

    Args:
        data: A generator, or any other data.
        rho: The chance that a row has the class of the one before. Otherwise its class is drawn
            afresh.
        window: Rows move only within so many, and never across a known drift. By default it is a
            few thousand rows of a generator, and up to 256 MB of other data, in which a class
            balance that changes from window to window would itself be autocorrelation.
        seed: For the order, and for a generator without its own; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> sticky = kp.Autocorrelated(kp.SEA(rows=10_000), rho=0.9)
        >>> kp.evaluate(sticky, "NaiveBayes").results[0].verdict
        'worse'
    """

    data: Any = parameter(kw_only=False)
    rho: float = parameter(kw_only=False, at_least=0, below=1)
    window: int | None = parameter(None, at_least=2)
    seed: int | None = parameter(None, at_least=0)

    @property
    def name(self) -> str:  # type: ignore[override]
        if isinstance(self.data, str | Synthetic):
            return repr(self)
        return repr(self.replace(data=self._source.name))

    @property
    def schema(self) -> Schema:  # type: ignore[override]
        return self._source.schema

    @property
    def repeatable(self) -> bool:  # type: ignore[override]
        return self._source.repeatable

    @property
    def length(self) -> int | None:  # type: ignore[override]
        return self._source.length

    @property
    def drifts(self) -> tuple[int, ...] | None:  # type: ignore[override]
        return self._source.drifts

    @property
    def drift_width(self) -> int:  # type: ignore[override]
        return self._source.drift_width

    @property
    def files(self) -> Sequence[Path]:  # type: ignore[override]
        return self._source.files

    def notes(self) -> list[str]:
        return self._source.notes()

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        size = size or default_size(len(self.schema.features))
        return Rows(self._reordered()).blocks(size, self.length)

    @cached_property
    def _source(self) -> Stream:
        seed = self._options.seed if self.seed is None else self.seed
        options = replace(self._options, seed=seed)
        kinds = STANDALONE | {Autocorrelated.__name__: Autocorrelated}
        return open_table(self.data, options) or open_generator(self.data, options, kinds)

    def _check_options(self) -> None:
        if self._source.schema.entities is not None:
            raise InputError("Autocorrelated orders a stream as a whole, and takes no --entity.")

    def _reordered(self) -> Iterator[Block]:
        source, window = self._source, self.window or self._default_window()
        if isinstance(source, Generator):
            # With the last window read in full, a longer run starts with the rows of a shorter.
            longer = replace(source._options, limit=source.length + window)
            source = source.replace().with_options(longer)
        random = self._random(abs(self._options.seed) if self.seed is None else self.seed)
        rows = Rows(source.blocks())
        for size in _window_sizes(window, source.drifts or ()):
            if (block := rows.take(size)) is None:
                return
            order = np.arange(len(block))
            labelled = np.flatnonzero(block.labels != NO_LABEL)
            order[labelled] = labelled[_sticky_order(block.labels[labelled], self.rho, random)]
            yield from _permuted(block, order)

    def _default_window(self) -> int:
        largest = _LARGEST_WINDOW_CELLS // max(8, len(self.schema.features))
        if not isinstance(self._source, Generator):
            return largest
        runs = _RUNS_PER_CLASS * len(self.schema.classes)
        return min(largest, max(_SMALLEST_WINDOW, math.ceil(runs / (1 - self.rho))))


def _window_sizes(window: int, drifts: tuple[int, ...]) -> Iterator[int]:
    """Windows that end at each drift. Between two they are equal, so that none is a stub."""
    between = (
        (end - start + part) // parts
        for start, end in pairwise((0, *drifts))
        if end > start and (parts := math.ceil((end - start) / window))
        for part in range(parts)
    )
    return chain(between, repeat(window))


def _sticky_order(labels: Ints, rho: float, random: Random) -> Ints:
    """Cut each class into runs with a mean length of 1 / (1 - rho), and shuffle the runs."""
    labels16 = labels.astype(np.int16)  # NumPy sorts these in linear time
    by_class = np.argsort(labels16, kind="stable")
    sorted_labels, counts = labels16[by_class], np.bincount(labels)
    # A class's first row always starts a run, so its others start one a little less often.
    chance = ((1 - rho) * counts - 1) / np.maximum(counts - 1, 1)
    starts_run = random.random(len(labels)) < chance.repeat(counts)
    starts_run[(counts.cumsum() - counts)[counts > 0]] = True
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=len(labels))
    shuffle = random.permutation(len(starts))
    wanted = sorted_labels[starts[shuffle]].repeat(lengths[shuffle])
    order = np.empty_like(by_class)
    order[np.argsort(wanted, kind="stable")] = by_class
    return order


def _permuted(block: Block, order: Ints) -> Iterator[Block]:
    """The rows in ``order``, a piece at a time. The times stay in place, and so stay in order."""
    size = default_size(block.x.shape[1])
    for start in range(0, len(block), size):
        yield block.reordered(order[start : start + size], start)
