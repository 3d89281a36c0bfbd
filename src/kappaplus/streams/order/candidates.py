"""The columns that could say when each row happened, and those that say whose row it is."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa

from kappaplus.common.arrays import Floats, Ints
from kappaplus.streams.columns.cells import Cells, as_array, distinct, is_hashable, is_text
from kappaplus.streams.columns.dates import looks_like_time, period_start, rough_dates
from kappaplus.streams.columns.inference import ENOUGH, are_times, present_texts
from kappaplus.streams.columns.numbers import NumberReader, is_number
from kappaplus.streams.order import names
from kappaplus.streams.order.column import are_compact_dates, epoch_unit
from kappaplus.streams.order.names import Claim
from kappaplus.streams.order.ties import ranks
from kappaplus.streams.table import Kind, RawTable, Rows

_MAY_BE_TIME = re.compile(r"\d[-/:]\d|\d\.\d+\.\d|[A-Za-z]{3}\W+\d")
_TIME_OF_DAY = re.compile(r"\s*\d\d?(:\d\d|\.\d\d\.[0-5]\d\s*$)")
_YEAR = re.compile(r"[\s/,](19|20)\d\d\b")
_LEAST_CLASHES = 10  # that chance would give, before their absence means anything


def time_columns(
    table: RawTable, sample: Rows, columns: Sequence[int], entity: int | None
) -> dict[int, Claim]:
    """Those of the columns that could be the row's time, and how strong the claim of each is."""
    found, counting = {}, {}
    for column in columns:
        name, cells = table.columns[column].name, sample.cells[column]
        declared = table.columns[column]
        if declared.kind is Kind.NUMERIC and declared.restore is float and not table.grows:
            continue  # a built-in dataset's, or a matrix's
        if _holds_dates(table, column, cells):
            found[column] = _claim_of_dates(name, cells, sample, entity)
        elif names.speaks_of_time(name) or names.names_instants(name) or names.names_steps(name):
            numbers = NumberReader().plain(cells)
            if numbers is None and names.names_steps(name):
                numbers = _period_numbers(cells)
            if numbers is None or not np.isfinite(numbers).any():
                continue
            numbers = np.where(np.isfinite(numbers), numbers, np.nan)
            if _are_instants(numbers, name):
                found[column] = _claim_of_dates(name, cells, sample, entity)
            elif names.names_steps(name):
                counting[column] = _claim_of_steps(numbers, name, sample, entity)
        elif entity is not None:
            counting[column] = _claim_of_rounds(cells, sample.cells[entity])
    found, counting = (
        {c: v for c, v in each.items() if v < Claim.NONE} for each in (found, counting)
    )
    return found or counting


def date_columns(table: RawTable, sample: Rows) -> list[int]:
    """All that hold dates, or count from 1970, whatever they are the dates of."""

    def counts_from_1970(column: int) -> bool:
        named = names.speaks_of_time(table.columns[column].name)
        numbers = NumberReader().plain(sample.cells[column]) if named else None
        return numbers is not None and epoch_unit(numbers) is not None

    cells = sample.cells.items()
    return [c for c, own in cells if _holds_dates(table, c, own) or counts_from_1970(c)]


def time_of_day_column(table: RawTable, sample: Rows, columns: Sequence[int]) -> int | None:
    """The one column, if there is one, that completes a date: Time beside Date."""
    named = [column for column in columns if names.names_part_of_day(table.columns[column].name)]
    found = [column for column in named if _form(sample.cells[column], True) == "time of day"]
    return found[0] if len(found) == 1 else None


def counter_columns(table: RawTable, columns: Sequence[int]) -> list[int]:
    """Those whose names say that they order the rows of one time: parts of a day, then numbers."""
    kinds = names.TURN.__eq__, names.names_part_of_day, names.names_row_counter
    return [
        column for named in kinds for column in columns if named(str(table.columns[column].name))
    ]


def panel_column(
    table: RawTable, sample: Rows, columns: Sequence[int], times: Floats
) -> int | None:
    """A column of names that each come once at a time, as when every shop reports every day."""
    pairs = _pairs(np.unique(times, return_counts=True)[1])
    for column in _naming_columns(table, sample, columns) if pairs else ():
        codes = ranks(sample.cells[column])
        count = int(codes.max()) + 1
        telling = count <= sample.count / 3 and pairs / count >= _LEAST_CLASHES
        if telling and _are_distinct_pairs(codes, times):
            return column
    return None


def _naming_columns(table: RawTable, sample: Rows, columns: Sequence[int]) -> Iterator[int]:
    for column in columns:
        name, cells = table.columns[column].name, sample.cells[column][:ENOUGH]
        naming = names.names_entities(name) or NumberReader().plain(cells) is None
        if naming and not names.names_part_of_day(name) and _form(cells, True) is None:
            yield column


def _holds_dates(table: RawTable, column: int, cells: Cells) -> bool:
    declared = table.columns[column]
    named = names.speaks_of_time(declared.name)
    if declared.kind is Kind.TIMESTAMPS or (form := _form(cells, named)) == "dates":
        return True
    return form is None and _are_odd_dates(cells, declared.name)


def _are_odd_dates(cells: Cells, name: Hashable) -> bool:
    """Under a name like timestamp, text with many digits is a time in some format. Under one like
    time, it must also read roughly as a date."""
    if isinstance(cells, list) or not is_text(cells) or not names.speaks_of_time(name):
        return False
    texts = present_texts(cells[:ENOUGH])[0]
    if not texts or any(sum(map(str.isdecimal, text)) < 8 or is_number(text) for text in texts):
        return False
    plain = names.claim(name) <= Claim.EVENT
    return names.names_instants(name) or (plain and len(rough_dates(texts)) == len(texts))


