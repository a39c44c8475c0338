"""What processors can do and numba does not offer. LLVM picks each machine's instructions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from tonemeter.arrays import Array
from tonemeter.engine.native.jit import INLINE

CACHE_LINE = 16  # in 32-bit values
RUN = 16  # the bytes that `copy_letters` takes at once
OVERREACH = RUN + 2  # how far it reads

# An `ARRAY` comes as a pointer. `LIKE` is any type; as a result, it is the first argument's.
ARRAY, INDEX, LIKE = "array", types.intp, "like"

_BIT, _BYTE, _INT, _LONG, _WIDE = map(ir.IntType, (1, 8, 32, 64, 128))
_BYTES = ir.VectorType(_BYTE, RUN)
_EIGHT_INTS = ir.VectorType(_INT, 8)


def aligned_zeros(size: int, dtype: type) -> Array:
    """32-bit zeros that start on a cache line, so that a narrow row never straddles two."""
    room: Array = np.zeros(size + CACHE_LINE, dtype)
    return room[-room.ctypes.data // room.itemsize % CACHE_LINE :][:size]


def intrinsic(result: Any, *parameters: Any, python: Any = None) -> Callable[[Any], Any]:
    """Lets kernels call what a function writes with LLVM's builder.

    Given `python`, it is that function which kernels call, and Python can then call it too.
    """

    def define(write: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if p == ARRAY else value
                for p, kind, value in zip(parameters, signature.args, arguments, strict=True)
            ]
            return write(builder, *values) or context.get_dummy_value()

        @extending.intrinsic
        @functools.wraps(write)
        def native(context: Any, *given: Any) -> Any:
            wanted = [
                g if p in (ARRAY, LIKE) else p for g, p in zip(given, parameters, strict=True)
            ]
            signature = (given[0] if result == LIKE else result)(*wanted)
            return (signature, lower) if all(map(context.can_convert, given, wanted)) else None

        if python:
            extending.overload(python, INLINE, strict=False)(
                lambda *_: lambda *given: native(*given)
            )
        return python or native

    return define


def fetch(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.load(_address(builder, array, at, kind), align=1, typ=kind)


def put(builder: Any, array: Any, at: Any, value: Any) -> None:
    builder.store(value, _address(builder, array, at, value.type), align=1)


def spread(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, count)(0))


def _address(builder: Any, array: Any, at: Any, kind: Any = _BYTE) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _first_set(builder: Any, flags: Any, at_most: int) -> Any:
    bits = builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _LONG)
    return builder.cttz(builder.or_(bits, _LONG(1 << at_most)), _BIT(1))


@intrinsic(types.void, ARRAY, INDEX)
def prefetch(builder: Any, array: Any, at: Any) -> None:
    """Start to fetch `array[at]` into the cache."""
    place, for_reading, keep_close, as_data = _address(builder, array, at), *map(_INT, (0, 3, 1))
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, for_reading, keep_close, as_data)


@intrinsic(types.void, ARRAY, INDEX)
def clear(builder: Any, array: Any, size: Any) -> None:
    """Set the bytes of `array[:size]` to zero."""
    start, end = (builder.ptrtoint(builder.gep(array, [at]), _LONG) for at in (_LONG(0), size))
    cgutils.memset(builder, array, builder.sub(end, start), 0)


@intrinsic(types.void, ARRAY, INDEX, ARRAY, INDEX, INDEX)
def copy_bytes(builder: Any, source: Any, at: Any, target: Any, to: Any, size: Any) -> None:
    """`target[to : to + size] = source[at : at + size]`"""
    origin, place = _address(builder, source, at), _address(builder, target, to)
    cgutils.raw_memcpy(builder, place, origin, size, 1)


@intrinsic(INDEX, ARRAY, INDEX, types.int32)
def place_among_seven(builder: Any, array: Any, at: Any, value: Any) -> Any:
    """Where an int32 first occurs in `array[at : at + 7]`, or 7."""
    values = fetch(builder, array, at, _EIGHT_INTS)
    return _first_set(builder, builder.icmp_signed("==", values, spread(builder, value, 8)), 7)


@intrinsic(INDEX, ARRAY, INDEX, ARRAY, INDEX)
def copy_letters(builder: Any, data: Any, at: Any, letters: Any, to: Any) -> Any:
    """Copy `RUN` bytes in lower case, and count the ASCII letters that they start with.

    The count stops short of three like letters in a row.
    """
    run, *later = (
        builder.or_(fetch(builder, data, builder.add(at, _LONG(shift)), _BYTES), _BYTES(0x20))
        for shift in range(3)
    )
    put(builder, letters, to, run)
    is_other = builder.icmp_unsigned(">", builder.sub(run, _BYTES(ord("a"))), _BYTES(25))
    is_stretch = builder.and_(*(builder.icmp_unsigned("==", run, shifted) for shifted in later))
    return _first_set(builder, builder.or_(is_other, is_stretch), RUN)


# Constant tables are made on import, before anything is compiled, so these run in Python too.


@intrinsic(types.boolean, types.boolean, python=lambda condition: condition)
def usually(builder: Any, condition: Any) -> Any:
    """The condition, with a hint to spend the registers on the case that it holds."""
    return call(builder, "llvm.expect.i1", _BIT, condition, _BIT(1))


def _python_eight_bytes(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 8], "little", signed=True)


@intrinsic(types.int64, ARRAY, INDEX, python=_python_eight_bytes)
def eight_bytes(builder: Any, data: Any, at: Any) -> Any:
    """`data[at : at + 8]` as one number."""
    return fetch(builder, data, at, _LONG)


def _python_multiply_mix(left: int, right: int) -> int:
    high, low = divmod(int(left) % 2**64 * (int(right) % 2**64), 2**64)
    return ((high ^ low) + 2**63) % 2**64 - 2**63


@intrinsic(types.int64, types.int64, types.int64, python=_python_multiply_mix)
def multiply_mix(builder: Any, left: Any, right: Any) -> Any:
    """The exclusive or of the two halves of an unsigned 128-bit product."""
    product = builder.mul(builder.zext(left, _WIDE), builder.zext(right, _WIDE))
    return builder.trunc(builder.xor(builder.lshr(product, _WIDE(64)), product), _LONG)
