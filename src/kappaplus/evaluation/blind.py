"""The blind baselines of a run, and the variants of BlindEnsemble that verdicts need."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import kernel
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
# would move it. What it gains by this is the ensemble's cost of learning (Efron 2004).
# The *tuned* ensemble favours rare classes, as the metrics that weigh classes equally reward.
VARIANTS = "informed", "tuned", "tuned and informed"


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
        self._halfway = metric == "macro_f1"  # F1 also counts precision, so tuning goes less far
        self._expected = np.zeros(0)  # rows of each class, by the ensemble's forecasts so far

    def run(self, batch: Batch, labels: Ints, classes: int) -> Outputs:
        blind = batch._replace(schema=self._schema, x=np.empty((len(batch.x), 0)))
        found, schedule = Outputs({}, {}), self._schedule
        for key, learner in self.learners.items():
            if key in self.forecasters:
                predictions, probabilities = learner.run_with_probabilities(blind)
                found.probabilities[key] = in_stream_codes(probabilities, schedule, classes)
            else:
                predictions = learner.run(blind)
            found.predictions[key] = schedule.to_stream_codes(predictions)

        ensemble, forecasts = self.learners["blind_ensemble"], found.probabilities["blind_ensemble"]
        assert isinstance(ensemble, BlindEnsemble)
        informed = found.probabilities["informed"] = np.empty_like(forecasts)
        chosen = np.empty((len(VARIANTS), len(labels)), np.int64)
        self._expected = np.pad(self._expected, (0, classes - len(self._expected)))
        _vary(
            forecasts, ensemble.leverages, labels, self._expected, self._halfway, informed, chosen
        )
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


@kernel
def _vary(
    forecasts: FloatMatrix,
    leverages: Floats,
    labels: Ints,
    expected: Floats,
    halfway: bool,
    informed: FloatMatrix,
    chosen: IntMatrix,
) -> None:
    """Fill in the informed forecasts, and the class that each of the `VARIANTS` chooses."""
    for i in range(len(labels)):
        best_informed = best_tuned = best_of_both = -1.0
        for candidate in range(len(expected)):
            plain = forecasts[i, candidate]
            moved = plain + leverages[i] * ((candidate == labels[i]) - plain)
            informed[i, candidate] = moved
            expected[candidate] += plain
            rarity = 1 / (expected[candidate] + 1)
            weight = np.sqrt(rarity) if halfway else rarity
            if moved > best_informed:
                best_informed, chosen[0, i] = moved, candidate
            if plain * weight > best_tuned:
                best_tuned, chosen[1, i] = plain * weight, candidate
            if moved * weight > best_of_both:
                best_of_both, chosen[2, i] = moved * weight, candidate
