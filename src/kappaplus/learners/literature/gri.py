"""The graph-based rules inducer."""

from kappaplus.common.arrays import FloatCube, Floats, Ints
from kappaplus.compiled import inline, interpreted, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill, sum_of
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scaler import MOST_VALUES, NO_BIN, Bins
from kappaplus.recipes.parameters import parameter

_ARCS = (MOST_VALUES + 1) * MOST_VALUES  # into one layer
_TIE_BREAK = 1e-9


class GRI(Learner):
    """Scores a row as a path in fading graphs (loosely reconstructs Tomczak and Gonczarek 2013).

    Each class has a graph with a layer for each feature and a vertex for each value. An arc scores
    a mix of its coverage and its accuracy. Built from the abstract. Our choices: the parameters,
    the bins, and scoring the row's own path instead of extracting rules first.

    Args:
        forgetting: What the weight of every earlier row is multiplied by at each new one.
        coverage_share: The weight of an arc's coverage, against that of its accuracy.
        n_bins: The number of bins for a numeric feature.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.GRI()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    forgetting: float = parameter(0.95, at_least=0.01, at_most=1)
    coverage_share: float = parameter(0.5, at_least=0, at_most=1)
    n_bins: int = parameter(5, at_least=2, at_most=MOST_VALUES)

    def build(self, seed: Seed) -> Classifier:
        return GraphModel(
            forgetting=self.forgetting, coverage_share=self.coverage_share, bins=Bins(self.n_bins)
        )


class GraphModel(Classifier):
    forgetting: float
    coverage_share: float
    bins: Bins

    arcs: FloatCube = sized("features", _ARCS, "classes")
    class_weights: Floats = sized("classes")
    unit: float = 1.0  # the weight of a new row: raising it fades all the older ones at once
    votes: Floats = scratch("classes")

    @inline
    def arc(self, path: Ints, layer: int) -> Floats:
        """Its weight in each class's graph. It starts outside the graph after a missing value."""
        start = path[layer - 1] if layer > 0 else NO_BIN
        return self.arcs[layer, start * MOST_VALUES + path[layer]]

    def vote(self, row: Row) -> Floats:
        path, whole = self.bins.read(row), sum_of(self.class_weights)
        fill(self.votes, 0.0)
        for layer in range(len(path)):
            if path[layer] == NO_BIN:
                continue
            arc = self.arc(path, layer)
            traffic = sum_of(arc)
            for label in range(row.classes):
                if arc[label] > 0:
                    coverage, accuracy = (
                        arc[label] / self.class_weights[label],
                        arc[label] / traffic,
                    )
                    self.votes[label] += accuracy + self.coverage_share * (coverage - accuracy)
        for label in range(row.classes if whole > 0 else 0):
            self.votes[label] += _TIE_BREAK * self.class_weights[label] / whole
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.unit /= self.forgetting
        if self.unit > 1e100:
            self.rescale()
        self.bins.scaler.learn(row)
        path = self.bins.read(row)
        for layer in range(len(path)):
            if path[layer] != NO_BIN:
                self.arc(path, layer)[label] += weight * self.unit
        self.class_weights[label] += weight * self.unit

    @interpreted
    def rescale(self) -> None:
        for weights in (self.arcs, self.class_weights):
            weights[weights < 1e-100] = 0
            weights /= self.unit
        self.unit = 1.0

    def reset(self) -> None:
        self.forget()

    @interpreted
    def forget(self) -> None:
        self.bins.scaler.forget()
        self.arcs.fill(0)
        self.class_weights.fill(0)
        self.unit = 1.0
