"""Where compiling a method, or a kernel that allocates nothing, departs from Numba's defaults."""

import inspect
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering, NopythonRewrites, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from kappaplus.compiled.indexing import IndexingLower


class MethodPipeline(CompilerBase):
    makes_machine_code = True

    def define_pipelines(self) -> list[Any]:
        state, library = self.state, _Library if self.makes_machine_code else _LinkedLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        ours = {NopythonTypeInference: _TypeInference, NativeLowering: _Lowering}
        idle = {NopythonRewrites}  # it fuses array expressions, which would allocate
        if not any(map(inspect.iscode, state.func_id.code.co_consts)):
            idle.add(InlineClosureLikes)
        pipeline = DefaultPassBuilder.define_nopython_pipeline(state)
        steps = [(step, text) for step, text in pipeline.passes if step not in idle]
        pipeline.passes = [(ours.get(step, step), text) for step, text in steps]
        pipeline.finalize()
        return [pipeline]


class LinkedMethodPipeline(MethodPipeline):
    """For a method that is never called through a pointer. Each caller gets a copy of it, and
    optimises that in full, so the method needs no machine code of its own."""

    makes_machine_code = False


@register_pass(mutates_CFG=True, analysis_only=False)
class _TypeInference(NopythonTypeInference):
    """Without reference counts Numba will not return an array, which nothing would keep alive.
    Ours are kept alive by their states."""

    _name = "kappaplus_type_inference"

    def run_pass(self, state: Any) -> Any:
        context = state.targetctx
        state.targetctx = context.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = context


class _Library(JITCodeLibrary):
    """Optimises once. Numba's two earlier rounds serve to remove reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _LinkedLibrary(_Library):
    """Only tidies the code, and keeps it from being turned into machine code."""

    def _optimize_final_module(self) -> None:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder(opt=0))

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy for callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # so no code is made for it
        super()._finalize_final_module()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "kappaplus_lowering"
    lowering_class = IndexingLower
