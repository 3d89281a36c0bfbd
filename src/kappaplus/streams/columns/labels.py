"""Labels and logged predictions as codes in one table of classes.

Merging two spellings can turn errors into hits, and reading a class as missing can hide them.
So the reader stops where the rows suggest that it has done either.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import CellError, distinct
from kappaplus.streams.columns.codes import ABSENT, Classes
from kappaplus.streams.columns.inference import Sample
from kappaplus.streams.columns.roles import Roles, listing
from kappaplus.streams.columns.spellings import (
    FEW_ROWS,
    CategoryKey,
    Census,
    Key,
    category_key,
    code_key,
    is_alphabet,
    name_key,
    spelt,
)
from kappaplus.streams.table import RawTable, Rows

_MANY_ROWS = 200  # evidence on which to stop before the stream has ended

Distinct = tuple[list[Any], NDArray[np.int32]]  # a run's different values, and each row's index


class LabelReader:
    """Call `read` on each run of rows, and `finish` after the last."""

    def __init__(self, table: RawTable, roles: Roles, sample: Sample, tidy: bool = False) -> None:
        """With ``tidy``, spellings are merged and NA is missing whatever the rows suggest."""
        self._table, self._roles, self._tidy = table, roles, tidy
        self._columns = [roles.target, *roles.predictions]
        self._sample_rows = sample.rows.count
        self.classes = Classes(self.key_for(sample), table.columns[roles.target].values)
        self._restart()

    def key_for(self, sample: Sample) -> Key:
        """How spellings are matched, which is all that the sample decides."""
        target = self._table.columns[self._roles.target]
        if target.verbatim or any(map(self._roles.is_kept, self._columns)):
            return name_key
        columns = [self._distinct(sample.rows, column)[0] for column in self._columns]
        by_value = self._tidy or target.values is not None or _differ_only_in_format(columns)
        return CategoryKey(by_value, is_alphabet(columns[0]))

    def read(self, rows: Rows, first: bool) -> tuple[Ints, IntMatrix | None]:
        """The labels, and the predictions if there are any. ``first`` starts a pass."""
        if first:
            self._restart()
            if self._roles.predictions:  # which have no say in the order or spelling of classes
                head = rows.head(self._sample_rows)
                self._table.convert(head, self._roles.target, self.classes.codes)
        columns = [self._distinct(rows, column) for column in self._columns]
        self._meet(columns)
        labels = self._codes(rows, 0, columns[0], None)
        self.classes.labelled.update(self._censuses[0].codes.values())
        logged = [self._codes(rows, i, columns[i], labels) for i in range(1, len(columns))]
        if self.classes.respelt:  # otherwise no hit rests on a merger
            for column, codes in zip(columns[1:], logged, strict=True):
                hits = (codes == labels) & (labels >= 0)
                self._merged_hits += int((hits & _spelt_apart(columns[0], column)).sum())
        self._check(_MANY_ROWS)
        return labels, np.stack(logged, axis=1) if logged else None

    def finish(self) -> None:
        self._check(FEW_ROWS)

    def remarks(self) -> list[str]:
        """What the user should know of the labels so far, beyond the examples of spellings."""
        said = []
        if self._merged_hits:
            said.append(f"Hits in which the two spellings differ: {self._merged_hits:,}.")
        if only := self.classes.only_predicted():
            said.append(f"Predicted, but never a label: {listing(only)}.")
        by_value: dict[Hashable, Hashable] = {}
        for value in self.classes.values if self.classes.key == code_key else ():
            if (other := by_value.setdefault(category_key(value), value)) is not value:
                return [*said, f"Kept apart as two classes: {other!r} and {value!r}."]
        return said

    def _restart(self) -> None:
        self._censuses = [Census() for _ in self._columns]
        self._merged_hits = 0

    def _distinct(self, rows: Rows, column: int) -> Distinct:
        return self._table.convert(rows, column, distinct)

    def _meet(self, columns: Sequence[Distinct]) -> None:
        """Number new classes row by row, the label first, so that run lengths do not matter."""
        classes, news = self.classes, []
        labels, label_indices = columns[0]
        for position, (values, indices) in enumerate(columns):
            new = np.array([classes.is_new(value) for value in values])
            if new.any() and (position or not classes.closed):
                labelled = np.array([classes.code(label) != ABSENT for label in labels])
                rows = np.flatnonzero(new[indices] & labelled[label_indices])
                rows = rows[np.unique(indices[rows], return_index=True)[1]]
                news += [(row, position, values[indices[row]]) for row in rows.tolist()]
        for _, position, value in sorted(news, key=lambda new: new[:2]):
            classes.admit(value, predicted=position > 0)

    def _codes(self, rows: Rows, position: int, column: Distinct, labels: Ints | None) -> Ints:
        values, indices = column
        known = [self.classes.code(value, is_label=labels is None) for value in values]
        self._censuses[position].count(values, known, indices)
        codes = np.array(known, dtype=np.int64)[indices]
        if labels is not None:  # a row with no label is never scored, so gets no prediction
            codes[labels < 0] = ABSENT
        if min(known) < ABSENT and codes.min() < ABSENT:
            error = CellError(int(np.argmax(codes < ABSENT)), self.classes.complaint())
            raise self._table.fault(rows, self._columns[position], error)
        return codes

    def _check(self, least_rows: int) -> None:
        if self._tidy:
            return
        for position, census in enumerate(self._censuses):
            # A model that tells two spellings apart takes them for two classes.
            share = 0.2 if position else np.inf
            twins = [
                pair
                for pair in census.twins()
                if pair.are_both_used(share, least_rows)
                or code_key(pair.first) != code_key(pair.second)
            ]
            for first, second, *_ in twins + census.earnest_twins(least_rows):
                doubt = f"holds both {spelt(first)!r} and {spelt(second)!r}"
                raise self._doubt(position, doubt, "they are two classes", "they are one")
        labels = self._censuses[0]
        for word in labels.missing_words(least_rows):
            if labels.is_like_the_codes(word) or labels.is_as_common_as_a_value(word, least_rows):
                doubt = f"holds {spelt(word)!r} in {labels.rows[word]:,} rows"
                raise self._doubt(0, doubt, "that is a class", "it marks a missing label")

    def _doubt(self, position: int, what: str, apart: str, tidy: str) -> InputError:
        name = self._table.column_name(self._columns[position])
        return InputError(
            f"{self._table.name}: column {name} {what}. If {apart}, pass --keep {name}; "
            f"if {tidy}, pass --tidy-labels."
        )


def _differ_only_in_format(columns: Sequence[list[Any]]) -> bool:
    """Whether one column has 01 where another has 1, and no column has both."""

    def has_twins(values: list[Any]) -> bool:
        return len(set(map(code_key, values))) > len(set(map(category_key, values)))

    together = [value for values in columns for value in values]
    return len(columns) > 1 and has_twins(together) and not any(map(has_twins, columns))


def _spelt_apart(labels: Distinct, predictions: Distinct) -> NDArray[np.bool_]:
    """The rows in which the two columns hold different text."""
    numbers: dict[str, int] = {}
    first, second = (
        np.array([numbers.setdefault(spelt(value), len(numbers)) for value in values])[indices]
        for values, indices in (labels, predictions)
    )
    return first != second
