"""Eight float32 values in one register, and prefetching, neither of which numba offers."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tonemeter.engine.jit import Array

LANES = 8
CACHE_LINE = 16  # in float32 values

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(size: int) -> Array:
    """Zeros that start on a cache line, so that a narrow row never straddles two."""
    room = np.zeros(size + CACHE_LINE, np.float32)
    return room[-room.ctypes.data // room.itemsize % CACHE_LINE :][:size]


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, of: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), of.as_pointer())


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """`array[at : at + LANES]`"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, _VECTOR)
        return builder.load(address, align=4, typ=_VECTOR)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """`array[at : at + LANES] = lanes`"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _VECTOR)
        builder.store(arguments[2], address, align=4)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def add_scaled(_: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """`total + lanes * factor`, rounded twice so that it is the same on every processor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        spread = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            spread = builder.insert_element(spread, arguments[2], _INT(lane))
        return builder.fadd(arguments[0], builder.fmul(arguments[1], spread))

    return _lanes(_lanes, _lanes, types.float32), emit


@intrinsic
def at_least(_: Any, lanes: Any, floors: Any) -> Any:
    """`maximum(lanes, floors)`"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch `array[at]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.void(array, types.intp), emit
