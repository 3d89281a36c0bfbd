"""The learner that stands for a model of another library."""

from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.foreign.adapter import Adapter
from kappaplus.learners.foreign.dicts import DictAdapter, last_step
from kappaplus.learners.foreign.engine import ForeignEngine
from kappaplus.learners.foreign.model import ForeignModel
from kappaplus.learners.foreign.sklearn import SklearnAdapter
from kappaplus.recipes.copies import descends_from
from kappaplus.recipes.parameters import parameter
from kappaplus.recipes.prototypes import Prototype


class ForeignLearner(Learner):
    """Stands for a River, scikit-learn or CapyMOA classifier, or for any object with
    ``predict_one`` and ``learn_one``. `kappaplus.recipes.registry.as_learner` makes it."""

    prototype: Prototype = parameter(kw_only=False)

    foreign = True
    _engine_class = ForeignEngine

    def check(self) -> None:
        self._adapter_class()

    def build(self, seed: Seed) -> Classifier:
        return ForeignModel(self._adapter_class()(self.prototype, seed))

    def __repr__(self) -> str:
        return self.prototype.name

    def _adapter_class(self) -> type[Adapter]:
        model = self.prototype.example
        if is_other_than_classifier(model):
            raise InputError(f"{self} is not a classifier.")
        if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
            return DictAdapter
        if descends_from("capymoa", model) and hasattr(model, "predict_proba"):
            from kappaplus.learners.foreign.capymoa import CapyMOAAdapter

            return CapyMOAAdapter
        if hasattr(model, "partial_fit") and hasattr(model, "predict"):
            return SklearnAdapter
        if hasattr(model, "fit"):
            raise InputError(
                f"{self} has no partial_fit, so it cannot learn row by row. Wrap it to be refitted "
                "as labels arrive, as in Retrain(model, every=1000)."
            )
        raise InputError(
            f"{self} is not a learner: it needs predict_one and learn_one, or predict and "
            "partial_fit."
        )


def is_other_than_classifier(model: Any) -> bool:
    while isinstance(getattr(model, "steps", None), list):  # scikit-learn's pipeline
        model = model.steps[-1][1]
    ancestors = type(last_step(model)).__mro__
    kinds = {ancestor.__name__.removesuffix("Mixin") for ancestor in ancestors}
    return "Classifier" not in kinds and bool(kinds & {"Regressor", "Clusterer", "Cluster"})
