"""The sigmoid perceptron."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import (
    LANES,
    counting_from,
    gather,
    load,
    minimum,
    multiply_add,
    natural,
    padded,
    repeat,
    store,
    total,
    where,
)
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter
from kappaplus.storage.migration import Saved


class Perceptron(Learner):
    """A linear model: one sigmoid unit a class, trained on squared error (Bifet et al. 2010).

    As in MOA, inputs are not scaled, a nominal value enters as its index, and the weights of rows
    are ignored. Unlike in MOA, a missing value counts as 0 instead of ruining the model, and a
    class gets its unit when it first appears.

    Args:
        learning_rate: The step of gradient descent.
        seed: Of the first coefficients. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.Perceptron(learning_rate=0.1)
        >>> for row in range(600):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learning_rate: float = parameter(1.0, above=0, at_most=1e6)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        return PerceptronModel(learning_rate=self.learning_rate, random=Random(seed))


class PerceptronModel(Classifier, version=2):
    learning_rate: float
    random: Random
    units: int  # that have their initial coefficients
    coefficients: FloatMatrix = sized("classes", "width")
    biases: Floats = sized("classes")

    computed_stamp: int = scratch()
    computed_classes: int = scratch()
    columns: Ints = scratch("width")
    inputs: Floats = scratch("width")
    votes: Floats = scratch("classes")
    steps: Floats = scratch("classes")

    own_loop = True
    width = 0  # the features, padded

    def upgrade(self, saved: Saved, version: int) -> None:
        """Version 1 had a column for each class, and kept its last update apart."""
        steps, inputs = saved["steps"], saved["inputs"]
        saved["coefficients"] = saved["coefficients"].T + np.outer(steps, inputs)
        saved["biases"] = saved["biases"] + steps

    def resize(self, sizes: Layout) -> None:
        self.width = padded(sizes["features"])
        super().resize(sizes)
        self.votes.fill(0)
        self.computed_stamp = 0
        self.columns[:] = np.minimum(np.arange(self.width), sizes["features"] - 1)

    @inline
    def read(self, values: Floats) -> None:
        inputs = self.inputs
        for start in range(0, len(inputs), LANES):
            if start + LANES <= len(values):
                x = load(values, start)
            else:
                x = gather(values, self.columns, start)
                x = where(counting_from(start) < len(values), x, 0)
            store(inputs, start, where(abs(x) < LARGEST, x, 0))

    @inline
    def activate(self, row: Row) -> None:
        self.read(row.values)
        self.computed_stamp, self.computed_classes = row.stamp, row.classes
        inputs, coefficients, classes = self.inputs, self.coefficients, min(row.classes, self.units)
        for first in range(0, classes, LANES):
            activations, units = load(self.biases, first), counting_from(first)
            for unit in range(natural(first), min(first + LANES, classes)):
                weights, terms = coefficients[unit], repeat(0.0)
                for start in range(0, len(inputs), LANES):
                    terms = multiply_add(load(weights, start), load(inputs, start), terms)
                activations = activations + where(units == unit, total(terms), 0)
            outputs = 1 / (1 + exp(minimum(-activations, 700)))
            store(self.votes, first, where(units < classes, outputs, 0))

    @inline
    def vote(self, row: Row) -> Floats:
        if row.stamp != self.computed_stamp or row.classes != self.computed_classes:
            self.activate(row)
        return self.votes

    @inline
    def predict(self, row: Row) -> int:
        outputs, best, top = self.vote(row), 0, 0.0
        for unit in range(row.classes):  # for a few classes, much quicker than `argmax`
            best, top = unit if outputs[unit] > top else best, max(top, outputs[unit])
        return best

    @inline
    def learn(self, row: Row, label: int, weight: float) -> None:
        if self.units < row.classes:
            self.add_units(row)
        outputs, steps, inputs = self.vote(row), self.steps, self.inputs
        for start in range(0, row.classes, LANES):
            output, target = load(outputs, start), where(counting_from(start) == label, 1, 0)
            slope = where(output > 1e-100, output * (1 - output), 0)  # denormal numbers are slow
            store(steps, start, self.learning_rate * (target - output) * slope)
            store(self.biases, start, load(self.biases, start) + load(steps, start))
        for unit in range(row.classes):
            weights, step = self.coefficients[unit], steps[unit]
            for start in range(0, len(inputs), LANES):
                store(weights, start, multiply_add(step, load(inputs, start), load(weights, start)))
        self.computed_stamp = 0

    def add_units(self, row: Row) -> None:
        for unit in range(self.units, row.classes):
            fill(self.coefficients[unit], 0.0)
            for column in range(len(row.values)):
                self.coefficients[unit, column] = 0.2 * self.random.uniform() - 0.1
            self.biases[unit] = 0.2 * self.random.uniform() - 0.1
        self.units, self.computed_stamp = row.classes, 0

    def reset(self) -> None:
        self.units = self.computed_stamp = 0
        fill(self.votes, 0.0)
