"""The arguments and flags that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from kappaplus.commands.options import options_of
from kappaplus.recipes import options
from kappaplus.recipes.options import keywords

Command = TypeVar("Command", bound=Callable[..., Any])

_DATA = Argument(
    metavar="DATA",
    help="electricity, covertype, weather, a generator spec, files, a folder, or - for standard "
    "input.",
)
Data = Annotated[list[str], _DATA]
MaybeData = Annotated[list[str] | None, _DATA]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
MaybeOut = Annotated[Path | None, Option(metavar="DIR", help="Also write DIR/report.html.")]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex"],
    Option(case_sensitive=False, metavar="FORMAT", help="table, json, csv, markdown or latex."),
]
Curve = Annotated[Path | None, Option(metavar="FILE", help="Write the scores over time as CSV.")]


def one_or_many(data: list[str]) -> Any:
    """Several paths, as a shell makes of a pattern, are one stream."""
    return data[0] if len(data) == 1 else data


def with_options(command: Command) -> Command:
    """Give a command the shared options of its name as flags. They arrive in its ``**options``."""
    *own, rest = inspect.signature(command).parameters.values()
    flags = {name: _flag(name, *found) for name, found in options_of(command.__name__).items()}
    del command.__annotations__[rest.name]
    command.__annotations__ |= {name: annotation for name, (annotation, _) in flags.items()}
    command.__signature__ = inspect.Signature([*own, *keywords(flags)])  # type: ignore[attr-defined]
    return command


def _flag(name: str, annotation: Any, declared: options.Option) -> tuple[Any, Any]:
    """Typer's annotation and default. Numbers are parsed here, and the rest is passed as text."""
    default, help = declared.spec.default, declared.help
    if annotation == options.Names:
        annotation, default, help = list[str], [], f"{help} Repeats."
    elif annotation not in (bool, int, float, int | None, float | None):
        annotation = str | None
    flag = Option(f"--{name.replace('_', '-')}", metavar=declared.metavar, help=help)
    return Annotated[annotation, flag], default
