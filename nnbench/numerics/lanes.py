"""Makes a line of sixteen floats, or several lines, one value in Numba code, which LLVM maps to vector registers.

Spelling the vectors out, and not hoping that LLVM finds them, lets the kernel keep sums in registers and
needs no fast-math flag: NaN and infinity behave as in NumPy, and sums are taken in one fixed order.
`+ - * /` work on lanes and mix with plain floats. No index is checked, and none may be negative.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from nnbench.arrays import Floats

WIDTH = 16

intrinsic: Any = extending.intrinsic  # callers leave out the first argument, which its own type does not know


def aligned_lines(count: int) -> Floats:
    """Return zeros (count, WIDTH) that start on a cache line, as a vector that straddles two is much slower to load."""
    buffer = np.zeros(count * WIDTH + 8)
    skip = -buffer.ctypes.data % 64 // 8
    return buffer[skip : skip + count * WIDTH].reshape(count, WIDTH)


class _Lanes(types.Type):
    """Numba's type for a vector of `width` floats."""

    def __init__(self, width: int) -> None:
        super().__init__(f"lanes{width}")
        self.width = width


def _vector(width: int) -> Any:
    """Return LLVM's type for a vector of `width` doubles."""
    return ir.VectorType(ir.DoubleType(), width)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        """Tell Numba to hold lanes as an LLVM vector of doubles."""
        super().__init__(manager, lanes, _vector(lanes.width))


def _widen(builder: Any, value: Any, width: int) -> Any:
    """Return a vector as it is, and emit the code that copies a float into every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.Constant(_vector(width), None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), width), None))


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Return Numba's signature and code generator for an operation whose operands are lanes or floats."""
    result = next((kind for kind in operands if isinstance(kind, _Lanes)), _Lanes(WIDTH))

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_widen(builder, value, result.width) for value in values))

    return result(*(result if isinstance(kind, _Lanes) else types.float64 for kind in operands)), codegen


def _call(builder: Any, name: str, *values: Any) -> Any:
    """Emit a call of the LLVM intrinsic `name` on vectors of floats."""
    vector = values[0].type
    kind = ir.FunctionType(vector, [vector] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{vector.count}f64"), values)


def _address(context: Any, builder: Any, signature: Any, values: Any, step: int) -> Any:
    """Emit the address of `array.flat[index * step]`, where `values` begins with the array and the index."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [builder.mul(values[1], values[1].type(step))])


def _loader(lines: int) -> Any:
    """Return an intrinsic `load(array, line)` that reads so many consecutive lines as one value."""

    @intrinsic
    def load(typing: Any, array: Any, line: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, signature, values, WIDTH)
            return builder.load(builder.bitcast(address, _vector(lines * WIDTH).as_pointer()), align=8)

        return _Lanes(lines * WIDTH)(array, types.intp), codegen

    return load


# These read one, two or four lines from a contiguous array (lines, WIDTH).
load, load_two, load_four = _loader(1), _loader(2), _loader(4)


@intrinsic
def store(typing: Any, array: Any, line: Any, value: Any) -> Any:
    """Write `value` into a contiguous array (lines, WIDTH), starting at `line`."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, WIDTH)
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=8)

    return types.void(array, types.intp, value), codegen


@intrinsic
def item(typing: Any, array: Any, index: Any) -> Any:
    """Return `array.flat[index]` of a contiguous array, without the work that negative indices cost."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, 1)
        return context.unpack_value(builder, array.dtype, address)

    return array.dtype(array, types.intp), codegen


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """Return a line with the float `value` in every lane."""
    return _lanewise(lambda builder, x: x, value)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a·b + c in each lane."""
    return _lanewise(lambda builder, *values: _call(builder, "fmuladd", *values), a, b, c)


@intrinsic
def absolute(typing: Any, value: Any) -> Any:
    """Return the absolute value of each lane."""
    return _lanewise(lambda builder, x: _call(builder, "fabs", x), value)


@intrinsic
def square_root(typing: Any, value: Any) -> Any:
    """Return the square root of each lane."""
    return _lanewise(lambda builder, x: _call(builder, "sqrt", x), value)


@intrinsic
def sum_lanes(typing: Any, value: Any) -> Any:
    """Return the sum of the lanes. One half is added to the other until one float is left."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (x,) = values
        while half := x.type.count // 2:
            places = (ir.Constant(ir.VectorType(ir.IntType(32), half), [*range(at, at + half)]) for at in (0, half))
            x = builder.fadd(*(builder.shuffle_vector(x, x, each) for each in places))
        return builder.extract_element(x, ir.IntType(32)(0))

    return types.float64(value), codegen


@intrinsic
def if_greater(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where a > b, and `otherwise` in the rest. A comparison with NaN takes `otherwise`."""

    def emit(builder: Any, x: Any, y: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", x, y), yes, no)

    return _lanewise(emit, a, b, then, otherwise)


@intrinsic
def low_bits_as_exponent(typing: Any, value: Any) -> Any:
    """Return, in each lane, the float whose exponent field holds the lowest bits of `value`."""

    def emit(builder: Any, x: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), x.type.count)
        shifted = builder.shl(builder.bitcast(x, integers), ir.Constant(integers, [52] * x.type.count))
        return builder.bitcast(shifted, x.type)

    return _lanewise(emit, value)


@intrinsic
def exponent_field(typing: Any, value: Any) -> Any:
    """Return 1023 + k for each positive float, where 2^k is the largest power of two that is not above it."""

    def emit(builder: Any, x: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), x.type.count)
        shifted = builder.lshr(builder.bitcast(x, integers), ir.Constant(integers, [52] * x.type.count))
        return builder.sitofp(builder.trunc(shifted, ir.VectorType(ir.IntType(32), x.type.count)), x.type)

    return _lanewise(emit, value)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make the Python operator `symbol` work on lanes, as the LLVM `instruction`.

    It is typed and lowered directly, as `overload` would compile a function for each operator and pair of operands.
    """

    def typer(a: Any, b: Any) -> Any:
        return _lanewise(emit, a, b)[0] if _Lanes in (type(a), type(b)) else None

    def emit(builder: Any, x: Any, y: Any) -> Any:
        return getattr(builder, instruction)(x, y)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(symbol)(lambda context: typer)
    for operands in ((_Lanes, _Lanes), (_Lanes, types.float64), (types.float64, _Lanes)):
        lower_builtin(symbol, *operands)(lower)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
