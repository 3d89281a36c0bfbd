"""The learner that stands for a model of another library."""

from typing import Any

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, ARRIVAL, Batch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.engine import Engine
from kappaplus.learners.foreign.adapter import Adapter
from kappaplus.learners.foreign.dicts import DictAdapter, last_step
from kappaplus.learners.foreign.model import ForeignModel
from kappaplus.learners.foreign.sklearn import SklearnAdapter
from kappaplus.recipes.copies import descends_from
from kappaplus.recipes.parameters import parameter
from kappaplus.recipes.prototypes import Prototype

_STRETCH = 2048  # events


class ForeignEngine(Engine):
    """With nothing of ours around the model, a block is converted at once and played in Python."""

    def run(self, batch: Batch, jobs: int) -> Ints:
        self._follow(batch.schema, batch.x.shape[1])
        driver = self.drivers[0]
        assert isinstance(driver.model, ForeignModel)
        predictions = np.array(_play(driver.model.adapter, batch), np.int64)
        known = np.maximum.accumulate(np.maximum(batch.labels + 1, driver.row.classes))
        if known[-1] > driver.row.classes:
            driver.make_room(int(known[-1]) - 1, 0, 0)
            driver.row.classes = known[-1]
        driver.model.predicted_stamp = 0
        if batch.schema.classes_declared:
            return np.where(predictions < len(batch.schema.classes), predictions, ABSTAIN)
        return _without_foresight(predictions, batch, known)


def _play(adapter: Adapter, batch: Batch) -> list[int]:
    """In stretches whose converted rows stay in the processor's cache."""
    predictions: list[int] = []
    for start in range(0, len(batch.rows), _STRETCH):
        rows, labels = batch.rows[start : start + _STRETCH], batch.labels[start : start + _STRETCH]
        is_other = np.append(True, rows[1:] != rows[:-1])
        inputs = adapter.inputs(batch.x[rows[is_other]])
        remaining = iter([*map(inputs.__getitem__, (np.cumsum(is_other) - 1).tolist())])
        try:
            predictions += adapter.play(remaining, labels, batch.weights[rows])
        except Exception as error:
            row = int(rows[-1 - len(list(remaining))])
            raise LearnerError(f"{type(error).__name__}: {error}", row) from error
    return predictions


def _without_foresight(predictions: Ints, batch: Batch, known: Ints) -> Ints:
    """A foreign model can name a class that is not yet revealed. Whether that has a code depends
    on where the block ends, so it counts only if the row's own label brings the class at once."""
    arrivals = np.flatnonzero(batch.labels == ARRIVAL)
    following = np.minimum(arrivals + 1, len(known) - 1)
    events = np.where(batch.rows[following] == batch.rows[arrivals], following, arrivals)
    return np.where(predictions < known[events], predictions, ABSTAIN)


class ForeignLearner(Learner):
    """Stands for a River, scikit-learn or CapyMOA classifier, or for any object with
    ``predict_one`` and ``learn_one``. `kappaplus.recipes.registry.as_learner` makes it."""

    prototype: Prototype = parameter(kw_only=False)

    foreign = True
    _engine_class = ForeignEngine

    def check(self) -> None:
        self._adapter_class()

    def build(self, seed: Seed) -> Classifier:
        return ForeignModel(self._adapter_class()(self.prototype, seed))

    def __repr__(self) -> str:
        return self.prototype.name

    def _adapter_class(self) -> type[Adapter]:
        model = self.prototype.example
        if _is_other_than_classifier(model):
            raise InputError(f"{self} is not a classifier.")
        if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
            return DictAdapter
        if descends_from("capymoa", model) and hasattr(model, "predict_proba"):
            from kappaplus.learners.foreign.capymoa import CapyMOAAdapter

            return CapyMOAAdapter
        if hasattr(model, "partial_fit") and hasattr(model, "predict"):
            return SklearnAdapter
        if hasattr(model, "fit"):
            raise InputError(f"{self} has no partial_fit, so it cannot learn from a stream.")
        raise InputError(
            f"{self} is not a learner: it needs predict_one and learn_one, or predict and "
            "partial_fit."
        )


def _is_other_than_classifier(model: Any) -> bool:
    ancestors = type(last_step(model)).__mro__
    kinds = {ancestor.__name__.removesuffix("Mixin") for ancestor in ancestors}
    return "Classifier" not in kinds and bool(kinds & {"Regressor", "Clusterer", "Cluster"})
