"""What a learner is handed: rows to predict and labels to learn, in the order that they happen."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints

if TYPE_CHECKING:  # which keeps the streams out of every kernel's cache key
    from kappaplus.streams.stream import Schema

ARRIVAL = -1
ABSTAIN = -1


class Batch(NamedTuple):
    """A run of events. In each, either a row arrives and is predicted, or its label is revealed.

    ``x`` holds the rows that arrive, in order, then rows of earlier batches whose labels are
    revealed in this one. A row holds a *ticket* from its arrival until its label is revealed:
    a small number that no other waiting row has. Learners file under it what they knew when they
    predicted the row, so that they learn it with the same history.
    """

    schema: "Schema"  # its classes name the labels below
    arrivals: int  # how many rows of x arrive

    # One entry for each row.
    x: FloatMatrix
    weights: Floats
    entities: Ints  # all 0 in a stream without entities
    tickets: Ints

    # One entry for each event.
    rows: Ints  # an index into x
    labels: Ints  # the label revealed, or ARRIVAL

    # One entry for each row that arrives, if the stream has them.
    times: Floats | None = None
    texts: NDArray[np.object_] | None = None  # free text, which only foreign models read

    def classes_known(self, before: int) -> Ints:
        """After each event, how many classes have been revealed, counting those ``before``."""
        return np.maximum.accumulate(np.maximum(self.labels + 1, before))
