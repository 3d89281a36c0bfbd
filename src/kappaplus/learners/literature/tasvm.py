"""The time-adaptive support vector machine."""

import math
import warnings
from functools import cache
from importlib.util import find_spec

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.lanes import LANES
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import RecentVectors
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

MOST_ROWS = 5_000  # the kernel matrix grows with their square
_SWEEPS = 100  # without a limit, the solver can chase rounding errors for minutes


class TASVM(Learner):
    """A chain of SVMs, each tied to its neighbours in time (reconstructs Grinblat et al. 2011).

    After each window of rows the last ``n_windows`` are fitted jointly, and the newest machine
    predicts. Built from the abstract and a derivation of the dual. Our choices: the parameters, a
    linear kernel on standardised inputs, and one class against the rest. The weights of rows are
    ignored. Needs scikit-learn.

    Args:
        window: The number of rows that each machine is fitted to.
        n_windows: The number of machines in the chain.
        coupling: The penalty on the difference between neighbouring machines.
        cost: The SVM's C: the penalty on a row inside the margin.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.TASVM(window=24)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    window: int = parameter(100, at_least=2)
    n_windows: int = parameter(5, at_least=1)
    coupling: float = parameter(10.0, at_least=1e-3, at_most=1e9)
    cost: float = parameter(1.0, above=0, at_most=1e3)

    def check(self) -> None:
        if self.window * self.n_windows > MOST_ROWS:
            raise InputError(f"TASVM: window times n_windows must be at most {MOST_ROWS:,}.")

    @staticmethod
    def available() -> bool:
        return find_spec("sklearn") is not None

    def build(self, seed: Seed) -> Classifier:
        if not self.available():
            raise InputError("TASVM needs scikit-learn: pip install scikit-learn")
        recent = RecentVectors(self.window * self.n_windows)
        return ChainModel(window=self.window, coupling=self.coupling, cost=self.cost, recent=recent)


@cache
def chain_kernels(windows: int, coupling: float) -> tuple[FloatMatrix, FloatMatrix]:
    """How far the weights, and how far the offsets, of any two machines move together."""
    steps = np.diff(np.eye(windows), axis=0)
    laplacian = steps.T @ steps
    weights = np.linalg.inv(np.eye(windows) + coupling * laplacian)
    return np.asarray(weights, float), np.linalg.pinv(laplacian) / coupling


class ChainModel(Classifier):
    window: int
    coupling: float
    cost: float
    recent: RecentVectors

    # The newest machine of each class.
    room: int = LANES
    centre: Floats = sized("room")
    weights: FloatMatrix = sized("classes", "room")
    offsets: Floats = sized("classes")
    fitted: Ints = sized("classes")
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        encoder = self.recent.encoder
        encoder.read(row)
        fill(self.votes, 0.0)
        for label in range(row.classes):
            if self.fitted[label]:
                margin = self.offsets[label]
                for place in range(self.room):
                    margin += self.weights[label, place] * (encoder.raw[place] - self.centre[place])
                self.votes[label] = math.atan2(1.0, -margin)  # positive, and rising for ever
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.recent.add(row, label, weight)
        if self.recent.seen % self.window == 0:
            self.fit()

    @interpreted
    def fit(self) -> None:
        """The joint problem is an ordinary SVM, whose kernel is damped by distance in the chain."""
        recent, scales = self.recent, self.recent.encoder.scales
        self.room = recent.room
        self.grow()
        rows = np.arange(max(0, recent.seen - recent.capacity), recent.seen) % recent.capacity
        self.centre[:] = recent.values[rows].mean(axis=0)
        x, labels = (recent.values[rows] - self.centre) * scales, recent.labels[rows]

        windows = len(rows) // self.window
        weight_ties, offset_ties = chain_kernels(windows, self.coupling)
        columns = np.ascontiguousarray(x.T)
        kernel = np.einsum("ki,kj->ij", columns, columns)  # BLAS would fight other jobs for cores
        blocks = kernel.reshape(windows, self.window, windows, self.window)
        blocks *= weight_ties[:, None, :, None]
        blocks += offset_ties[:, None, :, None]

        classes = np.unique(labels)
        self.fitted[:] = np.isin(np.arange(len(self.fitted)), classes)
        for label in classes[:1] if len(classes) == 2 else classes:
            pulls, offset = _solve(kernel, labels == label, self.cost)
            self.weights[label] = (pulls * weight_ties[-1].repeat(self.window)) @ x * scales
            self.offsets[label] = pulls @ offset_ties[-1].repeat(self.window) + offset
        if len(classes) == 2:
            first, second = classes
            self.weights[second], self.offsets[second] = -self.weights[first], -self.offsets[first]

    def reset(self) -> None:
        self.recent.forget()
        for label in range(len(self.fitted)):
            self.fitted[label] = False


def _solve(kernel: FloatMatrix, positive: np.ndarray, cost: float) -> tuple[Floats, float]:
    """Each row's signed dual coefficient, and the offset."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    pulls = np.zeros(len(positive))
    if positive.all():
        return pulls, 1.0
    machine = SVC(C=cost, kernel="precomputed", max_iter=_SWEEPS * len(positive), random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(kernel, positive)
    pulls[machine.support_] = machine.dual_coef_[0]
    return pulls, float(machine.intercept_[0])
