"""What all generators share: a seed, a length, and rows that do not depend on the block size."""

import zlib
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.recipes.parameters import Recipe, parameter
from kappaplus.streams.exportable import ExportableStream
from kappaplus.streams.generators.rows import Rows
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.stream import Block, Feature, Schema, default_size

DEFAULT_ROWS = 100_000
_CHUNK_CELLS = 1 << 15  # fits the processor's cache; another size would give other rows
_UNOPENED = ReadOptions()

Random = np.random.Generator


class Synthetic(Recipe, ExportableStream):
    """A stream that its spec describes in full, but for the options that it is read with."""

    _options = _UNOPENED

    def with_options(self, options: ReadOptions) -> Self:
        """A copy that follows ``options``. Bad ones are refused now."""
        stream = self.replace()
        stream._options = options
        stream._check_options()
        return stream

    @property
    def opened(self) -> bool:
        return self._options is not _UNOPENED

    @property
    def name(self) -> str:  # type: ignore[override]
        return repr(self)

    @abstractmethod
    def _check_options(self) -> None: ...

    def _random(self, *seeds: int) -> Random:
        # The class's name keeps these draws apart from those of a learner with the same seed.
        return np.random.default_rng([zlib.crc32(type(self).__name__.encode()), *seeds])


class Generator(Synthetic):
    """An endless source, of which ``rows`` are read."""

    rows: int | None = parameter(None, at_least=1)
    seed: int | None = parameter(None, at_least=0)

    @abstractmethod
    def _features(self) -> list[Feature]: ...

    def _classes(self) -> list[Hashable]:
        return [0, 1]

    @abstractmethod
    def _chunks(self, random: Random) -> Iterator[Block]:
        """Rows without end. The chunks' sizes may depend on the parameters alone."""

    def _chunk_size(self) -> int:
        return max(1, _CHUNK_CELLS // max(8, len(self._features())))

    @cached_property
    def schema(self) -> Schema:  # type: ignore[override]
        features = [f for f in self._features() if f.name not in self._options.drop]
        return Schema(features, classes=self._classes(), classes_declared=True)

    @property
    def length(self) -> int:  # type: ignore[override]
        given = [rows for rows in (self.rows, self._options.limit) if rows is not None]
        return min(given, default=DEFAULT_ROWS)

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        features = self._features()
        kept = [i for i, feature in enumerate(features) if feature.name not in self._options.drop]
        rows = self._rows(self._options.seed)
        for block in rows.blocks(size or default_size(len(features)), self.length):
            yield replace(block, x=block.x.take(kept, axis=1)) if self._options.drop else block

    def _rows(self, *fallback_seeds: int) -> Rows:
        seeds = fallback_seeds if self.seed is None else (self.seed,)
        return Rows(self._chunks(self._random(*seeds)))

    def _check_options(self) -> None:
        options, kind = self._options, type(self).__name__
        features = {str(feature.name): feature for feature in self._features()}
        for column in options.drop:
            if column not in features:
                hint = did_you_mean(column, features)
                raise InputError(f"{kind} has no column {column!r} to drop.{hint}")
        if options.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {options.seed}.")
        for_tables = {
            "target": options.target not in (None, self.schema.target),
            "nominal": options.nominal,
            "keep": options.keep,
            "entity": options.entity,
            "time": options.time,
            "label-time": options.label_time,
            "weight": options.weight,
            "labels": options.labels is not None,
            "assume": options.assume is not None,
            "prediction": options.predictions,
            "probabilities": options.probabilities,
        }
        for option, given in for_tables.items():
            if given:
                raise InputError(f"--{option} is for tables, and {kind} is a generator.")


class Concept(Generator):
    """A generator whose rows are independent, and whose rule never changes at a known row."""

    @property
    def drifts(self) -> tuple[int, ...] | None:  # type: ignore[override]
        return None if self._moves() else ()

    def _moves(self) -> bool:
        """Whether the rule changes a little at every row."""
        return False


def numeric(count: int) -> list[Feature]:
    return [Feature(f"x{number}") for number in range(1, count + 1)]


def nominal(name: str, values: Iterable[Hashable]) -> Feature:
    return Feature(name, list(values))


def noisy(is_one: np.ndarray, noise: float, random: Random) -> Ints:
    """Labels 0 and 1, each flipped with chance ``noise``."""
    return (is_one ^ (random.random(len(is_one)) < noise)).astype(np.int64)
