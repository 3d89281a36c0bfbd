"""Why a user's method does not compile, in a line instead of Numba's pages."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core.errors import NumbaError

from kappaplus.common.errors import InputError

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_ALLOCATION = re.compile(r"NRT required|function empty|_array_allocate")


@contextmanager
def explained(method: Callable[..., Any]) -> Iterator[None]:
    """Our own methods keep Numba's message, which is also chained to the short one."""
    try:
        yield
    except (NumbaError, TypeError) as error:
        if method.__module__.startswith("kappaplus."):
            raise
        text, code = _COLOURS.sub("", str(error)), method.__code__
        lines = re.findall(rf"at {re.escape(code.co_filename)} \((\d+)\)", text)
        place = f"{method.__qualname__} (line {lines[-1] if lines else code.co_firstlineno})"
        raise InputError(f"Cannot compile {place}: {_reason(text)}") from error


def _reason(text: str) -> str:
    if _ALLOCATION.search(text):
        return (
            "it allocates memory. Keep arrays in `sized` fields and loop over their elements, "
            "or mark the method `@interpreted`."
        )
    return next(line for line in text.splitlines() if line and not line.startswith("Failed in"))
