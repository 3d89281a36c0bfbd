"""A learner that starts again when a detector says so."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, WARNING, Detector, Monitor
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter


class DriftReset(Learner):
    """Replaces any learner when a detector finds drift in its errors (Gama et al. 2004).

    The replacement has learned the rows of the last warning. This is MOA's SingleClassifierDrift.

    Args:
        learner: The learner that an alarm restarts, or its spec.
        detector: The drift detector, or its spec. It sees 1 for each error and 0 otherwise.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.DriftReset(kp.MajorityClass(), kp.DDM())
        >>> for label in ["up"] * 500 + ["down"] * 5:
        ...     model.learn_one({"price": 1.0}, label)
        >>> model.predict_one({"price": 1.0})
        'down'
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False, shown=True)
    detector: Detector = parameter("DDM", kw_only=False, shown=True)

    models_of_each = 2

    def build(self, seed: Seed) -> Classifier:
        # Negative places, since the members of an ensemble take those from 0 up.
        models = [self.learner.build_member(seed), self.learner.build_member(seed.child(-1))]
        return DriftResetModel(models=models, monitor=self.detector.monitor(seed.child(-2)))


class DriftResetModel(Classifier):
    models: list[Classifier]
    active: int  # the other is the reserve
    monitor: Monitor
    warning_ended: bool

    passes_on_arrivals = True

    def vote(self, row: Row) -> Floats:
        return self.models[self.active].vote(row)

    def predict(self, row: Row) -> int:
        return self.models[self.active].predict(row)

    def observe(self, row: Row) -> None:
        self.models[0].observe(row)
        self.models[1].observe(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        active, reserve = self.models[self.active], self.models[1 - self.active]
        signal = self.monitor.update(active.predict(row) != label)
        if signal == DRIFT:
            active.reset()
            self.active = 1 - self.active
        elif signal == WARNING:
            if self.warning_ended:
                reserve.reset()
                self.warning_ended = False
            reserve.learn(row, label, weight)
        else:
            self.warning_ended = True
        self.models[self.active].learn(row, label, weight)

    def reset(self) -> None:
        self.models[0].reset()
        self.models[1].reset()
        self.monitor.reset()
        self.active, self.warning_ended = 0, False
