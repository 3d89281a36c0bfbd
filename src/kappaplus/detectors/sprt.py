"""The sequential probability ratio test, restarted at zero."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter

_OVERSHOOT = 1.166  # Siegmund's correction for steps that jump over the bounds, in deviations


class SPRT(Detector):
    """Signals when a doubled error rate is much the likelier (reconstructs Ross et al. 2012).

    It is a Bernoulli CUSUM, built from a summary of the paper. Our choices: the usual rate is the
    one since the last alarm, the raised rate goes at most half of the way to 1, and Siegmund's
    approximation sets the threshold. There are no warnings.

    Args:
        run_length: On independent errors, there is about one false alarm in this many rows.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.SPRT()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1004
    """

    run_length: int = parameter(400, at_least=20)

    def build(self, seed: Seed) -> Monitor:
        return SPRTMonitor(run_length=self.run_length)


class SPRTMonitor(Monitor):
    run_length: int

    rows: int
    errors: float
    evidence: float  # the log likelihood ratio of the raised rate

    def update(self, error: float) -> int:
        usual = (self.errors + 1) / (self.rows + 2)
        raised = min(2 * usual, (1 + usual) / 2)
        if_wrong, if_right = math.log(raised / usual), math.log((1 - raised) / (1 - usual))
        self.evidence = max(0.0, self.evidence + error * if_wrong + (1 - error) * if_right)
        self.rows += 1
        self.errors += error

        # Evidence as strong as this comes by chance once in (e^b - b - 1) / leak rows.
        leak = -(usual * if_wrong + (1 - usual) * if_right)
        b = self.evidence + _OVERSHOOT * (if_wrong - if_right) * math.sqrt(usual * (1 - usual))
        # At a very low rate, the approximation would make a single error an alarm.
        if self.evidence > if_wrong and math.exp(b) - b - 1 > self.run_length * leak:
            self.reset()
            return DRIFT
        return NORMAL

    def reset(self) -> None:
        self.rows, self.errors, self.evidence = 0, 0.0, 0.0
