"""Options that commands share. One declaration gives the keyword, flag, check and help."""

import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self

from kappaplus.recipes.parameters import Parameter, checked, parameter

Names = tuple[str, ...]  # of columns; a user may give just one, and repeats the flag for several

STREAM_COMMANDS = ("audit", "evaluate", "score", "alarms")


@dataclass(frozen=True)
class Option:
    """How an option is shown, and which commands take it."""

    spec: Parameter
    metavar: str
    help: str
    commands: tuple[str, ...]


def option(
    default: Any,
    metavar: str,
    help: str,
    commands: tuple[str, ...] = STREAM_COMMANDS,
    **bounds: Any,
) -> Any:
    """Declare a field of `Options` that users may set. ``bounds`` are those of `parameter`."""
    declared = Option(parameter(default, **bounds), metavar, help, commands)
    return field(default=default, metadata={"option": declared})


@dataclass(frozen=True)
class Options:
    """Base of a group of options: a frozen dataclass whose `option` fields are checked.

    A field annotated with a class that has a ``coerce`` method is passed through it.
    """

    def __post_init__(self) -> None:
        group: type = type(self)
        for name, (annotation, declared) in declared_options(group).items():
            value = getattr(self, name)
            if annotation == Names:
                value = names(value)
            elif annotation != str | None:  # a data frame's columns may be named by numbers
                value = checked(f"The option {name}", value, annotation, declared.spec)
            object.__setattr__(self, name, value)
        self.check()

    def check(self) -> None:
        """Refuse options that do not go together."""

    @classmethod
    def among(cls, given: Mapping[str, Any], **more: Any) -> Self:
        """The group's own options, out of all those that a command was given."""
        return cls(**{f.name: given[f.name] for f in fields(cls) if f.name in given} | more)


def names(given: str | Iterable[str]) -> Names:
    """One column's name, or several."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


@cache
def declared_options(group: type) -> dict[str, tuple[Any, Option]]:
    """Each option's annotation and declaration."""
    annotations = typing.get_type_hints(group)
    return {
        each.name: (annotations[each.name], each.metadata["option"])
        for each in fields(group)
        if "option" in each.metadata
    }
