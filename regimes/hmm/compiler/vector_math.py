"""exp and log for loops that must vectorise, which a call to the C library would prevent.

Both split a float into a power of two, read from or written to its bits, and a short series.
"""

import math

import numpy as np

from regimes.hmm.compiler.kernels import inlined

_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_LOG_2 = math.log(2.0)
_EXP_SERIES = tuple(1.0 / math.factorial(power) for power in range(11))
_ATANH_SERIES = tuple(2.0 / power for power in range(19, 0, -2))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def vector_exp(x: float) -> float:
    """exp(x) for |x| < 700, to 1e-12."""
    exponent = np.rint(x * (1.0 / _LOG_2))
    rest = x - exponent * _LOG_2
    # Estrin's scheme: the short chains overlap, where Horner's rule would wait on each product.
    c, square = _EXP_SERIES, rest * rest
    low = (c[0] + c[1] * rest) + (c[2] + c[3] * rest) * square
    middle = (c[4] + c[5] * rest) + (c[6] + c[7] * rest) * square
    high = (c[8] + c[9] * rest) + c[10] * square
    series = low + (middle + high * (square * square)) * (square * square)
    power_of_two = np.int64((np.int32(exponent) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return series * power_of_two.view(np.float64)  # type: ignore[no-any-return]


@inlined
def vector_log(x: float) -> float:
    """log(x) for finite x >= 1, to 1e-15."""
    # The mantissa is taken between sqrt(1/2) and sqrt(2), where the series converges fastest.
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return series * ratio + np.int32(exponent) * _LOG_2
