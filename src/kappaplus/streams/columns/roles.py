"""Which column plays which part."""

import re
from collections.abc import Hashable, Sequence

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.table import Kind, RawTable, Rows

_LABEL = re.compile(r"\W*(class|label|target|y_?true|true_?label|truth|actual)\W*", re.IGNORECASE)
_JOINED = re.compile(r"(?s)[_ :=]*(?:\[(.*)\]|\((.*)\))|[_ :=]+(.*)")  # _cat, [cat]


class Roles:
    """The positions of the columns that the options name.

    Attributes:
        logged: A name for each model of a log: the prediction columns, then the prefixes.
        predictions: The columns of those that give classes.
        probabilities: For the others, by their place in ``logged``, each column and the class
            that its name gives.
    """

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self._table = table
        self._options = options
        self._taken: dict[int, str] = {} if table.weight is None else {table.weight: "weight"}
        self.entity = self._claim(options.entity, "entity")
        self.time = self._claim(options.time, "time")
        self.label_time = self._claim(options.label_time, "label time")
        self.weight = (
            table.weight if options.weight is None else self._claim(options.weight, "weight")
        )
        self.logged = [*map(str, options.predictions)]
        self._logged = [
            self._take(find_column(table, n), "prediction") for n in options.predictions
        ]
        self.predictions = list(self._logged)
        self.probabilities: dict[int, dict[int, str | None]] = {}
        if not table.grows:
            for name in (*options.drop, *options.nominal, *options.keep):
                _matches(table, name)
        target = self._claim(options.target, "target")
        self._claim_prefixes([*map(str, options.probabilities)])
        self.target = self._take(self._default_target(), "target") if target is None else target
        if options.target is not None and self._is_named(self.target, options.drop):
            raise InputError(f"Column {options.target} is the target, so it cannot be dropped.")

    @property
    def special(self) -> list[int]:
        return list(self._taken)

    @property
    def dropped(self) -> Sequence[str]:
        return self._options.drop

    def undropped(self) -> list[int]:
        columns = range(len(self._table.columns))
        return [column for column in columns if column in self._taken or self.is_free(column)]

    def free_in(self, rows: Rows) -> list[int]:
        return [column for column in sorted(rows.cells) if self.is_free(column)]

    def contents(self) -> list[int]:
        """The columns that shape a result. Beside inputs the label comes last, else first."""
        logged = [*self._logged, *(c for model in self.probabilities.values() for c in model)]
        inputs = [] if self.logged else filter(self.is_free, range(len(self._table.columns)))
        rest = [column for column in (self.weight, self.label_time) if column is not None]
        return [*inputs, self.target, *logged, *rest]

    def take_as_probabilities(self, column: int) -> None:
        """Of a prediction column that turns out to hold the event's probability."""
        self.predictions.remove(column)
        self.probabilities |= {i: {c: None} for i, c in enumerate(self._logged) if c == column}

    def is_free(self, column: int) -> bool:
        """Whether the column has no role and is not dropped, and so may be a feature."""
        label = column == self._table.target and self._table.grows
        return not (column in self._taken or label or self._is_named(column, self._options.drop))

    def is_nominal(self, column: int) -> bool:
        return self._is_named(column, self._options.nominal)

    def is_kept(self, column: int) -> bool:
        """Whether to take the column as it is."""
        return self._is_named(column, self._options.keep)

    def names(self, time: int | None) -> dict[str, str]:
        """The entity, time and label-time columns, as far as there are any."""
        roles = {"entity": self.entity, "time": time, "label_time": self.label_time}
        return {r: str(self._table.columns[c].name) for r, c in roles.items() if c is not None}

    def target_is_guessed(self) -> bool:
        """Whether the target has nothing to recommend it but coming last."""
        chosen = self._options.target is not None or self.target == self._table.target
        return not (chosen or is_label_name(self._table.columns[self.target].name))

    def rival_target(self) -> Hashable | None:
        """Another column that is named like a label, if the target is a guess."""
        names = (column.name for column in self._table.columns)
        rivals = (name for i, name in enumerate(names) if is_label_name(name) and self.is_free(i))
        return next(rivals, None) if self.target_is_guessed() else None

    def _default_target(self) -> int:
        columns, marked = self._table.columns, self._table.target
        # The last column of a log may well hold the predictions of another model.
        named = [i for i, c in enumerate(columns) if self.logged and is_label_name(c.name)]
        for column in [marked, *named, *reversed(range(len(columns)))]:
            if column is None or column in self._taken or columns[column].kind is Kind.INDEX:
                continue
            if not self._is_named(column, self._options.drop):
                return column
        raise InputError(f"{self._table.name} has no column left to be the target.")

    def _claim(self, name: Hashable | None, role: str) -> int | None:
        return None if name is None else self._take(find_column(self._table, name), role)

    def _take(self, column: int, role: str) -> int:
        other = self._taken.setdefault(column, role)
        if other != role and {other, role} != {"time", "label time"}:
            name = self._table.columns[column].name
            raise InputError(f"Column {name} cannot be both the {other} and the {role}.")
        return column

    def _claim_prefixes(self, prefixes: Sequence[str]) -> None:
        """A column belongs to the longest prefix that it starts with."""
        names = {i: str(c.name) for i, c in enumerate(self._table.columns) if self.is_free(i)}
        names = {i: name for i, name in names.items() if not is_label_name(name)}
        for prefix in prefixes:
            longer = tuple(p for p in prefixes if p.startswith(prefix) and p != prefix)
            classes = {
                self._take(column, "probability"): name[len(prefix) :]
                for column, name in names.items()
                if name.startswith(prefix) and not name.startswith(longer)
            }
            if not classes:
                raise InputError(
                    f"{self._table.name} has no column whose name starts with {prefix}. Its "
                    f"columns are {listing([c.name for c in self._table.columns], 12)}."
                )
            joined = [*map(_JOINED.fullmatch, classes.values())]
            if all(joined) and not self._table.columns[min(classes)].verbatim:
                endings = (match[match.lastindex or 0] for match in joined if match)
                classes = dict(zip(classes, endings, strict=True))
            self.probabilities[len(self.logged)] = {c: name or None for c, name in classes.items()}
            self.logged.append(prefix)

    def _is_named(self, column: int, names: Sequence[Hashable]) -> bool:
        folded = _fold(self._table.columns[column].name) if names else None
        return any(
            _fold(name) == folded and column in _matches(self._table, name) for name in names
        )


def find_column(table: RawTable, name: Hashable) -> int:
    matches = _matches(table, name)
    if len(matches) > 1:
        raise InputError(f"{table.name} has {len(matches)} columns named {name}.")
    return matches[0]


def _matches(table: RawTable, name: Hashable) -> list[int]:
    names = [str(column.name) for column in table.columns]
    matches = [i for i, other in enumerate(names) if other == str(name)] or [
        i for i, other in enumerate(names) if _fold(other) == _fold(name)
    ]
    if not matches:
        hint = did_you_mean(str(name), names) or f" Its columns are {listing(names, 12)}."
        raise InputError(f"{table.name} has no column {name}.{hint}")
    return matches


def is_label_name(name: Hashable) -> bool:
    return bool(_LABEL.fullmatch(str(name)))


def listing(items: Sequence[object], most: int = 6) -> str:
    """A few items on one line: "a, b, c and 9 more"."""
    shown = ", ".join(" ".join(str(item).split())[:40] for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def _fold(name: Hashable) -> str:
    return "".join(str(name).casefold().replace("_", " ").replace("()", "").split())
