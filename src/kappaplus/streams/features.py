"""From the columns that have no other role to the matrix of inputs."""

from collections.abc import Callable, Hashable

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_FEATURES, MAX_NOMINAL_VALUES
from kappaplus.streams.columns.cells import Cells, as_array, distinct, is_text
from kappaplus.streams.columns.codes import Codebook
from kappaplus.streams.columns.inference import Sample, present_texts
from kappaplus.streams.columns.roles import Roles
from kappaplus.streams.columns.spellings import (
    CategoryKey,
    Census,
    Key,
    category_key,
    exact_key,
    is_alphabet,
    name_key,
    spelt,
)
from kappaplus.streams.stream import Feature
from kappaplus.streams.table import Kind, RawTable


class Features:
    """The features of a table, a reader for each, and the columns set aside."""

    def __init__(self, table: RawTable, roles: Roles) -> None:
        self.features: list[Feature] = []
        self.readers: dict[int, Callable[[Cells], Floats]] = {}  # by column, in the same order
        self.set_aside: dict[Hashable, Kind] = {}
        self.texts: list[int] = []  # columns whose text a model from another library may read
        self._table = table
        self._roles = roles
        self._considered: set[int] = set()
        self._names: set[Hashable] = set()

    def extend(self, sample: Sample) -> None:
        """Take in the sample's columns that have not been considered yet."""
        columns = sorted(sample.rows.cells.keys() - self._considered)
        self._considered.update(columns)
        columns = [column for column in columns if self._roles.is_free(column)]
        if len(self.features) + len(columns) > MAX_FEATURES:
            raise InputError(f"{self._table.name} has more than {MAX_FEATURES:,} features.")
        for column in columns:
            self._add(column, sample)

    def _add(self, column: int, sample: Sample) -> None:
        source = self._table.columns[column]
        kind = self._kind(column, sample)
        name = source.name if source.name != "" else f"column{column + 1}"
        while name in self._names:
            name = f"{name} ({column + 1})"
        self._names.add(name)
        if kind is Kind.FREE_TEXT or (kind is Kind.NOMINAL and self._is_text(column, sample)):
            self.texts.append(column)
        if kind is Kind.NUMERIC:
            self.readers[column] = sample.number_reader(column)
            self.features.append(Feature(name, restore=source.restore))
        elif kind is Kind.NOMINAL:
            if len(source.values or ()) > MAX_NOMINAL_VALUES:
                raise InputError(
                    f"{self._table.name}: column {name} declares more than "
                    f"{MAX_NOMINAL_VALUES:,} values. Leave it out with --drop."
                )
            key = self._key(column, sample)
            declared = source.kind is Kind.NOMINAL and not self._table.grows
            self.readers[column] = book = Codebook(key, MAX_NOMINAL_VALUES, source.values)
            self.features.append(Feature(name, book.values, declared=declared))
        elif self._roles.is_kept(column):
            raise InputError(
                f"{self._table.name}: column {name} holds {kind.value}, so it cannot be kept as "
                "it is. Turn it into numbers or categories first."
            )
        else:
            self.set_aside[name] = kind

    def reading(self, column: int, sample: Sample) -> tuple[Kind, object]:
        """All that the sample decides about how a column is read."""
        kind = self._kind(column, sample)
        if kind is Kind.NUMERIC:
            return kind, sample.number_reader(column).decimal
        return (kind, self._key(column, sample)) if kind is Kind.NOMINAL else (Kind.OTHER, None)

    def _kind(self, column: int, sample: Sample) -> Kind:
        if self._roles.is_nominal(column):
            return Kind.NOMINAL
        return sample.kept_kind(column) if self._roles.is_kept(column) else sample.kind(column)

    def _is_text(self, column: int, sample: Sample) -> bool:
        """Whether a nominal column may run past the limit on values, and hold text that matters."""
        cells, kept = sample.rows.cells[column], self._roles.is_kept(column)
        if not ((kept or self._table.grows) and _holds_text(cells)):
            return False
        texts, count = present_texts(cells)
        return kept or len(texts) > count / 2

    def _key(self, column: int, sample: Sample) -> Key:
        if self._table.grows:  # a learner from another library must get back the user's own values
            return exact_key
        if self._roles.is_kept(column):
            return name_key
        if self._table.columns[column].values is not None:
            return category_key
        return _key_shown_by(as_array(sample.rows.cells[column]))


def _holds_text(cells: Cells) -> bool:
    return (
        any(isinstance(cell, str) for cell in cells) if isinstance(cells, list) else is_text(cells)
    )


def _key_shown_by(cells: Cells) -> Key:
    """A key that keeps apart the spellings which these cells use as different values."""
    if not is_text(cells):
        return CategoryKey()
    values, indices = distinct(cells)
    book = Codebook(CategoryKey(letters=is_alphabet(values)))
    codes = book.codes(values)
    if not (book.respelt or book.placeholder):
        return book.key
    census = Census()
    census.count(values, codes.tolist(), indices)
    literal = [value for pair in census.earnest_twins() for value in pair[:2]]
    literal += filter(census.is_like_the_codes, census.missing_words())
    return CategoryKey(letters=is_alphabet(values), literal=frozenset(map(spelt, literal)))


def transposed(columns: np.ndarray) -> np.ndarray:
    """A C-contiguous transpose, made in strips that fit the cache."""
    rows = np.empty(columns.shape[::-1])
    strip = max(16, 16_384 // max(1, len(columns)))
    for start in range(0, len(rows), strip):
        rows[start : start + strip] = columns[:, start : start + strip].T
    return rows
