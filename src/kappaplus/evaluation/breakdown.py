"""Where predictors err: by class, on the rows where the label changed, and by entity."""

from kappaplus.common.arrays import IntCube, IntMatrix, Ints
from kappaplus.compiled import State, kernel, sized
from kappaplus.evaluation.tally import TRUTH


class BreakdownTally(State):
    """Predictors and columns are numbered as in a `Tally`."""

    predictors: int
    no_change: int  # which predictor is No-Change
    classes: int
    columns: int
    entities: int
    confusion: IntCube = sized("predictors", "classes", "columns")
    change_hits: Ints = sized("predictors")
    entity_hits: IntMatrix = sized("entities", "predictors")

    def add(self, outputs: IntMatrix, entities: Ints, classes: int) -> None:
        if (needed := int(entities.max()) + 1) > self.entities:
            self.entities = max(needed, 2 * self.entities)
        self.classes = max(self.classes, classes)
        self.columns = self.classes + 1
        self.grow()
        _count(self, outputs, entities)


@kernel
def _count(tally: BreakdownTally, outputs: IntMatrix, entities: Ints) -> None:
    for i in range(len(entities)):
        label = outputs[TRUTH, i]
        changed = outputs[tally.no_change, i] != label
        for predictor in range(tally.predictors):
            hit = outputs[predictor, i] == label
            tally.confusion[predictor, label, outputs[predictor, i] + 1] += 1
            tally.change_hits[predictor] += hit and changed
            tally.entity_hits[entities[i], predictor] += hit
