"""Floats side by side in one vector register, on which `+`, `-`, `*` and `/` act lane by lane.

A float beside lanes is repeated across them. Loops written with lanes keep their sums in registers,
and compile several times sooner than those that LLVM is left to vectorise.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import float64, int64, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any

_HAS_MASKS = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[-1]
#: The rows that `load` and `store` move at once.
WIDTH = 8 if _HAS_MASKS else 4

_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_INDEX, _BITS = ir.IntType(32), ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes{width}")
        self.vector = ir.VectorType(ir.DoubleType(), width)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_ROWS, _PAIR = _LanesType(WIDTH), _LanesType(2)


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda _context, builder, _signature, values: emit(builder, *values)


def _repeat(builder: Any, value: Any, width: int = WIDTH) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _lanes_among(left: Any, right: Any) -> _LanesType | None:
    return next((kind for kind in (left, right) if isinstance(kind, _LanesType)), None)


def _define(operations: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    def generate(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = signature.return_type.vector.count
        return emit(builder, *(_repeat(builder, value, width) for value in values))

    for operation in operations:
        type_callable(operation)(lambda _context: _lanes_among)
        for kinds in ((_LanesType, _LanesType), (_LanesType, float64), (float64, _LanesType)):
            lower_builtin(operation, *kinds)(generate)


_define((operator.add, operator.iadd), ir.IRBuilder.fadd)
_define((operator.sub, operator.isub), ir.IRBuilder.fsub)
_define((operator.mul, operator.imul), ir.IRBuilder.fmul)
_define((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv)


@intrinsic
def repeated(_typing: Any, value: Any) -> Any:
    """The value in every lane."""
    return _emitting(_ROWS(float64), _repeat)


@intrinsic
def pair(_typing: Any, first: Any, second: Any) -> Any:
    """Two lanes."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        return builder.insert_element(_repeat(builder, first, 2), second, _INDEX(1))

    return _emitting(_PAIR(float64, float64), emit)


@intrinsic
def lane(_typing: Any, lanes: Any, index: Any) -> Any:
    """One lane's value."""
    return _emitting(float64(lanes, int64), ir.IRBuilder.extract_element)


@intrinsic
def lane_sum(_typing: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, values: Any) -> Any:
        name, zero = f"llvm.vector.reduce.fadd.v{WIDTH}f64", ir.DoubleType()(-0.0)
        return _call(builder, name, zero.type, zero, values)

    return _emitting(float64(_ROWS), emit)


@intrinsic
def larger(_typing: Any, first: Any, second: Any) -> Any:
    """In each lane, `first` if it is the larger, and otherwise `second`."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        second = _repeat(builder, second)
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return _emitting(_ROWS(_ROWS, second), emit)


@intrinsic
def rounded(_typing: Any, lanes: Any) -> Any:
    """The nearest whole numbers."""
    name = f"llvm.rint.v{WIDTH}f64"
    return _emitting(_ROWS(_ROWS), lambda builder, x: _call(builder, name, x.type, x))


@intrinsic
def power_of_two(_typing: Any, exponents: Any) -> Any:
    """For whole exponents between -1022 and 1023."""

    def emit(builder: Any, x: Any) -> Any:
        whole = builder.sext(builder.fptosi(x, ir.VectorType(_INDEX, WIDTH)), _BITS)
        biased = builder.add(whole, _BITS(_EXPONENT_BIAS))
        return builder.bitcast(builder.shl(biased, _BITS(_MANTISSA_BITS)), x.type)

    return _emitting(_ROWS(_ROWS), emit)


@intrinsic
def binary_exponent(_typing: Any, lanes: Any) -> Any:
    """log2 of positive values, rounded down."""

    def emit(builder: Any, x: Any) -> Any:
        biased = builder.lshr(builder.bitcast(x, _BITS), _BITS(_MANTISSA_BITS))
        whole = builder.sub(biased, _BITS(_EXPONENT_BIAS))
        return builder.sitofp(builder.trunc(whole, ir.VectorType(_INDEX, WIDTH)), x.type)

    return _emitting(_ROWS(_ROWS), emit)


def _locate(context: Any, builder: Any, kind: Any, values: Any) -> tuple[Any, Any, Any]:
    """The address of the lanes, whether all come before the stop, and which of them do."""
    matrix, row, first, stop = values[:4]
    array = context.make_array(kind)(context, builder, matrix)
    address = cgutils.get_item_pointer(context, builder, kind, array, [row, first])
    left = builder.sub(stop, first)
    inside = builder.icmp_signed("<", _BITS(list(range(WIDTH))), _repeat(builder, left))
    # Where the processor has no masks, they are slow, and are kept for the last few rows.
    whole = cgutils.false_bit if _HAS_MASKS else builder.icmp_signed(">=", left, left.type(WIDTH))
    return builder.bitcast(address, _ROWS.vector.as_pointer()), whole, inside


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, first: Any, stop: Any) -> Any:
    """`matrix[row, first:first + WIDTH]`, with zeros from `stop` on."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address, whole, inside = _locate(context, builder, matrix, values)
        vector, name = _ROWS.vector, f"llvm.masked.load.v{WIDTH}f64.p0"
        result = cgutils.alloca_once(builder, vector)
        with builder.if_else(whole, likely=True) as (plain, masked):
            with plain:
                builder.store(builder.load(address, align=8), result)
            with masked:
                loaded = _call(builder, name, vector, address, _INDEX(8), inside, vector(None))
                builder.store(loaded, result)
        return builder.load(result)

    return (_ROWS(matrix, int64, int64, int64), generate) if matrix.layout == "C" else None


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, first: Any, stop: Any, lanes: Any) -> Any:
    """Set `matrix[row, first:first + WIDTH]`, leaving all from `stop` on."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address, whole, inside = _locate(context, builder, matrix, values)
        name = f"llvm.masked.store.v{WIDTH}f64.p0"
        with builder.if_else(whole, likely=True) as (plain, masked):
            with plain:
                builder.store(values[-1], address, align=8)
            with masked:
                _call(builder, name, ir.VoidType(), values[-1], address, _INDEX(8), inside)

    signature = types.void(matrix, int64, int64, int64, _ROWS)
    return (signature, generate) if matrix.layout == "C" else None
