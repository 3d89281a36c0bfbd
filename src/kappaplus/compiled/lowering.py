"""The machine code behind a state: a pointer to words, loads, stores and three kinds of call."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.extending import NativeValue, box, models, register_model, unbox

from kappaplus.compiled.fields import ArrayField, PartsField, ScalarField
from kappaplus.compiled.indexing import array_parts, borrowed_array, from_start
from kappaplus.compiled.signatures import (
    MethodType,
    PartsType,
    StateType,
    compiled_method,
    numba_type,
)

_WORD = ir.IntType(64)
_WORDS = _WORD.as_pointer()


@register_model(StateType)
@register_model(PartsType)
@register_model(MethodType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        super().__init__(manager, type_, _WORDS)


def _word(builder: Any, words: Any, offset: Any, kind: Any = _WORD) -> Any:
    """The address of a word that holds a ``kind``."""
    index = _WORD(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(words, [index], inbounds=True), kind.as_pointer())


def _python_string(python: Any, text: str) -> Any:
    """A string object that is made when first needed, and kept. The GIL must be held."""
    builder, module = python.builder, python.module
    kept = cgutils.add_global_variable(module, python.pyobj, module.get_unique_name(text))
    kept.linkage, kept.initializer = "private", python.get_null_object()
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(kept))):
        characters = python.context.insert_const_string(module, text)
        builder.store(python.string_from_string(characters), kept)
    return builder.load(kept)


@unbox(StateType)
def _unbox_state(type_: Any, state: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr(state, _python_string(c.pyapi, "address"))
    words = c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORDS)
    c.pyapi.decref(address)
    return NativeValue(words)


@box(StateType)
def _box_state(type_: Any, words: Any, c: Any) -> Any:
    state = c.builder.load(_word(c.builder, words, 0, c.pyapi.pyobj))
    c.pyapi.incref(state)
    return state


@imputils.lower_cast(StateType, StateType)
def _upcast(context: Any, builder: Any, source: Any, target: Any, words: Any) -> Any:
    return words


@imputils.lower_getattr_generic(StateType)
def _get_attribute(context: Any, builder: Any, owner: StateType, words: Any, name: str) -> Any:
    field = owner.cls.fields.get(name)
    if field is None:  # a bound method is represented by its state
        return words
    if isinstance(field, ArrayField):
        data = builder.load(_word(builder, words, field.offset, _WORDS))
        shape = [
            builder.load(_word(builder, words, field.offset + i)) for i in range(1, field.words)
        ]
        return borrowed_array(context, builder, numba_type(field.annotation), data, shape)
    if isinstance(field, PartsField):
        return _word(builder, words, field.offset)
    kind = context.get_value_type(numba_type(field.annotation))
    if field.annotation is bool:
        return builder.trunc(builder.load(_word(builder, words, field.offset)), kind)
    return builder.load(_word(builder, words, field.offset, kind))


@imputils.lower_setattr_generic(StateType)
def _set_attribute(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    (owner, given), (words, value) = sig.args, args
    field = owner.cls.fields[name]
    if not isinstance(field, ScalarField):
        raise numba.TypingError(f"`self.{name}` cannot be replaced. Assign to its elements.")
    value = context.cast(builder, value, given, numba_type(field.annotation))
    if field.annotation is bool:
        value = builder.zext(value, _WORD)
    builder.store(value, _word(builder, words, field.offset, value.type))


@imputils.lower_builtin(len, PartsType)
def _count_parts(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.load(_word(builder, args[0], 1))


@imputils.lower_builtin(operator.getitem, PartsType, types.Integer)
def _get_part(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    parts, count = args[0], _count_parts(context, builder, sig, args)
    index = from_start(builder, args[1], count)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, count)
    addresses = builder.load(_word(builder, parts, 0, _WORDS))
    return builder.load(_word(builder, addresses, index, _WORDS))


@imputils.lower_builtin(MethodType, MethodType, types.VarArg(types.Any))
def _call_method(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    bound, *parameters = sig.args
    cls, name, result = bound.owner.cls, bound.method, sig.return_type
    parameters.insert(0, bound.owner)
    if cls is cls.interface and name in cls.dynamic_methods:
        kind = context.call_conv.get_function_type(result, parameters).as_pointer()
        function = builder.load(_word(builder, args[0], 1 + cls.dynamic_methods.index(name), kind))
    elif hasattr(getattr(cls, name), "interpreted"):
        return _call_python(context, builder, name, result, parameters, args)
    else:
        compiled = compiled_method(cls, name)
        context.add_linking_libs([compiled.library])
        function = context.declare_function(builder.module, compiled.fndesc)
    status, value = context.call_conv.call_function(builder, function, result, parameters, args)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    if isinstance(result, types.Array):  # copying the whole descriptor would stall the processor
        data, shape = array_parts(context, builder, result, value)
        return borrowed_array(context, builder, result, data, shape)
    return value


def _call_python(
    context: Any, builder: Any, name: str, result: Any, parameters: Any, args: Any
) -> Any:
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    objects = [python.from_native_value(*pair) for pair in zip(parameters, args, strict=True)]
    method_name = _python_string(python, name)
    call = python._get_function(
        ir.FunctionType(python.pyobj, [python.pyobj] * 2, var_arg=True),
        "PyObject_CallMethodObjArgs",
    )
    call.attributes.add("cold")  # keeps the code around it from being arranged for this path
    returned = builder.call(call, [objects[0], method_name, *objects[1:], python.get_null_object()])
    for temporary in objects:
        python.decref(temporary)

    def leave_if(failed: Any) -> None:
        with cgutils.if_unlikely(builder, failed):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)

    leave_if(cgutils.is_null(builder, returned))
    native = python.to_native_value(result, returned)
    python.decref(returned)
    leave_if(native.is_error)
    python.gil_release(gil)
    return native.value
