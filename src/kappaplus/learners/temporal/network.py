"""A small neural network that is trained one row at a time."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import LANES, load, multiply_add, natural, repeat, store
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.core.weight_filter import dot
from kappaplus.learners.temporal.expert import softmax

_HIDDEN_RATE, _OUTPUT_RATE = 0.2, 0.1
_FADING = 0.999  # of an input's squared gradients
_DAMPING = 0.1  # keeps the first steps small
_AVERAGING = 0.002
_KNOWN = 0.99  # a row whose label is this likely is not worth a step


class Signal(State):
    """The entries of a vector that are not zero. Entry 0 is the constant 1 of the biases."""

    capacity: int
    count: int
    indices: Ints = sized("capacity")
    values: Floats = sized("capacity")

    @inline
    def begin(self) -> None:
        self.indices[0], self.values[0], self.count = 0, 1.0, 1

    @inline
    def add(self, index: int, value: float) -> None:
        """A missing value is left out, like a zero."""
        count = natural(self.count)
        self.indices[count], self.values[count] = index, value
        self.count = count + int(abs(value) > 0)


class Layer(State):
    """Weights that follow the latest rows, and their moving average, which is steadier.

    Each input has its own step size, from the faded sum of its squared gradients (RMSProp).
    """

    inputs: int
    width: int
    rate: float
    spread: float  # of the weights that an input draws when it is first met
    random: Random
    weights: FloatMatrix = sized("inputs", "width")
    averaged: FloatMatrix = sized("inputs", "width")
    energy: Floats = sized("inputs")
    visits: Floats = sized("inputs")

    sums: Floats = scratch("width")
    errors: Floats = scratch("width")  # the gradient of the loss at the sums
    output: Signal = scratch()

    def __init__(self, width: int, rate: float, spread: float, seed: Seed) -> None:
        super().__init__(
            width=width, rate=rate, spread=spread, random=Random(seed), output=Signal()
        )

    def forward(self, signal: Signal, steady: bool) -> None:
        weights = self.averaged if steady else self.weights
        indices, values, sums = signal.indices, signal.values, self.sums
        for start in range(0, self.width, 2 * LANES):
            # Two sums at once, so that neither waits for its last addition.
            second = min(start + LANES, self.width - LANES)
            low, high = repeat(0.0), repeat(0.0)
            for entry in range(signal.count):
                line = weights[natural(indices[entry])]
                low = multiply_add(values[entry], load(line, start), low)
                high = multiply_add(values[entry], load(line, second), high)
            store(sums, start, low)
            store(sums, second, high)

    @inline
    def rectify(self) -> Signal:
        sums, indices, values, count = self.sums, self.output.indices, self.output.values, 1
        self.output.begin()
        for unit in range(len(sums)):
            indices[count], values[count] = 1 + unit, sums[unit]
            count += int(sums[unit] > 0)
        self.output.count = count
        return self.output

    @inline
    def pass_errors(self, below: "Layer") -> None:
        errors, passed, indices = self.errors, below.errors, below.output.indices
        fill(passed, 0.0)
        for entry in range(1, below.output.count):
            passed[indices[entry] - 1] = dot(self.weights[indices[entry]], errors, len(errors))

    def descend(self, signal: Signal) -> None:
        errors, energies, matrix = self.errors, self.energy, self.weights
        indices, values, rate, power = (
            signal.indices,
            signal.values,
            self.rate,
            dot(errors, errors, len(errors)),
        )
        for entry in range(signal.count):
            index, value = natural(indices[entry]), values[entry]
            energy = energies[index] = _FADING * energies[index] + power * value * value
            step, weights = rate * value / math.sqrt(energy + _DAMPING), matrix[index]
            for start in range(0, len(errors), LANES):
                store(
                    weights, start, multiply_add(-step, load(errors, start), load(weights, start))
                )

    def average(self, signal: Signal) -> None:
        for entry in range(signal.count):
            index = signal.indices[entry]
            weights, averaged = self.weights[index], self.averaged[index]
            if self.visits[index] == 0:
                self.scatter(weights)
            self.visits[index] += 1
            rate = max(8 / (7 + self.visits[index]), _AVERAGING)  # the latest eighth, at first
            for start in range(0, len(weights), LANES):
                old = load(averaged, start)
                store(averaged, start, old + rate * (load(weights, start) - old))

    def scatter(self, weights: Floats) -> None:
        for unit in range(len(weights)):
            weights[unit] += self.spread * (2 * self.random.uniform() - 1)


class Network(State):
    """Rectified linear layers, whose widths are multiples of `LANES`, under a softmax."""

    layers: list[Layer]

    def __init__(self, widths: tuple[int, ...], seed: Seed) -> None:
        # Small first weights, so that an input that tells nothing adds little noise.
        spreads = [0.05, *(2 / math.sqrt(width) for width in widths[:-1])]
        hidden = [
            Layer(width, _HIDDEN_RATE, spreads[depth], seed.child(depth))
            for depth, width in enumerate(widths)
        ]
        super().__init__(layers=[*hidden, Layer(0, _OUTPUT_RATE, 0.0, seed)])

    def size_for(self, inputs: int, classes: int) -> None:
        self.layers[-1].width = classes
        for layer in self.layers:
            layer.inputs = inputs
            inputs = layer.output.capacity = 1 + layer.width

    def predict(self, signal: Signal, steady: bool, classes: int, shares: Floats) -> None:
        top = len(self.layers) - 1
        for depth in range(top):
            self.layers[depth].forward(signal, steady)
            signal = self.layers[depth].rectify()
        self.layers[top].forward(signal, steady)
        softmax(self.layers[top].sums, classes, shares)

    def train(self, signal: Signal, label: int, classes: int, fresh: bool) -> float:
        """One step on the log loss. Returns the probability that the label had."""
        layers = self.layers
        errors = layers[len(layers) - 1].errors
        self.predict(signal, False, classes, errors)
        probability = errors[label]
        if probability > _KNOWN:
            return probability
        errors[label] -= 1
        for depth in range(len(layers) - 1, -1, -1):
            below = layers[depth - 1].output if depth > 0 else signal
            if depth > 0:
                layers[depth].pass_errors(layers[depth - 1])
            layers[depth].descend(below)
            if fresh:
                layers[depth].average(below)
        return probability
