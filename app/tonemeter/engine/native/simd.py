"""Eight float32 values in one register, with `+ - * /`, which numba does not offer.

Each operation rounds alone, so that sums are the same on every processor.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from tonemeter.engine.native.intrinsics import ARRAY, INDEX, fetch, intrinsic, put, spread
from tonemeter.engine.native.jit import INLINE, inline

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WHOLE = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_LEAST_POWER = -60.0  # well clear of subnormal numbers, which are slow
_LOG2_E = np.log2(np.e)
_ROUNDER = 1.5 * 2**_MANTISSA_BITS  # a sum this large has no room for a fraction
_SERIES = tuple(np.cumprod([1, *np.log(2) / np.arange(1, 7)]).tolist())  # Taylor's, of 2 ** x


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


@intrinsic(_lanes, ARRAY, INDEX)
def load(builder: Any, array: Any, at: Any) -> Any:
    """`array[at : at + LANES]`"""
    return fetch(builder, array, at, _VECTOR)


@intrinsic(types.void, ARRAY, INDEX, _lanes)
def store(builder: Any, array: Any, at: Any, lanes: Any) -> None:
    """`array[at : at + LANES] = lanes`"""
    put(builder, array, at, lanes)


@intrinsic(types.float32, _lanes, types.int32)
def lane(builder: Any, lanes: Any, number: Any) -> Any:
    """`lanes[number]`"""
    return builder.extract_element(lanes, number)


@intrinsic(_lanes, types.float32)
def _spread(builder: Any, number: Any) -> Any:
    return spread(builder, number, LANES)


def _define(function: Any, write: Any) -> None:
    """An operation on some lanes, and either others or one number for them all."""
    native = intrinsic(_lanes, _lanes, _lanes)(lambda builder, a, b: write(builder, a, b))

    @overload(function, INLINE, strict=False)
    def choose(left: Any, right: Any) -> Any:
        if left != _lanes:
            return None
        if right == _lanes:
            return lambda left, right: native(left, right)
        return lambda left, right: native(left, _spread(right))


def at_least(lanes: Any, floors: Any) -> Any:
    return np.maximum(lanes, floors)


_define(at_least, lambda builder, *two: builder.select(builder.fcmp_ordered(">", *two), *two))
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic(_lanes, _lanes)
def _power_of_two(builder: Any, whole: Any) -> Any:
    exponent = builder.add(builder.fptosi(whole, _WHOLE), _WHOLE(_EXPONENT_BIAS))
    return builder.bitcast(builder.shl(exponent, _WHOLE(_MANTISSA_BITS)), _VECTOR)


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
