"""Why a user's method or kernel does not compile, in a line instead of Numba's pages."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core.errors import NumbaError

from kappaplus.common.errors import InputError

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_ALLOCATION = re.compile(
    r"NRT required|function empty|_array_allocate|quicksort|Only accept returning"
)
_FAILED_CALL = re.compile(r"found for signature:\s+>>> (\w+)\((.*)\)")
_PLAIN_FUNCTION = re.compile(r"Untyped global name '(\w+)'.*<class 'function'>")
_NEW_FIELD = re.compile(r"Cannot resolve setattr: \(.*\)\.(\w+) =")
_LITERAL = re.compile(r"Literal\[(\w+)\]\([^)]*\)")
_ARRAY = re.compile(r"array\((\w+), (\d)d, \w\)")


@contextmanager
def explained(function: Callable[..., Any]) -> Iterator[None]:
    """Our own code keeps Numba's message, which is also chained to the short one."""
    try:
        yield
    except (NumbaError, TypeError) as error:
        if str(function.__module__).startswith("kappaplus."):
            raise
        text, code = _COLOURS.sub("", str(error)), function.__code__
        lines = re.findall(rf"at {re.escape(code.co_filename)} \((\d+)\)", text)
        place = f"{function.__qualname__} (line {lines[-1] if lines else code.co_firstlineno})"
        raise InputError(f"Cannot compile {place}: {_reason(text)}") from error


def _reason(text: str) -> str:
    call = _FAILED_CALL.search(text)
    if _ALLOCATION.search(text):
        name = call[1].replace("run_quicksort", "sort") if call else "setitem"
        subject = "it" if name in ("setitem", "getitem") or name.startswith("_") else f"`{name}`"
        return (
            f"{subject} allocates memory, which a method may not. Move that work into a `@kernel` "
            "function or an `@interpreted` method, or keep arrays in `sized` fields and loop over "
            "their elements."
        )
    if call:
        given = _ARRAY.sub(r"\2-D array of \1", _LITERAL.sub(r"\1", call[2]))
        if call[1] in ("setitem", "getitem"):
            return f"the index does not fit ({given}). Give a whole number for each dimension."
        return f"compiled code has no `{call[1]}` that takes ({given})."
    if plain := _PLAIN_FUNCTION.search(text):
        return f"it calls the plain Python function `{plain[1]}`. Put `@kernel` above that."
    if new := _NEW_FIELD.search(text):
        return f"there is no field {new[1]!r}. Declare it in the class, as in `{new[1]}: float`."
    return next(line for line in text.splitlines() if line and not line.startswith("Failed in"))
