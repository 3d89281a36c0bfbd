"""The strongest blind baseline."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import Batch
from kappaplus.learners.blind.model import BlindModel
from kappaplus.learners.core.classifier import Classifier


class BlindEnsemble(Learner):
    """Predicts from past labels alone, as well as we know how, with calibrated probabilities.

    It counts labels in many contexts: after the entity's last 1 to 16 labels, by the length of
    the current run, by the phase of a period that it finds, by entity, and by the recent labels
    and rates of the whole stream. It then learns how far to trust each, as the PAQ compressors do
    (Mahoney 2005). It ignores the weights of rows, since scores do.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.BlindEnsemble()
        >>> for label in "aaab" * 50 + "aaa":
        ...     model.learn_one({}, label)
        >>> model.predict_one({})
        'b'
    """

    def build(self, seed: Seed) -> Classifier:
        return BlindModel()

    def run(self, batch: Batch, jobs: int = 1) -> Ints:
        with self._lock, self._noting_leverages(batch):
            return super().run(batch, jobs)

    def run_with_probabilities(self, batch: Batch, jobs: int = 1) -> tuple[Ints, FloatMatrix]:
        with self._lock, self._noting_leverages(batch):
            return super().run_with_probabilities(batch, jobs)

    @contextmanager
    def _noting_leverages(self, batch: Batch) -> Iterator[None]:
        self.prepare(batch.schema)
        self._model.leverages, self._model.arrivals = np.zeros(batch.arrivals), 0
        yield
        # Taken out, so that the model's size does not depend on that of the last batch.
        self._leverages, self._model.leverages = self._model.leverages, np.zeros(0)

    @property
    def leverages(self) -> Floats:
        """For each row that arrived in the latest `run`, the share of the way to its label that
        its forecast would have moved on learning that label. It measures the cost of learning."""
        return self._leverages

    @property
    def _model(self) -> BlindModel:
        assert self._engine is not None
        return cast(BlindModel, self._engine.drivers[0].model)
