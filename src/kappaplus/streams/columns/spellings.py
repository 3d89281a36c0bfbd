"""When two spellings are one value, and when a word such as NA means that there is none.

A key is a function that gives equal results for two spellings of one value, and None for a
missing one. A `Census` looks for evidence that a key has merged what the user keeps apart.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from kappaplus.streams.columns.cells import first_row, is_missing
from kappaplus.streams.values import is_null

Key = Callable[[Any], Hashable]

FEW_ROWS = 5  # fewer than these are a slip, whatever their share
_MOST_SUSPECTS, _MOST_SPELLINGS = 50, 20_000
_NUMERAL = re.compile(r"[-+]?(?:\d{1,30}(?:\.\d*)?(?:e[-+]\d+)?|\d+,0)")
_WHOLE = re.compile(r"-?(0|[1-9]\d*)([.,]0)?")
_ANSWERS = {True, False, "yes", "no", "y", "n", "t", "f", "up", "down"}
_REGIONS = {"emea", "apac", "apj", "latam", "anz", "mena", "eu", "europe", "asia", "africa"}


def exact_key(value: Any) -> Hashable:
    return None if is_null(value) else value


def name_key(value: Any) -> Hashable:
    """For entities and kept columns, in which letter case counts and NA may be a name."""
    return (normalize("NFC", value.strip()) or None) if isinstance(value, str) else exact_key(value)


@dataclass(frozen=True)
class CategoryKey:
    """Equal for "up" and "UP ", and for 1, 1.0, "1" and "true"."""

    by_value: bool = False  # whether "1.10" is 1.1 and "01" is 1, or they are codes of their own
    letters: bool = False  # whether "a" and "A" differ, as in an alphabet
    literal: frozenset[str] = frozenset()  # spellings that are values of their own

    def __call__(self, value: Any) -> Hashable:
        if not isinstance(value, str):
            return exact_key(value)
        spelling = value.strip()
        if spelling in self.literal or (self.letters and len(spelling) == 1 and spelling.isalpha()):
            return (spelling,)
        if is_missing(spelling):
            return None
        text = " ".join(normalize("NFKC", spelling).split()).casefold()
        if _NUMERAL.fullmatch(text):
            number = int(text) if text.lstrip("+-").isdecimal() else float(text.replace(",", "."))
            plain = _WHOLE.fullmatch(text) or text == repr(number)
            return number if plain or self.by_value else text.removesuffix(".")
        text = text.removesuffix(".") or text
        return {"true": True, "false": False}.get(text, text)


category_key = CategoryKey(by_value=True)
code_key = CategoryKey()


def is_alphabet(values: Sequence[Any]) -> bool:
    letters = {v.lower() for v in values if isinstance(v, str) and len(v) == 1 and v.isalpha()}
    return len(letters) > 10


class Twins(NamedTuple):
    """Two spellings of one code, and the rows of each since the second first appeared."""

    first: Any
    second: Any
    first_rows: int
    second_rows: int

    def are_both_used(self, share: float, least_rows: int) -> bool:
        rarer = min(self.first_rows, self.second_rows)
        return rarer >= max(least_rows, share * (self.first_rows + self.second_rows))


class Census:
    """How often each spelling occurs in one column.

    A suspect is a second spelling of a value, or a word that was read as missing. It is judged
    on the rows from its first appearance, so one that comes late counts as much as one that
    comes early, and files that each spell a value in their own way can be joined.
    """

    def __init__(self) -> None:
        self.rows: Counter[Any] = Counter()  # by spelling
        self.codes: dict[Any, int] = {}  # by spelling; negative for missing
        self._first: dict[tuple[int, bool], Any] = {}
        self._before: dict[Any, Counter[Any]] = {}  # ``rows`` as each suspect found it

    def count(self, values: list[Any], codes: Sequence[int], indices: NDArray[np.int32]) -> None:
        """Take in a run's different values, their codes, and each row's index among them."""
        for index, (value, code) in enumerate(zip(values, codes, strict=True)):
            if value in self.codes or len(self.codes) > _MOST_SPELLINGS:
                continue
            if code >= 0:
                suspect = spelt(self._first.setdefault(_group(value, code), value)) != spelt(value)
            elif not (suspect := is_missing(value) and _is_word(value)):
                continue
            self.codes[value] = code
            if suspect and len(self._before) < _MOST_SUSPECTS:
                earlier = self._counts(values, indices[: first_row(indices, index)])
                self._before[value] = self.rows + earlier
        self.rows.update(self._counts(values, indices))

    def twins(self) -> Iterator[Twins]:
        for second, before in self._before.items():
            if (code := self.codes[second]) >= 0:
                first = self._first[_group(second, code)]
                yield Twins(first, second, self.rows[first] - before[first], self.rows[second])

    def earnest_twins(self, least_rows: int = FEW_ROWS) -> list[Twins]:
        """The pairs that look like two values, and not like careless typing of one."""
        pairs = list(self.twins())
        respelt = {self.codes[pair.second] for pair in pairs}
        common = {self.codes[v] for v, rows in self.rows.items() if rows > self.rows.total() / 20}
        habit = len(respelt) > 1 and all(code in respelt for code in common if code >= 0)

        def is_careless(value: Any) -> bool:
            key = code_key(value)
            if isinstance(key, str):
                return key in _ANSWERS or (habit and len(key) > 1)
            return habit or isinstance(key, bool)

        return [p for p in pairs if p.are_both_used(0.1, least_rows) and not is_careless(p.first)]

    def missing_words(self, least_rows: int = FEW_ROWS) -> list[str]:
        """Words that were read as missing, in a column where they might be a value."""
        if all(_is_answer(value) for value in self._present()):
            return []
        return [v for v in self._before if self.codes[v] < 0 and self.rows[v] >= least_rows]

    def is_like_the_codes(self, word: str) -> bool:
        """As NA is among DE and FR or beside EMEA, and Na among Fe and Cl."""
        word, others = word.strip(), [spelt(value) for value in self._present()]
        if word == "NA" and not _REGIONS.isdisjoint(map(str.lower, others)):  # North America
            return True
        style = str.isupper if word.isupper() else str.istitle
        alike = all(len(v) <= 5 and v.isalpha() and style(v) for v in others)
        short = any(len(other) == len(word) and other.lower() != "ok" for other in others)
        return word.isalpha() and style(word) and alike and short and len(others) > 1

    def is_as_common_as_a_value(self, word: str, least_rows: int) -> bool:
        """Whether, since it appeared, the word has had half the rows of an average value."""
        since = self.rows - self._before[word]
        others = [rows for value, rows in since.items() if self.codes[value] >= 0]
        return sum(others) >= least_rows and 2 * since[word] * len(others) >= sum(others)

    def _present(self) -> list[Any]:
        return [value for value, code in self.codes.items() if code >= 0]

    def _counts(self, values: list[Any], indices: NDArray[np.int32]) -> Counter[Any]:
        counts = zip(values, np.bincount(indices).tolist(), strict=False)
        return Counter({value: rows for value, rows in counts if value in self.codes})


def spelt(value: Any) -> str:
    return str(value).strip()


def _group(value: Any, code: int) -> tuple[int, bool]:
    """A stray space marks a spelling as careless, so it is no twin of one that has none."""
    return code, str(value)[-1:].isspace()


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and value.strip()[:1].isalpha()


def _is_answer(value: Any) -> bool:
    key = category_key(value)
    return not isinstance(key, str) or key in _ANSWERS
