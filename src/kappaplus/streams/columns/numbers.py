"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kappaplus.common.arrays import Floats
from kappaplus.streams.columns.cells import (
    MISSING,
    CellError,
    Cells,
    as_array,
    distinct,
    first_row,
    flags,
    floats,
    from_strings,
    holds,
    is_text,
)

# Among categories these could be values. Among numbers or dates they cannot.
PLACEHOLDERS = MISSING | {"-", "--", "–", "—", ".", "none", "nil", "missing", "-nan"}
PLACEHOLDERS |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_USUAL_PLACEHOLDERS = from_strings(["", "?", "-", "NA", "N/A", "null", "NULL", "None"])
_LONG_RUN = 2_000

_CURRENCY = r"(?:[$€£¥₹]\s?)"
_DIGITS = r"(?:\d+|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+"
_NUMBER = {
    mark: re.compile(
        rf"'?(?P<open>\()?(?P<sign>[-+−]?){_CURRENCY}?(?P<late_sign>[-−]?)"
        rf"(?P<digits>{_DIGITS.format(mark=mark, group=group)})(?P<exponent>e[-+]?\d+)?"
        rf"\s?(?:(?P<percent>%)|{_CURRENCY}|(?P<last_sign>-))?(?(open)\))",
        re.IGNORECASE,
    )
    for mark, group in [(".", ","), (",", ".")]
}
_FULL_WIDTH = str.maketrans("．，－＋％", ".,-+%")
_INFINITY = re.compile(r"[-+]?inf(inity)?")


def parse_number(text: str, decimal: str = ".") -> float | None:
    """The number, NaN for a placeholder, or None for anything else."""
    text = text.strip().lower().translate(_FULL_WIDTH)
    if text in PLACEHOLDERS:
        return nan
    match = _NUMBER[decimal].fullmatch(text)
    if not match:
        return float(text) if _INFINITY.fullmatch(text) else None
    digits = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(",", ".")
    number = float(digits + (match["exponent"] or ("e-2" if match["percent"] else "")))
    negative = (
        match["open"] or match["late_sign"] or match["last_sign"] or match["sign"] in ("-", "−")
    )
    return -number if negative else number


def is_number(text: str) -> bool:
    numbers = (parse_number(text, decimal) for decimal in ".,")
    return any(number is not None and number == number for number in numbers)


def is_fraction(text: str) -> bool:
    number = parse_number(text) or parse_number(text, ",")
    return number is not None and number % 1 > 0


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of these numbers prove. Those like 1,234 prove nothing."""
    commas = sum(
        (parse_number(text, ".") is None) - (parse_number(text, ",") is None) for text in texts
    )
    return "," if commas > 0 else "." if commas < 0 else None


class NumberReader:
    """Turns one column's cells into floats, with NaN for missing."""

    def __init__(self, decimal: str = ".") -> None:
        self.decimal = decimal
        # The casts that have not failed yet. Arrow parses integers three times as fast as floats.
        self._casts = [pa.int32(), pa.float64()] if decimal == "." else [pa.int32()]

    def __call__(self, cells: Cells) -> Floats:
        numbers = self.plain(cells)
        if numbers is not None:
            return numbers
        texts, indices = distinct(as_array(cells))
        parsed = [parse_number(str(text), self.decimal) for text in texts]
        if None in parsed:
            raise CellError(first_row(indices, parsed.index(None)), "is not a number")
        return np.array(parsed, dtype=np.float64)[indices]

    def plain(self, cells: Cells) -> Floats | None:
        """The numbers, if a library can convert them all at once."""
        try:
            if isinstance(cells, list) and self.decimal == ".":
                return np.fromiter(cells, np.float64, len(cells))
            cells = as_array(cells)
            return self._cast_text(cells) if is_text(cells) else floats(cells)
        except (ValueError, TypeError, OverflowError, NotImplementedError):
            return None

    def _cast_text(self, cells: pa.Array) -> Floats | None:
        if pa.int32() in self._casts and holds(cells[:20], "."):
            self._casts.remove(pa.int32())
        while self._casts:
            try:
                if len(cells) > _LONG_RUN:  # a cast that fails is slow, so try a few first
                    cells[:20].cast(self._casts[0])
                return floats(cells.cast(self._casts[0]))
            except pa.ArrowInvalid:
                del self._casts[0]
        cells = pc.ascii_trim_whitespace(cells)
        if self.decimal == ",":
            if holds(cells, "."):
                return None
            cells = pc.replace_substring(cells, ",", ".")
        present = pc.invert(pc.is_in(cells, _USUAL_PLACEHOLDERS))
        if not present.false_count:
            return floats(cells)
        numbers = np.full(len(cells), np.nan)
        numbers[flags(present)] = floats(cells.filter(present))
        return numbers
