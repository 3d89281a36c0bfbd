"""A learner's compiled models at work on single rows, given as dicts."""

import copy
import math
import numbers
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_CLASSES, MAX_FEATURES, MAX_NOMINAL_VALUES
from kappaplus.compiled import entry_point
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.core.engine import Engine
from kappaplus.learners.core.inbox import UNTIDY, Inbox, learn_dict, predict_dict
from kappaplus.streams.stream import Feature

Inputs = Mapping[Any, Any]

_NEW = object()  # stands for a nominal value that has not been learned, and has the next code


class DictRows:
    """Numbers are numeric features, and anything else is nominal. An absent key, None, NaN and
    infinity are missing. Keys, values and classes join the schema when they are first learned."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.inbox = engine, Inbox(drivers=engine.drivers)
        self.inbox.grow()
        self.schema = copy.deepcopy(engine.schema)  # the stream may still be using the original
        del self.schema.features[engine.width :]
        self.classes = self.schema.classes
        self.labels = {label: code for code, label in enumerate(self.classes)}
        self._readers = [reader for driver in engine.drivers for reader in driver.readers]
        self._lay_out()
        self._predict = entry_point(predict_dict, Inbox, object, object, object, False)
        self._learn = entry_point(learn_dict, Inbox, object, object, object, 0, 0, 1.0)

    def _lay_out(self) -> None:
        features = self.schema.features
        self.engine.lay_out(self.schema, len(features))
        self.names = tuple(feature.name for feature in features)
        self.codes = tuple(_codes(feature.values) for feature in features)
        self.columns = {name: column for column, name in enumerate(self.names)}

    def predict(self, x: Inputs, voting: bool = False) -> Hashable:
        if not self.classes:
            return None
        for reader in self._readers:
            reader.show(x)
        label = UNTIDY
        if type(x) is dict:
            label = self._predict(self.inbox, x, self.names, self.codes, voting)
        if label == UNTIDY:
            label = self._predict(self.inbox, self._tidy(x, False), self.names, self.codes, voting)
        return None if label == ABSTAIN else self.classes[label]

    def probabilities(self, x: Inputs) -> dict[Hashable, float]:
        self.predict(x, voting=True)
        votes = self.inbox.tally[: self.engine.drivers[0].row.classes].tolist()
        whole = sum(votes)
        shares = (vote / whole if whole else 1 / len(votes) for vote in votes)
        return dict(zip(self.classes, shares, strict=False))

    def learn(self, x: Inputs, y: Hashable, weight: float) -> None:
        if not 0 <= weight < math.inf:
            raise InputError(f"A weight must be finite and not negative, not {weight!r}.")
        for reader in self._readers:
            reader.show(x)
        label = self.labels.get(y)
        if label is not None and type(x) is dict:  # noqa: SIM102
            if self._learn(self.inbox, x, self.names, self.codes, len(x), label, weight):
                return
        tidy = self._tidy(x, True)
        if not _is_missing(y):
            label = self._add_class(y) if label is None else label
            self._learn(self.inbox, tidy, self.names, self.codes, len(tidy), label, weight)

    def _tidy(self, x: Inputs, learning: bool) -> dict[Any, Any]:
        """Only what the compiled side can take: finite numbers, and values that have a code."""
        if not hasattr(x, "items"):
            raise InputError(f"A row is a dict from feature to value, not a {type(x).__name__}.")
        given = {name: value for name, value in x.items() if not _is_missing(value)}
        if learning:
            self._add_features(given)
        tidy: dict[Any, Any] = {}
        for name, value in given.items():
            if (column := self.columns.get(name)) is None:
                continue
            if (codes := self.codes[column]) is None:
                if math.isfinite(number := _number(name, value)):
                    tidy[name] = number
            elif value in codes:
                tidy[name] = value
            elif codes[_NEW] < MAX_NOMINAL_VALUES:  # past it they are missing, to bound the model
                tidy[name] = self._add_value(column, codes, value) if learning else _NEW
        return tidy

    def _add_value(self, column: int, codes: dict[Any, float], value: Hashable) -> Hashable:
        self.schema.features[column].values.append(value)  # type: ignore[union-attr]
        codes[value], codes[_NEW] = codes[_NEW], codes[_NEW] + 1
        return value

    def _add_features(self, x: Inputs) -> None:
        new = [
            Feature(name, None if _is_number(value) else [])
            for name, value in x.items()
            if name not in self.columns
        ]
        if len(self.names) + len(new) > MAX_FEATURES:
            raise InputError(f"A model takes at most {MAX_FEATURES:,} features.")
        if new:
            self.schema.features += new
            self._lay_out()

    def _add_class(self, y: Hashable) -> int:
        if len(self.classes) == MAX_CLASSES:
            raise InputError(f"A model takes at most {MAX_CLASSES:,} classes. Is this regression?")
        self.classes.append(y)
        return self.labels.setdefault(y, len(self.labels))


def _codes(values: list[Hashable] | None) -> dict[Any, float] | None:
    if values is None:
        return None
    return {value: float(code) for code, value in enumerate([*values, _NEW])}


def _is_missing(value: Any) -> bool:
    # pandas' NA is not equal to itself either, but says so with NA.
    return value is None or not isinstance(same := value == value, bool | np.bool_) or not same


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Number) and not isinstance(value, bool)


def _number(name: Hashable, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"The feature {name!r} has held numbers, but now holds {value!r}."
        ) from None
