"""The vector instructions that `lanes` compiles to."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import models, register_model

from kappaplus.compiled import lanes
from kappaplus.compiled.indexing import array_parts
from kappaplus.compiled.lanes import LANES

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)
_INDEX = ir.IntType(32)
_LANE_NUMBERS = _FLOATS([float(lane) for lane in range(LANES)])
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
# The low bits of this plus a small whole number are that number. Without AVX-512, that is the only
# quick way between floats and 64-bit integers.
_SHIFT = 2.0**_MANTISSA_BITS


class _VectorType(types.Type):
    pass


LANES_TYPE, _MASK_TYPE = _VectorType("lanes"), _VectorType("mask")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        kind = _FLOATS if type_ == LANES_TYPE else ir.VectorType(ir.IntType(1), LANES)
        super().__init__(manager, type_, kind)


def _define(function: Any, result: Any, parameters: tuple[Any, ...], emit: Any) -> None:
    """Compile calls of ``function`` as ``emit(builder, *arguments)``; numbers widen to lanes."""

    in_lanes = function.__module__ == lanes.__name__

    def fits(given: Any, wanted: Any) -> bool:
        return given == wanted or (wanted == LANES_TYPE and isinstance(given, types.Number))

    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            ours = in_lanes or any(isinstance(given, _VectorType) for given in args)
            if ours and len(args) == len(parameters) and all(map(fits, args, parameters)):
                return signature(result, *args)
            return None

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        widened = (_widen(context, builder, *pair) for pair in zip(args, sig.args, strict=True))
        return emit(builder, *widened)

    infer_global(function)(Template)
    patterns: set[tuple[Any, ...]] = {(_VectorType,) * len(parameters)}
    if in_lanes:
        patterns = {(types.Any,) * len(parameters)}
    elif len(parameters) == 2:
        patterns |= {(_VectorType, types.Number), (types.Number, _VectorType)}
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def _widen(context: Any, builder: Any, value: Any, given: Any) -> Any:
    if isinstance(given, _VectorType):
        return value
    number = context.cast(builder, value, given, types.float64)
    return _shuffle(builder, builder.insert_element(_FLOATS(None), number, _INDEX(0)), [0] * LANES)


def _shuffle(builder: Any, values: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(values, values, ir.VectorType(_INDEX, LANES)(order))


def _call(builder: Any, intrinsic: str, *args: Any) -> Any:
    kind = ir.FunctionType(args[0].type, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, intrinsic), args)


def _intrinsic(name: str) -> Callable[..., Any]:
    return lambda builder, *args: _call(builder, f"llvm.{name}.v{LANES}f64", *args)


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, values: Any) -> Any:
        for half in (4, 2, 1):
            swapped = _shuffle(builder, values, [lane ^ half for lane in range(LANES)])
            values = combine(builder, values, swapped)
        return builder.extract_element(values, _INDEX(0))

    return emit


def _mask_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), _BITS.element)


def _emit_lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(1))


def _emit_natural(builder: Any, index: Any) -> Any:
    builder.assume(builder.icmp_signed(">=", index, index.type(0)))
    return index


def _emit_first(builder: Any, mask: Any) -> Any:
    ended = builder.or_(_mask_bits(builder, mask), _BITS.element(1 << LANES))
    return _emit_lowest_bit(builder, ended)


def _emit_exponent(builder: Any, values: Any) -> Any:
    biased = builder.lshr(builder.bitcast(values, _BITS), _BITS(_MANTISSA_BITS))
    shifted = builder.bitcast(builder.or_(biased, _BITS(lanes.bits_of_float(_SHIFT))), _FLOATS)
    return builder.fsub(shifted, _FLOATS(_SHIFT + _EXPONENT_BIAS))


def _emit_mantissa(builder: Any, values: Any) -> Any:
    fraction = builder.and_(builder.bitcast(values, _BITS), _BITS((1 << _MANTISSA_BITS) - 1))
    return builder.bitcast(builder.or_(fraction, _BITS(_EXPONENT_BIAS << _MANTISSA_BITS)), _FLOATS)


def _emit_power_of_two(builder: Any, exponents: Any) -> Any:
    biased = builder.bitcast(builder.fadd(exponents, _FLOATS(_SHIFT + _EXPONENT_BIAS)), _BITS)
    return builder.bitcast(builder.shl(biased, _BITS(_MANTISSA_BITS)), _FLOATS)


def _define_operations() -> None:
    emitter, one, two = ir.IRBuilder, (LANES_TYPE,), (LANES_TYPE, LANES_TYPE)
    for name, emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for function in (getattr(operator, name), getattr(operator, f"i{name}")):
            _define(function, LANES_TYPE, two, getattr(emitter, emit))
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        compare = lambda builder, a, b, symbol=symbol: builder.fcmp_ordered(symbol, a, b)  # noqa: E731
        _define(getattr(operator, name), _MASK_TYPE, two, compare)
    _define(operator.and_, _MASK_TYPE, (_MASK_TYPE, _MASK_TYPE), emitter.and_)
    _define(operator.or_, _MASK_TYPE, (_MASK_TYPE, _MASK_TYPE), emitter.or_)
    _define(operator.neg, LANES_TYPE, one, emitter.fneg)
    _define(abs, LANES_TYPE, one, _intrinsic("fabs"))
    _define(lanes.repeat, LANES_TYPE, one, lambda builder, values: values)
    _define(lanes.counting_from, LANES_TYPE, one, lambda b, start: b.fadd(start, _LANE_NUMBERS))
    _define(lanes.where, LANES_TYPE, (_MASK_TYPE, *two), emitter.select)
    _define(lanes.minimum, LANES_TYPE, two, _pick("<"))
    _define(lanes.maximum, LANES_TYPE, two, _pick(">"))
    _define(lanes.multiply_add, LANES_TYPE, (*two, LANES_TYPE), _intrinsic("fmuladd"))
    _define(lanes.sqrt, LANES_TYPE, one, _intrinsic("sqrt"))
    _define(lanes.floor, LANES_TYPE, one, _intrinsic("floor"))
    _define(lanes.total, types.float64, one, _fold(emitter.fadd))
    _define(lanes.product, types.float64, one, _fold(emitter.fmul))
    _define(lanes.bits, types.int64, (_MASK_TYPE,), _mask_bits)
    _define(lanes.largest, types.float64, one, _fold(_pick(">")))
    _define(lanes.count, types.int64, (_MASK_TYPE,), lambda b, mask: b.ctpop(_mask_bits(b, mask)))
    _define(lanes.first, types.int64, (_MASK_TYPE,), _emit_first)
    _define(lanes.exponent, LANES_TYPE, one, _emit_exponent)
    _define(lanes.mantissa, LANES_TYPE, one, _emit_mantissa)
    _define(lanes.power_of_two, LANES_TYPE, one, _emit_power_of_two)


def _define_scalar(function: Any, result: Any, parameter: Any, emit: Any) -> None:
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            return signature(result, parameter)

    infer_global(function)(Template)
    lower_builtin(function, parameter)(lambda context, builder, sig, args: emit(builder, *args))


_define_operations()
_define_scalar(lanes.natural, types.int64, types.int64, _emit_natural)
_define_scalar(lanes.lowest_bit, types.int64, types.int64, _emit_lowest_bit)
_define_scalar(
    lanes.bits_of_float, types.int64, types.float64, lambda b, x: b.bitcast(x, _BITS.element)
)
_define_scalar(
    lanes.float_of_bits, types.float64, types.int64, lambda b, x: b.bitcast(x, _FLOATS.element)
)
_VECTOR = types.Array(types.float64, 1, "C")


@infer_global(lanes.load)
class _Load(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(LANES_TYPE, _VECTOR, types.int64)


@infer_global(lanes.store)
class _Store(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.none, _VECTOR, types.int64, LANES_TYPE)


@infer_global(lanes.gather)
class _Gather(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(LANES_TYPE, _VECTOR, types.Array(types.int64, 1, "C"), types.int64)


@infer_global(lanes.prefetch)
class _Prefetch(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.none, args[0], types.int64)


def _element(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data, (length,) = array_parts(context, builder, kind, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, length)
    return builder.gep(data, [index], inbounds=True)


def _address(context: Any, builder: Any, array: Any, start: Any) -> Any:
    _element(context, builder, _VECTOR, array, builder.add(start, start.type(LANES - 1)))
    return builder.bitcast(_element(context, builder, _VECTOR, array, start), _FLOATS.as_pointer())


@lower_builtin(lanes.gather, types.Array, types.Array, types.Integer)
def _emit_gather(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    (array, indices, start), values = args, _FLOATS(None)
    for lane in range(LANES):
        place = builder.add(start, start.type(lane))
        index = builder.load(_element(context, builder, sig.args[1], indices, place))
        value = builder.load(_element(context, builder, _VECTOR, array, index))
        values = builder.insert_element(values, value, _INDEX(lane))
    return values


@lower_builtin(lanes.prefetch, types.Array, types.Integer)
def _emit_prefetch(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, sig.args[0], *args), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # read, keep, data
    return context.get_dummy_value()


@lower_builtin(lanes.load, types.Array, types.Integer)
def _emit_load(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, *args), align=8)


@lower_builtin(lanes.store, types.Array, types.Integer, _VectorType)
def _emit_store(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    # The fence keeps LLVM from turning a store of where(mask, new, old) into a masked store, which
    # takes twenty times as long on AMD processors.
    values = _intrinsic("arithmetic.fence")(builder, args[2])
    builder.store(values, _address(context, builder, *args[:2]), align=8)
    return context.get_dummy_value()
