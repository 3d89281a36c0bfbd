"""Objects that are defined by their parameters, from which come ``repr``, specs and clones."""

import inspect
import numbers
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, Self

from kappaplus.common.errors import InputError, did_you_mean

REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    default: Any
    positional: bool = False
    shown: bool = False
    bounds: dict[str, float] = field(default_factory=dict)


def parameter(
    default: Any = REQUIRED,
    *,
    kw_only: bool = True,
    shown: bool = False,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
) -> Any:
    """Declare a parameter of a `Recipe`. Its annotation gives the type, or the choices.

    ``repr`` leaves it out while it has its default, unless it is ``shown``.
    """
    bounds = {"at least": at_least, "above": above, "at most": at_most, "below": below}
    return Parameter(
        default, not kw_only, shown, {k: v for k, v in bounds.items() if v is not None}
    )


_WITHIN = {
    "at least": lambda value, bound: value >= bound,
    "above": lambda value, bound: value > bound,
    "at most": lambda value, bound: value <= bound,
    "below": lambda value, bound: value < bound,
}
_WANTED = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}


class Recipe:
    """Attributes declared with `parameter` become checked arguments of the constructor.

    A parameter annotated with a class that has a ``coerce`` method is passed through it.
    """

    foreign = False  # true of one that stands for an object of another library

    def __init__(self, /, *positional: Any, **named: Any) -> None:
        kind, declared = type(self).__name__, self._declared()
        places = [name for name, (_, spec) in declared.items() if spec.positional]
        if len(positional) > len(places):
            example = next((name for name in declared if name not in places), None)
            advice = f" Name the others, as in {example}=..." if example else ""
            raise InputError(f"{kind} takes {len(places)} arguments by position.{advice}")
        for name, value in zip(places, positional, strict=False):
            if name in named:
                raise InputError(f"{kind} was given {name} twice.")
            named[name] = value
        for name in sorted(named.keys() - declared.keys()):
            advice = did_you_mean(name, declared) or f" It has: {', '.join(declared) or 'none'}."
            raise InputError(f"{kind} has no parameter {name!r}.{advice}")
        for name, (annotation, spec) in declared.items():
            value = named.get(name, spec.default)
            if value is REQUIRED:
                raise InputError(f"{kind} needs its {name}.")
            setattr(self, name, checked(self._subject(name), value, annotation, spec))
        self.check()

    def _subject(self, name: str) -> str:
        """What a message calls a parameter."""
        return f"{type(self).__name__}: {name}"

    def _declared(self) -> dict[str, tuple[Any, Parameter]]:
        cls: type = type(self)
        return declared_parameters(cls)

    def __init_subclass__(cls) -> None:
        cls.__signature__ = _Signature()  # type: ignore[attr-defined]

    def check(self) -> None:
        """Refuse parameters that do not go together."""

    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._declared()}

    def parts(self) -> Iterator["Recipe"]:
        """The recipes among its parameters."""
        for value in self.parameters().values():
            items = value if isinstance(value, list | tuple) else [value]
            yield from (item for item in items if isinstance(item, Recipe))

    def walk(self) -> Iterator["Recipe"]:
        """This recipe and its parts, at any depth."""
        yield self
        for part in self.parts():
            yield from part.walk()

    def replace(self, /, **changes: Any) -> Self:
        """A new object with these parameters changed."""
        return type(self)(**(self.parameters() | changes))

    def __repr__(self) -> str:
        arguments, in_place = [], True
        for name, (annotation, spec) in self._declared().items():
            text = repr(getattr(self, name))
            always = spec.shown or spec.default is REQUIRED
            if always or text != repr(checked(name, spec.default, annotation, spec)):
                unnamed = in_place and spec.positional and annotation not in (int, float)
                arguments.append(text if unnamed else f"{name}={text}")
                in_place = unnamed
            else:
                in_place = False
        return f"{type(self).__name__}({', '.join(arguments)})"


class _Signature:
    """Shows the parameters to ``help`` and to notebooks."""

    def __get__(self, instance: Any, owner: type) -> inspect.Signature:
        kinds = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [
            inspect.Parameter(name, kinds[spec.positional], default=spec.default)
            for name, (_, spec) in declared_parameters(owner).items()
        ]
        return inspect.Signature(parameters)


@cache
def declared_parameters(cls: type) -> dict[str, tuple[Any, Parameter]]:
    """Each parameter's annotation and declaration, the positional ones first."""
    declared = [
        (name, (annotation, spec))
        for name, annotation in typing.get_type_hints(cls).items()
        if isinstance(spec := getattr(cls, name, None), Parameter)
    ]
    return dict(sorted(declared, key=lambda item: not item[1][1].positional))


def checked(subject: str, value: Any, annotation: Any, spec: Parameter) -> Any:
    """The value as its annotation's type, or an error about ``subject``."""
    origin, options = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType) and options[1:] == (type(None),):
        return None if value is None else checked(subject, value, options[0], spec)
    if origin is Literal:
        for option in options:
            if isinstance(value, str) and value.casefold() == option.casefold():
                return option
        raise InputError(
            f"{subject} must be one of {', '.join(map(repr, options))}, not {_shown(value)}."
        )
    if hasattr(annotation, "coerce"):
        return annotation.coerce(value)
    if annotation not in _WANTED:
        return value
    if not _is_a(value, annotation):
        raise InputError(f"{subject} must be {_WANTED[annotation]}, not {_shown(value)}.")
    if not all(_WITHIN[words](value, bound) for words, bound in spec.bounds.items()):
        allowed = " and ".join(f"{words} {bound:,}" for words, bound in spec.bounds.items())
        raise InputError(f"{subject} must be {allowed}, not {_shown(value)}.")
    return annotation(value)


def _is_a(value: Any, kind: type) -> bool:
    if kind is bool and getattr(value, "dtype", None) == "bool":  # NumPy's
        return bool(value.ndim == 0)
    if kind in (bool, str):
        return isinstance(value, kind)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    number: Any = value if isinstance(value, int) else float(value)
    if kind is int:
        return bool(-(2**63) < number < 2**63) and float(number).is_integer()
    return bool(-1e308 < number < 1e308)


def _shown(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() > 128:  # Python may refuse to print it
        return "a number this long"
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:59]}…"
