"""Naive Bayes whose every count is an adaptive window."""

import math

from kappaplus.common.arrays import Floats, IntCube, Ints
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.detectors.adwin import Windows
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scaler import MOST_VALUES, NO_BIN, Bins
from kappaplus.recipes.parameters import parameter

_NEVER = 0  # the window of every event that has not happened yet
_LEAST_CHANCE = 1e-6


class ADWINNaiveBayes(Learner):
    """Naive Bayes with an ADWIN for each probability (reconstructs Bifet and Gavaldà 2007).

    So each estimate forgets when its own frequency changes, and the others keep their evidence.
    Built from a summary of the paper. Our choices: the bins, a floor of 1e-6 on the estimates, and
    normalising each feature's. The weights of rows are ignored.

    Args:
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        n_bins: The number of bins for a numeric feature.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.ADWINNaiveBayes()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    delta: float = parameter(0.002, above=0, below=1)
    n_bins: int = parameter(5, at_least=2, at_most=MOST_VALUES)

    def build(self, seed: Seed) -> Classifier:
        return WindowedBayesModel(chances=Windows(delta=self.delta), bins=Bins(self.n_bins))


class WindowedBayesModel(Classifier):
    """An *event* is a class, or a class together with a feature's value. Each has a window."""

    chances: Windows
    bins: Bins
    class_window: Ints = sized("classes")
    joint_window: IntCube = sized("features", MOST_VALUES, "classes")
    events: int = 1
    capacity: int = 1
    happened: Ints = sized("capacity")  # in the row being learned
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        codes, top = self.bins.read(row), -math.inf
        fill(self.votes, 0.0)
        for label in range(row.classes):
            score = math.log(max(self.chances.mean(self.class_window[label]), _LEAST_CHANCE))
            for column in range(len(codes)):
                if codes[column] != NO_BIN:
                    score += math.log(self.likelihood(column, codes[column], label))
            self.votes[label], top = score, max(top, score)
        for label in range(row.classes):
            self.votes[label] = math.exp(self.votes[label] - top)
        return self.votes

    def likelihood(self, column: int, code: int, label: int) -> float:
        """P(value, class) / P(class). The class's own window may have been cut when these were
        not, so P(class) is taken as their sum, which keeps the ratio a probability."""
        windows, whole = self.joint_window[column], 1e-300
        for other in range(MOST_VALUES):
            if windows[other, label] != _NEVER:
                whole += self.chances.mean(windows[other, label])
        return max(self.chances.mean(windows[code, label]) / whole, _LEAST_CHANCE)

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.bins.scaler.learn(row)
        codes = self.bins.read(row)
        self.mark(self.class_window, label)
        for column in range(len(codes)):
            if codes[column] != NO_BIN:
                self.mark(self.joint_window[column, codes[column]], label)
        for window in range(self.events):
            self.chances.add(window, self.happened[window])
            self.happened[window] = 0

    def mark(self, windows: Ints, label: int) -> None:
        if windows[label] == _NEVER:
            windows[label] = self.new_window()
        self.happened[windows[label]] = 1

    @interpreted
    def new_window(self) -> int:
        """A copy of the window that has seen only zeros, as this event's would have."""
        window = self.events
        self.events += 1
        if window == self.capacity:
            self.capacity = self.chances.windows = 2 * window
            self.grow()
            self.chances.grow()
        for array in self.chances.dump().values():
            if array.ndim:
                array[window] = array[_NEVER]
        return window

    def reset(self) -> None:
        self.chances.clear(_NEVER)
        self.forget()

    @interpreted
    def forget(self) -> None:
        self.bins.scaler.forget()
        self.class_window.fill(_NEVER)
        self.joint_window.fill(_NEVER)
        self.events = 1
