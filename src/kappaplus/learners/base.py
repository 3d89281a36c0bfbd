"""What every learner offers."""

from collections.abc import Hashable
from functools import cached_property
from os import PathLike
from typing import Any, Self

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_MODELS
from kappaplus.compiled.random import Seed
from kappaplus.learners import saving
from kappaplus.learners.batch import Batch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.dicts import DictRows, Inputs
from kappaplus.learners.core.engine import Engine, schema_of
from kappaplus.learners.foreign.river import RiverClassifier
from kappaplus.recipes import registry
from kappaplus.recipes.pickling import StoredRecipe
from kappaplus.storage import archive
from kappaplus.streams.stream import Feature, Schema


class Learner(StoredRecipe, RiverClassifier):
    """A stream classifier. A subclass declares its parameters and defines `build`."""

    _engine: Engine | None = None
    _engine_class = Engine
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
        """An untrained copy. ``seed`` applies to whatever in it has no seed of its own.

        River passes new parameters in its place.
        """
        twin = self.replace(**seed) if isinstance(seed, dict) else self.replace()
        twin._run_seed = self._run_seed if seed is None or isinstance(seed, dict) else seed
        return twin

    @property
    def compiled(self) -> bool:
        """Whether it runs without the GIL, which a foreign part anywhere in it needs."""
        return not any(part.foreign for part in self.walk())

    @property
    def shards(self) -> int:
        """How many threads it can keep busy, once it is prepared."""
        return len(self._engine.drivers) if self._engine else 1

    # One row at a time

    def predict_one(self, x: Inputs) -> Hashable:
        """The likeliest class, or None before anything was learned."""
        return self._rows.predict(x)

    def predict_proba_one(self, x: Inputs) -> dict[Hashable, float]:
        """A probability for each class seen so far."""
        return self._rows.probabilities(x)

    def learn_one(self, x: Inputs, y: Hashable, w: float = 1.0) -> None:
        """Learn that ``x`` has the label ``y``, with weight ``w``."""
        self._rows.learn(x, y, w)

    @cached_property
    def _rows(self) -> DictRows:
        return DictRows(self._started(Schema([])))

    # A batch at a time

    def prepare(self, schema: Schema) -> None:
        """Compile and allocate now, instead of at the first row."""
        self._started(schema)

    def run(self, batch: Batch, jobs: int = 1) -> Ints:
        """Play the batch's events, and return a prediction for each row that arrives."""
        self.__dict__.pop("_rows", None)
        return self._started(batch.schema).run(batch, jobs)

    def run_with_probabilities(self, batch: Batch, jobs: int = 1) -> tuple[Ints, FloatMatrix]:
        """`run`, which also returns each arrival's probabilities, a column for each class.

        The predictions are those of `run`. Where the model gives no class a vote, the classes
        revealed so far share equally, as in `predict_proba_one`.
        """
        self.__dict__.pop("_rows", None)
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
        return self._engine.nbytes if self._engine else 0

    def state(self) -> archive.Arrays:
        """All that was learned, as arrays that stay valid until the model is next used."""
        return self._engine.dump() if self._engine else {}

    def restore(self, state: archive.Arrays, schema: Schema | None = None) -> None:
        """Take on the `state` of a learner with the same parameters. Without the ``schema``,
        names come from the next batch."""
        self._engine = None
        self.__dict__.pop("_rows", None)
        if state:
            self._started(schema or schema_of(state)).load(state)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as versioned data, which `kappaplus.load` opens."""
        saving.save(self, self._run_seed, path)

    def _learned(self) -> dict[str, Any]:
        return {"seed": self._run_seed, "schema": self.schema, "state": self.state()}

    def _take_on(self, learned: dict[str, Any]) -> None:
        self._run_seed = learned["seed"]
        self.restore(learned["state"], learned["schema"] and _renewed(learned["schema"]))


def _renewed(schema: Schema) -> Schema:
    """An unpickled schema, with defaults for the fields that its release did not have."""
    features = [Feature(**vars(feature)) for feature in schema.features]
    return Schema(**vars(schema) | {"features": features})
