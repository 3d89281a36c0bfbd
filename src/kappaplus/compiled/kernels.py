"""The one way in which functions and methods are compiled."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import sigutils, types
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing import signature
from numba.extending import NativeValue, models, register_model, unbox

from kappaplus.common.notices import announce_compile
from kappaplus.compiled.cache import KernelCache
from kappaplus.compiled.explaining import explained
from kappaplus.compiled.pipeline import MethodPipeline

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_ENABLED = not numba.config.DISABLE_JIT


class _ObjectType(types.Opaque):
    """A borrowed reference to a Python object, which `objects` can read."""


OBJECT = _ObjectType("object")
register_model(_ObjectType)(models.OpaqueModel)
unbox(_ObjectType)(lambda type_, value, context: NativeValue(value))


class Dispatcher(CPUDispatcher):
    """Compiles on first use, unless the cache has the code. Only our own modules are cached,
    since we cannot tell what another module's code depends on; theirs gets bounds checks."""

    def __init__(
        self, function: Callable[..., Any], module: str, pipeline: Any = Compiler, **options: bool
    ) -> None:
        # No fastmath: a reordered sum could flip a split, and so a published figure.
        options |= {"no_cfunc_wrapper": True, "forceinline": hasattr(function, "always_inline")}
        ours = str(module).startswith("kappaplus.")
        settings = {"nopython": True, "error_model": "numpy", "boundscheck": not ours, **options}
        super().__init__(function, targetoptions=settings, pipeline_class=pipeline)
        if ours:
            self._cache = KernelCache(function, module)

    def compile(self, sig: Any) -> Any:
        arguments, result = sigutils.normalize_signature(sig)
        arguments = tuple(types.unliteral(argument) for argument in arguments)
        sig = arguments if result is None else signature(result, *arguments)
        with global_compiler_lock:
            if arguments not in self.overloads and not self._load(sig):
                announce_compile()
                if not isinstance(self._cache, KernelCache):
                    with explained(self.py_func):
                        return super().compile(sig)
                with self._cache.locked(sig, self.targetctx.codegen()):
                    return super().compile(sig)
            return self.overloads[arguments].entry_point

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Otherwise every constant argument would get its own copy of the function.
        return super().get_call_template([types.unliteral(given) for given in args], kws)

    def _load(self, sig: Any) -> bool:
        found = self._cache.load_overload(sig, self.targetctx)
        if found is not None:
            self.targetctx.insert_user_function(found.entry_point, found.fndesc, [found.library])
            self.add_overload(found)
        return found is not None


def _compiled(function: Function, pipeline: Any, **options: bool) -> Function:
    if not JIT_ENABLED:
        return function
    return cast(Function, Dispatcher(function, function.__module__, pipeline, **options))


def kernel(function: Function) -> Function:
    """Compile a function when it is first called. It may allocate, and runs without the GIL."""
    return _compiled(function, Compiler, nogil=True, _nrt=True)


def lean_kernel(function: Function) -> Function:
    """A `kernel` under the rules of methods: it allocates nothing, so counts no references."""
    return _compiled(function, MethodPipeline, nogil=True, _nrt=False)


def python_kernel(function: Function) -> Function:
    """A `lean_kernel` that keeps the GIL, so that it may read Python `objects`."""
    return _compiled(function, MethodPipeline, _nrt=False)


def inline(function: Function) -> Function:
    """Have a small, hot method or kernel copied into its callers. Goes below ``@kernel``."""
    function.always_inline = True  # type: ignore[attr-defined]
    return function


def entry_point(function: Function, *examples: Any) -> Function:
    """A kernel fixed to the types of ``examples``, which saves checking them on every call.

    The class of a state stands for any instance of it, and ``object`` for a Python object.
    """
    if inspect.isfunction(function):
        return function
    return cast(Function, cast(Dispatcher, function).compile(tuple(map(_type_of, examples))))


def _type_of(example: Any) -> Any:
    if example is object:
        return OBJECT
    return numba.typeof(object.__new__(example) if isinstance(example, type) else example)
