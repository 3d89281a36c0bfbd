"""Classes whose fields and methods compiled code can use.

Python owns all memory. An instance keeps a block of 8-byte words with its scalars and the
addresses of its arrays and parts, and compiled code holds a bare pointer to that block. So
kernels count no references and allocate nothing, and any state can be dumped as plain arrays.
"""

import typing
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, TypeVar

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled import storing
from kappaplus.compiled.cache import note_source
from kappaplus.compiled.fields import (
    ArrayField,
    Field,
    PartField,
    PartsField,
    ScalarField,
    Shape,
    address_of,
    check_shape,
    field_class,
    unknown_dimension,
)

Function = TypeVar("Function", bound=Callable[..., Any])


def interpreted(method: Function) -> Function:
    """Leave a method in Python. Compiled code can still call it, at about a microsecond a call.

    It takes numbers and states, and returns a number or nothing.
    """
    method.interpreted = True  # type: ignore[attr-defined]
    return method


class State:
    """Base of compiled classes. Annotated attributes are fields; annotated methods are compiled.

    A field is an ``int``, ``float`` or ``bool`` (zero unless it has a default), an array type of
    `common.arrays`, another state, or a ``list`` of states. Compiled code may assign only to
    scalars and to the elements of arrays. Called from Python, a method runs as plain Python.

    ``class Base(State, dynamic=(names))`` declares an *interface*. A field of that type holds any
    subclass, whose methods of those names are called through pointers. So an ensemble is compiled
    once, whatever its members are, and a large method is not compiled again into each caller.

    Every field that is not `scratch` is saved, under the class's name or its ``stored_as``. A
    class whose saved fields change raises its ``version``, and defines ``upgrade(self, saved,
    version)`` to edit the `Saved` arrays of that earlier version. See docs/stored-files.md.
    """

    fields: ClassVar[dict[str, Field]] = {}
    defaults: ClassVar[dict[str, Any]] = {}
    sized_fields: ClassVar[tuple[tuple[ArrayField, Shape], ...]] = ()
    dimensions: ClassVar[frozenset[str]] = frozenset()  # the names that those use
    interface: ClassVar[type["State"] | None] = None
    dynamic_methods: ClassVar[tuple[str, ...]] = ()
    word_count: ClassVar[int] = 1  # the first word points back at the Python object
    method_address: ClassVar[Callable[[type["State"], str], int]]  # set by `lowering`

    _scratch: ClassVar[frozenset[str]] = frozenset()
    _versions: ClassVar[dict[type, tuple[str, int]]] = {}  # stored name and version, bases first

    def __init_subclass__(
        cls, dynamic: tuple[str, ...] = (), version: int = 1, stored_as: str = ""
    ) -> None:
        cls._versions = cls._versions | {cls: (stored_as or cls.__name__, version)}
        note_source(cls.__module__)
        if dynamic:
            if any(field.offset <= len(dynamic) for field in cls.fields.values()):
                raise TypeError(f"{cls.__name__}'s method pointers would overwrite a base's fields")
            cls.interface, cls.dynamic_methods = cls, dynamic
            cls.word_count += len(dynamic)
        cls.fields, cls.defaults = dict(cls.fields), dict(cls.defaults)
        for name, annotation in typing.get_type_hints(cls, include_extras=True).items():
            if typing.get_origin(annotation) is ClassVar:
                continue
            if name not in cls.fields:
                cls._add_field(name, annotation)
            elif isinstance(vars(cls).get(name), Shape):
                cls._declare(cls.fields[name])
        for name in (name for name, value in vars(cls).items() if isinstance(value, Shape)):
            raise InputError(f"{cls.__name__}.{name} needs a type, as in `{name}: Floats = ...`.")

    @classmethod
    def _add_field(cls, name: str, annotation: Any) -> None:
        kind = field_class(annotation, f"{cls.__name__}.{name}")
        field = cls.fields[name] = kind(name, annotation, cls.word_count)
        cls.word_count += field.words
        cls._declare(field)

    @classmethod
    def _declare(cls, field: Field) -> None:
        """Take the field's default or shape from the class body, and put the field in its place."""
        declared = vars(cls).get(field.name)
        if isinstance(declared, Shape):
            check_shape(field, declared, cls.__name__)
            cls._scratch -= {field.name}
            cls._scratch |= set() if declared.saved else {field.name}
            if isinstance(field, ScalarField):
                cls.defaults[field.name] = declared.fill
            elif isinstance(field, ArrayField) and declared.dimensions:
                cls.sized_fields = tuple((dict(cls.sized_fields) | {field: declared}).items())
                cls.dimensions |= {name for name in declared.dimensions if isinstance(name, str)}
        elif declared is not None:
            cls.defaults[field.name] = declared
        setattr(cls, field.name, field)

    def __init__(self, **values: Any) -> None:
        memory = np.zeros(self.word_count, np.int64)
        self.address = address_of(memory)
        self._words = memory.data.cast("B").cast("q")
        self._floats = memory.data.cast("B").cast("d")
        self._sizes: Mapping[str, int] = {}
        cls: type = type(self)
        for word, address in enumerate((id(self), *_method_table(cls))):
            self._words[word] = address
        for name, value in (self.defaults | values).items():
            if name not in self.fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)
        for name, field in self.fields.items():
            if isinstance(field, PartField | PartsField) and name not in self.__dict__:
                raise TypeError(f"{type(self).__name__} needs its {name!r}")
        self._scratch_as_built = {
            name: getattr(self, name)
            for name in self._scratch
            if isinstance(self.fields[name], ScalarField)
        }

    def __reduce__(self) -> Any:
        raise TypeError("a state holds addresses: use dump() and load() to copy it")

    def parts(self) -> Iterator[tuple[str, "State"]]:
        for name, field in self.fields.items():
            if isinstance(field, PartField):
                yield name, self.__dict__[name]
            elif isinstance(field, PartsField):
                yield from ((f"{name}.{i}", part) for i, part in enumerate(self.__dict__[name]))

    def walk(self) -> Iterator["State"]:
        """This state and all that it holds, at any depth."""
        yield self
        for _, part in self.parts():
            yield from part.walk()

    def resize(self, sizes: Any) -> None:
        """Bring the `sized` arrays, here and in all parts, up to the mapping ``sizes``."""
        self._sizes = sizes
        self.grow()
        inner = self.sizes_of_parts(sizes)
        for _, part in self.parts():
            part.resize(inner)

    def sizes_of_parts(self, sizes: Any) -> Any:
        """Overridden by a state whose parts see something else than it does."""
        return sizes

    @interpreted
    def grow(self) -> None:
        """Extend this state's `sized` arrays, after a field that gives a dimension was raised."""
        arrays, lengths = self.__dict__, dict[Any, Any]()
        for dimension in self.dimensions:
            given = self._sizes.get(dimension)
            if given is None and not hasattr(self, dimension):
                raise unknown_dimension(type(self).__name__, dimension, self._sizes)
            lengths[dimension] = int(getattr(self, dimension) if given is None else given)
        for field, declared in self.sized_fields:
            shape = tuple(map(lengths.get, declared.dimensions, declared.dimensions))
            old = arrays.get(field.name)
            if old is None or old.shape != shape:
                new = field.allocate(self, shape)
                if declared.fill:
                    new.fill(declared.fill)
                if old is not None and old.size:
                    shared = tuple(map(slice, map(min, old.shape, shape)))
                    new[shared] = old[shared]

    def dump(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Every field but the scratch, here and in all parts, by path. Arrays are not copied."""
        return storing.dump(self, prefix)

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        """Take on what `dump` gave for a state that was built and sized in the same way."""
        storing.load(self, arrays, prefix)


@cache
def _method_table(cls: Any) -> tuple[int, ...]:
    return tuple(State.method_address(cls, name) for name in cls.dynamic_methods)
