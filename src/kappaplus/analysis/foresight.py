"""What a blind predictor gains by knowing the classes' final shares, if they move on the way.

Metrics that weigh classes equally value a row by its class's final share. The tuned ensemble has
only the shares so far, so it may favour a class that later turns out to be common.
"""

import numpy as np

from kappaplus.analysis.formulas import FORMULAS
from kappaplus.analysis.measures import Measures
from kappaplus.common.arrays import IntMatrix, Ints

_LOCAL_ROWS = 48  # at least so many show the classes' shares at one moment


def foresight(measures: Measures, metric: str) -> float:
    """Measured on a stand-in, which guesses a class for each segment from the labels there."""
    rows = measures.class_rows[:, measures.class_counts > 0]
    so_far = np.cumsum(rows, axis=0)
    span = -(-_LOCAL_ROWS // measures.sizes[0])
    local = so_far - np.pad(so_far, ((span, 0), (0, 0)))[: len(rows)]

    def score(guesses: Ints) -> float:
        hits = rows[np.arange(len(rows)), guesses]
        predicted, correct = (np.bincount(guesses, n, rows.shape[1]) for n in (rows.sum(1), hits))
        return float(FORMULAS[metric](np.array([so_far[-1], predicted, correct])))

    def best(counts: IntMatrix) -> float:
        """Like the ensemble, it favours rare classes only where that scores more."""
        tuned = local / (counts + 1) ** (0.5 if metric == "macro_f1" else 1)
        return max(score(local.argmax(axis=1)), score(tuned.argmax(axis=1)))

    return max(0.0, best(so_far[-1:]) - best(so_far))
