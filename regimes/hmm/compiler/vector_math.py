"""exp and log of lanes, which the C library lacks. Both are a power of two and a short series."""

import math

from regimes.hmm.compiler.kernels import inlined
from regimes.hmm.compiler.lanes import Lanes, binary_exponent, power_of_two, repeated, rounded

_LOG_2, _ROOT_2 = math.log(2.0), math.sqrt(2.0)
_EXP_SERIES = tuple(1.0 / math.factorial(power) for power in range(11))
_ATANH_SERIES = tuple(2.0 / power for power in range(19, 0, -2))


@inlined
def vector_exp(x: Lanes) -> Lanes:
    """exp(x) for |x| < 700, to 1e-12."""
    exponent = rounded(x * (1.0 / _LOG_2))
    rest = x - exponent * _LOG_2
    # Estrin's scheme: the short chains overlap, where Horner's rule would wait on each product.
    c, square = _EXP_SERIES, rest * rest
    low = (c[0] + c[1] * rest) + (c[2] + c[3] * rest) * square
    middle = (c[4] + c[5] * rest) + (c[6] + c[7] * rest) * square
    high = (c[8] + c[9] * rest) + c[10] * square
    series = low + (middle + high * (square * square)) * (square * square)
    return series * power_of_two(exponent)


@inlined
def vector_log(x: Lanes) -> Lanes:
    """log(x) for x from 1 to 1e307, to 1e-15."""
    # The mantissa is taken between sqrt(1/2) and sqrt(2), where the series converges fastest.
    exponent = binary_exponent(x * _ROOT_2)
    mantissa = x * power_of_two(0.0 - exponent)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = repeated(0.0)
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return series * ratio + exponent * _LOG_2
