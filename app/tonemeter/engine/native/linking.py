"""Subroutines as LLVM source alone.

numba would optimise each one, with all that it calls, and make machine code of it, only to do both
again for its caller. Here that happens once, for the kernel.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler


class _Source(codegen.JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell

    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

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
            self._shared_module = super(_Source, whole)._get_module_for_linking()
        return self._shared_module


class SubroutineCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _Source(target.codegen(), "subroutine"), *others)
