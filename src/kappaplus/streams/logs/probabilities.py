"""A log's probabilities: which columns hold them, for which classes, and their checks."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import CellError, Cells, as_array
from kappaplus.streams.columns.codes import ABSENT, Classes
from kappaplus.streams.columns.inference import ENOUGH, Sample, present_texts
from kappaplus.streams.columns.numbers import NumberReader, is_fraction, is_number
from kappaplus.streams.columns.roles import Roles, listing
from kappaplus.streams.columns.spellings import category_key
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.positive import find_class, positive_class
from kappaplus.streams.table import RawTable, Rows

_ROUNDING = 1e-6  # by which arithmetic may leave a probability outside 0 to 1
_SUM_SLACK, _MOST_SUM_SLACK = 0.005, 0.05  # for each class, as if rounded to 0.01; and in all
_OPPOSITES = {"0": "1", "0.0": "1.0", "false": "true", "no": "yes"}
_OPPOSITES |= {event: other for other, event in _OPPOSITES.items()}


@dataclass
class _Model:
    place: int  # among all the logged models
    readers: dict[int, NumberReader]  # by column
    codes: list[int]  # the class of each column. With only one, the other class follows


def find_probabilities(table: RawTable, roles: Roles, sample: Sample) -> None:
    """Tell ``roles`` which of the prediction columns hold probabilities, and not classes."""
    labels = present_texts(sample.rows.cells[roles.target])[0][:200]
    if any(map(is_fraction, labels)):  # classes such as 1.5
        return
    for column in list(roles.predictions):
        stated = roles.is_nominal(column) or roles.is_kept(column)
        if not stated and _holds_scores(table, column, sample.rows.cells[column], len(labels)):
            roles.take_as_probabilities(column)


class ProbabilityReader:
    """Settles the classes at once, since a probability must name its class from the first row."""

    def __init__(
        self, table: RawTable, roles: Roles, sample: Sample, classes: Classes, options: ReadOptions
    ) -> None:
        self._table, self._roles, self._classes = table, roles, classes
        self._positive, self._sample = options.positive, sample.rows
        self._meet_labels(sample.rows)
        self._models = []
        # Columns that are named by class go first, as they may name one that no label has yet.
        for place, named in sorted(roles.probabilities.items(), key=lambda item: -len(item[1])):
            readers = {column: _reader(table, column, sample) for column in named}
            codes = self._event_codes(*named.items()) if len(named) == 1 else self._codes(named)
            self._models.append(_Model(place, readers, codes))
        self._models.sort(key=lambda model: model.place)
        self.places = tuple(model.place for model in self._models)
        self._width = 1 + max(code for model in self._models for code in model.codes)

    def read(self, rows: Rows, labels: Ints, hard: IntMatrix | None) -> tuple[IntMatrix, FloatCube]:
        """All the models' classes, with ``hard`` in their places, and the probabilities."""
        count = len(self._roles.logged)
        predictions = np.empty((rows.count, count), np.int64)
        if hard is not None:
            predictions[:, [place for place in range(count) if place not in self.places]] = hard
        cube = np.zeros((rows.count, len(self._models), self._width))
        for model, chances in zip(self._models, cube.transpose(1, 0, 2), strict=True):
            self._check_labels(model, rows, labels)
            columns = [self._column(rows, *item) for item in model.readers.items()]
            if len(columns) == 1:
                (own,), (code, other) = columns, model.codes
                chances[:, code], chances[:, other] = own, 1 - own
                likeliest, absent = np.where(own > 0.5, code, other), np.isnan(own)
            else:
                chances[:, model.codes] = given = self._normalised(
                    model, rows, np.stack(columns, 1)
                )
                likeliest, absent = (
                    np.take(model.codes, given.argmax(axis=1)),
                    np.isnan(given[:, 0]),
                )
            if absent.any():
                chances[absent], likeliest[absent] = np.nan, ABSENT
            predictions[:, model.place] = likeliest
        return predictions, cube

    # Finding the classes

    def _meet_labels(self, sample: Rows) -> None:
        """Read on, if possible, until there are two classes: a rare one may come late."""
        table, target = self._table, self._roles.target
        table.convert(sample, target, self._classes.codes)
        for rows in table.read([target]) if table.repeatable and not table.grows else ():
            if len(self._classes.values) > 1:
                return
            table.convert(rows, target, self._classes.codes)

    def _code(self, name: Hashable) -> int:
        known = find_class(self._classes.values, name)
        return int(self._classes.codes([self._like_labels(name)])[0]) if known is None else known

    def _like_labels(self, name: Hashable) -> Hashable:
        """A number, if the labels are numbers."""
        first: Any = next(iter(self._classes.values), "")
        key = category_key(name)
        return type(first)(key) if not isinstance(first, str) and isinstance(key, int) else name

    def _codes(self, named: dict[int, str | None]) -> list[int]:
        codes = []
        for column, name in named.items():
            code = ABSENT if name is None else self._code(name)
            if code < 0 or code in codes:
                raise InputError(
                    f"{self._table.name}: column {self._table.column_name(column)} starts like the "
                    "probabilities, but the rest of its name is not a class of its own. Rename it, "
                    "or leave it out with --drop."
                )
            codes.append(code)
        return codes

    def _event_codes(self, only: tuple[int, str | None]) -> list[int]:
        """The class whose probability a single column gives, and the other class."""
        column, named = only
        name, classes = self._table.column_name(column), self._classes.values
        event = self._positive if named is None else named
        for missing in self._unseen_classes(event):
            self._code(missing)
        place = f"{self._table.name}, {self._sample.where(0)}, column {name}"
        doubt = f"{place}: this is a probability, but"
        if not classes:
            target = self._table.column_name(self._roles.target)
            raise InputError(f"{doubt} {target} holds no labels to tell its classes by.")
        if len(classes) > 2:
            raise InputError(
                f"{doubt} there are {len(classes):,} classes ({listing(classes)}). Give a column "
                "for each, with --probabilities PREFIX."
            )
        code = positive_class(classes, event) if named is None else find_class(classes, named)
        # Of the classes 1 and 2, libraries give the probability of 2.
        if code is None or (event is None and 2 in map(category_key, classes)):
            raise InputError(
                f"{doubt} of which class ({listing(classes)}) is in doubt. Name it with --positive."
            )
        if len(classes) < 2:
            raise InputError(
                f"{doubt} the labels that can be seen in advance are all {classes[0]}."
            )
        ending = re.split(r"[\W_]+", name.strip("])"))[-1]
        if event is None and find_class(classes, ending) == 1 - code and _names_class(name, ending):
            raise InputError(
                f"{doubt} its name suggests the class {classes[1 - code]}, where the event is "
                f"{classes[code]} by default. Name its class with --positive."
            )
        return [code, 1 - code]

    def _unseen_classes(self, event: Hashable | None) -> list[Hashable]:
        """While one class or none has been seen: 0 implies 1, and no implies yes."""
        names = list(self._classes.values)
        if len(names) > 1:
            return []
        if event is not None and find_class(names, event) is None:
            names.append(event)
        if len(names) == 1 and (other := _OPPOSITES.get(str(names[0]).lower())):
            names.append(other.title() if str(names[0]).istitle() else other)
        return names

    # Reading

    def _check_labels(self, model: _Model, rows: Rows, labels: Ints) -> None:
        covered = np.zeros(len(self._classes.values) + 1, bool)
        covered[[*model.codes, ABSENT]] = True
        if not covered.all() and not covered[labels].all():
            names = listing([self._classes.values[code] for code in model.codes])
            complaint = (
                f"has no probability in {self._roles.logged[model.place]}, which has {names}"
            )
            error = CellError(int(covered[labels].argmin()), complaint)
            raise self._table.fault(rows, self._roles.target, error)

    def _column(self, rows: Rows, column: int, reader: NumberReader) -> Floats:
        values = self._table.convert(rows, column, reader)
        if np.fmin.reduce(values) < 0 or np.fmax.reduce(values) > 1:
            outside = (values < -_ROUNDING) | (values > 1 + _ROUNDING)
            if outside.any():
                error = CellError(int(outside.argmax()), "is not a probability from 0 to 1")
                raise self._table.fault(rows, column, error)
            return values.clip(0, 1)
        return values

    def _normalised(self, model: _Model, rows: Rows, given: FloatMatrix) -> FloatMatrix:
        """An empty cell beside others is 0. A row of empty cells is no prediction."""
        empty = np.isnan(given)
        given[empty] = 0
        sums = given @ np.ones(given.shape[1])
        if empty.any():
            sums[empty.all(axis=1)] = np.nan
        slack = min(_SUM_SLACK * given.shape[1], _MOST_SUM_SLACK) + _ROUNDING
        if (wrong := np.abs(sums - 1) > slack).any():
            row, names = int(wrong.argmax()), [*map(self._table.column_name, model.readers)]
            raise InputError(
                f"{self._table.name}, {rows.where(row)}, columns {listing(names)}: the "
                f"probabilities sum to {sums[row]:.4g}, not 1."
            )
        return given / sums[:, None]


