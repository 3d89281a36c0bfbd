"""The expert that looks at the labels alone."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, sized
from kappaplus.compiled.lanes import LANES, load, store
from kappaplus.compiled.vectors import sum_of
from kappaplus.learners.core.row import Row
from kappaplus.learners.seasonal import SeasonalModel
from kappaplus.learners.temporal.expert import TINY, Expert, hashed

LAGS = 8
_BUCKETS = 4096  # for each context; a new key takes over its bucket
_LONGEST_RUN, _RUN_FADING = 255, 0.999

# The opinions. The first eight are contexts, by which labels are counted.
_OVERALL, _LATELY, _JUST_NOW, _ENTITY, _AFTER_1, _AFTER_3, _AFTER_8, _PHASE = range(8)
_RUN, _SEASON, _LAST = range(8, 11)

# For each context, how its counts fade at each visit, and the wider one that it leans on.
_CONTEXTS = {
    _OVERALL: (0.9995, _OVERALL),
    _LATELY: (0.98, _OVERALL),
    _JUST_NOW: (0.8, _LATELY),
    _ENTITY: (0.995, _OVERALL),
    _AFTER_1: (0.998, _OVERALL),
    _AFTER_3: (0.995, _AFTER_1),
    _AFTER_8: (0.99, _AFTER_3),
    _PHASE: (0.98, _OVERALL),
}


class LabelExpert(Expert):
    """Faded counts of the labels in several contexts. A context with few labels leans on a wider
    one, as in text compression by partial matching."""

    seasonal: SeasonalModel
    copied_period: int  # the baseline's
    period: int = 1
    contexts: int = len(_CONTEXTS)
    fadings: Floats
    parents: Ints
    counts: FloatMatrix = sized(_BUCKETS * len(_CONTEXTS), "classes")
    owners: Ints = sized(_BUCKETS * len(_CONTEXTS))
    keys: Ints = sized("contexts")

    # How often a run of equal labels went on, by its length so far.
    run: Ints = sized("entities")
    run_label: Ints = sized("entities")
    waiting_run: Ints = sized("tickets")
    runs_seen: Floats = sized(_LONGEST_RUN + 1)
    runs_kept: Floats = sized(_LONGEST_RUN + 1)

    def __init__(self, seasonal: SeasonalModel) -> None:
        fadings, parents = map(np.array, zip(*_CONTEXTS.values(), strict=True))
        super().__init__(opinions=_LAST + 1, seasonal=seasonal, fadings=fadings, parents=parents)

    def first_weights(self) -> Floats:
        """The others are too much alike to be trusted all at once."""
        trusted = np.isin(np.arange(self.opinions), (_AFTER_1, _PHASE, _SEASON))
        return trusted * super().first_weights()

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        self.find_keys(row, self.seasonal.arrived[row.entity])
        for context in range(self.contexts):
            opinion, bucket = advice[context], self.bucket(context)
            known = 1.0 if self.owners[bucket] == self.keys[context] else 0.0
            counts, parent = self.counts[bucket], advice[self.parents[context]]
            scale = 1 / (known * sum_of(counts) + 1)
            for start in range(0, len(opinion), LANES):
                store(opinion, start, (known * load(counts, start) + load(parent, start)) * scale)
        last, run = row.past[0], self.run[row.entity]
        usual = advice[_AFTER_1, last]
        stay = (self.runs_kept[run] + 2 * usual) / (self.runs_seen[run] + 2)
        others = max(1 - stay, 0.0) / max(1 - usual, 1e-9)
        for label in range(row.classes):
            advice[_RUN, label] = advice[_AFTER_1, label] * others
        advice[_RUN, last] = stay
        advice[_SEASON, self.seasonal.predict(row)] = 1.0
        advice[_LAST, last] = 1.0

    def find_keys(self, row: Row, position: int) -> None:
        keys, key = self.keys, 0
        keys[_ENTITY] = keys[_JUST_NOW] = row.entity
        for lag in range(LAGS):
            key = hashed(key, row.past[lag])
            keys[_AFTER_1 if lag < 1 else _AFTER_3 if lag < 3 else _AFTER_8] = key
        keys[_PHASE] = hashed(row.entity, self.period) + position % self.period

    @inline
    def bucket(self, context: int) -> int:
        return context * _BUCKETS + self.keys[context] % _BUCKETS

    def observe(self, row: Row) -> None:
        self.seasonal.observe(row)
        self.waiting_run[row.ticket] = self.run[row.entity]

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.seasonal.learn(row, label, weight)
        self.period = max(self.seasonal.seasons.period, 1)
        self.find_keys(row, self.seasonal.position[row.ticket])
        for context in range(self.contexts):
            key, bucket = self.keys[context], self.bucket(context)
            counts = self.counts[bucket]
            fading = self.fadings[context] if self.owners[bucket] == key else 0.0
            for start in range(0, len(counts), LANES):
                store(counts, start, load(counts, start) * fading + TINY)
            counts[label] += 1
            self.owners[bucket] = key
        self.count_run(row, label)

    @inline
    def count_run(self, row: Row, label: int) -> None:
        run = self.waiting_run[row.ticket]
        self.runs_seen[run] = _RUN_FADING * self.runs_seen[run] + 1
        self.runs_kept[run] = _RUN_FADING * self.runs_kept[run] + (label == row.past[0]) + TINY
        length = self.run[row.entity] + 1 if label == self.run_label[row.entity] else 1
        self.run[row.entity], self.run_label[row.entity] = min(length, _LONGEST_RUN), label
