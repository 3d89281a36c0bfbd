"""Failures that are the user's to fix. The command line prints them as one line and exits 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data, a bad option or a bad parameter. The message names the cause."""


class LearnerError(RuntimeError):
    """A learner raised. ``row`` indexes the batch's ``x``; the cause is chained."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""
