"""The codes of the keys, values, labels and entities that row-by-row calls use."""

import math
from collections.abc import Container, Hashable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_CLASSES, MAX_FEATURES, MAX_NOMINAL_VALUES
from kappaplus.streams.stream import Feature, Schema
from kappaplus.streams.values import as_number, feature_for, is_hashable, is_null, whole

Inputs = Mapping[Any, Any]

_NEW = object()  # stands for a nominal value that has not been learned, and has the next code


class Vocabulary:
    """A schema that grows with the dicts that it is shown, typed as in a stream of dicts."""

    def __init__(self, schema: Schema, width: int) -> None:
        self.schema = copy_of(schema)  # the stream may still be using the original
        del self.schema.features[width:]
        self.labels = {label: code for code, label in enumerate(self.schema.classes)}
        # The code of each value, for each feature. A numeric one has None.
        self.codes = {feature.name: _codes(feature) for feature in self.schema.features}
        self._values = {feature.name: feature.values for feature in self.schema.features}
        entities = list(enumerate(self.schema.entities or ()))
        self._entities: dict[Hashable, int] = {}
        self._entities |= {_spelling(name): code for code, name in reversed(entities)}
        self._entities |= {name: code for code, name in entities}

    def tidy(self, x: Inputs, adding: bool) -> dict[Any, Any]:
        """Only what compiled code can read: finite numbers, and values that have a code.

        With ``adding``, new keys and values join the schema, unless the row is refused.
        """
        if not hasattr(x, "items"):
            raise InputError(f"A row is a dict from feature to value, not a {type(x).__name__}.")
        given = {name: value for name, value in x.items() if not is_null(value)}
        tidy = {
            name: _checked(name, value, nominal=self.codes[name] is not None)
            for name, value in given.items()
            if name in self.codes
        }
        if adding:
            tidy |= self._add_features({k: v for k, v in given.items() if k not in tidy})
        for name, value in list(tidy.items()):
            if (codes := self.codes[name]) is None or value in codes:
                continue
            if (text := _as_written(value, codes)) is not None:
                tidy[name] = text
            elif codes[_NEW] >= MAX_NOMINAL_VALUES:  # later ones are missing, to bound the model
                del tidy[name]
            elif adding:
                self._values[name].append(value)  # type: ignore[union-attr]
                codes[value], codes[_NEW] = codes[_NEW], codes[_NEW] + 1
            else:
                tidy[name] = _NEW
        return tidy

    def check_label(self, y: Hashable) -> None:
        if not is_hashable(y):
            raise InputError(f"A label is text, a number or the like, not a {type(y).__name__}.")
        if y not in self.labels and not is_null(y) and len(self.schema.classes) >= MAX_CLASSES:
            raise InputError(f"A model takes at most {MAX_CLASSES:,} classes. Is this regression?")

    def label(self, y: Hashable) -> int:
        if y not in self.labels:
            text = _as_written(y, self.labels)
            self.labels[y] = len(self.schema.classes) if text is None else self.labels[text]
            if text is None:
                self.schema.classes.append(y)
        return self.labels[y]

    def entity(self, name: Hashable, adding: bool = False) -> int:
        """A new entity has the next code. 17 is the entity that a file spells "17"."""
        if not is_hashable(name):
            raise InputError(f"An entity is text or a number, not a {type(name).__name__}.")
        code = self._entities.get(name)
        if code is None and (code := self._entities.get(_spelling(name))) is None:
            code = len(self.schema.entities or ())
            if adding:
                self.schema.entities = self.schema.entities or []
                self.schema.entities.append(name)
                self._entities[name] = self._entities[_spelling(name)] = code
        return code

    def _add_features(self, x: Inputs) -> dict[Any, Any]:
        new = [feature for name, value in x.items() if (feature := feature_for(name, value))]
        if len(self.codes) + len(new) > MAX_FEATURES:
            raise InputError(f"A model takes at most {MAX_FEATURES:,} features.")
        values = {one.name: _checked(one.name, x[one.name], one.nominal) for one in new}
        self.schema.features += new
        self.codes |= {feature.name: _codes(feature) for feature in new}
        self._values |= {feature.name: feature.values for feature in new}
        return values


def _codes(feature: Feature) -> dict[Any, float] | None:
    if feature.values is None:
        return None
    return {value: float(code) for code, value in enumerate([*feature.values, _NEW])}


def copy_of(schema: Schema) -> Schema:
    """A schema with lists of its own, and defaults for fields that an old pickle of it lacks."""
    features = [Feature(**_copied_fields(feature)) for feature in schema.features]
    return replace(Schema(**_copied_fields(schema)), features=features)


def _copied_fields(record: object) -> dict[str, Any]:
    return {name: [*v] if isinstance(v, list) else v for name, v in vars(record).items()}


def _checked(name: Hashable, value: Any, nominal: bool) -> Any:
    if nominal:
        if is_hashable(value):
            return value
        raise InputError(f"The feature {name!r} has held categories, but now holds {value!r}.")
    try:
        number = float(as_number(value))
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"The feature {name!r} has held numbers, but now holds {value!r}."
        ) from None
    return number if math.isfinite(number) else math.nan


def _as_written(value: Any, known: Container[Any]) -> str | None:
    """The known text for a number or a boolean. A model that learned from a file has only text."""
    if isinstance(value, bool | np.bool_):
        spellings = [str(value), str(value).lower(), str(value).upper(), str(int(value))]
    elif isinstance(value, Real):
        spellings = [_spelling(value), f"{value}.0", str(value)]
    else:
        return None
    return next((text for text in spellings if text in known), None)


def _spelling(entity: Any) -> str:
    if is_null(entity):
        return ""
    return str(whole(entity) if isinstance(entity, float) else entity).strip()
