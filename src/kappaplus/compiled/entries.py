"""A compiled function as bytes, and back."""

import pickle
from functools import cached_property
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.runtime import rtsys


def to_bytes(compiled: Any) -> bytes:
    name, _, (machine_code, bitcode) = compiled.library.serialize_using_object_code()
    module = compiled.library._get_module_for_linking()
    symbols = {
        symbol.name
        for symbol in (*module.functions, *module.global_variables)
        if not symbol.is_declaration
    }
    compiled.fndesc.typemap = compiled.fndesc.calltypes = None  # not needed, and may not pickle
    environments = compiled.environment, compiled._find_referenced_environments()
    library = name, machine_code, bitcode, symbols
    return bytes(serialize.dumps((library, compiled.fndesc, compiled.signature, environments)))


def from_bytes(data: bytes, context: Any) -> Any:
    """Unlike Numba, this leaves the typing registries unloaded, which are slow to load."""
    rtsys.initialize(context)
    stored, description, signature, (environment, referenced) = pickle.loads(data)
    library = _LoadedLibrary(context.codegen(), *stored)
    entry_point = context.get_executable(library, description, environment)
    for other in referenced:
        library.codegen.set_env(other.env_name, other)
    return compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=entry_point,
        signature=signature,
        objectmode=False,
        lifted=(),
        fndesc=description,
        library=library,
        environment=environment,
        reload_init=[],
        referenced_envs=referenced,
    )


class _LoadedLibrary(JITCodeLibrary):
    """Parses its bitcode only if a caller is compiled, which halves the time to load it."""

    def __init__(
        self, codegen: Any, name: str, machine_code: bytes, bitcode: bytes, symbols: set[str]
    ) -> None:
        super().__init__(codegen, name)
        self._bitcode = bitcode
        self.enable_object_caching()
        self._set_compiled_object(machine_code)
        self._finalize_final_module()
        codegen._engine._defined_symbols |= symbols

    @cached_property
    def _parsed(self) -> Any:
        return llvm.parse_bitcode(self._bitcode)

    def _get_module_for_linking(self) -> Any:
        return self._parsed
