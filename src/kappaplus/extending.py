"""All that a new compiled learner or detector is written with. See docs/extending.md."""

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, interpreted, kernel, scratch, sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

__all__ = [
    "DRIFT", "NORMAL", "WARNING", "Classifier", "Detector", "FloatCube", "FloatMatrix", "Floats",
    "IntMatrix", "Ints", "Learner", "Monitor", "Random", "Row", "Seed", "State", "interpreted",
    "kernel", "parameter", "scratch", "sized",
]  # fmt: skip
