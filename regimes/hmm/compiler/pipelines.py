"""Shorter routes through numba's compiler.

Left alone, numba optimises each function twice and makes machine code of it, then does both again
inside every caller. Here that happens once, in the kernel that Python calls.
"""

from collections.abc import Callable
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

#: Passes for what kernels do without, such as inner functions and expressions on whole arrays.
_UNUSED = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "generic_rewrites",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "inline_overloads",
    "nopython_rewrites",
}


class _Library(JITCodeLibrary):
    def __init__(self, codegen: Any, name: str, attributes: tuple[str, ...]) -> None:
        super().__init__(codegen, name)
        self._attributes = attributes
        self.enable_object_caching()

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                for attribute in self._attributes:
                    function.attributes.add(attribute)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_Library):
    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # what callers link
        for function in self._final_module.functions:
            if not function.is_declaration:
                self._shared_module.get_function(function.name).linkage = "linkonce_odr"
                function.linkage = "available_externally"  # so that no machine code is made


def pipeline(*attributes: str, called_by_python: bool) -> type:
    """A compiler that gives its functions these LLVM attributes."""
    library = _Library if called_by_python else _PartLibrary

    class Pipeline(Compiler):
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            codegen = self.state.targetctx.codegen()
            self.state.library = library(codegen, function.__qualname__, attributes)
            return super().compile_extra(function)

        def define_pipelines(self) -> Any:
            (manager,) = super().define_pipelines()
            manager.passes = [step for step in manager.passes if step[0].name() not in _UNUSED]
            manager.finalize()
            return [manager]

    return Pipeline


def address_of(compiled: Any) -> int:
    """Where other kernels call a function that has been compiled for one signature."""
    (result,) = compiled.overloads.values()
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name))
