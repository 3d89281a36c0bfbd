"""Gives each public function the shared options that name it."""

import inspect
import textwrap
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.common.errors import did_you_mean
from kappaplus.evaluation.options import GateOptions, RunOptions
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.options import Option, declared_options
from kappaplus.streams.options import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])

GROUPS = AlarmOptions, ReadOptions, ScheduleOptions, RunOptions, GateOptions


def options_of(command: str) -> dict[str, tuple[Any, Option]]:
    """The annotation and the declaration of each shared option that a command takes."""
    if command == "stream":  # which reads as `evaluate` does, and runs nothing
        reading = declared_options(ReadOptions)
        return {name: found for name, found in options_of("evaluate").items() if name in reading}
    every = (item for group in GROUPS for item in declared_options(group).items())
    return {name: found for name, found in every if command in found[1].commands}


def with_options(function: Command) -> Command:
    """The options arrive in the function's ``**options``, and show in its signature and help."""
    shared = options_of(function.__name__)
    *own, _ = inspect.signature(function).parameters.values()
    more = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=one.spec.default,
            annotation=Hashable if one.metavar == "LABEL" else kind,
        )
        for name, (kind, one) in shared.items()
    ]
    signature = inspect.signature(function).replace(parameters=[*own, *more])

    @wraps(function)
    def command(*positional: Any, **named: Any) -> Any:
        for name in sorted(named.keys() - signature.parameters.keys()):
            hint = did_you_mean(name, signature.parameters)
            raise TypeError(f"{function.__name__}() has no keyword {name!r}.{hint}")
        return function(*positional, **named)

    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__doc__ = _documented(inspect.getdoc(function) or "", shared)
    return cast(Command, command)


def _documented(docstring: str, shared: dict[str, tuple[Any, Option]]) -> str:
    """The docstring, with the options at the end of its ``Args``."""
    before, heading, rest = docstring.partition("Args:\n")
    own, gap, after = rest.partition("\n\n")
    indents: Any = {"initial_indent": " " * 4, "subsequent_indent": " " * 8}
    lines = [textwrap.fill(f"{name}: {o.help}", 96, **indents) for name, (_, o) in shared.items()]
    return before + heading + "\n".join([own, *lines]) + gap + after
