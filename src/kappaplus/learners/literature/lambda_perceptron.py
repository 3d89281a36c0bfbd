"""The perceptron that tunes its own forgetting."""

import math

from kappaplus.common.arrays import FloatCube, Floats
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.lanes import LANES, load, maximum, minimum, store, total
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import Encoder
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

_LEAST, _FIRST, _MOST = 0.5, 0.9, 0.999  # forgetting factors
_STEEPEST = 1e3  # keeps the slopes finite where descent is unstable
# A unit's vectors. The slopes are derivatives by its forgetting factor.
_WEIGHTS, _GRADIENT, _WEIGHTS_SLOPE, _GRADIENT_SLOPE = range(4)


class LambdaPerceptron(Learner):
    """A perceptron that learns how fast to forget (reconstructs Pavlidis et al. 2011).

    Each class's sigmoid unit descends the sum of its past losses, discounted by λ, and λ descends
    the newest loss. Old gradients are kept as they were, so λ acts as momentum. Built from the
    abstract. Our choices: log loss, both rates, standardised inputs, and λ from 0.5 to 0.999,
    starting at 0.9. The weights of rows are ignored.

    Args:
        learning_rate: The step of gradient descent on the coefficients.
        forgetting_rate: The step of gradient descent on λ.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LambdaPerceptron()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learning_rate: float = parameter(0.01, above=0, at_most=1e3)
    forgetting_rate: float = parameter(0.001, at_least=0, at_most=1e3)

    def build(self, seed: Seed) -> Classifier:
        return LambdaPerceptronModel(encoder=Encoder(), **self.parameters())


class LambdaPerceptronModel(Classifier):
    learning_rate: float
    forgetting_rate: float
    encoder: Encoder

    room: int = LANES
    units: FloatCube = sized("classes", 4, "room")
    forgetting: Floats = sized("classes", fill=_FIRST)
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        self.encoder.read(row)
        fill(self.votes, 0.0)
        for label in range(row.classes):
            self.votes[label] = self.output(label)
        return self.votes

    def output(self, label: int) -> float:
        return 1 / (1 + math.exp(min(-self.along(self.units[label, _WEIGHTS]), 700.0)))

    def along(self, vector: Floats) -> float:
        """The dot product with the row."""
        product = 0.0
        for start in range(0, self.room, LANES):
            product += total(load(vector, start) * load(self.encoder.standardised, start))
        return product

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.encoder.learn(row)
        if self.room < self.encoder.room:
            self.room = self.encoder.room
            self.grow()
        for unit in range(row.classes):
            self.descend(unit, unit == label)

    def descend(self, label: int, target: float) -> None:
        unit, forgetting, output = self.units[label], self.forgetting[label], self.output(label)
        activation_slope = self.along(unit[_WEIGHTS_SLOPE])
        error, error_slope = output - target, output * (1 - output) * activation_slope
        for start in range(0, self.room, LANES):
            x, gradient = load(self.encoder.standardised, start), load(unit[_GRADIENT], start)
            gradient_slope = gradient + forgetting * load(unit[_GRADIENT_SLOPE], start)
            gradient_slope = gradient_slope + error_slope * x
            gradient = forgetting * gradient + error * x
            slope = load(unit[_WEIGHTS_SLOPE], start) - self.learning_rate * gradient_slope
            weights = load(unit[_WEIGHTS], start) - self.learning_rate * gradient
            store(unit[_GRADIENT], start, gradient)
            store(unit[_GRADIENT_SLOPE], start, gradient_slope)
            store(unit[_WEIGHTS_SLOPE], start, minimum(maximum(slope, -_STEEPEST), _STEEPEST))
            store(unit[_WEIGHTS], start, weights)
        forgetting -= self.forgetting_rate * error * activation_slope
        self.forgetting[label] = min(max(forgetting, _LEAST), _MOST)

    def reset(self) -> None:
        self.forget()

    @interpreted
    def forget(self) -> None:
        self.encoder.forget()
        self.units.fill(0)
        self.forgetting.fill(_FIRST)
