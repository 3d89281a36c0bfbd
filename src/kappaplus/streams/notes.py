"""Telling the user what was inferred."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from datetime import date

from kappaplus.common.limits import MAX_NOMINAL_VALUES
from kappaplus.streams.columns.codes import Codebook
from kappaplus.streams.columns.roles import listing
from kappaplus.streams.features import Features
from kappaplus.streams.stream import Schema


@dataclass
class ReadCounts:
    """Counts over one pass."""

    rows: int = 0
    missing: int = 0
    infinite: int = 0
    early_labels: int = 0  # dated before their rows


def summary(
    name: str, schema: Schema, tally: ReadCounts, only_predicted: Collection[Hashable] = ()
) -> str:
    classes = [value for value in schema.classes if value not in only_predicted]
    parts = [
        _count(tally.rows, "row", "rows"),
        f"target {schema.target} with {_count(len(classes), 'class', 'classes')} "
        f"({listing(classes, 7)})",
    ]
    nominal = [feature.name for feature in schema.features if feature.nominal]
    if numeric := len(schema.features) - len(nominal):
        parts.append(_count(numeric, "numeric feature", "numeric features"))
    if nominal:
        count = _count(len(nominal), "nominal feature", "nominal features")
        parts.append(f"{count} ({listing(nominal)})")
    if schema.entities is not None:
        parts.append(_count(len(schema.entities), "entity", "entities"))
    if tally.missing:
        parts.append(_count(tally.missing, "missing cell", "missing cells"))
    return f"{name}: {'; '.join(parts)}."


def remarks(features: Features, classes: Codebook, target: str, tally: ReadCounts) -> list[str]:
    """Whatever was read as something other than it literally says."""
    said = []
    if features.set_aside:
        aside = [f"{name} ({kind.value})" for name, kind in features.set_aside.items()]
        more = f" and {len(aside) - 8:,} more" if len(aside) > 8 else ""
        said.append(f"Set aside: {', '.join(aside[:8])}{more}.")
    if tally.infinite:
        said.append(f"Read as missing: {_count(tally.infinite, 'infinity', 'infinities')}.")
    books: dict[Hashable, Codebook] = {target: classes}
    for feature, reader in zip(features.features, features.readers.values(), strict=True):
        if isinstance(reader, Codebook):
            books[feature.name] = reader
    respelt = [
        f"{book.respelt[0]!r} as {book.respelt[1]!r} in {name}"
        for name, book in books.items()
        if book.respelt
    ]
    if classes.placeholder:
        respelt.insert(0, f"{classes.placeholder!r} as no label in {target}")
    if respelt:
        said.append(f"Read {', '.join(respelt[:3])}.")
    if respelt or features.set_aside:
        said.append("To take a column as it is, name it with --keep.")
    if tally.early_labels:
        early = _count(tally.early_labels, "label is", "labels are")
        said.append(f"{early} dated before the row itself, and revealed right after it instead.")
    if full := [name for name, book in books.items() if book.overflowed]:
        said.append(
            f"Read as missing: values past the {MAX_NOMINAL_VALUES:,}th in {listing(full)}."
        )
    dated = [f.name for f in features.features if isinstance(f.restore(0.0), date)]
    if dated:
        said.append(f"Read as seconds since 1970: {listing(dated)}.")
    return said


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
