"""Does cross-validation with shuffled folds overstate what a model scores on another period?"""

import math

import numpy as np

from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.analysis.diagnosis.sample import CHUNK
from kappaplus.common.arrays import FloatMatrix, Ints

FOLDS = 5
MIN_ROWS, MAX_ROWS = 200, 4_096
MOST_INPUTS = 20
_SMALLEST_GAP = 0.03
_SIGNIFICANT = 4.0  # standard errors; rows that share a neighbour make this worth about 3


def split_inflation(inputs: FloatMatrix, labels: Ints) -> Finding | None:
    """Cross-validate the nearest-neighbour classifier both ways, on the same rows."""
    if len(labels) < MIN_ROWS or not inputs.shape[1]:
        return None
    kept = np.arange(len(labels)) // CHUNK % math.ceil(len(labels) / MAX_ROWS) == 0
    inputs, labels = inputs[kept, :MOST_INPUTS], labels[kept]
    random = np.random.default_rng(0)
    blocks = np.arange(len(labels)) * FOLDS // len(labels)
    # A little noise breaks ties between equal rows, which would otherwise go to the earliest.
    inputs = inputs + random.normal(0, 1e-5, inputs.shape)
    blocked = _hits(inputs, labels, blocks)
    shuffled = _hits(inputs, labels, random.permutation(blocks))
    gained, lost = int((shuffled & ~blocked).sum()), int((blocked & ~shuffled).sum())
    if gained - lost < max(_SMALLEST_GAP * len(labels), _SIGNIFICANT * math.sqrt(gained + lost)):
        return None
    details = {"shuffled": float(shuffled.mean()), "blocked": float(blocked.mean())}
    message = (
        f"In {FOLDS}-fold cross-validation on {len(labels):,} rows, a nearest-neighbour classifier "
        f"scores {details['shuffled']:.1%} with shuffled folds and {details['blocked']:.1%} with "
        "folds of consecutive rows. Shuffling lets a model learn from the test rows' own "
        "period, which it cannot do in use, so split by time."
    )
    title = "Shuffled cross-validation is inflated"
    return Finding("split_inflation", "notable", title, message, details | {"sample": len(labels)})


def _hits(inputs: FloatMatrix, labels: Ints, folds: Ints) -> np.ndarray:
    """Whether each row has the label of the nearest row outside its fold."""
    hits = np.zeros(len(labels), bool)
    for fold in range(FOLDS):
        test, train = folds == fold, inputs[folds != fold]
        closeness = inputs[test] @ train.T
        closeness -= (train**2).sum(axis=1) / 2
        hits[test] = labels[folds != fold][closeness.argmax(axis=1)] == labels[test]
    return hits
