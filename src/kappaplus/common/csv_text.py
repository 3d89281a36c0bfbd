"""Users' text in the CSV files and notes that kappaplus writes, where it must stay text.

A spreadsheet runs a cell that starts like a formula, and a terminal obeys control characters.
`escaped` disarms both, and `unescaped` gives back exactly the text that went in.
"""

import re
from collections import Counter
from collections.abc import Iterable

_CONTROL = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"

_CODE = "(x[0-9a-f]{2}|u[0-9a-f]{4})"
_TO_SPELL_OUT = re.compile(rf"[{_CONTROL}]|\\(?={_CODE})")
_UNPRINTABLE = re.compile(f"[\t\n{_CONTROL}]")
_SPELT_OUT = re.compile(rf"\\{_CODE}")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]|[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\n|]|^[\s#]|\s$')
# The third column is named by a learner's spec, such as NaiveBayes() or mine.py:model.
_PREDICTIONS = re.compile(rb'row,label,"?(?:[\w.]+\(|[^,\n]+\.py:).*\n\d+,')


def is_predictions(head: bytes) -> bool:
    """Whether a file that starts so was written by ``--predictions``."""
    return bool(_PREDICTIONS.match(head))


def printable(text: object) -> str:
    """One line in which control characters are spelt out, so that they cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def escaped(text: str) -> str:
    r"""``=1+1`` becomes ``'=1+1``, and the escape character becomes ``\x1b``."""
    text = _TO_SPELL_OUT.sub(_spelt_out, text)
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unescaped(cell: str) -> str:
    text = cell.removeprefix("'") if _FORMULA.match(cell) else cell
    return _SPELT_OUT.sub(lambda match: chr(int(match[1][1:], 16)), text)


def csv_cell(value: object) -> str:
    """A value as it stands between two commas. None is an empty cell."""
    text = "" if value is None else escaped(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def numbered(names: Iterable[str]) -> list[str]:
    """Column names, with a number after each one that is repeated."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return unique


def _spelt_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"
