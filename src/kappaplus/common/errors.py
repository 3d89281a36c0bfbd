"""Failures that are the user's to fix. The command line prints them as one line and exits 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data, a bad option or a bad parameter. The message names the cause.

    Example:
        >>> import kappaplus as kp
        >>> kp.HoeffdingTree(grace_period=0)
        Traceback (most recent call last):
        kappaplus.common.errors.InputError: HoeffdingTree: grace_period must be at least 1, not 0.
    """


class LearnerError(RuntimeError):
    """A learner raised an exception, which is this one's cause.

    Its ``row`` is where: from 1 in the stream, or within the batch until the run has seen it.

    Example:
        >>> import kappaplus as kp
        >>> class Broken:
        ...     def predict_one(self, x):
        ...         return None
        ...
        ...     def learn_one(self, x, y):
        ...         raise KeyError("age")
        >>> kp.evaluate("weather", Broken())
        Traceback (most recent call last):
        kappaplus.common.errors.LearnerError: Broken() failed at row 1: KeyError: 'age'
    """

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""
