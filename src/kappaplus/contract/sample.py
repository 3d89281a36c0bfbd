"""A short stream with everything awkward in it, and ways to play it to a learner."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.contract import checklist
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, ARRIVAL, Batch
from kappaplus.learners.core.engine import Engine
from kappaplus.recipes.spans import Span
from kappaplus.streams.stream import NO_LABEL, Block, Feature, Schema

CLASSES = 11  # more than fit in one vector of lanes
_NAMES = ("signal", "hint", "gaps", "constant", "extreme", "fresh", "late", "late_hint")
_NOMINAL = (1, 5, 7)
_EARLY = 6  # how many features there are from the start
_EXTREMES = (1e308, -1e308, 5e-324, 1e154, -1e30)

Example = tuple[dict[Hashable, object], Hashable, float]


class Piece(NamedTuple):
    """A batch of a sample. Play it before taking the next."""

    sample: "Sample"
    batch: Batch
    schedule: Schedule
    begun: NDArray[np.bool_]  # false for the rows that come before any label

    def play(self, learner: Learner, jobs: int = 1) -> Ints:
        predictions = self.schedule.to_stream_codes(self.run(learner, jobs))
        return np.where(self.begun, predictions, ABSTAIN)

    def run(self, learner: Learner | Engine, jobs: int = 1) -> Ints:
        """The predictions in the learner's own codes."""
        try:
            return learner.run(self.batch, jobs)
        except LearnerError as error:
            error.add_note(self.sample.describe(self.row(error.row)))
            raise

    def row(self, index: int) -> int:
        """The place in the sample, from 0, of a row of the batch."""
        return self.schedule.stream_row(self.batch, index) - 1


