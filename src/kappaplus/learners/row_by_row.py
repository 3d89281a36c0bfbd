"""The part of a learner that is called with one row at a time, as in a server."""

from collections.abc import Hashable

from kappaplus.learners.core.dicts import DictRows
from kappaplus.learners.core.turns import Turns
from kappaplus.learners.core.vocabulary import Inputs
from kappaplus.recipes.parameters import Parameter, checked

DEFAULT_MAX_WAITING = 100_000


class RowByRow:
    """A base of `Learner`, which gives it the lock and starts its rows."""

    _lock: Turns
    _rows: DictRows | None = None
    _max_waiting = DEFAULT_MAX_WAITING

    def predict_one(self, x: Inputs, *, entity: Hashable = None, id: Hashable = None) -> Hashable:
        """Predict the class of one row, or None before any label was learned.

        Args:
            x: The row, as a dict from feature to value. An absent key, None and NaN are missing.
            entity: Whose row it is, such as a customer. A model trained with entities needs it.
            id: A name for this prediction. The row then waits until `learn_one` brings a label
                under the same id. Without an id, predicting changes nothing in the model.

        Example:
            >>> import kappaplus as kp
            >>> model = kp.NoChange()
            >>> model.learn_one({}, "stays", entity="c17")
            >>> model.learn_one({}, "leaves", entity="c18")
            >>> model.predict_one({}, entity="c17", id=1041)
            'stays'
        """
        rows = self._rows
        if rows and entity is None and id is None and type(x) is dict:  # the usual, quick call
            try:
                label = rows.try_predict(rows.driver, x, rows.lookups)
            except BaseException:
                self._lock.leave()
                raise
            if label >= 0:
                return rows.classes[label]
        with self._lock:
            rows = self._rows or self._start_rows()
            if id is not None:
                return rows.prediction_for(rows.arrive(x, entity, id, self._max_waiting))
            return rows.predict(x, entity)

    def predict_proba_one(
        self, x: Inputs, *, entity: Hashable = None, id: Hashable = None
    ) -> dict[Hashable, float]:
        """Predict a probability for each class seen so far.

        Args:
            x: The row, as a dict from feature to value.
            entity: Whose row it is. A model trained with entities needs it.
            id: A name for this prediction, as in `predict_one`. Both may be asked about one id.

        Example:
            >>> import kappaplus as kp
            >>> model = kp.KNN(k=4)
            >>> for label in "up", "up", "up", "down":
            ...     model.learn_one({"price": 0.05}, label)
            >>> model.predict_proba_one({"price": 0.06})
            {'up': 0.75, 'down': 0.25}
        """
        with self._lock:
            rows = self._rows or self._start_rows()
            if id is not None:
                return rows.probabilities_for(rows.arrive(x, entity, id, self._max_waiting))
            return rows.probabilities(x, entity)

    def learn_one(
        self,
        x: Inputs,
        y: Hashable,
        w: float = 1.0,
        *,
        entity: Hashable = None,
        id: Hashable = None,
    ) -> None:
        """Learn from one row and its label.

        Args:
            x: The row, as a dict from feature to value.
            y: Its label. With None, nothing is learned.
            w: Its weight.
            entity: Whose row it is. A model trained with entities needs it.
            id: The name under which the row was predicted. It is then learned as it stood at that
                time. If no row waits under this id, ``x`` is learned as a new one.

        Example:
            >>> import kappaplus as kp
            >>> model = kp.SWT(kp.NaiveBayes())
            >>> model.predict_one({"amount": 80.0}, entity="c17", id=1041)
            >>> model.learn_one({"amount": 80.0}, "fraud", entity="c17", id=1041)
            >>> model.predict_one({"amount": 75.0}, entity="c17")
            'fraud'
        """
        rows = self._rows
        if rows and entity is None and id is None and type(x) is dict:  # the usual, quick call
            try:
                if rows.try_learn(rows.driver, x, rows.lookups, y, w):
                    return
            except BaseException:
                self._lock.leave()
                raise
        with self._lock:
            (self._rows or self._start_rows()).learn(x, y, w, entity, id)

    @property
    def waiting(self) -> int:
        """How many rows were predicted under an id and still wait for their labels."""
        with self._lock:
            return len(self._rows.waiting) if self._rows else 0

    @property
    def max_waiting(self) -> int:
        """How many rows may wait, 100,000 unless it is set. The oldest makes room for a new one."""
        return self._max_waiting

    @max_waiting.setter
    def max_waiting(self, rows: int) -> None:
        with self._lock:
            self._max_waiting = checked(
                "max_waiting", rows, int, Parameter(1, bounds={"at least": 1})
            )
            if self._rows:
                self._rows.waiting.trim(self._max_waiting)

    def _start_rows(self) -> DictRows:
        raise NotImplementedError

    def _end_rows(self) -> None:
        if self._rows:
            self._rows.driver.direct = False  # for a thread that has already fetched them
        self._rows = None
