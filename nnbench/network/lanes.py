"""Sixteen floats as one value inside Numba code, which LLVM maps to the processor's vector registers.

Spelling the vectors out, and not hoping that LLVM finds them, lets the kernel keep sums in registers and
needs no fast-math flag: NaN and infinity behave as in NumPy, and sums are taken in one fixed order.
`+ - * /` work on lanes and mix with plain floats.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _widen(builder: Any, value: Any) -> Any:
    if value.type == _FLOATS:
        return value
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Numba's signature and code for an operation whose operands are lanes or floats."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_widen(builder, value) for value in values))

    return _lanes(*(kind if kind == _lanes else types.float64 for kind in operands)), codegen


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), values
    )


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, _FLOATS.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of a contiguous array (rows, WIDTH)."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, types.intp), codegen


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, _lanes), codegen


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    return _lanewise(lambda builder, x: x, value)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return _lanewise(lambda builder, *values: _call(builder, "fmuladd", *values), a, b, c)


@intrinsic
def absolute(typing: Any, value: Any) -> Any:
    return _lanewise(lambda builder, x: _call(builder, "fabs", x), value)


@intrinsic
def if_greater(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """A comparison with NaN takes `otherwise`."""
    return _lanewise(
        lambda builder, x, y, yes, no: builder.select(builder.fcmp_ordered(">", x, y), yes, no),
        *(a, b, then, otherwise),
    )


@intrinsic
def low_bits_as_exponent(typing: Any, value: Any) -> Any:
    """The float whose exponent field holds the lowest bits of `value`."""

    def emit(builder: Any, x: Any) -> Any:
        shifted = builder.shl(builder.bitcast(x, _INTEGERS), ir.Constant(_INTEGERS, [52] * WIDTH))
        return builder.bitcast(shifted, _FLOATS)

    return _lanewise(emit, value)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _lanewise(lambda builder, x, y: getattr(builder, instruction)(x, y), a, b)

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