@dataclass(frozen=True)
class Sample:
    """Rows, and how a reader would come to know them."""

    rows: Block
    widens_at: int  # the first row with the late features
    declared: bool = False
    delay: int = 0

    @classmethod
    def awkward(cls, length: int) -> Self:
        """Labels in runs, with a drift halfway and classes that appear late. Values are missing,
        constant, extreme, or nominal and ever new. Some rows have no label or no weight."""
        random, row = np.random.default_rng(0), np.arange(length)
        drawn = np.where(random.random(length) < 0.8, 2, 1 + CLASSES * row // length)
        run_starts = np.maximum.accumulate(np.where(random.random(length) < 0.5, row, 0))
        labels = _by_appearance(random.integers(drawn)[run_starts])
        latecomers = (length * np.linspace(0.55, 0.9, CLASSES - 2)).astype(int)
        labels[latecomers] = np.arange(2, CLASSES)
        labels = _by_appearance(labels)
        concept = np.where(row < length // 2, labels, labels ^ 1)
        hint = np.where(random.random(length) < 0.8, concept, random.integers(3, size=length))
        extreme = (row % 7).astype(float)
        extreme[(length * np.linspace(0.8, 0.95, len(_EXTREMES))).astype(int)] = _EXTREMES
        x = np.column_stack([
            concept + random.normal(0, 0.4, length), hint, random.random(length),
            np.full(length, 3.0), extreme, row // 20,
            concept + random.normal(0, 1, length), row % 3,
        ])  # fmt: skip
        x[1:, :3][random.random((length - 1, 3)) < (0.03, 0.03, 0.5)] = np.nan
        x[length // 5] = x[: length // 3, _EARLY:] = np.nan
        for column in _NOMINAL:
            known = ~np.isnan(x[:, column])
            x[known, column] = _by_appearance(x[known, column])
        labels[(row % 41 == 40) & (labels < 2)] = NO_LABEL
        weights = random.choice([1, 0, 0.5, 3], length, p=[0.85, 0.05, 0.05, 0.05])
        weights[0] = 1
        return cls(Block(x, labels, weights), widens_at=length // 3)

    def __len__(self) -> int:
        return len(self.rows)

    def disordered(self) -> Self:
        """With entities that keep appearing, and labels that arrive late and out of order."""
        random, times = np.random.default_rng(1), np.arange(len(self), dtype=float)
        entities = _by_appearance(random.integers(3 + times // 12))
        label_times = times + random.exponential(np.where(times < len(self) / 2, 5, 80))
        rows = replace(self.rows, entities=entities, times=times, label_times=label_times)
        return replace(self, rows=rows)

    def plain(self) -> Self:
        """Without what single dicts cannot express: unlabelled rows, and a column's arrival."""
        labelled = self.rows[np.flatnonzero(self.rows.labels != NO_LABEL)]
        return replace(self, rows=labelled).narrow()

    def narrow(self) -> Self:
        """Without the columns that arrive late."""
        return replace(self, rows=replace(self.rows, x=self.rows.x[:, :_EARLY].copy()), widens_at=0)

    def relabelled(self, start: int, stop: int | None = None) -> Self:
        """With another label for each of these rows."""
        labels = self.rows.labels.copy()
        changed = labels[start:stop]
        changed[changed != NO_LABEL] = (changed[changed != NO_LABEL] + 1) % CLASSES
        return replace(self, rows=replace(self.rows, labels=labels))

    def pieces(self, *cuts: int) -> Iterator[Piece]:
        """The rows in blocks that end at ``cuts``. The schema grows only as far as each needs."""
        schema = Schema([], classes_declared=self.declared)
        schema.entities = None if self.rows.entities is None else []
        if self.declared:
            _extend(schema.classes, "class", 2 * CLASSES)
        options = ScheduleOptions(delay=Span.coerce(self.delay))
        schedule, begun = Schedule(schema, options), np.zeros(1, bool)
        for start, stop in pairwise(sorted({0, self.widens_at, *cuts, len(self)})):
            block = self.rows[np.arange(start, stop)]
            if stop <= self.widens_at:
                block = replace(block, x=block.x[:, :_EARLY])
            _cover(schema, block)
            batch, scored = schedule.advance(block)
            begun = np.maximum.accumulate(np.append(begun[-1], scored))[1:]
            yield Piece(self, batch, schedule, begun)

    def play(self, learner: Learner, *cuts: int, jobs: int = 1) -> Ints:
        """The learner's predictions, coded like the labels."""
        return np.concatenate([piece.play(learner, jobs) for piece in self.pieces(*cuts)])

    def serve(self, learner: Learner) -> Ints:
        """`play`, through ``predict_one`` and ``learn_one``, with each row's entity and an id.

        The learner is pickled halfway, while rows wait, if it can be: `resuming` checks that.
        """
        examples, entities, answers = self.examples(), self.rows.entities, []
        assert entities is not None
        for number, piece in enumerate(self.pieces(len(self) // 2)):
            found = []
            with suppress(InputError):
                learner = checklist.pickled(learner) if number else learner
            for index, revealed in zip(piece.batch.rows, piece.batch.labels, strict=True):
                row = piece.row(index)
                names: dict[str, Any] = {"entity": f"entity{entities[row]}", "id": row}
                with self.at(row):
                    if revealed == ARRIVAL:
                        found.append(class_code(learner.predict_one(examples[row][0], **names)))
                    else:
                        learner.learn_one(*examples[row], **names)
            answers.append(np.where(piece.begun, found, ABSTAIN))
        return np.concatenate(answers)

    def describe(self, row: int) -> str:
        """What a row holds, counting from 0. A missing value is None."""
        values = [None if np.isnan(value) else float(f"{value:.4g}") for value in self.rows.x[row]]
        width = _EARLY if row < self.widens_at else len(values)
        cells = [f"{name}={value}" for name, value in zip(_NAMES, values[:width], strict=False)]
        label = self.rows.labels[row]
        named = "no label" if label == NO_LABEL else f"class {label}"
        if label > self.rows.labels[:row].max(initial=NO_LABEL):
            named += " for the first time"
        assert self.rows.weights is not None
        weight = self.rows.weights[row]
        return f"Row {row + 1:,} holds {', '.join(cells)}; {named}; weight {weight:g}."

    @contextmanager
    def at(self, row: int) -> Iterator[None]:
        """Whatever fails in this block is said to have failed on that row."""
        try:
            yield
        except Exception as error:
            error.add_note(self.describe(row))
            raise

    def require_same(self, expected: ArrayLike, found: ArrayLike, when: str) -> None:
        checklist.require_same(expected, found, when, self.describe)

    def examples(self) -> list[Example]:
        """The rows as the arguments of ``learn_one``."""
        schema = Schema([])
        _cover(schema, self.rows)
        labels = [None if code == NO_LABEL else schema.classes[code] for code in self.rows.labels]
        assert self.rows.weights is not None
        weights = self.rows.weights.tolist()
        return list(zip(schema.records(self.rows.x), labels, weights, strict=True))


def class_code(name: Hashable) -> int:
    """The code of a class that `Sample.examples` names, or -1 for None."""
    return -1 if name is None else int(str(name).removeprefix("class"))


def _by_appearance(values: np.ndarray) -> Ints:
    codes: dict[float, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values.tolist()], np.int64)


def _cover(schema: Schema, block: Block) -> None:
    for column in range(len(schema.features), block.x.shape[1]):
        schema.features.append(Feature(_NAMES[column], [] if column in _NOMINAL else None))
    for feature, codes in zip(schema.features, block.x.T, strict=True):
        if feature.values is not None:
            _extend(feature.values, "value", int(np.nanmax(codes, initial=-1)) + 1)
    _extend(schema.classes, "class", block.labels.max() + 1)
    if schema.entities is not None and block.entities is not None:
        _extend(schema.entities, "entity", block.entities.max() + 1)


def _extend(names: list[Hashable], prefix: str, count: int) -> None:
    names.extend(f"{prefix}{code}" for code in range(len(names), count))
