"""A learner's compiled models at work on single rows, given as dicts."""

import math
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled import entry_point
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.core import dict_driver
from kappaplus.learners.core.dict_driver import UNTIDY, DictDriver, Lookups
from kappaplus.learners.core.engine import Engine
from kappaplus.learners.core.turns import KERNELS_ARE_ATOMIC, Turns
from kappaplus.learners.core.unlabelled import Unlabelled, UnlabelledRows
from kappaplus.learners.core.vocabulary import Inputs, Vocabulary
from kappaplus.streams.values import is_hashable, is_null

_NO_NAME = object()  # of a spare column


class DictRows:
    """An absent key, None, NaN and infinity are missing. Keys, values and entities join the schema
    with the first row that is learned or that waits, and classes with their first label."""

    def __init__(self, engine: Engine, turns: Turns, compiled: bool) -> None:
        self.engine, self.driver = engine, DictDriver(drivers=engine.drivers, turns=turns)
        self._may_be_direct = compiled and KERNELS_ARE_ATOMIC
        self.vocabulary = words = Vocabulary(engine.schema, engine.width)
        self.classes = words.schema.classes
        self.lookups: Lookups = [[], [], {}, words.labels]
        self.waiting = UnlabelledRows()
        self._readers = [reader for driver in engine.drivers for reader in driver.readers]
        self._lay_out()
        self.try_predict = _entry(dict_driver.try_predict, object, object)
        self.try_learn = _entry(dict_driver.try_learn, object, object, object, object)
        self._predict = _entry(dict_driver.predict_dict, object, object, 0, False)
        self._learn = _entry(dict_driver.learn_dict, object, object, 0, object, object)
        self._allow_direct_calls()

    def _lay_out(self) -> None:
        """Give the features that are new a column in the models, and enter them in the lookups."""
        features, (names, codes, columns, _) = self.vocabulary.schema.features, self.lookups
        self.engine.lay_out(self.vocabulary.schema, len(features))
        self.driver.width = width = len(self.engine.columns.kinds)
        self.driver.grow()
        names += [_NO_NAME] * (width - len(names))
        codes += [None] * (width - len(codes))
        for index in range(len(columns), len(features)):
            name, column = features[index].name, self.engine.columns.places[index]
            names[column], codes[column], columns[name] = name, self.vocabulary.codes[name], column

    def _allow_direct_calls(self) -> None:
        if self._may_be_direct and self.classes and not self._readers:
            self.driver.direct, self._may_be_direct = not self.vocabulary.schema.entities, False

    def predict(self, x: Inputs, entity: Hashable, voting: bool = False) -> Hashable:
        """Changes nothing that a later answer depends on."""
        code = self._entity(entity)
        if not self.classes:
            return None
        self._show(x)
        label = UNTIDY
        if type(x) is dict:
            label = self._predict(self.driver, x, self.lookups, code, voting)
        if label == UNTIDY:
            tidy = self.vocabulary.tidy(x, adding=False)
            label = self._predict(self.driver, tidy, self.lookups, code, voting)
        return None if label == ABSTAIN else self.classes[label]

    def probabilities(self, x: Inputs, entity: Hashable) -> dict[Hashable, float]:
        self.predict(x, entity, voting=True)
        return self._shares(self._votes().tolist())

    def arrive(self, x: Inputs, entity: Hashable, key: Hashable, most: int) -> Unlabelled:
        """Predict a row, which then waits under ``key``. Asked again, it has the same answer."""
        code, earlier = self._entity(entity), self._waiting_row(key)
        self._show(x)
        take = _entry(dict_driver.take_dict, object, object)
        count = take(self.driver, x, self.lookups) if type(x) is dict else UNTIDY
        if count == UNTIDY:
            count = take(self.driver, self._admitted(x), self.lookups)
        entries = self.driver.entries[:count].tobytes()
        if earlier:
            if (earlier.entity, earlier.entries) == (code, entries):
                return earlier
            self.waiting.remove(key)
        self._admit_entity(entity)
        self.waiting.trim(most - 1)
        ticket = self.waiting.next_ticket()
        label = _entry(dict_driver.arrive, 0, 0)(self.driver, code, ticket)
        row = Unlabelled(ticket, code, label, entries, self._votes().tobytes())
        self.waiting.add(key, row)
        return row

    def prediction_for(self, row: Unlabelled) -> Hashable:
        return self.classes[row.prediction] if row.votes and row.prediction != ABSTAIN else None

    def probabilities_for(self, row: Unlabelled) -> dict[Hashable, float]:
        return self._shares(np.frombuffer(row.votes).tolist())

    def learn(self, x: Inputs, y: Hashable, weight: float, entity: Hashable, key: Hashable) -> None:
        if not (hasattr(weight, "__float__") and 0 <= (weight := float(weight)) < math.inf):
            raise InputError(f"A weight must be a finite number, 0 or more, not {weight!r}.")
        self.vocabulary.check_label(y)
        row = None if key is None else self._waiting_row(key)
        code = row.entity if row and entity is None else self._entity(entity)
        if row and code != row.entity:
            raise InputError(f"The row {key!r} was predicted for another entity than {entity!r}.")
        self._show(x)
        if row is None:
            self._learn_new(x, y, weight, entity, code)
        elif not is_null(y):
            entries = np.frombuffer(row.entries).reshape(-1, 2)
            self.driver.entries[: len(entries)] = entries
            self.waiting.remove(key)
            learn = _entry(dict_driver.learn_entries, 0, 0, 0, 0, 1.0)
            learn(self.driver, len(entries), code, row.ticket, self.vocabulary.label(y), weight)
        self._allow_direct_calls()

    def _learn_new(self, x: Inputs, y: Hashable, w: float, entity: Hashable, code: int) -> None:
        if not (type(x) is dict and self._learn(self.driver, x, self.lookups, code, y, w)):
            tidy = self._admitted(x)
            if is_null(y):
                return
            self.vocabulary.label(y)
            self._learn(self.driver, tidy, self.lookups, code, y, w)
        self._admit_entity(entity)

    def _admitted(self, x: Inputs) -> dict[Any, Any]:
        """The row made tidy, once the models have room for its new features."""
        tidy = self.vocabulary.tidy(x, adding=True)
        if len(self.vocabulary.codes) > self.engine.width:
            self._lay_out()
        return tidy

    def _entity(self, entity: Hashable) -> int:
        schema = self.vocabulary.schema
        if entity is None:
            if schema.entities:
                raise InputError(
                    "This model was trained with entities, so it needs to know whose row this "
                    "is: pass entity=... too."
                )
            return 0
        if not schema.entities and (self.engine.drivers[0].row.classes or self.waiting):
            raise InputError(
                f"This model was trained without entities, so it cannot take entity={entity!r}. "
                "Leave that out, or train a new model with entities."
            )
        return self.vocabulary.entity(entity)

    def _admit_entity(self, entity: Hashable) -> None:
        if entity is not None:
            self.vocabulary.entity(entity, adding=True)
            self.driver.direct = False

    def _waiting_row(self, key: Hashable) -> Unlabelled | None:
        if not is_hashable(key) or is_null(key):
            raise InputError(f"An id is text, a number or the like, not {key!r}.")
        return self.waiting.get(key)

    def _show(self, x: Inputs) -> None:
        for reader in self._readers:
            reader.show(x)

    def _votes(self) -> np.ndarray:
        return self.driver.tally[: self.engine.drivers[0].row.classes]

    def _shares(self, votes: list[float]) -> dict[Hashable, float]:
        whole = sum(votes)
        if not whole:
            votes, whole = [1.0] * len(votes), len(votes)
        return {self.classes[code]: vote / whole for code, vote in enumerate(votes)}


@cache
def _entry(kernel: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Each kernel is compiled when a call first needs it."""
    return entry_point(kernel, DictDriver, *examples)
