"""The decorators that turn functions into machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import ArrayLike

from regimes.arrays import Floats
from regimes.hmm.compiler.cache import cached_callback, cached_kernel

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC = {
    # Not "nnan" or "ninf": minus infinity marks a forbidden transition, and NaN a failed step.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
}
_OPTIONS = {**_ARITHMETIC, "no_cfunc_wrapper": True}


def as_floats(values: ArrayLike) -> Floats:
    """The one array layout that kernels are compiled for; any other would compile them again."""
    return np.require(np.asarray(values), np.float64, ["C", "W"])


def kernel(function: Function) -> Function:
    """Compile once, keep on disk, and run without the interpreter lock."""
    return cast("Function", cached_kernel(function, {"nogil": True, **_OPTIONS}))


def is_compiled(compiled_kernel: Any) -> bool:
    """Whether this process has compiled the kernel, or loaded it from disk."""
    return bool(compiled_kernel.signatures)


def callback(function: Function, signature: Any, variant: int) -> Function:
    """One variant of a closure, for kernels to call by address without being compiled again."""
    # A name of its own gives each variant its own cache file and symbols.
    function.__qualname__ += f"_{variant}"
    return cast("Function", cached_callback(function, signature, _ARITHMETIC))


def part(function: Function) -> Function:
    """Called by kernels alone, so it needs no wrapper for Python and compiles sooner."""
    return cast("Function", numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A part in a loop that a call would keep from vectorising."""
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast("Function", compiler(function))


def pasted(function: Function) -> Function:
    """A part with one caller. Compiled alone, it would compile every kernel that it calls again."""
    return cast("Function", numba.njit(inline="always")(function))


@intrinsic
def _stack_pointer(_typing_context: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.alloca(context.get_value_type(numba.float64), arguments[0])

    return numba.types.CPointer(numba.float64)(numba.int64), generate


#: Uninitialised floats on the stack. With a constant size, they end up in registers.
scratch = cast("Callable[[int], Floats]", _stack_pointer)
