"""How each kind of field is laid out in a state's block of 8-byte words."""

import ctypes
import math
import typing
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from kappaplus.common.errors import InputError, did_you_mean

_CACHE_LINE = 64  # bytes


@dataclass(frozen=True)
class Shape:
    dimensions: tuple[str | int, ...]
    fill: float
    saved: bool = True


def sized(*dimensions: str | int, fill: float = 0) -> Any:
    """Declare an array field that `State.resize` allocates, and later extends with ``fill``.

    A dimension is a number, the name of another attribute, or the name of a size passed to
    ``resize``. Extending moves the array, so a kernel must not keep a view across a resize.
    """
    return Shape(dimensions, fill)


def scratch(*dimensions: str | int, fill: float = 0) -> Any:
    """Declare a field that is working space, and so is never saved.

    With dimensions it is an array, as from `sized`, whose contents may be anything after a load.
    Without, it is a number that starts at ``fill`` and returns to its first value on a load, or
    an array or a part that the constructor gives.
    """
    return Shape(dimensions, fill, saved=False)


def address_of(array: np.ndarray) -> int:
    """Several times as fast as ``array.ctypes.data``, for an array that is not empty."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data))


class Field:
    """A field of a state, which starts at ``offset`` in its words."""

    words = 1

    def __init__(self, name: str, annotation: Any, offset: int) -> None:
        self.name, self.annotation, self.offset = name, annotation, offset


class ScalarField(Field):
    def __get__(self, state: Any, owner: type) -> Any:
        if self.annotation is float:
            return state._floats[self.offset]
        return self.annotation(state._words[self.offset])

    def __set__(self, state: Any, value: Any) -> None:
        if self.annotation is float:
            state._floats[self.offset] = float(value)
        else:
            state._words[self.offset] = int(value)


class ArrayField(Field):
    """Stored as an address and a shape."""

    def __init__(self, name: str, annotation: Any, offset: int) -> None:
        super().__init__(name, annotation, offset)
        self.dtype, self.ndim = annotation.__metadata__
        self.words, self.itemsize = 1 + self.ndim, np.dtype(self.dtype).itemsize

    def __set__(self, state: Any, array: np.ndarray) -> None:
        if array.ndim != self.ndim:
            raise TypeError(f"{self.name} must have {self.ndim} dimensions")
        self.allocate(state, array.shape)[...] = array

    def allocate(self, state: Any, shape: tuple[int, ...]) -> np.ndarray:
        """Give the state a new array of zeros, aligned so that vector loads stay in one line."""
        memory = np.zeros(math.prod(shape) * self.itemsize + _CACHE_LINE, np.uint8)
        address = address_of(memory)
        skipped = -address % _CACHE_LINE
        array = state.__dict__[self.name] = np.ndarray(shape, self.dtype, memory, skipped)
        for word, value in enumerate((address + skipped, *shape), self.offset):
            state._words[word] = value
        return array


class PartField(Field):
    """Another state, stored as its address."""

    def __set__(self, state: Any, part: Any) -> None:
        _check_class(part, self.annotation)
        state.__dict__[self.name] = part
        state._words[self.offset] = part.address


class PartsField(Field):
    """A ``list`` of states, stored as the address of their addresses, and their number."""

    words = 2

    def __set__(self, state: Any, parts: list[Any]) -> None:
        for part in parts:
            _check_class(part, typing.get_args(self.annotation)[0])
        addresses = np.array([part.address for part in parts], np.int64)
        state.__dict__.update({self.name: tuple(parts), f"_{self.name}_addresses": addresses})
        state._words[self.offset] = address_of(addresses) if parts else 0
        state._words[self.offset + 1] = len(parts)


def _check_class(part: Any, declared: Any) -> None:
    if type(part) is not declared and not (
        declared.interface is declared and isinstance(part, declared)
    ):
        raise TypeError(f"expected a {declared.__name__}, got a {type(part).__name__}")


def check_shape(field: Field, shape: Shape, owner: str) -> None:
    """Refuse a `sized` or `scratch` that does not fit the field's annotation."""
    place, given = f"{owner}.{field.name}", len(shape.dimensions)
    if not (given or shape.saved):
        return
    if not isinstance(field, ArrayField):
        raise InputError(f"{place} has a size, so annotate it as an array, such as Floats or Ints.")
    for size in shape.dimensions:
        if not (isinstance(size, str) or (isinstance(size, int | np.integer) and size >= 0)):
            raise InputError(
                f"{place} is given the size {size!r}. Each size is a whole number, or a name in "
                'quotes, as in sized("classes", 4).'
            )
    if given != field.ndim:
        raise InputError(
            f"{place} is annotated as a {field.ndim}-D array, but is sized as a {given}-D one. "
            "Floats and Ints take one size, FloatMatrix and IntMatrix two, and FloatCube three."
        )


def unknown_dimension(owner: str, dimension: str, known: Iterable[str]) -> InputError:
    names = [name for name in ("classes", "features", "entities", "tickets") if name in known]
    return InputError(
        f"{owner} has an array sized by {dimension!r}, which is not "
        f"{', '.join([*map(repr, names), 'a field'])} or a number.{did_you_mean(dimension, names)}"
    )


def field_class(annotation: Any, place: str) -> type[Field]:
    if annotation in (int, float, bool):
        return ScalarField
    if typing.get_origin(annotation) is Annotated:
        return ArrayField
    if typing.get_origin(annotation) is list:
        return PartsField
    if hasattr(annotation, "word_count"):
        return PartField
    raise InputError(
        f"{place} cannot be a {getattr(annotation, '__name__', annotation)}. A field is an int, "
        "float or bool, an array such as Floats or IntMatrix, a State, or a list of States."
    )
