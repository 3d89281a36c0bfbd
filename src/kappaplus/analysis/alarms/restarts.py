"""What an alarm does to a learner."""

from kappaplus.common.errors import InputError
from kappaplus.detectors.base import Detector
from kappaplus.learners.base import Learner
from kappaplus.learners.drift_reset import DriftReset


def refits(learner: Learner) -> bool:
    """Whether it is `Retrain`, which takes a detector itself and refits on its alarms."""
    return learner.foreign and "detector" in learner.parameters()


def with_detector(learner: Learner, detector: Detector) -> Learner:
    """The learner that the detector's alarms restart, or refit."""
    if refits(learner):
        return learner.replace(detector=detector)
    return DriftReset(learner=learner, detector=detector)


def separate(learner: Learner, detector: Detector | None) -> tuple[Learner, Detector | None]:
    """A `Retrain` without its trigger, and the trigger. Other learners are left as they are."""
    own = learner.parameters()["detector"] if refits(learner) else None
    if own is None:
        return learner, detector
    if detector is not None and repr(detector) != repr(own):
        raise InputError(f"Retrain has the detector {own}, so leave out the detector {detector}.")
    return learner.replace(detector=None), own
