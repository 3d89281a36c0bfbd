"""Refusing a target, or a column of predictions, that cannot hold classes."""

import re
from contextlib import suppress

import pyarrow as pa

from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_CLASSES
from kappaplus.streams.columns.cells import Cells, as_array, concatenated
from kappaplus.streams.columns.inference import ENOUGH, Sample, are_times, present_texts
from kappaplus.streams.columns.numbers import is_fraction, is_number
from kappaplus.streams.columns.roles import Roles, listing
from kappaplus.streams.columns.spellings import category_key
from kappaplus.streams.table import SAMPLE_ROWS, RawTable, sample_size

_MOST_GUESSED = 40  # whole numbers in a last column that nothing else marks as the class
_MOST_NUMBERED = 100  # the same, if they run from 0 or 1 with no gap, as numbered classes do
_CLASS_NAME = re.compile(r"(?i)class|label|categor|(^|[\W_])(y|id|code|type)$")
_AMOUNT_NAME = re.compile(
    r"(?i)(^|[\W_])(age|amount|cnt|cost|count|days|duration|hours|minutes|n|num|pct|percent\w*|"
    r"price|qty|quantity|sales|score|size|speed|temp\w*|total|units|value|weight|years)($|[\W_])"
)


def check_target(table: RawTable, roles: Roles, sample: Sample) -> None:
    """Raise, with the likely cause, unless the sample's labels and predictions are classes."""
    for column in (roles.target, *roles.predictions):
        if pa.types.is_nested(as_array(sample.rows.cells[column]).type):
            name = table.columns[column].name
            raise InputError(f"{table.name}: column {name} holds lists or records, not classes.")
    target = table.columns[roles.target]
    labels, count = present_texts(_enough_of(table, roles.target, sample))
    if len(target.values or ()) > MAX_CLASSES:
        raise InputError(f"{table.name}: {target.name} declares more than {MAX_CLASSES:,} classes.")
    if target.values is None and not (
        roles.is_nominal(roles.target) or roles.is_kept(roles.target)
    ):
        why = _not_classes(labels, count)
        if not why and roles.target_is_guessed() and _is_measurement(str(target.name), labels):
            why = f"looks like a measurement, with {len(labels):,} different numbers"
        if not labels and roles.target_is_guessed():
            why = "is empty in the first rows"
        elif len(labels) == 1 and (rival := roles.rival_target()):
            why = f"has one value and another column is named {rival}"
        if why:
            raise InputError(
                f"{table.name}: the target {target.name} {why}, so it is probably not the class "
                "column. Name that with --target or, if these are classes, this one with --nominal."
            )
    for column in roles.predictions:
        predicted, count = present_texts(sample.rows.cells[column])
        if not roles.is_nominal(column) and _are_foreign(predicted, count, labels):
            raise InputError(
                f"{table.name}: the predictions in {table.columns[column].name} "
                f"({listing(predicted, 3)}) are not labels like those in {target.name} "
                f"({listing(labels, 3)}). Log the predicted class, and name the true one with "
                "--target."
            )


def _enough_of(table: RawTable, column: int, sample: Sample) -> Cells:
    """A wide table's sample is so short that most of 500 classes would be in it only once."""
    cells = sample.rows.cells[column]
    cut_short = sample_size(len(table.columns)) <= sample.rows.count < SAMPLE_ROWS
    if not cut_short or len(present_texts(cells)[0]) <= len(cells) / 2:
        return cells
    if not table.repeatable or table.grows:  # the limit on classes is left to catch these
        return concatenated([cells, cells])
    parts = []
    with suppress(InputError):  # reading proper will report it
        for rows in table.read([column]):
            parts.append(rows.cells[column])
            if sum(map(len, parts)) >= SAMPLE_ROWS:
                break
    return concatenated(parts or [cells])[:SAMPLE_ROWS]


def _is_measurement(name: str, texts: list[str]) -> bool:
    if len(texts) <= _MOST_GUESSED or _CLASS_NAME.search(name):
        return False
    keys = set(map(category_key, texts))
    numbered = any(keys == set(range(first, first + len(keys))) for first in (0, 1))
    if numbered and len(texts) <= _MOST_NUMBERED and not _AMOUNT_NAME.search(name):
        return False
    return all(map(is_number, texts))


def _not_classes(texts: list[str], count: int) -> str | None:
    """Why these different values, found in ``count`` rows, cannot be classes."""
    crowded = len(texts) > count / 2
    if len(texts) > 1 and (crowded or len(texts) > ENOUGH) and are_times(texts):
        return f"holds dates or times, such as {texts[0]}"
    fractions = [text for text in texts[:200] if is_fraction(text)]
    if len(fractions) > (2 if crowded else ENOUGH):
        return f"looks continuous, with values such as {fractions[0]} and {fractions[1]}"
    if crowded and len(texts) > 2 * ENOUGH:
        what = "looks continuous" if is_number(texts[0]) else "looks like names or free text"
        return f"{what}, with {len(texts):,} different values in {count:,} rows"
    return None


def _are_foreign(predicted: list[str], count: int, labels: list[str]) -> bool:
    """Probabilities in place of labels, or labels in other words, would silently score 0%."""
    known, keys = set(map(category_key, labels)), set(map(category_key, predicted))
    if len(known) > 1 and keys and known.isdisjoint(keys):
        return True
    strangers = [text for text in predicted if category_key(text) not in known]
    scores = known and not any(map(is_fraction, labels)) and any(map(is_fraction, strangers))
    return bool(scores or (len(strangers) > len(known) and _not_classes(predicted, count)))
