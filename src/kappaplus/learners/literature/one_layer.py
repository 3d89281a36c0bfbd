"""The one-layer network with forgetting."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.common.errors import InputError
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import Encoder
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

MOST_INPUTS = 2048  # memory and time grow with their square
_TARGET = math.log(0.95 / 0.05)  # the activation wanted of the right class; its negative of others
_FLOOR = 1e-100


class OneLayerNetwork(Learner):
    """Sigmoid units fitted exactly to fading rows (reconstructs Martínez-Rego et al. 2011).

    The error is measured before the sigmoid, which makes training a weighted least-squares problem.
    Built from the abstract and the group's later solver. Our choices: both parameters, targets of
    0.05 and 0.95, and standardised inputs.

    Args:
        forgetting: What the weight of every earlier row is multiplied by at each new one.
        ridge: The penalty on the squared coefficients.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OneLayerNetwork()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    forgetting: float = parameter(0.99, at_least=0.5, at_most=1)
    ridge: float = parameter(0.01, at_least=1e-9, at_most=1e9)

    def build(self, seed: Seed) -> Classifier:
        return OneLayerModel(encoder=Encoder(), **self.parameters())


class OneLayerModel(Classifier):
    """Keeps the triangular form R w = T of the problem, which a row updates by plane rotations.

    The ridge fades like everything else, so it is topped up, for one input after each row.
    """

    forgetting: float
    ridge: float
    encoder: Encoder

    width: int
    turn: int  # the input whose ridge is topped up next
    room: int
    triangle: FloatMatrix = sized("room", "room")
    targets: FloatMatrix = sized("room", "classes")  # of 0 and 1, so a new class needs no history
    vector: Floats = scratch("room")
    wanted: Floats = scratch("classes")
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        self.encoder.read(row)
        fill(self.votes, 0.0)
        for i in range(self.width):
            self.vector[i] = self.encoder.standardised[i]
        for i in range(self.width):  # x . w = (x / R) . T
            solved = self.vector[i] / self.triangle[i, i]
            for j in range(i + 1, self.width):
                self.vector[j] -= solved * self.triangle[i, j]
            for label in range(row.classes):
                self.votes[label] += solved * self.targets[i, label]
        for label in range(row.classes):
            activation = _TARGET * (2 * self.votes[label] - 1)
            self.votes[label] = 1 / (1 + math.exp(-activation)) if activation > -700 else 0.0
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.encoder.learn(row)
        if self.width < self.encoder.width:
            self.widen()
        for i in range(self.width):
            self.vector[i] = math.sqrt(weight) * self.encoder.standardised[i]
        fill(self.wanted, 0.0)
        self.wanted[label] = math.sqrt(weight)
        self.absorb(0, math.sqrt(self.forgetting), row.classes)

        self.turn = (self.turn + 1) % self.width
        fill(self.vector, 0.0)
        fill(self.wanted, 0.0)
        self.vector[self.turn] = math.sqrt(self.ridge * (1 - self.forgetting) * self.width)
        self.absorb(self.turn, 1.0, row.classes)

    def absorb(self, first: int, fade: float, classes: int) -> None:
        """Add the equation ``vector . w = wanted``, whose terms before ``first`` are 0."""
        for i in range(first, self.width):
            diagonal = max(fade * self.triangle[i, i], _FLOOR)
            length = math.hypot(diagonal, self.vector[i])
            cosine, sine = diagonal / length, self.vector[i] / length
            self.triangle[i, i] = length
            self.rotate(self.triangle[i, i + 1 :], self.vector[i + 1 :], fade, cosine, sine)
            self.rotate(self.targets[i, :classes], self.wanted, fade, cosine, sine)

    def rotate(self, kept: Floats, new: Floats, fade: float, cosine: float, sine: float) -> None:
        for j in range(len(kept)):
            old = fade * kept[j]
            kept[j], new[j] = cosine * old + sine * new[j], cosine * new[j] - sine * old

    @interpreted
    def widen(self) -> None:
        if self.encoder.width > MOST_INPUTS:
            raise InputError(f"OneLayerNetwork takes at most {MOST_INPUTS - 1:,} inputs.")
        self.room = self.encoder.room
        self.grow()
        new = range(self.width, self.encoder.width)
        self.triangle[new, new] = math.sqrt(self.ridge)
        self.width = self.encoder.width

    def reset(self) -> None:
        self.forget()

    @interpreted
    def forget(self) -> None:
        self.encoder.forget()
        self.triangle.fill(0)
        self.targets.fill(0)
        self.vector.fill(0)
        self.width = self.turn = 0
