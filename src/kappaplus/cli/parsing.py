"""From the words of a command line to a command's keywords."""

import argparse
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from kappaplus.commands.options import options_of
from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.recipes.options import Names

Argument = tuple[str, dict[str, Any]]  # what `add_argument` takes

_NUMBERS: dict[Any, type] = {int: int, int | None: int, float: float, float | None: float}


class Command(NamedTuple):
    """``run`` gets the options that were given, as keywords. Its docstring is the help."""

    run: Callable[..., int | None]
    summary: str
    own: Sequence[Argument]


def argument(name: str, metavar: str, help: str, **more: Any) -> Argument:
    """With no ``metavar`` it is a switch."""
    repeats = " Repeats." * (more.get("action") == "append")
    kind = {"metavar": metavar} if metavar else {"action": "store_true"}
    return name, {"help": (help + repeats).replace("%", "%%"), **kind, **more}


def arguments_of(name: str, command: Command) -> list[Argument]:
    """Its own, and then the shared options that name it."""
    found = list(command.own)
    for option, (annotation, declared) in options_of(name).items():
        more: dict[str, Any] = {"action": "append"} if annotation == Names else {}
        if number := _NUMBERS.get(annotation):  # the rest is checked by the function
            more["type"] = number
        metavar = "" if annotation is bool else declared.metavar
        found.append(argument(f"--{option.replace('_', '-')}", metavar, declared.help, **more))
    return found


class Answered(Exception):
    """The help or the version was printed, and there is nothing more to do."""


class Once(argparse.Action):
    """For an option that repeats in other commands. Keeping only the last would go unnoticed."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        if self.dest in namespace:
            raise InputError(f"This command takes one {option}. Run it once for each.")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise Answered

    def _print_message(self, message: str, file: Any = None) -> None:
        print(message, end="", flush=True)  # argparse would hide a closed or full output

    def error(self, message: str) -> NoReturn:
        stop = "" if message.endswith((".", "?")) else "."
        raise InputError(f"{message[0].upper()}{message[1:]}{stop} See `{self.prog} --help`.")


def parse(name: str, command: Command, words: Sequence[str]) -> dict[str, Any]:
    parser = Parser(
        f"kappaplus {name}",
        description=inspect.getdoc(command.run),
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    arguments = dict(arguments_of(name, command))
    for flag, settings in arguments.items():
        parser.add_argument(flag, **settings)
    words = list(_with_values_attached(words, arguments))
    for word in words[: words.index("--")] if "--" in words else words:
        flag = word.partition("=")[0]
        if flag.startswith("--") and flag not in (*arguments, "--help"):
            parser.error(f"there is no option {flag}.{did_you_mean(flag, arguments)}")
    return vars(parser.parse_intermixed_args(words))


def _with_values_attached(words: Sequence[str], arguments: dict[str, Any]) -> Iterator[str]:
    """Otherwise a label or a column such as ``-ve`` would be taken for an option."""
    remaining = iter(words)
    for word in remaining:
        takes_value = word.startswith("--") and "metavar" in arguments.get(word, ())
        value = next(remaining, None) if takes_value else None
        yield word if value is None else f"{word}={value}"
