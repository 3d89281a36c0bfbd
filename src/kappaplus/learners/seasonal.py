"""The blind baseline for labels that repeat with a period."""

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, sized
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.blind.hit_rates import HitRates
from kappaplus.learners.blind.seasons import UNKNOWN, Seasons
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter
from kappaplus.storage.migration import Saved


class SeasonalNaive(Learner):
    """Predicts the label of the row one period back, among the entity's own rows.

    If that label is not revealed, it goes back whole periods to one that is, and failing that
    predicts as No-Change. Its probability is how often such a guess has been right, but never
    below another class's. See Hyndman and Athanasopoulos (2021), section 5.2.

    Args:
        period: The period in rows. By default it keeps looking for one in the labels revealed so
            far, of up to about 3,000 rows, or fewer with many entities.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.SeasonalNaive(3)
        >>> for label in "abcab":
        ...     model.learn_one({}, label)
        >>> model.predict_one({})
        'c'
    """

    period: int | None = parameter(None, kw_only=False, at_least=1, at_most=1_000_000)

    def build(self, seed: Seed) -> Classifier:
        return SeasonalModel(lags=1, seasons=Seasons(self.period or 0), hit_rates=HitRates())


class SeasonalModel(Classifier, version=2):
    seasons: Seasons
    hit_rates: HitRates

    # A row's position counts its entity's earlier rows.
    arrived: Ints = sized("entities")
    position: Ints = sized("tickets")
    guesses: Ints = sized("tickets")

    def vote(self, row: Row) -> Floats:
        return self.hit_rates.shares(self.predict(row), row.classes, self.votes)

    @inline
    def predict(self, row: Row) -> int:
        seasons, entity = self.seasons, row.entity
        if seasons.period > 0:
            position = seasons.latest_in_phase(entity, self.arrived[entity])
            while position >= max(0, seasons.known[entity] - seasons.span):
                if seasons.label_at(entity, position) != UNKNOWN:
                    return seasons.label_at(entity, position)
                position -= seasons.period
        return row.past[0]

    def observe(self, row: Row) -> None:
        self.guesses[row.ticket] = self.predict(row)
        self.position[row.ticket] = self.arrived[row.entity]
        self.arrived[row.entity] += 1

    def learn(self, row: Row, label: int, weight: float) -> None:
        period = self.seasons.period
        self.seasons.add(row.entity, self.position[row.ticket], label)
        if period == 0 and self.seasons.period > 0:
            self.hit_rates.forget_guesses()
        self.hit_rates.add(self.guesses[row.ticket], label, weight)

    def reset(self) -> None:
        self.seasons.reset()
        self.hit_rates.reset()

    def upgrade(self, saved: Saved, version: int) -> None:
        saved.start_new("seasons", "hit_rates", "guesses")
        for name in "period", "searching", "span", "learned", "known", "ring":
            saved.rename(name, f"seasons.{name}")
        saved["seasons.next_search"] = np.asarray(saved["seasons.learned"] * 4 // 3 + 32)
