"""A learner's compiled models at work on batches."""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.compiled import entry_point
from kappaplus.learners.batch import ARRIVAL, Batch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.columns import ModelColumns
from kappaplus.learners.core.driver import Driver, play
from kappaplus.storage import archive
from kappaplus.streams.stream import Feature, Schema

_NO_VOTES, _NO_PREDICTIONS = np.empty((0, 0)), np.empty(0, np.int64)


class Engine:
    """Drives one model, or several that learn independently and whose votes add up."""

    def __init__(self, models: list[Classifier], schema: Schema) -> None:
        self.drivers = [Driver(model) for model in models]
        self.columns = ModelColumns()
        self.columns.admit(schema.features, with_spares=False)
        self._size(schema)
        floats, ints = np.empty(0), np.empty(0, np.int64)
        # Not inherited: a user's subclass would put code that we cannot track in our cache.
        kind = type(models[0]) if vars(type(models[0])).get("own_loop") else Classifier
        self._play = entry_point(play, Driver, kind, _NO_VOTES, floats, *[ints] * 5, _NO_VOTES)

    @property
    def width(self) -> int:
        """How many of the schema's features the models have met."""
        return len(self.columns.places)

    def lay_out(self, schema: Schema, width: int) -> None:
        """Take names from this schema, and make room for its first ``width`` features."""
        # A model of another library is told each column's name, so can have no spare one.
        with_spares = not self.drivers[0].readers
        widened = self.columns.admit(schema.features[self.width : width], with_spares)
        if widened or schema is not self.schema:
            self._size(schema)

    def _size(self, schema: Schema) -> None:
        self.schema, features = schema, self.columns.features(schema.features)
        for driver in self.drivers:
            driver.lay_out(schema, features)

    def run(self, batch: Batch, jobs: int) -> Ints:
        return self._answers(batch, jobs, voting=False)[0]

    def run_with_probabilities(self, batch: Batch, jobs: int) -> tuple[Ints, FloatMatrix]:
        known_before = self.drivers[0].row.classes
        predictions, votes = self._answers(batch, jobs, voting=True)
        wholes = votes @ np.ones(votes.shape[1])
        if len(silent := np.flatnonzero(wholes == 0)):
            known = batch.classes_known(known_before)
            known = np.maximum(known[batch.labels == ARRIVAL][silent], 1)
            votes[silent], wholes[silent] = np.arange(votes.shape[1]) < known[:, None], known
        votes /= wholes[:, None]
        return predictions, votes

    def _answers(self, batch: Batch, jobs: int, voting: bool) -> tuple[Ints, FloatMatrix]:
        self._follow(batch.schema, batch.x.shape[1])
        classes = max(1, len(batch.schema.classes), self.drivers[0].row.classes)
        if len(self.drivers) == 1:
            predictions = np.zeros(batch.arrivals, np.int64)
            votes = np.zeros((batch.arrivals, classes)) if voting else _NO_VOTES
            self._play_batch(self.drivers[0], batch, predictions, votes)
            return predictions, votes

        def votes_of(driver: Driver) -> FloatMatrix:
            votes = np.zeros((batch.arrivals, classes))
            self._play_batch(driver, batch, _NO_PREDICTIONS, votes)
            return votes

        # The votes are added in a fixed order, so the number of threads changes nothing.
        with ThreadPoolExecutor(jobs) as threads:
            each = threads.map if jobs > 1 and len(batch.rows) > 64 else map
            votes = reduce(np.add, each(votes_of, self.drivers))
        return votes.argmax(axis=1), votes

    def _follow(self, schema: Schema, width: int) -> None:
        if schema is not self.schema or width < self.width:
            kinds = [feature.nominal for feature in schema.features[: min(width, self.width)]]
            if kinds != self.columns.feature_kinds():
                raise InputError("The model has learned from other columns than these.")
        self.lay_out(schema, width)

    def _play_batch(
        self, driver: Driver, batch: Batch, predictions: Ints, votes: FloatMatrix
    ) -> None:
        x = np.ascontiguousarray(self.columns.spread(batch.x), np.float64)
        weights = np.ascontiguousarray(batch.weights, np.float64)
        entities, tickets, rows, labels = (
            np.ascontiguousarray(array, np.int64)
            for array in (batch.entities, batch.tickets, batch.rows, batch.labels)
        )
        for reader in driver.readers:
            reader.show((batch, driver))
        try:
            self._play(
                driver,
                driver.model,
                x,
                weights,
                entities,
                tickets,
                rows,
                labels,
                predictions,
                votes,
            )
        except InputError:
            raise
        except Exception as error:
            raise LearnerError(f"{type(error).__name__}: {error}", driver.current) from error

    def dump(self) -> archive.Arrays:
        arrays: archive.Arrays = self.columns.dump()
        for index, driver in enumerate(self.drivers):
            arrays |= driver.dump(f"{index}.")
        return arrays

    def load(self, arrays: archive.Arrays) -> None:
        self.columns = ModelColumns.of_dump(arrays)
        self._size(self.schema)
        for index, driver in enumerate(self.drivers):
            driver.load(arrays, f"{index}.")
        self.lay_out(self.schema, len(self.schema.features))

    @property
    def nbytes(self) -> int:
        """Scratch space included, and a foreign model by the size of its pickle."""
        states = (state for driver in self.drivers for state in driver.walk())
        held = [vars(state).get(name) for state in states for name in state.fields]
        arrays = [array for array in held if isinstance(array, np.ndarray)]
        return sum({id(a): a.nbytes for a in [*arrays, *self.dump().values()]}.values())


def schema_of(arrays: archive.Arrays) -> Schema:
    """A schema without names for the columns that a dumped engine had."""
    kinds = enumerate(ModelColumns.of_dump(arrays).feature_kinds())
    return Schema([Feature(column, [] if nominal else None) for column, nominal in kinds])
