"""CapyMOA's classifiers."""

from functools import lru_cache
from typing import Any

from capymoa.core import Instance, LabeledInstance
from capymoa.stream import Schema

from kappaplus.common.arrays import Floats
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.foreign.adapter import MOST_VALUES, learn_weighted
from kappaplus.learners.foreign.fixed import FixedAdapter
from kappaplus.recipes.prototypes import seed_for


class CapyMOAAdapter(FixedAdapter):
    """The model is built again from its parameters, for a schema that fits our stream."""

    fewest_values = MOST_VALUES  # to MOA, unused ones cost nothing

    def new_model(self) -> Any:
        example = self.prototype.example
        schema = _schema(self.learned.classes, *self.learned.values.tolist())
        if not hasattr(example, "schema"):  # a class
            return example.from_params(schema, {}, seed_for(None, self.seed))
        parameters = {
            name: value.copy()
            if hasattr(value, "trainOnInstance") and not callable(value)
            else value
            for name, value in example.get_params().items()
        }
        return example.from_params(schema, parameters, seed_for(example.random_seed, self.seed))

    def fit(self, x: Floats, label: int, weight: float) -> None:
        model = self.learned.model
        instance = LabeledInstance.from_array(model.schema, x, label)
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


@lru_cache(maxsize=8)
def _schema(classes: int, *values: int) -> Any:
    counts = {f"x{column}": count for column, count in enumerate(values)} | {"label": classes}
    categories = {name: [*map(str, range(count))] for name, count in counts.items() if count}
    return Schema.from_custom(list(counts), "label", categories)
