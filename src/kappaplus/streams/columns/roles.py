"""Which column plays which part."""

import re
from collections.abc import Hashable, Sequence

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.table import Kind, RawTable

_LABEL = re.compile(r"\W*(class|label|target|y_?true|true_?label|truth|actual)\W*", re.IGNORECASE)
_OUR_PREDICTIONS = re.compile(r"row,label,[\w.]+\(")  # the third column is named by a spec


class Roles:
    """The positions of the columns that the options name."""

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self._table = table
        self._options = options
        self._taken: dict[int, str] = {} if table.weight is None else {table.weight: "weight"}
        self.entity = self._claim(options.entity, "entity")
        self.time = self._claim(options.time, "time")
        self.label_time = self._claim(options.label_time, "label time")
        self.predictions = [self._take(self._find(n), "prediction") for n in options.predictions]
        if not table.grows:
            for name in (*options.drop, *options.nominal, *options.keep):
                self._matches(name)
        target = self._claim(options.target, "target")
        self.target = self._take(self._default_target(), "target") if target is None else target
        if options.target is not None and self._is_named(self.target, options.drop):
            raise InputError(f"Column {options.target} is the target, so it cannot be dropped.")

    @property
    def special(self) -> list[int]:
        return list(self._taken)

    def is_free(self, column: int) -> bool:
        """Whether the column has no role and is not dropped, and so may be a feature."""
        label = column == self._table.target and self._table.grows
        return not (column in self._taken or label or self._is_named(column, self._options.drop))

    def is_nominal(self, column: int) -> bool:
        return self._is_named(column, self._options.nominal)

    def is_kept(self, column: int) -> bool:
        """Whether to take the column as it is. Labels that `evaluate` wrote were tidied then."""
        start = ",".join(str(first.name) for first in self._table.columns[:3])
        ours = column == self.target and bool(_OUR_PREDICTIONS.match(start))
        return ours or self._is_named(column, self._options.keep)

    def names(self) -> dict[str, str]:
        """The entity, time and label-time columns, for those of the roles that are taken."""
        roles = {"entity": self.entity, "time": self.time, "label_time": self.label_time}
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
        named = [i for i, c in enumerate(columns) if self.predictions and is_label_name(c.name)]
        for column in [marked, *named, *reversed(range(len(columns)))]:
            if column is None or column in self._taken or columns[column].kind is Kind.INDEX:
                continue
            if not self._is_named(column, self._options.drop):
                return column
        raise InputError(f"{self._table.name} has no column left to be the target.")

    def _claim(self, name: Hashable | None, role: str) -> int | None:
        return None if name is None else self._take(self._find(name), role)

    def _take(self, column: int, role: str) -> int:
        other = self._taken.setdefault(column, role)
        if other != role and {other, role} != {"time", "label time"}:
            name = self._table.columns[column].name
            raise InputError(f"Column {name} cannot be both the {other} and the {role}.")
        return column

    def _find(self, name: Hashable) -> int:
        matches = self._matches(name)
        if len(matches) > 1:
            raise InputError(f"{self._table.name} has {len(matches)} columns named {name}.")
        return matches[0]

    def _matches(self, name: Hashable) -> list[int]:
        names = [str(column.name) for column in self._table.columns]
        matches = [i for i, other in enumerate(names) if other == str(name)] or [
            i for i, other in enumerate(names) if _fold(other) == _fold(name)
        ]
        if not matches:
            hint = did_you_mean(str(name), names) or f" Its columns are {listing(names, 12)}."
            raise InputError(f"{self._table.name} has no column {name}.{hint}")
        return matches

    def _is_named(self, column: int, names: Sequence[Hashable]) -> bool:
        folded = _fold(self._table.columns[column].name)
        return any(_fold(name) == folded and column in self._matches(name) for name in names)


def is_label_name(name: Hashable) -> bool:
    return bool(_LABEL.fullmatch(str(name)))


def listing(items: Sequence[object], most: int = 6) -> str:
    """A few items on one line: "a, b, c and 9 more"."""
    shown = ", ".join(" ".join(str(item).split())[:40] for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def _fold(name: Hashable) -> str:
    return "".join(str(name).casefold().replace("_", " ").replace("()", "").split())
