"""Reading Python objects from a `python_kernel`, where doing it in Python would take most of the
time. The bodies run when compilation is off; below them are the calls of Python's C interface."""

import math
from collections.abc import Callable
from itertools import islice
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from kappaplus.compiled.kernels import OBJECT

NOT_A_NUMBER = math.inf


def item(items: list[Any], index: int) -> Any:
    return items[index]


def lookup(mapping: dict[Any, Any], key: Any) -> Any:
    """The key's value, or None if it has none or cannot be hashed."""
    try:
        return mapping.get(key)
    except TypeError:
        return None


def next_entry(mapping: dict[Any, Any], cursor: int) -> tuple[bool, int, Any, Any]:
    """Whether there is another entry, the cursor after it, its key and its value.

    Start with the cursor 0, and then pass only what the last call returned.
    """
    entry = next(islice(mapping.items(), cursor, None), None)
    return (False, cursor, None, None) if entry is None else (True, cursor + 1, *entry)


def is_none(value: Any) -> bool:
    return value is None


def is_same(first: Any, second: Any) -> bool:
    return first is second


def number(value: Any) -> float:
    """The value as a float, or NOT_A_NUMBER."""
    try:
        return math.fsum([value])
    except (TypeError, ValueError, OverflowError):
        return NOT_A_NUMBER


def _compiled_as(function: Any, result: Any) -> Callable[[Any], Any]:
    def register(emit: Any) -> Any:
        type_callable(function)(lambda context: lambda first, second=None: result)
        lower_builtin(function, types.VarArg(types.Any))(
            lambda context, builder, sig, args: emit(context.get_python_api(builder), *args)
        )
        return emit

    return register


def _call(python: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return python.builder.call(cgutils.get_or_insert_function(python.module, kind, name), args)


@_compiled_as(item, OBJECT)
def _emit_item(python: Any, items: Any, index: Any) -> Any:
    return python.list_getitem(items, index)


@_compiled_as(lookup, OBJECT)
def _emit_lookup(python: Any, mapping: Any, key: Any) -> Any:
    found = _call(python, "PyDict_GetItemWithError", python.pyobj, mapping, key)
    absent = cgutils.is_null(python.builder, found)
    with cgutils.if_unlikely(python.builder, absent):
        python.err_clear()
    return python.builder.select(absent, python.borrow_none(), found)


@_compiled_as(next_entry, types.Tuple([types.boolean, types.int64, OBJECT, OBJECT]))
def _emit_next_entry(python: Any, mapping: Any, cursor: Any) -> Any:
    builder, nothing = python.builder, python.get_null_object()
    results = [cgutils.alloca_once_value(builder, start) for start in (cursor, nothing, nothing)]
    found = cgutils.is_not_null(
        builder, _call(python, "PyDict_Next", ir.IntType(32), mapping, *results)
    )
    return cgutils.make_anonymous_struct(builder, [found, *map(builder.load, results)])


@_compiled_as(is_none, types.boolean)
def _emit_is_none(python: Any, value: Any) -> Any:
    return python.builder.icmp_unsigned("==", value, python.borrow_none())


@_compiled_as(is_same, types.boolean)
def _emit_is_same(python: Any, first: Any, second: Any) -> Any:
    return python.builder.icmp_unsigned("==", first, second)


@_compiled_as(number, types.float64)
def _emit_number(python: Any, value: Any) -> Any:
    builder, converted = python.builder, python.float_as_double(value)
    result = cgutils.alloca_once_value(builder, converted)
    with cgutils.if_unlikely(builder, builder.fcmp_ordered("==", converted, converted.type(-1))):  # noqa: SIM117
        with builder.if_then(python.c_api_error()):
            python.err_clear()
            builder.store(converted.type(NOT_A_NUMBER), result)
    return builder.load(result)
