"""The blind baselines of a run, and the variants of BlindEnsemble that verdicts need."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import lean_kernel
from kappaplus.evaluation.knowing import draw_knowing
from kappaplus.evaluation.schedule import Schedule
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import LabelTransition, MajorityClass, NoChange
from kappaplus.learners.batch import Batch
from kappaplus.learners.blind.ensemble import BlindEnsemble
from kappaplus.learners.seasonal import SeasonalNaive
from kappaplus.storage import archive

BASELINES: dict[str, type[Learner]] = {
    "no_change": NoChange,
    "majority": MajorityClass,
    "transition": LabelTransition,
    "seasonal": SeasonalNaive,
    "blind_ensemble": BlindEnsemble,
}

# The *informed* ensemble's forecast is moved towards the row's label as far as learning that label
# would move it. Half of what it gains by this is the ensemble's cost of learning (Efron 2004).
# The *knowing* ensemble stands for one that knew the labels' pattern from row 1.
# The *tuned* ensemble favours rare classes, as the metrics that weigh classes equally reward.
VARIANTS = "informed", "tuned", "tuned and informed", "knowing"

# For each class: its rows, the times that the tuned ensemble chose it, and those that were right.
_ROWS, _CHOSEN, _RIGHT = range(3)


class Outputs(NamedTuple):
    """By key, coded like the stream's labels."""

    predictions: dict[str, Ints]
    probabilities: dict[str, FloatMatrix]


class Baselines:
    """All give probabilities if ``probabilistic``; the ensemble always does."""

    def __init__(self, schedule: Schedule, probabilistic: bool, metric: str | None) -> None:
        self.learners = {key: baseline() for key, baseline in BASELINES.items()}
        self.forecasters = [*BASELINES] if probabilistic else ["blind_ensemble"]
        self._schedule, self._schema = schedule, replace(schedule.schema, features=[])
        self._for_f1 = metric == "macro_f1"
        self._expected = np.zeros((0, 3))

    def tasks(self, batch: Batch, labels: Ints, classes: int) -> list[Callable[[], Outputs]]:
        """The work on a batch, in parts that may run side by side, the slowest first."""
        for learner in self.learners.values():
            learner.prepare(self._schema)
        blind = batch._replace(schema=self._schema, x=np.empty((len(batch.x), 0)))
        simple = [key for key in BASELINES if key != "blind_ensemble"]
        return [
            partial(self._run_ensemble, blind, labels, classes),
            partial(self._run, simple, blind, classes),
        ]

    def _run(self, keys: list[str], batch: Batch, classes: int) -> Outputs:
        found, schedule = Outputs({}, {}), self._schedule
        for key in keys:
            if key in self.forecasters:
                predictions, probabilities = self.learners[key].run_with_probabilities(batch)
                found.probabilities[key] = in_stream_codes(probabilities, schedule, classes)
            else:
                predictions = self.learners[key].run(batch)
            found.predictions[key] = schedule.to_stream_codes(predictions)
        return found

    def _run_ensemble(self, batch: Batch, labels: Ints, classes: int) -> Outputs:
        found, first_row = (
            self._run(["blind_ensemble"], batch, classes),
            self._schedule.rows - len(labels),
        )
        ensemble, forecasts = self.learners["blind_ensemble"], found.probabilities["blind_ensemble"]
        assert isinstance(ensemble, BlindEnsemble)
        informed, knowing = np.empty_like(forecasts), np.empty_like(forecasts)
        found.probabilities.update(informed=informed, knowing=knowing)
        chosen = np.zeros((len(VARIANTS), len(labels)), np.int64)
        self._expected = np.pad(self._expected, ((0, classes - len(self._expected)), (0, 0)))
        _vary(forecasts, ensemble.leverages, labels, self._expected, self._for_f1, informed, chosen)
        draw_knowing(forecasts, ensemble.leverages, labels, first_row, knowing, chosen[-1])
        found.predictions.update(zip(VARIANTS, chosen, strict=True))
        return found

    def state(self) -> archive.Arrays:
        arrays = {"expected": self._expected}
        for key, learner in self.learners.items():
            arrays |= archive.nested(key, learner.state())
        return arrays

    def restore(self, arrays: archive.Arrays) -> None:
        self._expected = arrays["expected"].copy()
        for key, learner in self.learners.items():
            learner.restore(archive.within(key, arrays))


def in_stream_codes(probabilities: FloatMatrix, schedule: Schedule, classes: int) -> FloatMatrix:
    """A learner's probabilities, with a column for each of the stream's ``classes``."""
    codes = schedule.to_stream_codes(np.arange(len(schedule.schema.classes)))
    if np.array_equal(codes, np.arange(classes)) and probabilities.shape[1] == classes:
        return probabilities
    recoded = np.zeros((len(probabilities), classes))
    recoded[:, codes] = probabilities[:, : len(codes)]
    return recoded


@lean_kernel
def _vary(
    forecasts: FloatMatrix,
    leverages: Floats,
    labels: Ints,
    expected: FloatMatrix,
    for_f1: bool,
    informed: FloatMatrix,
    chosen: IntMatrix,
) -> None:
    """Fill in the informed forecasts, and what each of the first three `VARIANTS` chooses.

    The tuned ones choose the class that would add most to the sum of the classes' recalls, or of
    their F1 scores, as the forecasts so far lead them to expect.
    """
    for i in range(len(labels)):
        best_informed = best_tuned = best_of_both = -np.inf
        for candidate in range(len(expected)):
            plain, counts = forecasts[i, candidate], expected[candidate]
            moved = plain + leverages[i] * ((candidate == labels[i]) - plain)
            informed[i, candidate] = moved
            counts[_ROWS] += plain
            weight = 1 / (1 + counts[_ROWS] + for_f1 * counts[_CHOSEN])
            hurdle = for_f1 * counts[_RIGHT] * weight  # half of the class's F1
            if moved > best_informed:
                best_informed, chosen[0, i] = moved, candidate
            if (plain - hurdle) * weight > best_tuned:
                best_tuned, chosen[1, i] = (plain - hurdle) * weight, candidate
            if (moved - hurdle) * weight > best_of_both:
                best_of_both, chosen[2, i] = (moved - hurdle) * weight, candidate
        expected[chosen[1, i], _CHOSEN] += 1
        expected[chosen[1, i], _RIGHT] += forecasts[i, chosen[1, i]]
