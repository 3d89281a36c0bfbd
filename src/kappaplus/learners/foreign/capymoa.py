"""CapyMOA's classifiers."""

from collections.abc import Hashable
from typing import Any

from capymoa.core import Instance, LabeledInstance
from capymoa.stream import Schema

from kappaplus.common.arrays import Floats
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.foreign.adapter import MOST_VALUES, learn_weighted
from kappaplus.learners.foreign.fixed import FixedAdapter
from kappaplus.recipes.copies import seed_for, untrained_parts


class CapyMOAAdapter(FixedAdapter):
    """The model is built again from its parameters, for a schema that fits our stream."""

    fewest_values = MOST_VALUES  # to MOA, unused ones cost nothing

    def new_model(self) -> Any:
        example = self.prototype.example
        schema = _schema(len(self.learned.codes), *self.learned.values.tolist())
        if not hasattr(example, "schema"):  # a class
            return example.from_params(schema, {}, seed_for(None, self.seed))
        parameters = untrained_parts(example.get_params(), self.seed)
        return example.from_params(schema, parameters, seed_for(example.random_seed, self.seed))

    def arranged(self, labels: list[Hashable]) -> tuple[list[int], list[Any]]:
        if self.schema.classes_declared:  # MOA keeps the order of an ARFF file
            return list(range(len(labels))), list(labels)
        return super().arranged(labels)

    def fit(self, x: Floats, place: int, weight: float) -> None:
        model = self.learned.model
        instance = LabeledInstance.from_array(model.schema, x, place)
        if weight != 1 and hasattr(model, "moa_learner"):
            instance.java_instance.getData().setWeight(weight)
            weight = 1
        learn_weighted(model.train, "weight", weight, weight, instance)

    def classify(self, x: Floats) -> int:
        model = self.learned.model
        answer = model.predict(Instance.from_array(model.schema, x))
        return ABSTAIN if answer is None else int(answer)

    def shares(self, x: Floats) -> Floats | None:
        model = self.learned.model
        return model.predict_proba(Instance.from_array(model.schema, x))


def _schema(classes: int, *values: int) -> Any:
    """A new one for each model, since some, such as CSMOTE, keep their rows in it."""
    counts = {f"x{column}": count for column, count in enumerate(values)} | {"label": classes}
    categories = {name: [*map(str, range(count))] for name, count in counts.items() if count}
    return Schema.from_custom(list(counts), "label", categories)
