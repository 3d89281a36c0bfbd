"""Estimators with scikit-learn's ``partial_fit`` and ``predict``."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.foreign.adapter import learn_weighted
from kappaplus.learners.foreign.fixed import FixedAdapter
from kappaplus.learners.foreign.labels import as_pandas_reads, rekeyed
from kappaplus.streams.stream import Schema

# GaussianNB, for one, divides by zero until it has seen every class twice.
_quietly = np.errstate(all="ignore")


class SklearnAdapter(FixedAdapter):
    """A missing number becomes the mean so far. A nominal feature becomes a 0/1 column for each
    value but its first; CategoricalNB gets its codes."""

    def follow(self, schema: Schema) -> None:
        super().follow(schema)
        self._takes_categories = hasattr(self.prototype.example, "min_categories")
        if self._takes_categories:  # it makes room for new values by itself
            self._nominal[:] = False

    def new_model(self) -> Any:
        model, names = self.prototype.fresh(self.seed), self.learned.names
        if hasattr(model, "get_params"):
            model.set_params(**dict(self._for_known_classes(model.get_params(), names)))
        return model

    def _for_known_classes(
        self, parameters: dict[str, Any], names: list[Any]
    ) -> Iterator[tuple[str, Any]]:
        """New values for the parameters that speak of classes which are not revealed yet."""
        for name, value in parameters.items():
            match name.rpartition("__")[2], value:
                case "class_weight", dict() if value:
                    yield name, _class_weights(value, names)
                case "priors" | "class_prior", _ if np.ndim(value) and len(value) > len(names):
                    if not self.schema.classes_declared:
                        yield name, None

    @_quietly
    def fit(self, x: Floats, place: int, weight: float) -> None:
        fitted, known = self.learned, ~np.isnan(x)
        fitted.sums += np.where(known, x.clip(-LARGEST, LARGEST), 0)
        fitted.counts += known
        classes = np.array(fitted.names)
        row = self._encoded(x, learning=True), classes[place : place + 1]
        method = fitted.model.partial_fit
        learn_weighted(method, "sample_weight", [weight], weight, *row, classes=classes)

    @_quietly
    def classify(self, x: Floats) -> int:
        return self._place_of(self.learned.model.predict(self._encoded(x))[0])

    def _place_of(self, answer: Any) -> int:
        names = self.learned.names
        return names.index(answer) if answer in names else ABSTAIN

    @_quietly
    def shares(self, x: Floats) -> Floats | None:
        model = self.learned.model
        return model.predict_proba(self._encoded(x))[0] if hasattr(model, "predict_proba") else None

    def _encoded(self, x: Floats, learning: bool = False) -> FloatMatrix:
        fitted = self.learned
        nominal, missing = fitted.values > 0, np.isnan(x)
        means = fitted.sums / np.maximum(fitted.counts, 1)
        if self._takes_categories:
            if not learning:  # it fails on a category that it has not learned
                missing |= x >= [counts.shape[1] for counts in fitted.model.category_count_]
            return np.where(missing, means.round(), x)[None]
        numbers = np.where(missing, means, x)
        widths = np.where(nominal, fitted.values - 1, 1)
        starts = np.cumsum(widths) - widths
        encoded = np.zeros((1, max(1, widths.sum())))  # an estimator needs at least one column
        encoded[0, starts[~nominal]] = numbers[~nominal].clip(-LARGEST, LARGEST)
        lit = nominal & (x > 0)
        encoded[0, starts[lit] + x[lit].astype(int) - 1] = 1
        return encoded


def _class_weights(given: dict[Any, float], names: list[Any]) -> dict[Any, float]:
    """Those of the known classes. Keys that cannot be labels must not pass for ones to come."""
    weights = rekeyed(given, names)
    is_text = {isinstance(label, str) for label in as_pandas_reads(list(given)) + names}
    if not weights and len(is_text) > 1:
        raise ValueError(f"class_weight names {list(given)}, but the labels are {names}.")
    return weights
