"""A model's squared error on a chunk, by stratified cross-validation."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, kernel, scratch
from kappaplus.compiled.random import Random
from kappaplus.compiled.vectors import sum_of
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row


@kernel
@inline
def squared_error(votes: Floats, label: int) -> float:
    whole = sum_of(votes)
    return (1 - votes[label] / whole) ** 2 if whole > 0 else 1.0


class Folds(State):
    """Drawn as Weka draws them, from one seed for every chunk: AWE's figures depend on it."""

    count: int
    rows: int
    random: Random
    order: Ints = scratch("rows")  # each fold's test rows, one fold after another
    spare: Ints = scratch("rows")

    def draw(self, labels: Ints) -> None:
        self.random.restart()
        grouped = self.spare
        for index in range(self.rows):
            grouped[index] = index
        self.shuffle(grouped)
        placed = 0
        while placed < self.rows:
            label = labels[grouped[placed]]
            for index in range(placed, self.rows):
                if labels[grouped[index]] == label:
                    grouped[placed], grouped[index] = grouped[index], grouped[placed]
                    placed += 1
        placed = 0
        for fold in range(self.count):
            for index in range(fold, self.rows, self.count):
                self.order[placed] = grouped[index]
                placed += 1

    def shuffle(self, items: Ints) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.random.below(last + 1)
            items[last], items[other] = items[other], items[last]

    def start(self, fold: int) -> int:
        return fold * (self.rows // self.count) + min(fold, self.rows % self.count)

    def loss(self, fold: int, model: Classifier, chunk: RecentRows, row: Row) -> float:
        """Train the model afresh on the other folds, and sum its squared errors on this one."""
        start, stop = self.start(fold), self.start(fold + 1)
        training = self.spare[: self.rows - (stop - start)]
        for place in range(len(training)):
            training[place] = self.order[place if place < start else place + stop - start]
        self.shuffle(training)
        model.reset()
        for place in range(len(training)):
            index = training[place]
            chunk.show(index, row)
            model.learn(row, chunk.labels[index], chunk.weights[index])
        loss = 0.0
        for place in range(start, stop):
            chunk.show(self.order[place], row)
            loss += squared_error(model.vote(row), chunk.labels[self.order[place]])
        return loss
