"""The one scorer: what a run counts of its predictors, whoever they are."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, IntMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.evaluation.blind import BASELINES, VARIANTS
from kappaplus.evaluation.breakdown import BreakdownTally
from kappaplus.evaluation.forecasts import ForecastTally
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.settings import Settings
from kappaplus.evaluation.tally import TRUTH, Tally
from kappaplus.storage import archive
from kappaplus.streams.positive import find_class, positive_class
from kappaplus.streams.stream import Block, Schema


class Scorer:
    """Predictors are numbered: the truth, the results, the blind ones, then the blends.

    Attributes:
        results: The learners, then the logged columns.
        blind: The baselines and the ensemble's variants, by key.
        blends: For a result, its blend with BlindEnsemble.
        forecasts: The sums of each predictor that gives probabilities.
        counts_by_class: False after a checkpoint of the first format, which did not keep them.
    """

    def __init__(
        self,
        schema: Schema,
        settings: Settings,
        results: int,
        forecasters: Collection[int],
        blind_forecasters: Sequence[str],
    ) -> None:
        """``forecasters`` are the places, among the results, of those that give probabilities."""
        self.schema, self.classes, self.goal = schema, schema.classes, settings.goal
        self.counts_by_class = True
        self._classes, self._event = 1, 1  # as `follow_classes` last saw them
        self.results = range(TRUTH + 1, TRUTH + 1 + results)
        self.blind = {key: self.results.stop + i for i, key in enumerate([*BASELINES, *VARIANTS])}
        self.baselines = {key: self.blind[key] for key in BASELINES}
        own = [self.results[place] for place in forecasters]
        first_blend = self.results.stop + len(self.blind)
        blended = self.results if settings.information else own
        self.blends = {result: first_blend + i for i, result in enumerate(blended)}

        blind = [self.blind[key] for key in (*blind_forecasters, "informed", "knowing")]
        self.forecasts = {p: ForecastTally(blind=p in blind, ranked=bool(own)) for p in own + blind}
        self.forecasts |= {p: ForecastTally(blind=True, ranked=False) for p in self.blends.values()}
        self.tally = Tally.start(first_blend + len(blended), settings.window, settings.fading)
        self.tally.by_class = self.goal.kind == "class"
        self.breakdown = None
        if settings.breakdown:
            no_change = self.baselines["no_change"]  # which follows the results
            self.breakdown = BreakdownTally(predictors=no_change + 1, no_change=no_change)
            self.breakdown.grow()

    @property
    def event(self) -> int | None:
        """The code of the event class, if there are two classes at most and it is plain which."""
        named = self.goal.positive
        if len(self.classes) > 2:
            return None
        return positive_class(self.classes) if named is None else find_class(self.classes, named)

    @property
    def counted_event(self) -> int:
        """The class whose probability is binned: the event, or else the second. -1 for none."""
        return -1 if len(self.classes) > 2 else 1 if self.event is None else self.event

    def follow_classes(self) -> None:
        """Take note of the classes so far, since the stream may read on while `add` works."""
        if len(self.classes) > self._classes:
            self._check_classes()
        self._classes, self._event = len(self.classes), self.counted_event

    def _check_classes(self) -> None:
        """Refuse a goal that the classes so far rule out."""
        name = self.goal.metric
        event = positive_class(self.classes, self.goal.positive)
        if self.goal.kind in ("ranking", "cost"):
            shown = ", ".join(map(str, self.classes[:7]))
            asked = "--miss-cost" if name == "cost" else f"--metric {name}"
            if len(self.classes) > 2:
                others = ", ".join(key for key, m in METRICS.items() if m.kind in ("class", "loss"))
                raise InputError(
                    f"{asked} is for two classes, and the labels and predictions name more "
                    f"({shown}). Use {others}."
                )
            if event is None and name != "auc":
                raise InputError(
                    f"{asked} depends on which class is the event. Name one of {shown} with "
                    "--positive."
                )

    def add(
        self,
        block: Block,
        first_row: int,
        entities: Ints,
        scored: NDArray[np.bool_],
        outputs: IntMatrix,
        probabilities: Mapping[int, FloatMatrix],
    ) -> None:
        """Count a block's scored rows. Both ``outputs`` and ``probabilities`` go by predictor."""
        rows = np.flatnonzero(scored)
        if not len(rows):
            return
        every = len(rows) == len(block)
        counted = outputs if every else outputs.take(rows, axis=1)
        times = np.zeros(len(rows)) if block.times is None else block.times[rows]
        before, classes = self.tally.scored, self._classes
        self.tally.add(counted, rows + first_row, times, classes)
        if self.breakdown:
            self.breakdown.add(counted, entities[rows], classes)
        where = before, self.tally.stride, self._event, self.goal.miss_cost or 1.0
        for predictor, sums in self.forecasts.items():
            given = probabilities[predictor]
            sums.add(given if every else given.take(rows, axis=0), counted[TRUTH], *where)

    def state(self) -> archive.Arrays:
        arrays = {"by_class": np.array(self.counts_by_class)} | self.tally.dump("tally/")
        if self.breakdown:
            arrays |= self.breakdown.dump("breakdown/")
        for predictor, sums in self.forecasts.items():
            arrays |= archive.nested(f"forecasts{predictor}", sums.state())
        return arrays

    def restore(self, arrays: archive.Arrays) -> None:
        self.counts_by_class = bool(arrays["by_class"])
        self.tally.load(arrays, "tally/")
        if self.breakdown:
            self.breakdown.load(arrays, "breakdown/")
        for predictor, sums in self.forecasts.items():
            sums.restore(archive.within(f"forecasts{predictor}", arrays))
