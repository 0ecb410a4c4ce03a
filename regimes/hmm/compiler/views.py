"""Views of part of a vector. numba's `reshape` is slow to compile, and loads half its compiler."""

import math
from typing import Any

from numba import int64, types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from regimes.arrays import Floats


def view_at(vector: Floats, first: int, shape: tuple[int, ...]) -> Floats:
    """The values from `first` on, in this shape. It works in Python and in kernels."""
    return vector[first : first + math.prod(shape)].reshape(shape)


@type_callable(view_at)
def _type_view(_context: Any) -> Any:
    return lambda vector, first, shape: vector.copy(ndim=len(shape))


@lower_builtin(view_at, types.float64[::1], int64, types.UniTuple)
def _make_view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = context.make_array(signature.args[0])(context, builder, values[0])
    view = context.make_array(signature.return_type)(context, builder)
    shape, strides = cgutils.unpack_tuple(builder, values[2]), [vector.itemsize]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(size, strides[0]))
    data = builder.gep(vector.data, [values[1]])
    return context.populate_array(
        view, data=data, shape=shape, strides=strides, itemsize=vector.itemsize, meminfo=None
    )._getvalue()
