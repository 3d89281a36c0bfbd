"""Where compiling a method, or a kernel that allocates nothing, departs from Numba's defaults."""

import inspect
import operator
from typing import Any

from numba.core import cgutils, lowering, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering, NopythonRewrites, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes


class MethodPipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        ours = {NopythonTypeInference: _TypeInference, NativeLowering: _Lowering}
        idle = {NopythonRewrites}  # it fuses array expressions, which would allocate
        if not any(map(inspect.iscode, self.state.func_id.code.co_consts)):
            idle.add(InlineClosureLikes)
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        steps = [(step, text) for step, text in pipeline.passes if step not in idle]
        pipeline.passes = [(ours.get(step, step), text) for step, text in steps]
        pipeline.finalize()
        return [pipeline]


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


class _Lower(lowering.Lower):
    """Indexes arrays by whole numbers through `from_start`."""

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, sig: Any) -> Any:
        if not _takes_whole_numbers(sig):
            return super().lower_getitem(result, expression, array, index, sig)
        found = self._access(operator.getitem, sig, array, index)
        return self.context.cast(self.builder, found, sig.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, sig: Any) -> Any:
        if not _takes_whole_numbers(sig):
            return super().lower_setitem(array, index, value, sig)
        return self._access(operator.setitem, sig, array, index, value)

    def _access(self, operation: Any, sig: Any, *variables: Any) -> Any:
        context, builder = self.context, self.builder
        array, index, *value = map(self._cast_var, variables, sig.args)
        kinds, parts = [sig.args[1]], [index]
        if isinstance(sig.args[1], types.BaseTuple):
            kinds, parts = sig.args[1], cgutils.unpack_tuple(builder, index)
        shape = context.make_array(sig.args[0])(context, builder, array).shape
        indices = []
        for axis, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
            word = context.cast(builder, part, kind, types.intp)
            indices.append(from_start(builder, word, builder.extract_value(shape, axis)))
        unsigned = types.UniTuple(types.uintp, len(indices))  # which Numba leaves as they are
        sig = sig.replace(args=(sig.args[0], unsigned, *sig.args[2:]))
        index = context.make_tuple(builder, unsigned, indices)
        return context.get_function(operation, sig)(builder, (array, index, *value))


def _takes_whole_numbers(sig: Any) -> bool:
    array, index = sig.args[:2]
    parts = index if isinstance(index, types.BaseTuple) else [index]
    whole = len(parts) > 0 and all(isinstance(part, types.Integer) for part in parts)
    return isinstance(array, types.Array) and whole


class _Library(JITCodeLibrary):
    """Optimises once. Numba's two earlier rounds serve to remove reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "kappaplus_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> Any:
        state.library = _Library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().run_pass(state)
