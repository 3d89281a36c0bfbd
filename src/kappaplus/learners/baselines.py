"""The simple blind baselines: predictors that never look at the inputs."""

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, kernel, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.blind.hit_rates import HitRates, put_first
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.storage.migration import Saved

_NONE = -1


class NoChange(Learner):
    """Predicts the latest revealed label (Bifet et al. 2013).

    With entities it is the entity's own, or the majority so far for an entity that has none. Its
    probability is how often that label has come again, but never below another class's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.NoChange()
        >>> for label in "aaab":
        ...     model.learn_one({}, label)
        >>> model.predict_one({})
        'b'
    """

    def build(self, seed: Seed) -> Classifier:
        return NoChangeModel(lags=1, hit_rates=HitRates())


class NoChangeModel(Classifier, version=2):
    hit_rates: HitRates

    def vote(self, row: Row) -> Floats:
        return self.hit_rates.shares(row.past[0], row.classes, self.votes)

    def predict(self, row: Row) -> int:
        return row.past[0]

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.hit_rates.add(row.past[0], label, weight)

    def reset(self) -> None:
        self.hit_rates.reset()

    def upgrade(self, saved: Saved, version: int) -> None:
        saved.start_new("hit_rates")


class MajorityClass(Learner):
    """Predicts the most frequent of the labels revealed so far.

    Its probabilities are the classes' counts, each raised by a half (Krichevsky and Trofimov 1981).

    Example:
        >>> import kappaplus as kp
        >>> model = kp.MajorityClass()
        >>> for label in "aaab":
        ...     model.learn_one({}, label)
        >>> model.predict_proba_one({})
        {'a': 0.7, 'b': 0.3}
    """

    def build(self, seed: Seed) -> Classifier:
        return MajorityModel()


class MajorityModel(Classifier, version=2):
    counts: Floats = sized("classes")
    leader: int

    def vote(self, row: Row) -> Floats:
        for label in range(row.classes):
            self.votes[label] = self.counts[label] + 0.5 * (self.counts[label] > 0)
        return self.votes

    def predict(self, row: Row) -> int:
        return self.leader

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.counts[label] += weight
        if _overtakes(self.counts, label, self.leader):
            self.leader = label

    def reset(self) -> None:
        fill(self.counts, 0.0)
        self.leader = 0

    def upgrade(self, saved: Saved, version: int) -> None:
        saved["counts"] = saved["votes"]


class LabelTransition(Learner):
    """Predicts what has most often followed the latest revealed label, or else that label.

    When labels are late, it counts what followed the label that was the latest at prediction time.
    Its probabilities are those counts, smoothed towards the classes' overall shares.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LabelTransition()
        >>> for label in "abcabca":
        ...     model.learn_one({}, label)
        >>> model.predict_one({})
        'b'
    """

    def build(self, seed: Seed) -> Classifier:
        return TransitionModel(lags=1)


class TransitionModel(Classifier, version=2):
    counts: FloatMatrix = sized("classes", "classes")
    likeliest: Ints = sized("classes", fill=_NONE)
    totals: Floats = sized("classes")
    whole: float

    def vote(self, row: Row) -> Floats:
        counts, scale = self.counts[row.past[0]], 1 / max(self.whole, 1e-300)
        for label in range(row.classes):
            self.votes[label] = counts[label] + self.totals[label] * scale
        return put_first(self.predict(row), row.classes, self.votes)

    @inline
    def predict(self, row: Row) -> int:
        likeliest = self.likeliest[row.past[0]]
        return row.past[0] if likeliest == _NONE else likeliest

    def learn(self, row: Row, label: int, weight: float) -> None:
        counts, leader = self.counts[row.past[0]], self.likeliest[row.past[0]]
        counts[label] += weight
        self.totals[label] += weight
        self.whole += weight
        if leader == _NONE or _overtakes(counts, label, leader):
            self.likeliest[row.past[0]] = label

    def reset(self) -> None:
        self.whole = 0.0
        for label in range(len(self.likeliest)):
            fill(self.counts[label], 0.0)
            self.likeliest[label], self.totals[label] = _NONE, 0.0

    def upgrade(self, saved: Saved, version: int) -> None:
        saved["totals"], saved["whole"] = saved["counts"].sum(axis=0), saved["counts"].sum()


@kernel
@inline
def _overtakes(counts: Floats, label: int, leader: int) -> bool:
    return counts[label] > counts[leader] or (counts[label] == counts[leader] and label < leader)
