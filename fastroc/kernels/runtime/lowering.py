"""LLVM for `primitives`. The vectors are generic: LLVM maps them to AVX2, AVX-512 or NEON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from fastroc.kernels.runtime import primitives

Intrinsic: TypeAlias = tuple[Signature, Callable[..., ir.Value]]  # its types, and what writes it

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)


@intrinsic
def _ordered_bits(typing: Context, score: types.Number) -> Intrinsic:
    width = score.bitwidth

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        integer = ir.IntType(width)
        if isinstance(score, types.Integer):
            return args[0] if score.signed else builder.xor(args[0], integer(1 << (width - 1)))
        bits = builder.bitcast(args[0], integer)
        magnitude = builder.and_(bits, integer((1 << (width - 1)) - 1))
        sign = builder.ashr(bits, integer(width - 1))
        return builder.sub(builder.xor(magnitude, sign), sign)

    return types.Integer.from_bitwidth(width)(score), generate


@overload(primitives.ordered_bits, strict=False)
def _(score: types.Number) -> Callable[..., object]:
    return lambda score: _ordered_bits(score)


@overload(primitives.sort_key, strict=False)
def _(score: types.Number) -> Callable[..., object]:
    if isinstance(score, types.Float):
        return lambda score: _ordered_bits(np.float64(score))
    return lambda score: np.int64(_ordered_bits(score))


def _lower_count(primitive: Callable[..., int], comparison: str) -> None:
    @type_callable(primitive)
    def _(context: Context) -> Callable[..., types.Type | None]:
        def typer(
            keys: types.Array, start: types.Integer, key: types.Integer, width: types.Integer
        ) -> types.Type | None:
            return types.int64 if isinstance(width, types.IntegerLiteral) else None

        return typer

    @lower_builtin(primitive, types.Array, types.Integer, types.Integer, types.IntegerLiteral)
    def _(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        array_type, start_type, key_type, literal = signature.args
        width = literal.literal_value
        array = context.make_array(array_type)(context, builder, args[0])
        start = context.cast(builder, args[1], start_type, types.int64)
        if context.enable_boundscheck:
            for index in (start, builder.add(start, _I64(width - 1))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        key = context.cast(builder, args[2], key_type, array_type.dtype)
        vector = ir.VectorType(key.type, width)
        address = builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())
        window = builder.load(address, align=1)
        first = builder.insert_element(vector(ir.Undefined), key, _I32(0))
        copies = builder.shuffle_vector(first, first, ir.VectorType(_I32, width)(None))
        hits = builder.bitcast(builder.icmp_signed(comparison, window, copies), ir.IntType(width))
        return builder.ctpop(builder.zext(hits, _I64))


_lower_count(primitives.count_below, "<")
_lower_count(primitives.count_above, ">")


@intrinsic
def _leading_zeros(typing: Context, value: types.Number) -> Intrinsic:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return builder.ctlz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@overload(primitives.bit_length, strict=False)
def _(value: types.Number) -> Callable[..., object]:
    return lambda value: 64 - _leading_zeros(np.uint64(value))


@intrinsic
def _ones(typing: Context, value: types.Number) -> Intrinsic:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@overload(primitives.bit_count, strict=False)
def _(value: types.Number) -> Callable[..., object]:
    return lambda value: _ones(value)


@type_callable(primitives.prefetch)
def _(context: Context) -> Callable[..., types.Type | None]:
    return lambda array, index: types.none


@lower_builtin(primitives.prefetch, types.Array, types.Integer)
def _(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
) -> ir.Value:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.bitcast(builder.gep(array.data, [args[1]]), cgutils.voidptr_t)
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(hint, [address, _I32(0), _I32(3), _I32(1)])
    return context.get_dummy_value()


@overload(primitives.float_of_bits, strict=False)
def _(bits: types.Number) -> Callable[..., object]:
    return lambda bits: np.int64(bits).view(np.float64)


@overload(primitives.float_of_key, strict=False)
def _(key: types.Number) -> Callable[..., object]:
    return lambda key: np.int64(abs(key) | (key & primitives.SIGN_BIT)).view(np.float64)
