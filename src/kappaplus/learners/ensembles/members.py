"""Making the members of an ensemble, and letting them vote."""

from kappaplus.common.arrays import Floats
from kappaplus.common.errors import InputError
from kappaplus.compiled import scratch
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import add_shares, fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row

MAX_MEMBERS = 10_000


def members(learner: Learner, count: int, seed: Seed) -> list[Classifier]:
    """Separate models with separate seeds."""
    models = [learner.build_member(seed.child(index)) for index in range(count)]
    if any(isinstance(part, Classifier) and part.keeps_time for part in models[0].walk()):
        raise InputError(
            f"{learner!r} must see every row as it arrives, so it cannot be in an ensemble."
        )
    return models


class EqualVote(Classifier):
    """An ensemble that adds up its members' probabilities. Subclasses say how it learns."""

    members: list[Classifier]
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        for index in range(len(self.members)):
            add_shares(self.votes, self.members[index].vote(row), 1.0)
        return self.votes

    def reset(self) -> None:
        for index in range(len(self.members)):
            self.members[index].reset()
