"""Estimators with scikit-learn's ``partial_fit`` and ``predict``."""

from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.foreign.adapter import learn_weighted
from kappaplus.learners.foreign.fixed import FixedAdapter

# GaussianNB, for one, divides by zero until it has seen every class twice.
_quietly = np.errstate(all="ignore")


class SklearnAdapter(FixedAdapter):
    """A missing number becomes the mean so far. A nominal feature becomes a 0/1 column for each
    value but its first."""

    def new_model(self) -> Any:
        return self.prototype.fresh(self.seed)

    @_quietly
    def fit(self, x: Floats, label: int, weight: float) -> None:
        fitted, known = self.learned, ~np.isnan(x)
        fitted.sums += np.where(known, x.clip(-LARGEST, LARGEST), 0)
        fitted.counts += known
        row, classes = (self._encoded(x), np.array([label])), np.arange(fitted.classes)
        method = fitted.model.partial_fit
        learn_weighted(method, "sample_weight", [weight], weight, *row, classes=classes)

    @_quietly
    def classify(self, x: Floats) -> int:
        return int(self.learned.model.predict(self._encoded(x))[0])

    @_quietly
    def shares(self, x: Floats) -> Floats | None:
        model = self.learned.model
        return model.predict_proba(self._encoded(x))[0] if hasattr(model, "predict_proba") else None

    def _encoded(self, x: Floats) -> FloatMatrix:
        fitted = self.learned
        nominal, missing = fitted.values > 0, np.isnan(x)
        numbers = np.where(missing, fitted.sums / np.maximum(fitted.counts, 1), x)
        widths = np.where(nominal, fitted.values - 1, 1)
        starts = np.cumsum(widths) - widths
        encoded = np.zeros((1, max(1, widths.sum())))  # an estimator needs at least one column
        encoded[0, starts[~nominal]] = numbers[~nominal].clip(-LARGEST, LARGEST)
        lit = nominal & (x > 0)
        encoded[0, starts[lit] + x[lit].astype(int) - 1] = 1
        return encoded
