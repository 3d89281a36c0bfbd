"""With nothing of ours around a Python model, it is handed whole batches."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.learners.batch import ABSTAIN, ARRIVAL, Batch
from kappaplus.learners.core.engine import Engine
from kappaplus.learners.foreign.model import PythonModel


class ForeignEngine(Engine):
    def _answers(self, batch: Batch, jobs: int, voting: bool) -> tuple[Ints, FloatMatrix]:
        self._follow(batch.schema, batch.x.shape[1])
        driver = self.drivers[0]
        model = driver.model
        assert isinstance(model, PythonModel)
        classes = max(1, len(batch.schema.classes), driver.row.classes) if voting else 0
        predictions, votes = model.play(batch, model.texts_of(batch), classes)
        known = batch.classes_known(driver.row.classes)
        if known[-1] > driver.row.classes:
            driver.make_room(int(known[-1]) - 1, 0, 0)
            driver.row.classes = known[-1]
        model.predicted_stamp = 0
        if batch.schema.classes_declared:
            return np.where(predictions < len(batch.schema.classes), predictions, ABSTAIN), votes
        votes *= np.arange(classes) < known[batch.labels == ARRIVAL, None]
        return _without_foresight(predictions, batch, known), votes


def _without_foresight(predictions: Ints, batch: Batch, known: Ints) -> Ints:
    """A foreign model can name a class that is not yet revealed. Whether that has a code depends
    on where the block ends, so it counts only if the row's own label brings the class at once."""
    arrivals = np.flatnonzero(batch.labels == ARRIVAL)
    following = np.minimum(arrivals + 1, len(known) - 1)
    events = np.where(batch.rows[following] == batch.rows[arrivals], following, arrivals)
    return np.where(predictions < known[events], predictions, ABSTAIN)
