"""What every source becomes: a schema and an iterator of blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.recipes.spans import Span
from kappaplus.streams.clock import Clock

NO_LABEL = -1
BLOCK_CELLS = 1 << 19
_TIMES = ("times", "label_times", "time_remainders", "label_time_remainders")


@dataclass
class Feature:
    """An input column. A nominal one has ``values``, and blocks hold indices into that list."""

    name: Hashable
    values: list[Hashable] | None = None
    restore: Callable[[float], object] = float  # turns a number back into the user's int or date
    declared: bool = False  # whether the source declares its values to be categories

    @property
    def nominal(self) -> bool:
        return self.values is not None


@dataclass
class Schema:
    """Names for the codes in blocks, as the user spelt them.

    The lists only ever grow, in place, and cover every block yielded so far.
    """

    features: list[Feature]
    target: str = "label"
    classes: list[Hashable] = field(default_factory=list)
    classes_declared: bool = False  # otherwise they are in order of first appearance
    entities: list[Hashable] | None = None
    identifiers: list[Hashable] = field(default_factory=list)  # names for Block.identifiers
    roles: dict[str, str] = field(default_factory=dict)  # the entity, time and label_time columns

    # These have plain defaults, on which a schema that was pickled without them falls back.
    clock: Clock = Clock()  # noqa: RUF009
    logged: tuple[str, ...] = ()  # names for the columns of Block.predictions
    probabilistic: tuple[int, ...] = ()  # which of those Block.probabilities holds, in its order
    texts: Sequence[Hashable] = ()  # names for the columns of Block.texts
    warm_up: Span | int = 0  # set by the schedule, for a learner that is first fitted after it

    def records(self, x: FloatMatrix) -> list[dict[Hashable, object]]:
        """Rows of a block as dicts of the user's own keys and values, without the missing ones."""
        features = self.features[: x.shape[1]]
        blank: dict[Hashable, object] = dict.fromkeys(feature.name for feature in features)
        records = [blank.copy() for _ in range(len(x))]  # which spares each dict its growing
        for feature, column in zip(features, x.T, strict=False):
            name, holders, missing = feature.name, records, np.isnan(column)
            if missing.any():
                for record in compress(records, missing.tolist()):
                    del record[name]
                holders, column = list(compress(records, (~missing).tolist())), column[~missing]
            values = column.tolist()
            if feature.values is not None:
                values = [feature.values[int(code)] for code in values]
            elif feature.restore is not float:
                values = map(feature.restore, values)
            for record, value in zip(holders, values, strict=True):
                record[name] = value
        return records


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a stream. An optional array is in all of its blocks or in none."""

    x: FloatMatrix  # finite, or NaN where missing
    labels: Ints  # indices into Schema.classes, or NO_LABEL
    weights: Floats | None = None
    entities: Ints | None = None  # indices into Schema.entities
    times: Floats | None = None  # never decreasing; Schema.clock says what they mean
    label_times: Floats | None = None  # NaN where the label has not arrived
    predictions: IntMatrix | None = None  # a log's prediction columns, coded like labels
    identifiers: IntMatrix | None = None  # codes of columns that might name entities, or -1
    texts: NDArray[np.object_] | None = None  # columns of text as it was written, or None

    # By row, then by model of Schema.probabilistic, then by class; all NaN where a model gave none.
    # The classes are the first of Schema.classes, and include every label. Block.predictions holds
    # the likeliest.
    probabilities: FloatCube | None = None

    # What a float is too short to hold of a time: a date's nanoseconds past the microsecond, or
    # the last digits of a whole number. Equal times are told apart by these.
    time_remainders: Ints | None = None
    label_time_remainders: Ints | None = None

    # Where rows that share a time were given an order: how much later each stood in the input.
    moves: Ints | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Ints) -> "Block":
        return Block(**{name: a[rows] for name, a in vars(self).items() if a is not None})

    def reordered(self, order: Ints, start: int = 0) -> "Block":
        """The rows in ``order``, under the times of the rows from ``start``, which stay sorted."""
        places = self[start : start + len(order)]
        times = {name: getattr(places, name) for name in _TIMES}
        return replace(self[order], moves=None, **times)

    def split(self, size: int | None = None) -> Iterator["Block"]:
        """Views of at most ``size`` rows; by default, a few megabytes."""
        size = size or default_size(self.x.shape[1])
        return (self[start : start + size] for start in range(0, len(self), size))


def default_size(width: int) -> int:
    """How many rows of ``width`` features make a block of a few megabytes."""
    return max(1, BLOCK_CELLS // max(8, width))


class Stream(ABC):
    """Rows in order, read a block at a time."""

    name: str
    schema: Schema
    files: Sequence[Path] = ()  # all that it reads, which no output may replace
    length: int | None = None  # if known before reading
    repeatable: bool = True  # false for pipes and iterators, which can be read once
    drifts: tuple[int, ...] | None = None  # rows at which the concept changes, if known
    drift_width: int = 0  # the rows over which a gradual drift is spread

    @abstractmethod
    def blocks(self, size: int | None = None) -> Iterator[Block]:
        """The rows from the start, at most ``size`` a block; by default, a few megabytes."""

    def notes(self) -> list[str]:
        """What was inferred or set aside in the rows read so far, in a line or two."""
        return []
