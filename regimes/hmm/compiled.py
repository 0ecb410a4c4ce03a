"""How kernels are compiled, and the arithmetic that numba does not vectorise by itself."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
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
    return cast("Function", numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def callback(function: Function, signature: Any, variant: int) -> Function:
    """One variant of a closure, for kernels to call by address without being compiled again."""
    # A name of its own gives each variant its own cache file and symbols.
    function.__qualname__ += f"_{variant}"
    return cast("Function", numba.cfunc(signature, cache=True, **_ARITHMETIC)(function))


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

_LOG_2 = math.log(2.0)
_EXP_SERIES = tuple(1.0 / math.factorial(power) for power in range(11))
_ATANH_SERIES = tuple(2.0 / power for power in range(19, 0, -2))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def vector_exp(x: float) -> float:
    """exp(x) for |x| < 700, to 1e-12. Unlike the C library's, loops over it vectorise."""
    exponent = np.rint(x * (1.0 / _LOG_2))
    rest = x - exponent * _LOG_2
    # Estrin's scheme: the short chains overlap, where Horner's rule would wait on each product.
    c, square = _EXP_SERIES, rest * rest
    low = (c[0] + c[1] * rest) + (c[2] + c[3] * rest) * square
    middle = (c[4] + c[5] * rest) + (c[6] + c[7] * rest) * square
    high = (c[8] + c[9] * rest) + c[10] * square
    series = low + (middle + high * (square * square)) * (square * square)
    bits = np.int64((np.int32(exponent) + 1023) << 52)
    return series * bits.view(np.float64)  # type: ignore[no-any-return]


@inlined
def vector_log(x: float) -> float:
    """log(x) for finite x >= 1, to 1e-15. Unlike the C library's, loops over it vectorise."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return series * ratio + np.int32(exponent) * _LOG_2
