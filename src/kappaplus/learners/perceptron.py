"""The sigmoid perceptron."""

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import inline, sized
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import LANES, counting_from, load, minimum, repeat, store, where
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter


class Perceptron(Learner):
    """One sigmoid unit for each class, trained on squared error (Bifet et al. 2010).

    As in MOA, inputs are not scaled, a nominal value enters as its index, and the weights of rows
    are ignored. Unlike in MOA, a missing value counts as 0 instead of ruining the model.
    """

    learning_rate: float = parameter(1.0, above=0, at_most=1e6)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        return PerceptronModel(learning_rate=self.learning_rate, random=Random(seed))


class PerceptronModel(Classifier):
    learning_rate: float
    random: Random
    units: int  # that have their initial coefficients
    coefficients: FloatMatrix = sized("features", "classes")
    biases: Floats = sized("classes")

    computed_stamp: int
    inputs: Floats = sized("features")
    outputs: Floats = sized("classes")

    # The last update is applied as the next row is weighed, which saves a pass over the model.
    steps: Floats = sized("classes")
    learned_inputs: Floats = sized("features")

    own_loop = True

    @inline
    def activate(self, row: Row) -> None:
        if row.stamp == self.computed_stamp:
            return
        self.computed_stamp = row.stamp
        inputs, learned, coefficients = self.inputs, self.learned_inputs, self.coefficients
        for column in range(len(inputs)):
            learned[column] = inputs[column]
            inputs[column] = row.values[column] if abs(row.values[column]) < LARGEST else 0.0
        for start in range(0, len(self.biases), LANES):
            step = load(self.steps, start)
            store(self.steps, start, repeat(0.0))
            # Two sums, so that each addition need not wait for the one before.
            activation, other = load(self.biases, start) + step, repeat(0.0)
            store(self.biases, start, activation)
            for column in range(len(inputs)):
                updated = load(coefficients[column], start) + step * learned[column]
                store(coefficients[column], start, updated)
                activation, other = other, activation + inputs[column] * updated
            store(self.outputs, start, 1 / (1 + exp(minimum(-(activation + other), 700))))

    @inline
    def vote(self, row: Row) -> Floats:
        self.activate(row)
        for start in range(0, self.units, LANES):
            revealed = counting_from(start) < row.classes
            store(self.votes, start, where(revealed, load(self.outputs, start), 0))
        return self.votes

    @inline
    def predict(self, row: Row) -> int:
        return argmax(self.vote(row))

    @inline
    def learn(self, row: Row, label: int, weight: float) -> None:
        if self.units < len(self.biases):
            self.add_units()
        self.activate(row)
        for start in range(0, self.units, LANES):
            output = load(self.outputs, start)
            target = where(counting_from(start) == label, 1, 0)
            slope = where(output > 1e-100, output * (1 - output), 0)  # denormal numbers are slow
            store(self.steps, start, self.learning_rate * (target - output) * slope)
        self.computed_stamp = 0

    def add_units(self) -> None:
        for unit in range(self.units, len(self.biases)):
            for column in range(len(self.inputs)):
                self.coefficients[column, unit] = 0.2 * self.random.uniform() - 0.1
            self.biases[unit] = 0.2 * self.random.uniform() - 0.1
        self.units, self.computed_stamp = len(self.biases), 0

    def reset(self) -> None:
        self.units = 0
        fill(self.votes, 0.0)
        fill(self.steps, 0.0)
