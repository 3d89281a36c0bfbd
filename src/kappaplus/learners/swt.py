"""The temporally augmented classifier."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import inline, scratch
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.stream import Feature


class SWT(Learner):
    """Shows any learner the latest labels as further inputs (Bifet et al. 2013).

    They are the entity's latest *revealed* labels, as nominal features before the others. Unlike
    in MOA, a row whose label is late is learned with the labels that it was predicted with.

    Args:
        learner: Any learner, its spec, or a model of another library.
        lags: How many of the latest labels it is shown.

    Example:
        >>> import kappaplus as kp
        >>> tree = kp.HoeffdingTree()
        >>> [score.verdict for score in kp.evaluate("electricity", [tree, kp.SWT(tree, 2)]).results]
        ['worse', 'better']
    """

    learner: Learner = parameter("HoeffdingTree", kw_only=False, shown=True)
    lags: int = parameter(1, kw_only=False, at_least=0, at_most=10_000)

    def build(self, seed: Seed) -> Classifier:
        return self._around(self.learner.build_member(seed))

    def build_shards(self, seed: Seed) -> list[Classifier]:
        return [*map(self._around, self.learner.build_shards(seed.unless_set(self.learner)))]

    def _around(self, inner: Classifier) -> Classifier:
        return AugmentedModel(inner=inner, lags=self.lags, augmented=Row())


class AugmentedModel(Classifier):
    inner: Classifier
    augmented: Row
    copied_stamp: int = scratch()

    passes_on_arrivals = True

    @property
    def predicts_by_vote(self) -> bool:
        return self.inner.predicts_by_vote

    def sizes_of_parts(self, sizes: Layout) -> Layout:
        taken, prefix = [str(feature.name) for feature in sizes.features], "label_lag_"
        while any(name.startswith(prefix) for name in taken):
            prefix = f"_{prefix}"
        lagged = [
            Feature(f"{prefix}{lag}", sizes.schema.classes) for lag in range(self.lags, 0, -1)
        ]
        return sizes.with_features(lagged + sizes.features)

    @inline
    def augment(self, row: Row) -> Row:
        augmented = self.augmented
        if row.stamp != self.copied_stamp:
            self.copied_stamp = row.stamp
            augmented.take(row.values, self.lags)
        for lag in range(self.lags):
            augmented.put(self.lags - 1 - lag, row.past[lag])
        augmented.follow(row)
        return augmented

    def vote(self, row: Row) -> Floats:
        return self.inner.vote(self.augment(row))

    def predict(self, row: Row) -> int:
        return self.inner.predict(self.augment(row))

    def observe(self, row: Row) -> None:
        self.inner.observe(self.augment(row))

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.inner.learn(self.augment(row), label, weight)

    def reset(self) -> None:
        self.inner.reset()
