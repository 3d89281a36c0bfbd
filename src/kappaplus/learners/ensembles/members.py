"""Making the members of an ensemble."""

from kappaplus.common.errors import InputError
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier

MAX_MEMBERS = 10_000


def members(learner: Learner, count: int, seed: Seed) -> list[Classifier]:
    """Separate models with separate seeds."""
    models = [learner.build_member(seed.child(index)) for index in range(count)]
    if any(isinstance(part, Classifier) and part.keeps_time for part in models[0].walk()):
        raise InputError(
            f"{learner!r} must see every row as it arrives, so it cannot be in an ensemble."
        )
    return models
