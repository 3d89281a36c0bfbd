"""What every learner offers."""

from os import PathLike
from typing import Any, Self

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_MODELS
from kappaplus.compiled.random import Seed
from kappaplus.learners import saving
from kappaplus.learners.batch import Batch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.dicts import DictRows
from kappaplus.learners.core.engine import Engine, schema_of
from kappaplus.learners.core.turns import Turns
from kappaplus.learners.core.vocabulary import copy_of
from kappaplus.learners.foreign.river import RiverClassifier
from kappaplus.learners.row_by_row import DEFAULT_MAX_WAITING, RowByRow
from kappaplus.recipes import registry
from kappaplus.recipes.pickling import StoredRecipe
from kappaplus.storage import archive
from kappaplus.streams.stream import Schema


class Learner(StoredRecipe, RowByRow, RiverClassifier):
    """The base of every stream classifier: it predicts a row, and later learns its label.

    Pass a learner to `evaluate`, or call it row by row. Calls from several threads take turns.
    To write your own, declare its parameters and define `build`: see docs/extending.md.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.HoeffdingTree()
        >>> isinstance(model, kp.Learner)
        True
        >>> model.learn_one({"price": 0.05, "day": "Monday"}, "UP")
        >>> model.predict_one({"price": 0.06, "day": "Tuesday"})
        'UP'
    """

    _engine: Engine | None = None
    _engine_class = Engine
    _new_lock = Turns
    _run_seed = 1

    def __init__(self, /, *positional: Any, **named: Any) -> None:
        super().__init__(*positional, **named)
        if (count := self._model_count()) > MAX_MODELS:
            raise InputError(
                f"{type(self).__name__} would hold {count:,} models. The limit is {MAX_MODELS:,}."
            )

    @property
    def models_of_each(self) -> int:
        """How many models it builds of each learner among its parameters."""
        return int(getattr(self, "n_models", 1))

    def _model_count(self) -> int:
        inner = sum(part._model_count() for part in self.parts() if isinstance(part, Learner))
        return self.models_of_each * max(1, inner)

    @classmethod
    def coerce(cls, value: Any) -> "Learner":
        learner = registry.as_learner(value)
        if not isinstance(learner, cls):
            raise InputError(f"Expected a {cls.__name__}, not {learner!r}.")
        return learner

    def build(self, seed: Seed) -> Classifier:
        """A new, untrained model."""
        raise NotImplementedError

    def build_shards(self, seed: Seed) -> list[Classifier]:
        """The model as parts that learn independently and whose votes add up, for threads."""
        return [self.build(seed)]

    def build_member(self, seed: Seed) -> Classifier:
        """`build`, for a learner inside another: its own ``seed`` parameter, if set, prevails."""
        return self.build(seed.unless_set(self))

    def clone(self, seed: int | dict[str, Any] | None = None, **_: Any) -> Self:
        """Make an untrained copy with the same parameters.

        Args:
            seed: The seed of every part that has none of its own. River passes a dict of new
                parameters in its place.

        Example:
            >>> import kappaplus as kp
            >>> kp.OzaBag(n_models=5).clone(seed=7)
            OzaBag(n_models=5)
        """
        twin = self.replace(**seed) if isinstance(seed, dict) else self.replace()
        twin._run_seed = self._run_seed if seed is None or isinstance(seed, dict) else seed
        twin._max_waiting = self._max_waiting
        return twin

    @property
    def compiled(self) -> bool:
        """Whether it runs without the GIL, which a foreign part anywhere in it needs."""
        return not any(part.foreign for part in self.walk())

    @property
    def shards(self) -> int:
        """How many threads it can keep busy, once it is prepared."""
        return len(self._engine.drivers) if self._engine else 1

    def _start_rows(self) -> DictRows:
        self._rows = DictRows(self._started(Schema([])), self._lock, self.compiled)
        return self._rows

    # A batch at a time

    def prepare(self, schema: Schema) -> None:
        """Compile and allocate now, instead of at the first row."""
        with self._lock:
            self._started(schema)

    def run(self, batch: Batch, jobs: int = 1) -> Ints:
        """Play the batch's events, and return a prediction for each row that arrives."""
        with self._lock:
            self._end_rows()
            return self._started(batch.schema).run(batch, jobs)

    def run_with_probabilities(self, batch: Batch, jobs: int = 1) -> tuple[Ints, FloatMatrix]:
        """`run`, which also returns each arrival's probabilities, a column for each class.

        The predictions are those of `run`. Where the model gives no class a vote, the classes
        revealed so far share equally, as in `predict_proba_one`.
        """
        with self._lock:
            self._end_rows()
            return self._started(batch.schema).run_with_probabilities(batch, jobs)

    def _started(self, schema: Schema) -> Engine:
        if self._engine is None:
            models = self.build_shards(Seed(self._run_seed).unless_set(self))
            self._engine = self._engine_class(models, schema)
        return self._engine

    # What was learned

    @property
    def schema(self) -> Schema | None:
        """The names of the features and classes met so far."""
        return self._engine.schema if self._engine else None

    @property
    def nbytes(self) -> int:
        """The memory that the model holds."""
        with self._lock:
            return self._engine.nbytes if self._engine else 0

    def state(self) -> archive.Arrays:
        """All that was learned, as arrays that stay valid until the model is next used."""
        with self._lock:
            return self._engine.dump() if self._engine else {}

    def restore(self, state: archive.Arrays, schema: Schema | None = None) -> None:
        """Take on the `state` of a learner with the same parameters. Without the ``schema``,
        names come from the next batch."""
        with self._lock:
            self._engine = None
            self._end_rows()
            if state:
                self._started(schema or schema_of(state)).load(state)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file, with the rows that wait for labels. `load` opens it.

        Other threads may go on using the model meanwhile.

        Args:
            path: The file. It is replaced whole, and only if kappaplus wrote it.

        Example:
            >>> import tempfile
            >>> import kappaplus as kp
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     kp.NaiveBayes().save(f"{folder}/bayes.model")
            ...     kp.load(f"{folder}/bayes.model")
            NaiveBayes()
        """
        saving.save(self, path)

    def _learned(self) -> dict[str, Any]:
        return {
            "seed": self._run_seed,
            "schema": self.schema and copy_of(self.schema),
            "state": {name: array.copy() for name, array in self.state().items()},
            "max_waiting": self._max_waiting,
            "waiting_ids": [*self._rows.waiting] if self._rows else [],
            "waiting": self._rows.waiting.arrays() if self._rows else {},
        }

    def _take_on(self, learned: dict[str, Any]) -> None:
        self._run_seed = learned["seed"]
        self.restore(learned["state"], learned["schema"] and copy_of(learned["schema"]))
        self._max_waiting = learned.get("max_waiting", DEFAULT_MAX_WAITING)
        if learned.get("waiting_ids"):
            self._start_rows().waiting.restore(learned["waiting_ids"], learned["waiting"])
