"""The wrapper that puts a batch model on a stream."""

from importlib.util import find_spec
from typing import cast

from kappaplus.common.errors import InputError
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import Detector, Monitor
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.foreign.engine import ForeignEngine
from kappaplus.learners.foreign.learner import is_other_than_classifier
from kappaplus.learners.retrain.backtest import Plan
from kappaplus.learners.retrain.model import RetrainModel
from kappaplus.recipes.parameters import parameter
from kappaplus.recipes.prototypes import Prototype
from kappaplus.recipes.spans import Span


class Retrain(Learner):
    """Refits a batch model on the labels revealed so far: once, on a schedule or on an alarm.

    Each fit is of a fresh copy, on a data frame with the stream's own columns. Until the first,
    it predicts the latest label. A span is a number of rows, or a duration such as "7d".

    Args:
        model: Anything with ``fit`` and ``predict``, its class, or ``"file.py:name"``.
        every: The span between fits. Without this or a detector, the model is fitted once.
        window: Fit on this many of the latest labelled rows, or on the rows of this duration. By
            default, on all of them.
        detector: Refit when this drift detector fires on the model's errors. If the refit is no
            better, the rows from before the alarm are dropped.
        first: The span before the first fit. By default it is the run's warm-up, or else
            ``every``, ``window`` or 1,000 rows.

    Example:
        >>> import kappaplus as kp
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> weekly = kp.Retrain(DecisionTreeClassifier(max_depth=3), every=336, window=1344)
        >>> kp.evaluate("electricity", weekly, limit=3000).models[0].fits
        8
    """

    model: Prototype = parameter(kw_only=False)
    every: Span | None = parameter(None)
    window: Span | None = parameter(None)
    detector: Detector | None = parameter(None)
    first: Span | None = parameter(None)

    foreign = True
    _engine_class = ForeignEngine

    def check(self) -> None:
        example = self.model.example
        if not (hasattr(example, "fit") and hasattr(example, "predict")):
            raise InputError(f"Retrain needs a model with fit and predict, not {self.model}.")
        if is_other_than_classifier(example):
            raise InputError(f"{self.model} is not a classifier.")
        for name in ("every", "window", "first"):
            if getattr(self, name) == 0:
                raise InputError(f"Retrain: {name} must be above 0, or None.")
        if not find_spec("pandas"):
            raise InputError("Retrain needs pandas: pip install pandas")

    def build(self, seed: Seed) -> Classifier:
        plan = Plan(self.first, self.every, self.window, self.detector is not None)
        monitor = self.detector.monitor(seed.child(-2)) if self.detector else Monitor()
        return RetrainModel(self.model, seed, plan, monitor)

    @property
    def fits(self) -> int:
        """How often the model has been fitted."""
        if self._engine is None:
            return 0
        return cast(RetrainModel, self._engine.drivers[0].model).backtest.fits