def refuse_late_probabilities(
    table: RawTable, roles: Roles, rows: Rows, predictions: IntMatrix, classes: Classes
) -> None:
    """A column that began with nothing but 0 and 1 was read as classes, and 0.35 is none."""
    late = [name for name in classes.only_predicted() if is_fraction(str(name))]
    if not late or any(is_fraction(str(name)) for name in classes.values if name not in late):
        return
    scores = np.isin(predictions, [classes.values.index(name) for name in late])
    for column, found in zip(roles.predictions, scores.T, strict=True):
        if found.any() and not (roles.is_nominal(column) or roles.is_kept(column)):
            error = CellError(
                int(found.argmax()), "is no class, though the first rows held classes"
            )
            hint = f" If these are probabilities, pass --probabilities {table.column_name(column)}."
            raise table.fault(rows, column, error, hint)


def _holds_scores(table: RawTable, column: int, first: Cells, classes: int) -> bool:
    """Floats that begin with only 0.0 and 1.0, or with gaps, are read on for a fraction."""
    texts = present_texts(first)[0]
    if sum(map(is_number, texts[:200])) < 0.9 * len(texts[:200]):
        return False
    if any(map(is_fraction, texts)) or (classes == 2 and len(texts) > ENOUGH):  # or percentages
        return True
    floating = pa.types.is_floating(as_array(first).type) or any("." in text for text in texts)
    if (texts and not floating) or not table.repeatable or table.grows:
        return False
    with suppress(InputError):  # reading proper will report it
        for rows in table.read([column]):
            values = NumberReader().plain(rows.cells[column])
            if values is None:
                break
            if (np.floor(values) < values).any():
                return True
    return False


def _reader(table: RawTable, column: int, sample: Sample) -> NumberReader:
    """A comma in a probability can only mark decimals."""
    texts = present_texts(sample.rows.cells[column][:2000])[0]
    comma = any("," in text for text in texts)
    return NumberReader(table.columns[column].decimal or ("," if comma else "."))


def _names_class(column: str, ending: str) -> bool:
    """Whether a name like proba_0 ends in a class. In model_0 the number is the model's."""
    return not ending.isdecimal() or bool(re.match(r"(?i)(p|prob[a-z]*|class)[\W_]", column))
