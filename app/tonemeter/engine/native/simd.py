"""Eight or sixteen float32 values as one, with `+ - * /`, which numba does not offer.

Each operator rounds alone, so that sums are the same on every processor. `multiply_add` need not.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from tonemeter.engine.native.intrinsics import (
    ARRAY,
    INDEX,
    LIKE,
    call,
    fetch,
    intrinsic,
    put,
    spread,
)
from tonemeter.engine.native.jit import INLINE, inline

LANES, WIDE_LANES = 8, 16

_WHOLE = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_LEAST_POWER = -60.0  # well clear of subnormal numbers, which are slow
_LOG2_E = np.log2(np.e)
_ROUNDER = 1.5 * 2**_MANTISSA_BITS  # a sum this large has no room for a fraction
_SERIES = tuple(np.cumprod([1, *np.log(2) / np.arange(1, 7)]).tolist())  # Taylor's, of 2 ** x


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


class _Lanes(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"lanes{count}")
        self.vector = ir.VectorType(ir.FloatType(), count)


_narrow, _wide = _Lanes(LANES), _Lanes(WIDE_LANES)
_square = types.UniTuple(_wide, WIDE_LANES)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@intrinsic(_narrow, ARRAY, INDEX)
def load(builder: Any, array: Any, at: Any) -> Any:
    """`array[at : at + LANES]`"""
    return fetch(builder, array, at, _narrow.vector)


@intrinsic(_wide, ARRAY, INDEX)
def load_wide(builder: Any, array: Any, at: Any) -> Any:
    """`array[at : at + WIDE_LANES]`"""
    return fetch(builder, array, at, _wide.vector)


@intrinsic(types.void, ARRAY, INDEX, LIKE)
def store(builder: Any, array: Any, at: Any, lanes: Any) -> None:
    """`array[at : at + len(lanes)] = lanes`"""
    put(builder, array, at, lanes)


@intrinsic(types.float32, LIKE, types.int32)
def lane(builder: Any, lanes: Any, number: Any) -> Any:
    """`lanes[number]`"""
    return builder.extract_element(lanes, number)


@intrinsic(LIKE, LIKE, types.float32)
def filled(builder: Any, like: Any, number: Any) -> Any:
    """As many lanes, each holding the number."""
    return spread(builder, number, like.type.count)


def _multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{left.type.count}f32", left.type, left, right, total)


multiply_add = intrinsic(LIKE, LIKE, LIKE, LIKE)(_multiply_add)


@intrinsic(_square, ARRAY, INDEX, INDEX)
def load_square(builder: Any, array: Any, at: Any, stride: Any) -> Any:
    """A matrix of `WIDE_LANES` rows, `stride` apart. With AVX-512 it then stays in registers."""
    starts = (builder.add(at, builder.mul(stride, at.type(row))) for row in range(WIDE_LANES))
    return cgutils.pack_array(
        builder, [fetch(builder, array, start, _wide.vector) for start in starts]
    )


@intrinsic(_wide, ARRAY, INDEX, _square, _wide)
def product(builder: Any, array: Any, at: Any, square: Any, bias: Any) -> Any:
    """`array[at : at + WIDE_LANES] @ square + bias`, in two sums that run side by side."""
    sums = [bias, _wide.vector(0.0)]
    for row, weights in enumerate(cgutils.unpack_tuple(builder, square)):
        value = fetch(builder, array, builder.add(at, at.type(row)), ir.FloatType())
        sums[row % 2] = _multiply_add(
            builder, spread(builder, value, WIDE_LANES), weights, sums[row % 2]
        )
    return builder.fadd(*sums)


@intrinsic(LIKE, LIKE)
def magnitude(builder: Any, lanes: Any) -> Any:
    return call(builder, f"llvm.fabs.v{lanes.type.count}f32", lanes.type, lanes)


def _define(function: Any, write: Any) -> None:
    """An operation on some lanes, and either others or one number for them all."""
    native = intrinsic(LIKE, LIKE, LIKE)(lambda builder, left, right: write(builder, left, right))

    @overload(function, INLINE, strict=False)
    def choose(left: Any, right: Any) -> Any:
        if not isinstance(left, _Lanes):
            return None
        if right == left:
            return lambda left, right: native(left, right)
        return lambda left, right: native(left, filled(left, right))


def at_least(lanes: Any, floors: Any) -> Any:
    return np.maximum(lanes, floors)


_define(at_least, lambda builder, *two: builder.select(builder.fcmp_ordered(">", *two), *two))
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic(_narrow, _narrow)
def _power_of_two(builder: Any, whole: Any) -> Any:
    exponent = builder.add(builder.fptosi(whole, _WHOLE), _WHOLE(_EXPONENT_BIAS))
    return builder.bitcast(builder.shl(exponent, _WHOLE(_MANTISSA_BITS)), _narrow.vector)


@inline
def exp(lanes: Any) -> Any:
    """For lanes that are not above zero, to within float32's precision."""
    power = at_least(lanes * _LOG2_E, _LEAST_POWER)
    whole = power + _ROUNDER - _ROUNDER
    x, k = power - whole, _SERIES
    square = x * x
    high = x * k[5] + k[4] + square * k[6]
    series = x * k[1] + k[0] + square * (x * k[3] + k[2]) + square * square * high
    return series * _power_of_two(whole)


@inline
def softmax(logits: Any) -> Any:
    """Of the first three lanes."""
    odds = exp(logits - max(lane(logits, 0), lane(logits, 1), lane(logits, 2)))
    return odds / (lane(odds, 0) + lane(odds, 1) + lane(odds, 2))
