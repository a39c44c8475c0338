"""numba's compiler, with less to do.

numba would optimise each subroutine, with all that it calls, and make machine code of it, only to
do both again for its caller. Here a subroutine stays LLVM source, and the kernel is optimised once.
"""

import functools
import gc
import logging
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler, typed_passes, untyped_passes

_OURS = "_ZN9tonemeter"  # how the mangled names of our functions start
_ENVIRONMENT = "_ZN08NumbaEnv"
# Subroutines hold no closures, nor arithmetic on whole arrays.
_IDLE_PASSES = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites


class _Source(codegen.JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell

    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        """Tidy each function, so that there is less to inline. Only `inline` ones are."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if function.name.startswith(_OURS) and not function.is_declaration:
                if not any(b"alwaysinline" in names for names in function.attributes):
                    function.add_function_attribute("noinline")
                passes = llvm.create_new_function_pass_manager()
                passes.add_sroa_pass()
                passes.add_simplify_cfg_pass()
                passes.add_instruction_combine_pass()
                passes.run(function, self._codegen._pass_builder())

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            sources, others = [self], dict[Any, None]()
            for source in sources:
                for library in source._linking_libraries:
                    if not isinstance(library, _Source):
                        others[library] = None
                    elif library not in sources:
                        sources.append(library)
            whole = _Source(self._codegen, self.name)
            for source in sources:
                whole._final_module.link_in(source._final_module, preserve=True)
            for library in others:
                whole._final_module.link_in(library._get_module_for_linking(), preserve=True)
            own = {f.name for f in self._final_module.functions if not f.is_declaration}
            for function in whole._final_module.functions:
                is_ours = function.name.startswith(_OURS) and not function.is_declaration
                if is_ours and function.name not in own:
                    # LLVM may then drop the arguments that it never reads. If it were "internal",
                    # the JIT would still give its address to other kernels, which pass them all.
                    function.linkage = "private"
            for variable in whole._final_module.global_variables:
                if variable.name.startswith(_ENVIRONMENT):  # unused, so it can be dropped
                    variable.linkage = "private"
            self._shared_module = super(_Source, whole)._get_module_for_linking()
        return self._shared_module


class SubroutineCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _Source(target.codegen(), "subroutine"), *others)

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _IDLE_PASSES]
        return [pipeline]


class KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        _announce_compiling()
        was_collecting = gc.isenabled()
        gc.disable()  # collections take a seventh of the time, and free little
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("tonemeter").warning(
        "Compiling the part of the engine that this needs. It takes some seconds, the first time."
    )
