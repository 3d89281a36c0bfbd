"""Numba's types for states and their methods, taken from the annotations."""

import inspect
import operator
import typing
from functools import cache
from typing import Any

import numba
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typeconv import Conversion
from numba.core.typing import signature
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import typeof_impl

from kappaplus.compiled.explaining import explained
from kappaplus.compiled.instructions import LANES_TYPE
from kappaplus.compiled.kernels import JIT_ENABLED, Dispatcher
from kappaplus.compiled.lanes import Lanes
from kappaplus.compiled.pipeline import LinkedMethodPipeline, MethodPipeline
from kappaplus.compiled.state import State

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}


class StateType(types.Type):
    def __init__(self, cls: type[State]) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__qualname__}")

    @property
    def key(self) -> Any:
        return self.cls

    def can_convert_to(self, typingctx: Any, other: Any) -> Any:
        upcast = isinstance(other, StateType) and other.cls is self.cls.interface
        return Conversion.safe if upcast else None


class PartsType(types.Type):
    """A list of states, which compiled code can index and measure."""

    def __init__(self, part: StateType) -> None:
        self.part = part
        super().__init__(f"parts({part})")


class MethodType(types.Callable):
    """A method bound to a state. Its annotations give its one signature."""

    def __init__(self, owner: StateType, method: str) -> None:
        self.owner, self.method = owner, method
        super().__init__(f"{owner}.{method}")

    @property
    def key(self) -> Any:
        return self.owner, self.method

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        result, parameters = annotated_types(getattr(self.owner.cls, self.method))
        if kws or len(args) != len(parameters):
            raise numba.TypingError(f"{self} takes {len(parameters)} arguments, by position")
        for given, wanted in zip(args, parameters, strict=True):
            if context.can_convert(given, wanted) is None:
                raise numba.TypingError(f"{self} takes {parameters}, not {args}")
        return signature(result, *parameters, recvr=self)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, sig: Any) -> Any:
        return MethodType


@cache
def numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if annotation is Lanes:
        return LANES_TYPE
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return types.Array(numba.from_dtype(arguments[1]), arguments[2], "C")
    if origin is tuple:
        return types.BaseTuple.from_types([numba_type(argument) for argument in arguments])
    if origin is list:
        return PartsType(numba_type(arguments[0]))
    if isinstance(annotation, type) and issubclass(annotation, State):
        return StateType(annotation)
    raise TypeError(f"compiled methods cannot take or return a {annotation}")


@cache
def annotated_types(method: Any) -> tuple[Any, tuple[Any, ...]]:
    hints = typing.get_type_hints(method, include_extras=True)
    _, *names = inspect.signature(method).parameters
    if missing := {"return", *names} - hints.keys():
        raise TypeError(
            f"{method.__qualname__} needs an annotation for {', '.join(sorted(missing))}"
        )
    return numba_type(hints["return"]), tuple(numba_type(hints[name]) for name in names)


@typeof_impl.register(State)
def _type_of_state(state: State, context: Any) -> Any:
    cls: type = type(state)
    return numba_type(cls)


@infer_getattr
class _StateAttributes(AttributeTemplate):
    key = StateType

    def generic_resolve(self, owner: StateType, name: str) -> Any:
        if name in owner.cls.fields:
            return numba_type(owner.cls.fields[name].annotation)
        if inspect.isfunction(getattr(owner.cls, name, None)):
            return MethodType(owner, name)
        return None


@infer_global(operator.getitem)
class _PartAtIndex(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], PartsType) and isinstance(args[1], types.Integer):
            return signature(args[0].part, args[0], types.int64)
        return None


@infer_global(len)
class _PartCount(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.int64, *args) if isinstance(args[0], PartsType) else None


@global_compiler_lock
@cache
def compiled_method(cls: Any, name: str) -> Any:
    """A method compiled for ``cls``. What an interface defines is compiled once, for all."""
    method = getattr(cls, name)
    if cls.interface not in (None, cls) and method is getattr(cls.interface, name, None):
        return compiled_method(cls.interface, name)
    with explained(method):
        result, parameters = annotated_types(method)
        arguments = (numba_type(cls), *parameters)
        if hasattr(method, "interpreted"):
            raise TypeError(f"{name} is called through a pointer, so must be compiled")
        pipeline = MethodPipeline if name in cls.dynamic_methods else LinkedMethodPipeline
        dispatcher = Dispatcher(
            method, cls.__module__, pipeline, _nrt=False, no_cpython_wrapper=True
        )
        dispatcher.compile(signature(result, *arguments))
    return dispatcher.overloads[arguments]


def _method_address(cls: Any, name: str) -> int:
    if not JIT_ENABLED:
        return 0
    with explained(method := getattr(cls, name)):
        if annotated_types(method) != annotated_types(getattr(cls.interface, name)):
            raise TypeError(f"{cls.__name__}.{name} must keep the annotations of its interface")
    compiled = compiled_method(cls, name)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


State.method_address = _method_address
