"""What the labels alone give away: runs, a period, a cycle, and how soon that knowledge fades."""

import math

import numpy as np

from kappaplus.analysis.diagnosis.counting import LEVEL, clearly_fewer
from kappaplus.analysis.diagnosis.labels import LabelCounts
from kappaplus.analysis.diagnosis.result import Finding, Severity
from kappaplus.common.arrays import Floats
from kappaplus.streams.stream import NO_LABEL, Schema

MIN_AUTOCORRELATION = 0.02  # any less is of no use to a predictor, however certain it is
MIN_PEAK = 0.05
DELAYS = (0, 1, 2, 5, 10, 20, 50, 100, 200)


class Dependence:
    """Label statistics beside those of the same labels shuffled. Needs two classes and a pair."""

    def __init__(self, counts: LabelCounts, schema: Schema) -> None:
        self.counts, self.schema = counts, schema
        self.no_change = counts.repeats / counts.pairs
        self.independent = chance = counts.chance_of_equal(2)
        # Of the number of repeats, for each pair. Neighbouring pairs share a label.
        shares = counts.classes / counts.labelled
        squares, cubes = float((shares**2).sum()), float((shares**3).sum())
        self._variance = squares + squares**2 - 2 * cubes

        # Longer lags have too few pairs to mean anything.
        pairs, equal = counts.lagged
        lags = int(np.flatnonzero(pairs >= 0.75 * pairs.max())[-1]) + 1
        self._pairs = np.where(pairs[:lags] > 0, pairs[:lags], np.nan)
        self.agreement: Floats = equal[:lags] / self._pairs
        self.autocorrelation: Floats = (self.agreement - chance) / (1 - chance)

    @property
    def standard_error(self) -> float:
        """Of an autocorrelation of shuffled labels."""
        pairs = max(1, int(self.counts.lagged[0].max()))
        return math.sqrt(self._variance / pairs) / (1 - self.independent)

    def p_value(self) -> float:
        """About the most often that shuffling would move the repeats this far, either way.

        This is Bernstein's bound, where moving a label changes two pairs. A normal tail would
        take two rare labels that happen to be neighbours for dependence.
        """
        excess = abs(self.counts.repeats - self.independent * self.counts.pairs)
        spread = self._variance * self.counts.pairs + 2 * excess / 3
        return min(1.0, 2 * math.exp(-(excess**2) / (2 * spread)))

    def period(self) -> int | None:
        """The first lag at which the autocorrelation comes back nearly as far as it ever does."""
        curve = np.nan_to_num(self.autocorrelation)
        before = np.minimum.accumulate(curve)
        after = np.minimum.accumulate(curve[::-1])[::-1]
        heights = np.minimum(curve - np.maximum(before, after), curve)
        # Bartlett's formula: dependent labels make the estimates wander, and wandering has peaks.
        earlier = np.cumsum(curve**2) - curve**2
        errors = self.standard_error * np.sqrt(1 + 2 * earlier)
        # A few coincidences of a rare class are many standard errors, and yet nothing.
        coincidences = 10 / (self._pairs * (1 - self.independent))
        heights = np.where(heights >= np.maximum(MIN_PEAK, 5 * errors + coincidences), heights, 0)
        if not heights.any():
            return None
        first = int(np.argmax(heights >= 0.75 * heights.max()))
        return first + int(np.argmax(heights[first : first + first // 2 + 1])) + 1

    def findings(self) -> list[Finding]:
        found = [self._cycle(), self._runs(), self._period(), self._decay()]
        return [finding for finding in found if finding]

    @property
    def _previous(self) -> str:
        return "the previous label" if self.schema.entities is None else "the entity's last label"

    @property
    def _rows(self) -> str:
        return "rows" if self.schema.entities is None else "of the entity's rows"

    def _dependent(self) -> bool:
        strength = abs(self.no_change - self.independent) / (1 - self.independent)
        return strength >= MIN_AUTOCORRELATION and self.p_value() <= LEVEL

    def _runs(self) -> Finding | None:
        if not self._dependent():
            return None
        counts, majority = self.counts, self.counts.majority
        mean_run = counts.labelled / (counts.labelled - counts.repeats)
        shuffled_run = counts.labelled / (counts.labelled - self.independent * counts.pairs)
        message = (
            f"Repeating {self._previous} is right {self.no_change:.1%} of the time, against "
            f"{self.independent:.1%} if the labels were shuffled. Runs of one label average "
            f"{mean_run:,.1f} rows ({shuffled_run:,.1f} if shuffled), and the longest is "
            f"{counts.longest_run:,}."
        )
        severity: Severity = "notable"
        if self.no_change <= majority:
            severity = "minor"
            message += f" Always naming the commonest class is no worse, at {majority:.1%}."
        elif 1 - self.no_change <= 0.8 * (1 - majority):
            severity = "serious"
            message += " A model can score well here without using its inputs."
        title = "Labels come in runs" if self.no_change > self.independent else "Labels alternate"
        details = {
            "no_change": self.no_change,
            "independent": self.independent,
            "mean_run": mean_run,
            "shuffled_mean_run": shuffled_run,
            "longest_run": counts.longest_run,
            "p_value": self.p_value(),
        }
        return Finding("temporal_dependence", severity, title, message, details)

    def _cycle(self) -> Finding | None:
        counts = self.counts
        simpler = max(self.no_change, counts.majority)
        if not clearly_fewer(
            counts.pairs - counts.successor_hits, counts.pairs * (1 - simpler), 0.7
        ):
            return None
        cycle = [self.schema.classes[label] for label in _longest_cycle(counts.successors.tolist())]
        if len(cycle) < 2:
            return None
        shown = [*cycle, cycle[0]] if len(cycle) <= 12 else [*cycle[:10], "…"]
        accuracy = counts.successor_hits / counts.pairs
        message = (
            f"The labels go round in the order {' → '.join(map(str, shown))}. Naming what usually "
            f"follows {self._previous} is right {accuracy:.1%} of the time and No-Change "
            f"{self.no_change:.1%}, so a κ+ above 0 is no sign of skill."
        )
        details = {"cycle": [str(label) for label in cycle], "accuracy": accuracy}
        return Finding("label_cycle", "serious", "Labels cycle", message, details)

    def _period(self) -> Finding | None:
        period = self.period()
        if period is None:
            return None
        accuracy = float(self.agreement[period - 1])
        trough = int(np.nanargmin(self.agreement[:period]))
        message = (
            f"The label from {period} {self._rows} back is right {accuracy:.1%} of the time, "
            f"against {self.agreement[trough]:.1%} for the one from {trough + 1} back."
        )
        strongest = accuracy > max(self.no_change, self.counts.majority)
        if strongest:
            message += " That beats both No-Change and the commonest class."
        title = f"Labels have a period of {period}"
        details = {"period": period, "accuracy": accuracy}
        return Finding(
            "label_period", "serious" if strongest else "notable", title, message, details
        )

    def _decay(self) -> Finding | None:
        """With labels d rows late, No-Change repeats the label from d + 1 rows back."""
        majority = self.counts.majority
        by_delay = {
            delay: float(self.agreement[delay])
            for delay in DELAYS
            if delay < len(self.agreement) and not np.isnan(self.agreement[delay])
        }
        if not self._dependent() or by_delay.get(0, 0) <= majority or len(by_delay) < 2:
            return None
        beaten = np.flatnonzero(self.agreement <= majority)
        horizon = int(beaten[0]) if len(beaten) else None
        shown = [d for d in (1, 10, 100) if d in by_delay and d < (horizon or math.inf)]
        scores = [f"{by_delay[0]:.1%} with prompt labels"]
        scores += [f"{by_delay[delay]:.1%} at a delay of {delay}" for delay in shown]
        message = f"No-Change scores {', '.join(scores)}. "
        if horizon is None:
            reach = len(self.agreement) - 1
            message += f"It still beats the commonest class ({majority:.1%}) at a delay of {reach}."
        else:
            message += f"It falls to the commonest class ({majority:.1%}) at a delay of {horizon}."
        if self.schema.entities is not None:
            message += " These delays count an entity's own rows."
        details = {
            "horizon": horizon,
            "decay": [{"delay": delay, "no_change": score} for delay, score in by_delay.items()],
        }
        return Finding("delay_decay", "minor", "Late labels weaken No-Change", message, details)


def _longest_cycle(successors: list[int]) -> list[int]:
    longest: list[int] = []
    seen: set[int] = {NO_LABEL}
    for label in range(len(successors)):
        path = []
        while label not in seen:
            seen.add(label)
            path.append(label)
            label = successors[label]
        if label in path:
            longest = max(longest, path[path.index(label) :], key=len)
    return longest
