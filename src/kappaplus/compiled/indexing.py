"""The machine code that reads and writes arrays in methods."""

from functools import reduce
from typing import Any

from numba.core import cgutils, lowering, types


def from_start(builder: Any, index: Any, length: Any) -> Any:
    """The index, counted from the end if it is negative.

    Numba's arithmetic for this delays every load, and takes up to a quarter of a method's time.
    A branch that is hardly ever taken costs about a fiftieth.
    """
    before = builder.block
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", index, index.type(0))):
        wrapped, inside = builder.add(index, length), builder.block
    result = builder.phi(index.type)
    result.add_incoming(index, before)
    result.add_incoming(wrapped, inside)
    return result


def borrowed_array(context: Any, builder: Any, array_type: Any, data: Any, shape: Any) -> Any:
    """A contiguous array that counts no references."""
    model = context.data_model_manager[array_type]
    strides = [context.get_constant(types.intp, array_type.dtype.bitwidth // 8)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    parts = {
        "data": builder.bitcast(data, context.get_data_type(array_type.dtype).as_pointer()),
        "nitems": reduce(builder.mul, shape),
        "itemsize": strides[-1],
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    array = model.get_value_type()(None)
    for name, part in parts.items():
        array = model.set(builder, array, part, name)
    return array


def array_parts(context: Any, builder: Any, array_type: Any, array: Any) -> tuple[Any, list[Any]]:
    """Its data and its shape. Numba's own way there takes several times as long to compile."""
    model = context.data_model_manager[array_type]
    shape = cgutils.unpack_tuple(builder, model.get(builder, array, "shape"))
    return model.get(builder, array, "data"), shape


class IndexingLower(lowering.Lower):
    """Indexes contiguous arrays by whole numbers through `from_start`."""

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, sig: Any) -> Any:
        if not _takes_whole_numbers(sig):
            return super().lower_getitem(result, expression, array, index, sig)
        context, builder = self.context, self.builder
        address, rest = self._address(sig, array, index)
        if rest:
            found = borrowed_array(context, builder, sig.return_type, address, rest)
        else:
            found = builder.load(address)
        return context.cast(builder, found, sig.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, sig: Any) -> Any:
        if not _takes_whole_numbers(sig) or _count(sig.args[1]) < sig.args[0].ndim:
            return super().lower_setitem(array, index, value, sig)
        stored = self._cast_var(value, sig.args[0].dtype)
        return self.builder.store(stored, self._address(sig, array, index)[0])

    def _address(self, sig: Any, *variables: Any) -> tuple[Any, list[Any]]:
        """Of an element or a part of the array, and the lengths of the axes that are left."""
        context, builder = self.context, self.builder
        array, index = map(self._cast_var, variables, sig.args)
        data, shape = array_parts(context, builder, sig.args[0], array)
        kinds, parts = [sig.args[1]], [index]
        if isinstance(sig.args[1], types.BaseTuple):
            kinds, parts = sig.args[1], cgutils.unpack_tuple(builder, index)
        offset, rest = shape[0].type(0), shape[len(parts) :]
        for kind, part, length in zip(kinds, parts, shape, strict=False):
            place = from_start(builder, context.cast(builder, part, kind, types.intp), length)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, place, length)
            offset = builder.add(builder.mul(offset, length), place)
        return builder.gep(data, [reduce(builder.mul, rest, offset)], inbounds=True), rest


def _count(index: Any) -> int:
    return len(index) if isinstance(index, types.BaseTuple) else 1


def _takes_whole_numbers(sig: Any) -> bool:
    array, index = sig.args[:2]
    parts = index if isinstance(index, types.BaseTuple) else [index]
    whole = len(parts) > 0 and all(isinstance(part, types.Integer) for part in parts)
    plain = isinstance(array, types.Array) and isinstance(array.dtype, types.Integer | types.Float)
    return plain and array.layout == "C" and array.aligned and whole
