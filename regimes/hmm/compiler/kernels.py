"""The decorators that turn functions into machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.experimental.function_type  # teaches numba to pass callbacks
import numpy as np
from numba.extending import intrinsic
from numpy.typing import ArrayLike

from regimes.arrays import Floats
from regimes.hmm.compiler.cache import keep_on_disk
from regimes.hmm.compiler.pipelines import address_of, pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    # Not "reassoc": sums are written in the order that runs fastest.
    # Not "nnan" or "ninf": minus infinity marks a forbidden transition, and NaN a failed step.
    "fastmath": {"contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
#: Unrolling and vectorising loops that run a few times would take most of the time to compile.
_SMALL = ("optsize", "noinline")


def as_floats(values: ArrayLike) -> Floats:
    """The one array layout that kernels are compiled for; any other would compile them again."""
    return np.require(np.asarray(values), np.float64, ["C", "W"])


def _for_python(function: Callable[..., Any], *attributes: str, **options: bool) -> Any:
    compiler = pipeline(*attributes, called_by_python=True)
    compiled = numba.njit(nogil=True, pipeline_class=compiler, **_OPTIONS | options)(function)
    return keep_on_disk(compiled)


def _for_kernels(function: Callable[..., Any], *attributes: str, **options: bool) -> Any:
    compiler = pipeline(*attributes, called_by_python=False)
    return numba.njit(no_cpython_wrapper=True, pipeline_class=compiler, **_OPTIONS | options)(
        function
    )


def kernel(function: Function) -> Function:
    """Compile once, keep on disk, and run without the interpreter lock."""
    return cast("Function", _for_python(function))


def driver(function: Function) -> Function:
    """A kernel that leaves the loops over rows to others."""
    return cast("Function", _for_python(function, *_SMALL))


def is_compiled(compiled_kernel: Any) -> bool:
    """Whether this process has compiled the kernel, or loaded it from disk."""
    return bool(compiled_kernel.signatures)


class _Callback(numba.types.WrapperAddressProtocol):
    def __init__(self, compiled: Any, signature: Any) -> None:
        compiled.compile(signature)
        self.compiled, self._address = compiled, address_of(compiled)
        self._numba_type_ = numba.types.FunctionType(signature)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return self._numba_type_.signature


def callback(
    function: Function, signature: Any, variant: int | str, allocates: bool = False
) -> Function:
    """One variant of a closure, as a kernel that others call by address and need not compile."""
    # A name of its own gives each variant its own cache file and symbols.
    function.__qualname__ += f"_{variant}"
    compiled = _for_python(function, no_cfunc_wrapper=False, _nrt=allocates)
    return cast("Function", _Callback(compiled, signature))


def part(function: Function) -> Function:
    """Called by kernels alone, and compiled as it is written."""
    return cast("Function", _for_kernels(function, *_SMALL))


def inlined(function: Function) -> Function:
    """A part too short to be worth a call."""
    return cast("Function", _for_kernels(function, forceinline=True))


@intrinsic
def scratch(_typing: Any, size: Any, like: Any) -> Any:
    """Uninitialised values on the stack. With a constant size, they end up in registers."""
    kind = numba.types.unliteral(like)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.alloca(context.get_data_type(kind), arguments[0])

    return numba.types.CPointer(kind)(numba.int64, kind), generate
