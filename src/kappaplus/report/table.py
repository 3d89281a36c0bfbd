"""One table model. Cells hold plain values; a column says how people should see them."""

import csv
import io
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from kappaplus.common.errors import InputError
from kappaplus.recipes.specs import plain_name as plain_name
from kappaplus.report import escaping

if TYPE_CHECKING:
    import pandas

UNDEFINED = "–"


def is_undefined(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def number(value: float | None, digits: int = 0) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    return f"{value:z,.{digits}f}"


def percent(fraction: float | None, digits: int = 1) -> str:
    """For sentences: ``0.8533`` is ``85.3%``."""
    if fraction is None or math.isnan(fraction):
        return "undefined"
    return number(100 * fraction, digits) + "%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Column:
    """
    Attributes:
        key: The name in CSV and data frames, where values are not rounded and stay fractions.
        heading: The name that people see.
        kind: ``percent`` shows fractions times 100, ``name`` a `plain_name`, and ``p`` a
            probability that is never rounded to 0 or 1. Undefined is ``None`` or NaN.
        pair: Cells are ``(low, high)`` for an ``interval``, ``(mean, sd)`` for a ``spread``, and
            a figure with what ``chance`` would get.
        optional: A terminal too narrow for the table leaves these out, the last one first.
    """

    key: str
    heading: str
    kind: Literal["text", "name", "percent", "number", "p"] = "text"
    digits: int = 0
    pair: Literal["interval", "spread", "chance"] | None = None
    optional: bool = False

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "name")

    def show(self, value: Any) -> str:
        if is_undefined(value):
            return UNDEFINED if self.numeric else ""
        if self.kind == "name":
            return escaping.printable(plain_name(value))
        if not self.numeric or isinstance(value, str):
            return escaping.printable(value)
        if not self.pair:
            return self._figure(value)
        first, second = map(self._figure, value)
        if self.pair == "interval":
            return f"{first} to {second}"
        if self.pair == "chance":
            return first if second == UNDEFINED else f"{first} ({second})"
        return first if second in (UNDEFINED, self._figure(0)) else f"{first} ± {second}"

    def _figure(self, value: float | None) -> str:
        least = 10.0**-self.digits
        if self.kind == "p" and value is not None and value < least:
            return f"< {number(least, self.digits)}"
        if self.kind == "p" and value is not None and value > 1 - least:
            return f"> {number(1 - least, self.digits)}"
        scale = 100 if self.kind == "percent" else 1
        return number(None if value is None else scale * value, self.digits)

    def flat_keys(self) -> list[str]:
        endings = {
            None: [""],
            "interval": ["_low", "_high"],
            "spread": ["", "_sd"],
            "chance": ["", "_chance"],
        }
        return [self.key + ending for ending in endings[self.pair]]

    def flatten(self, value: Any) -> list[Any]:
        if not self.pair:
            return [value]
        return [None, None] if is_undefined(value) or isinstance(value, str) else list(value)


@dataclass(frozen=True)
class Table:
    """
    Attributes:
        name: A stem for file names.
        strong: The ``(row, column)`` positions set in bold.
        reference: The rows that others are measured against, such as baselines.
        footer: Rows of ready text under a rule, such as average ranks. CSV leaves them out.
    """

    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    strong: Collection[tuple[int, int]] = ()
    reference: Collection[int] = ()
    footer: Sequence[Sequence[str]] = ()

    def shown(self) -> list[list[str]]:
        """The cells as people see them."""
        return [
            [column.show(value) for column, value in zip(self.columns, row, strict=True)]
            for row in self.rows
        ] + [[*map(escaping.printable, row)] for row in self.footer]

    def to_csv(self) -> str:
        def cell(value: object) -> object:
            if isinstance(value, str):
                return escaping.spreadsheet(value)
            return "" if is_undefined(value) else value

        keys, rows = self._flat()
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows([cell(value) for value in row] for row in [keys, *rows])
        return text.getvalue()

    def to_frame(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise InputError("A data frame needs pandas: pip install pandas") from error
        keys, rows = self._flat()
        return pandas.DataFrame(rows, columns=keys)

    def to_markdown(self) -> str:
        header, *rows = self._marked_up(escaping.markdown, "**{}**")
        rule = ["---:" if column.numeric else ":---" for column in self.columns]
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])

    def to_latex(self) -> str:
        """A ``tabular`` for the booktabs package."""
        header, *rows = self._marked_up(escaping.latex, r"\textbf{{{}}}", minus="$-$")
        body = [" & ".join(row) + r" \\" for row in rows]
        alignment = "".join("r" if column.numeric else "l" for column in self.columns)
        lines = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(header) + r" \\",
            r"\midrule",
            *body[: len(self.rows)],
            *([r"\midrule", *body[len(self.rows) :]] if self.footer else []),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def _marked_up(
        self, escape: Callable[[str], str], bold: str, minus: str = "-"
    ) -> list[list[str]]:
        def cell(text: str, row: int, column: int) -> str:
            text = escape(text)
            is_figure = row < len(self.rows) and not isinstance(self.rows[row][column], str)
            if self.columns[column].numeric and is_figure:
                text = text.replace("-", minus)
            return bold.format(text) if (row, column) in self.strong else text

        return [[escape(column.heading) for column in self.columns]] + [
            [cell(text, i, j) for j, text in enumerate(row)] for i, row in enumerate(self.shown())
        ]

    def _flat(self) -> tuple[list[str], list[list[Any]]]:
        keys = [key for column in self.columns for key in column.flat_keys()]
        rows = [
            [
                part
                for column, value in zip(self.columns, row, strict=True)
                for part in column.flatten(value)
            ]
            for row in self.rows
        ]
        return keys, rows
