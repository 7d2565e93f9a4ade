"""A vector of eight 64-bit integers, as a value in numba kernels.

numba cannot keep a tile of sums in registers when they are array elements. These few operations can, and
LLVM maps them to whatever vector instructions the machine has. Indices count elements of a contiguous
array from its start, whatever its shape.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8

_I32, _I64, _F64 = ir.IntType(32), ir.IntType(64), ir.DoubleType()
_WIDE, _NARROW, _REAL = (ir.VectorType(element, LANES) for element in (_I64, _I32, _F64))


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WIDE)


register_model(_LanesType)(_LanesModel)
_lanes = _LanesType()


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # type: ignore[no-any-return]


def _constant(vector: Any, value: float) -> Any:
    return ir.Constant(vector, [value] * LANES)


def _splat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    return builder.shuffle_vector(
        builder.insert_element(empty, scalar, _I32(0)), empty, _constant(_NARROW, 0)
    )


def _low(builder: Any, vector: Any) -> Any:
    """Sign-extend the low halves, which lets LLVM choose a 32 by 32 bit multiplication."""
    return builder.ashr(builder.shl(vector, _constant(_WIDE, 32)), _constant(_WIDE, 32))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, count: int) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, _I64(count - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    return builder.gep(view.data, [index])


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """Return the eight elements of an int64 array from `index` on."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments[0], arguments[1], LANES)
        return builder.load(builder.bitcast(address, _WIDE.as_pointer()), align=8)

    return _lanes(array, types.int64), build


@_operation
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Overwrite the eight elements of an int64 array from `index` on."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], LANES)
        builder.store(arguments[2], builder.bitcast(address, _WIDE.as_pointer()), align=8)

    return types.void(array, types.int64, _lanes), build


@_operation
def element(_: Any, array: Any, index: Any) -> Any:
    """Return one element, without the test for a negative index."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments[0], arguments[1], 1))

    return array.dtype(array, types.int64), build


@_operation
def load_word(_: Any, array: Any, index: Any) -> Any:
    """Return eight bytes as one number."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments[0], arguments[1], 8)
        return builder.load(builder.bitcast(address, _I64.as_pointer()), align=1)

    return types.uint64(array, types.int64), build


@_operation
def store_word(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Overwrite eight bytes with one number."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], 8)
        builder.store(arguments[2], builder.bitcast(address, _I64.as_pointer()), align=1)

    return types.void(array, types.int64, types.uint64), build


@_operation
def zeros(_: Any) -> Any:
    """Return eight zeros."""
    return _lanes(), lambda *_: _constant(_WIDE, 0)


@_operation
def is_zero(_: Any, vector: Any) -> Any:
    """Return whether every lane is zero."""

    def build(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        flags = builder.bitcast(
            builder.icmp_signed("!=", arguments[0], _constant(_WIDE, 0)), ir.IntType(LANES)
        )
        return builder.icmp_unsigned("==", flags, flags.type(0))

    return types.boolean(_lanes), build


@_operation
def both(_: Any, first: Any, second: Any) -> Any:
    """Return the bits that are set in both."""
    return _lanes(_lanes, _lanes), lambda _context, builder, _, arguments: builder.and_(*arguments)


@_operation
def multiply_add(_: Any, total: Any, vector: Any, scalar: Any) -> Any:
    """Return `total + vector * scalar`, where the lanes of `vector` and the scalar fit 32 signed bits."""

    def build(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pairs = ir.Constant(ir.VectorType(_I32, 2 * LANES), None)
        spread = builder.shuffle_vector(builder.insert_element(pairs, arguments[2], _I32(0)), pairs, pairs)
        factor = _low(builder, builder.bitcast(spread, _WIDE))  # a 32-bit broadcast needs no arithmetic unit
        return builder.add(arguments[0], builder.mul(_low(builder, arguments[1]), factor))

    return _lanes(_lanes, _lanes, types.int32), build


@_operation
def fold(_: Any, vector: Any, radix: Any) -> Any:
    """Return congruent lanes of size at most 2^30 p + 2^32; `radix` is 2^32 mod p, nearest to zero."""

    def build(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        high = builder.ashr(arguments[0], _constant(_WIDE, 32))
        low = builder.and_(arguments[0], _constant(_WIDE, 2**32 - 1))
        return builder.add(low, builder.mul(high, _low(builder, _splat(builder, arguments[1]))))

    return _lanes(_lanes, types.int64), build


@_operation
def centre(_: Any, folded: Any, prime: Any) -> Any:
    """Return the residues of folded lanes, of size at most (1/2 + 2^-18) p; a multiple of p gives 0."""

    def build(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        vector, modulus = arguments
        low = builder.trunc(vector, _NARROW)
        high = builder.trunc(builder.lshr(vector, _constant(_WIDE, 32)), _NARROW)
        real = builder.fadd(
            builder.fmul(builder.sitofp(high, _REAL), _constant(_REAL, 2.0**32)), builder.uitofp(low, _REAL)
        )
        reciprocal = builder.fdiv(_F64(1.0), builder.sitofp(modulus, _F64))
        # Adding 1.5 * 2^52 rounds the quotient to an integer and leaves it in the low bits.
        shifted = builder.fadd(builder.fmul(real, _splat(builder, reciprocal)), _constant(_REAL, 1.5 * 2**52))
        quotient = builder.trunc(builder.bitcast(shifted, _WIDE), _NARROW)
        multiple = builder.mul(quotient, _splat(builder, builder.trunc(modulus, _I32)))
        return builder.sext(builder.sub(low, multiple), _WIDE)

    return _lanes(_lanes, types.int64), build
