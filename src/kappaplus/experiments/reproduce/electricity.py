"""The versions of the Electricity data that the papers' experiments need."""

import os
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

import numpy as np

from kappaplus.common.arrays import FloatMatrix
from kappaplus.common.errors import InputError
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Feature

PRICE = "nswprice"
Version = Literal["rebuilt", "raw", "other"]

_FIRST_DATE, _ROWS_A_DAY = date(1996, 5, 7), 48
_ROWS_WITHOUT_VICTORIA = 17_424


def rebuilt(embedded: MemoryStream) -> MemoryStream:
    """As near to the raw Elec2 file as the embedded one allows: with the date as YYMMDD, the day
    of the week, and the gaps in Victoria's price and demand. Values stay scaled to 0..1."""
    days = [_FIRST_DATE + timedelta(day) for day in range(len(embedded.rows) // _ROWS_A_DAY)]
    calendar = np.repeat([(int(f"{day:%y%m%d}"), day.weekday()) for day in days], _ROWS_A_DAY, 0)
    x = embedded.rows.x.copy()
    for name in ("vicprice", "vicdemand"):
        x[:_ROWS_WITHOUT_VICTORIA, _names(embedded).index(name)] = np.nan
    features = [Feature("date"), Feature("day", [*"1234567"]), *embedded.schema.features]
    return _with_inputs(embedded, features, np.hstack([calendar, x]), "the rebuilt raw file")


def has_price(stream: MemoryStream) -> bool:
    return PRICE in _names(stream)


def without_price(stream: MemoryStream) -> MemoryStream:
    column = _names(stream).index(PRICE)
    features = [feature for i, feature in enumerate(stream.schema.features) if i != column]
    x = np.delete(stream.rows.x, column, axis=1)
    return _with_inputs(stream, features, x, f"{stream.name} without {PRICE}")


def users_copy(path: str | os.PathLike[str], embedded: MemoryStream) -> MemoryStream:
    """Any version or part of the data. The day is nominal, even in a format that cannot say so."""
    stream = collect(open_stream(path, ReadOptions(limit=len(embedded.rows) + 1)))
    names, x = _names(stream), stream.rows.x.copy()
    recognised = has_price(stream) or _has_same_runs(stream, embedded)
    if not recognised or len(x) > len(embedded.rows) or len(stream.schema.classes) != 2:
        raise InputError(
            f"{stream.name} is not the Electricity data, which has {len(embedded.rows):,} rows, a "
            f"column {PRICE}, and UP or DOWN in the last column."
        )
    features = list(stream.schema.features)
    if "day" in names and not features[column := names.index("day")].nominal:
        known = ~np.isnan(x[:, column])
        values, x[known, column] = np.unique(x[known, column], return_inverse=True)
        features[column] = Feature(features[column].name, values.tolist())
    return _with_inputs(stream, features, x, stream.name)


def version_of(copy: MemoryStream, embedded: MemoryStream) -> Version:
    """Of the versions in circulation, only the raw one has the date, the day and the gaps."""
    x = copy.rows.x
    is_raw = x.shape[1] == 8 and np.isnan(x).any() and _has_same_runs(copy, embedded)
    return "raw" if is_raw else "other"


def _names(stream: MemoryStream) -> list[str]:
    return [str(feature.name).casefold() for feature in stream.schema.features]


def _has_same_runs(stream: MemoryStream, other: MemoryStream) -> bool:
    """Whether the labels change at the same rows, whatever they are called."""
    return np.array_equal(np.diff(stream.rows.labels) != 0, np.diff(other.rows.labels) != 0)


def _with_inputs(
    stream: MemoryStream, features: list[Feature], x: FloatMatrix, name: str
) -> MemoryStream:
    rows = replace(stream.rows, x=np.ascontiguousarray(x, float))
    return MemoryStream(replace(stream.schema, features=features), rows, name, stream.notes())