def _form(cells: Cells, named: bool) -> Literal["dates", "time of day"] | None:
    """Unless the name speaks of time, a date needs a whole year: 1.2.10 may be a version."""
    if isinstance(cells, list):
        if not all(map(is_hashable, cells[:200])):
            return None
    elif pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return "dates" if cells.null_count < len(cells) else None
    elif not is_text(cells):
        return "time of day" if pa.types.is_time(cells.type) else None
    first = as_array(cells[: 50 if named else 3]).to_pylist()
    if not any(text and _MAY_BE_TIME.search(text) and looks_like_time(text) for text in first):
        return None
    texts = present_texts(cells[:200])[0]
    if not are_times(texts):
        return None
    if all(map(_TIME_OF_DAY.match, texts)):
        return None if _YEAR.search(texts[0]) else "time of day"
    return "dates" if named or re.search(r"\d{4}", texts[0]) else None


def _are_instants(numbers: Floats, name: Hashable) -> bool:
    numbers = numbers[~np.isnan(numbers)]
    whole = bool((numbers % 1 == 0).all())
    if names.speaks_of_time(name) and epoch_unit(numbers):
        return True
    if are_compact_dates(numbers):
        return True
    if names.words(name) == ["date"] and whole and 1 <= numbers.min() <= numbers.max() <= 31:
        return False  # the day of the month
    return names.names_instants(name) and (whole or names.words(name) != ["ts"])


def _claim_of_dates(name: Hashable, cells: Cells, sample: Rows, entity: int | None) -> Claim:
    """Entities show what a name leaves open: a time moves on for each, and an attribute stays."""
    claim = names.claim(name)
    if entity is None or claim in (Claim.BARE, Claim.NONE):
        return claim
    entities, dates = ranks(sample.cells[entity]), ranks(cells)
    if _is_grid(entities, dates):
        return Claim.EVENT
    count = entities.max() + 1
    stays = len(np.unique(entities * len(dates) + dates)) == count <= len(dates) / 2
    return Claim.IF_IN_ORDER if stays and dates.any() else claim


def _is_grid(entities: Ints, times: Floats | Ints) -> bool:
    """Whether no entity has a time twice, though by chance many would."""
    telling = _pairs(np.bincount(entities)) / len(np.unique(times)) >= _LEAST_CLASHES
    return telling and _are_distinct_pairs(entities, times)


def _claim_of_steps(numbers: Floats, name: Hashable, sample: Rows, entity: int | None) -> Claim:
    if entity is None or not (np.diff(numbers) >= 0).all():
        return Claim.BARE if _count_time(numbers, sample, entity) else Claim.NONE
    # A year is the row's time only in a yearly panel.
    once_each = _are_distinct_pairs(ranks(sample.cells[entity]), numbers)
    return Claim.IF_IN_ORDER if once_each or not names.names_long_steps(name) else Claim.NONE


def _claim_of_rounds(cells: Cells, entities: Cells) -> Claim:
    """Under any name, a number that rises and that each entity has once tells the time."""
    first = NumberReader().plain(cells[:ENOUGH])
    if first is None or not (are_compact_dates(first) or (np.diff(first) >= 0).all()):
        return Claim.NONE
    numbers = NumberReader().plain(cells)
    if numbers is None or not (numbers % 1 == 0).all():
        return Claim.NONE
    if len(np.unique(numbers)) > len(numbers) / 2 or not _is_grid(ranks(entities), numbers):
        return Claim.NONE
    if are_compact_dates(numbers):
        return Claim.EVENT
    return Claim.IF_IN_ORDER if (np.diff(numbers) >= 0).all() else Claim.NONE


def _period_numbers(cells: Cells) -> Floats | None:
    """Weeks like 2024-W05 or quarters like 2024Q1, numbered in their order."""
    texts, indices = distinct(as_array(cells))
    starts = [period_start(str(text)) for text in texts]
    if None in starts:
        return None
    return np.unique(np.array(starts), return_inverse=True)[1][indices].astype(float)


def _are_distinct_pairs(codes: Ints, times: Floats | Ints) -> bool:
    steps = np.unique(times, return_inverse=True)[1]
    return len(np.unique(codes * len(times) + steps)) == len(times)


def _count_time(numbers: Floats, sample: Rows, entity: int | None) -> bool:
    """Whether numbers count time. A duration or a day of the week would repeat for an entity."""
    if len(numbers) < 10 * ENOUGH or (steps := _in_whole_steps(numbers)) is None:
        return False
    numbers = steps
    if entity is None:  # distinct, and too close together for that to be chance
        dense = np.ptp(numbers) < len(numbers) ** 2 / (2 * _LEAST_CLASHES)
        return bool(dense) and len(np.unique(numbers)) == len(numbers)
    return _is_grid(ranks(sample.cells[entity]), numbers)


def _in_whole_steps(numbers: Floats) -> Floats | None:
    """The numbers, or for fractions the count of the least gap between them, if that is whole."""
    if (numbers % 1 == 0).all():
        return numbers
    gaps = np.diff(np.unique(numbers))
    steps = (numbers - numbers.min()) / gaps.min(initial=np.inf)
    return steps.round() if np.abs(steps - steps.round()).max() < 0.01 else None


def _pairs(sizes: Ints) -> float:
    """How many pairs of rows share a group."""
    return float((sizes * (sizes - 1)).sum() / 2)
