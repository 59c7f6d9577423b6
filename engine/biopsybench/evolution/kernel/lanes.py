"""A numba type for 32 float32 values at once, which LLVM maps onto the processor's vector registers.

Spelling the vectors out, instead of hoping that loops are vectorised, leaves no remainder loops or overlap checks
to compile or to run.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable

# Its annotations describe the definition, whose first parameter a caller never passes.
intrinsic: Any = extending.intrinsic

WIDTH = 32
BYTES = 4 * WIDTH

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)
_MANTISSA_BITS = ir.Constant(_INTEGERS, 23)
_BITS_OF_ROOT_HALF = ir.Constant(_INTEGERS, 0x3F3504F3)


class Lanes(types.Type):
    pass


class Mask(types.Type):
    pass


LANES, MASK = Lanes("lanes"), Mask("mask")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
register_model(Mask)(lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.IntType(1), WIDTH)))


def spread(builder: Any, number: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, width)(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt `emit(builder, *operands)` to numba, spreading each plain number over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            value
            if kind in (LANES, MASK)
            else spread(builder, context.cast(builder, value, kind, types.float32), WIDTH)
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *operands)

    return lower


def _define(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: lambda a, b: result if LANES in (a, b) else None)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(_lowering(emit))


for _function in (operator.add, operator.iadd):
    _define(_function, LANES, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, LANES, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, LANES, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, LANES, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.lt, MASK, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.gt, MASK, lambda builder, a, b: builder.fcmp_ordered(">", a, b))


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, operands, fastmath=["reassoc"])


@intrinsic
def load(typing: Any, address: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], _FLOATS.as_pointer()), align=4)

    return LANES(types.int64), lower


@intrinsic
def store(typing: Any, address: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], builder.inttoptr(values[0], _FLOATS.as_pointer()), align=4)

    return types.void(types.int64, LANES), lower


@intrinsic
def repeated(typing: Any, number: Any) -> Any:
    return LANES(number), _lowering(lambda builder, lanes: lanes)


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    return LANES(mask, yes, no), _lowering(lambda builder, *operands: builder.select(*operands))


@intrinsic
def magnitude(typing: Any, lanes: Any) -> Any:
    return LANES(LANES), _lowering(lambda builder, lanes: _call(builder, "fabs", _FLOATS, lanes))


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        added = _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(-0.0), lanes)
        return builder.fpext(added, ir.DoubleType())

    return types.float64(LANES), _lowering(emit)


@intrinsic
def doubled(typing: Any, lanes: Any, times: Any) -> Any:
    """Multiply by 2 to a whole power, which `times` holds in the low bits of its mantissa."""

    def emit(builder: Any, lanes: Any, times: Any) -> Any:
        shifted = builder.shl(builder.bitcast(times, _INTEGERS), _MANTISSA_BITS)
        return builder.bitcast(builder.add(builder.bitcast(lanes, _INTEGERS), shifted), _FLOATS)

    return LANES(LANES, LANES), _lowering(emit)


def _exponent_bits(builder: Any, lanes: Any) -> Any:
    return builder.ashr(builder.sub(builder.bitcast(lanes, _INTEGERS), _BITS_OF_ROOT_HALF), _MANTISSA_BITS)


@intrinsic
def exponent(typing: Any, lanes: Any) -> Any:
    """Return the power of 2 nearest to each positive value."""
    return LANES(LANES), _lowering(lambda builder, lanes: builder.sitofp(_exponent_bits(builder, lanes), _FLOATS))


@intrinsic
def mantissa(typing: Any, lanes: Any) -> Any:
    """Return what is left of each positive value without its `exponent`, which is between √½ and √2."""

    def emit(builder: Any, lanes: Any) -> Any:
        shifted = builder.shl(_exponent_bits(builder, lanes), _MANTISSA_BITS)
        return builder.bitcast(builder.sub(builder.bitcast(lanes, _INTEGERS), shifted), _FLOATS)

    return LANES(LANES), _lowering(emit)
