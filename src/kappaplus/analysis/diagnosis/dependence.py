"""What the labels alone give away: runs, a period, a cycle, and how soon that knowledge fades."""

import math

import numpy as np

from kappaplus.analysis.diagnosis.counting import LEVEL, clearly_fewer, normal_score
from kappaplus.analysis.diagnosis.labels import FULL_ROWS, LabelCounts
from kappaplus.analysis.diagnosis.panel import Panel
from kappaplus.analysis.diagnosis.result import Finding, Severity
from kappaplus.analysis.diagnosis.seasons import season
from kappaplus.common.arrays import Floats
from kappaplus.streams.stream import NO_LABEL, Schema

MIN_AUTOCORRELATION = 0.02  # any less is of no use to a predictor, however certain it is
DELAYS = (1, 2, 5, 10, 20, 50, 100, 200)


class Dependence:
    """Label statistics beside those of the same labels shuffled. Needs two classes and a pair."""

    def __init__(self, counts: LabelCounts, schema: Schema, panel: Panel | None) -> None:
        self.counts, self.schema, self._panel = counts, schema, panel
        self.no_change = counts.repeats / counts.pairs
        self.independent = chance = counts.chance_of_equal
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

        # Entities that move together are worth little more than one of them.
        self._inflation, width = (panel.inflation, panel.width) if panel else (1.0, 1.0)
        self._steps = counts.pairs / width
        self.period = season(
            np.nan_to_num(self.autocorrelation),
            np.clip(pairs[:lags], 1, FULL_ROWS) / width,
            np.clip(1 - pairs[:lags] / counts.labelled, 0, 1),
            int(np.count_nonzero(shares)),
            chance,
            self._inflation / width,
        )

    @property
    def standard_error(self) -> float:
        """Of an autocorrelation of shuffled labels."""
        pairs = max(1, int(self.counts.lagged[0].max()))
        return math.sqrt(self._variance * self._inflation / pairs) / (1 - self.independent)

    def p_value(self) -> float:
        """About the most often that shuffling would move the repeats this far, either way.

        This is Bernstein's bound, where moving a label changes two pairs. A normal tail would
        take two rare labels that happen to be neighbours for dependence.
        """
        excess = abs(self.counts.repeats - self.independent * self.counts.pairs)
        spread = (self._variance * self.counts.pairs + 2 * excess / 3) * self._inflation
        score = excess / math.sqrt(spread)
        if self._inflation > 1:  # which is itself estimated, from the steps
            score = float(normal_score(score, max(1, self._steps - 1)))
        return min(1.0, 2 * math.exp(-(score**2) / 2))

    def plateau(self) -> float | None:
        """Moving class shares hold the autocorrelation up at a level, long after runs have ended.

        Returns:
            None if there is no such plateau. Otherwise the factor by which what comes before it,
            which is the runs, multiplies the variance of a class's count.
        """
        curve = np.nan_to_num(self.autocorrelation)
        if self._panel or self.period or len(curve) < 64 or not self.is_dependent():
            return None
        if not self._has_short_memory():
            level = curve[32:64].mean()
            if level >= max(0.85 * curve[:8].mean(), MIN_AUTOCORRELATION):
                return 1.0
        if len(curve) < 400 or curve[300:400].mean() < 0.65 * curve[100:200].mean():
            return None
        level = curve[100:400].mean()
        of_runs = curve[:100] - level
        error = self.standard_error * math.sqrt(1 + 2 * of_runs @ of_runs)  # Bartlett's
        # Very long runs make a plateau too, but their lengths then account for it.
        by_lengths = self.counts.variance_from_runs().sum() / (1 - self.independent)
        if level < max(0.05, 4 * error) or 1 + 2 * curve[:400].sum() < 2 * by_lengths:
            return None
        return max(1.0, 1 + 2 * float(of_runs.sum()))

    def findings(self, shares_move: bool) -> list[Finding]:
        """``shares_move`` says that the class shares drift, which makes labels repeat too."""
        found = [self._cycle(), self._period()]
        if self.is_dependent() and self.no_change < self.independent:
            found.append(self._runs())
        elif self.is_dependent() and self._panel and not self._beyond_own_shares(self._panel):
            found.append(self._entity_shares(self._panel))
        elif self.is_dependent() and (not shares_move or self._has_short_memory()):
            found += [self._runs(), self._decay()]
        return [finding for finding in found if finding]

    @property
    def _previous(self) -> str:
        return "the previous label" if self.schema.entities is None else "the entity's last label"

    @property
    def _rows(self) -> str:
        return "rows" if self.schema.entities is None else "of the entity's rows"

    def is_dependent(self) -> bool:
        strength = abs(self.no_change - self.independent) / (1 - self.independent)
        return strength >= MIN_AUTOCORRELATION and self.p_value() <= LEVEL

    def _exceeds(self, repeats: float, expected: float, pairs: int) -> bool:
        error = math.sqrt(max(expected * (1 - expected), 0) * self._inflation / pairs)
        return repeats - expected > max(MIN_AUTOCORRELATION * (1 - expected), 4 * error)

    def _has_short_memory(self) -> bool:
        """Whether the previous label says more than the class shares of the moment do.

        Under slowly moving shares, agreement falls in a straight line with the lag. So does that
        of very long runs, but there the previous label makes far fewer errors than older ones.
        """
        third = min(24, len(self.agreement)) // 3
        if not third:
            return False
        first, near, far = self.agreement[0], *self.agreement[third : 3 * third].reshape(2, -1)
        line = near.mean() + max(0, near.mean() - far.mean()) * (1.5 - 0.5 / third)
        pairs = int(self.counts.lagged[0, 0])
        if clearly_fewer((1 - first) * pairs, (1 - near.mean()) * pairs, 0.5):
            return True
        return self._exceeds(first, line, max(1, pairs))

    def _beyond_own_shares(self, panel: Panel) -> bool:
        """Labels that hardly ever change are runs, though shuffling them would change nothing."""
        if 1 - self.no_change <= 0.1 * (1 - self.independent) or not panel.pairs:
            return True
        return self._exceeds(panel.repeats, panel.shuffled_repeats, panel.pairs)

    def _entity_shares(self, panel: Panel) -> Finding | None:
        if not self._exceeds(panel.shuffled_repeats, self.independent, panel.pairs):
            return None
        message = (
            f"Repeating the entity's last label is right {self.no_change:.1%} of the time, against "
            f"{self.independent:.1%} if all labels were shuffled. Shuffling only each entity's own "
            f"leaves {panel.shuffled_repeats:.1%}, so it is the entity that tells, not the order."
        )
        details = {
            "no_change": self.no_change,
            "independent": self.independent,
            "shuffled_within": panel.shuffled_repeats,
        }
        title = "Entities have class shares of their own"
        return Finding("entity_shares", "notable", title, message, details)

    def _runs(self) -> Finding:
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
            f"follows {self._previous} is right {accuracy:.1%} of the time and repeating it "
            f"{self.no_change:.1%}, so a κ+ above 0 is no sign of skill."
        )
        details = {"cycle": [str(label) for label in cycle], "accuracy": accuracy}
        return Finding("label_cycle", "serious", "Labels cycle", message, details)

    def _period(self) -> Finding | None:
        period = self.period
        if period is None:
            return None
        accuracy = float(self.agreement[period - 1])
        trough = int(np.nanargmin(self.agreement[:period]))
        message = (
            f"The label from {period} {self._rows} back is right {accuracy:.1%} of the time, "
            f"against {self.agreement[trough]:.1%} for the one from {trough + 1} back."
        )
        strongest = accuracy > max(self.no_change, self.counts.majority) + 0.001
        if strongest:
            message += " That beats both No-Change and the commonest class."
        # The top of a long, broad peak cannot be placed to the row.
        rise = accuracy - self.agreement[trough]
        broad = period > 200 and accuracy - self.agreement[period - 3] < rise / 3
        title = f"Labels have a period of {'about ' * bool(broad)}{period}"
        details = {"period": period, "accuracy": accuracy}
        return Finding(
            "label_period", "serious" if strongest else "notable", title, message, details
        )

    def _decay(self) -> Finding | None:
        """With labels d rows late, No-Change repeats the label from d + 1 rows back."""
        majority = self.counts.majority
        by_delay = {0: self.no_change} | {
            delay: float(self.agreement[delay])
            for delay in DELAYS
            if delay < len(self.agreement) and not np.isnan(self.agreement[delay])
        }
        if self.no_change <= majority or min(by_delay.values()) > by_delay[0] - 0.01:
            return None
        beaten = np.flatnonzero(self.agreement[1:] <= majority)
        horizon = int(beaten[0]) + 1 if len(beaten) else None
        shown = [d for d in (1, 10, 100) if d in by_delay and d < (horizon or math.inf)]
        scores = [f"{by_delay[0]:.1%} with prompt labels"]
        scores += [f"{by_delay[delay]:.1%} at a delay of {delay}" for delay in shown]
        message = f"Repeating the latest known label scores {', '.join(scores)}. "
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
