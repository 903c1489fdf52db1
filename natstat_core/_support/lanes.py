"""A vector register of floats, which a Numba kernel treats as one number.

Numba vectorises only an innermost loop, so a filter with any number of taps would store its sums
after every tap. With lanes the sums stay in registers. They are LLVM's own vectors, which it maps
to whatever the processor has. Arithmetic and comparisons work on lanes, also with a float.

Nothing here checks bounds: a kernel pads its arrays. After an edit to this file, delete the
``__pycache__`` folders, because Numba's cache does not see it. The file uses Numba's internals,
which is why ``pyproject.toml`` bounds its version.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

from natstat_core._support.checks import Singles

_, _, _FEATURES = registry.cpu_target.target_context.codegen().magic_tuple()  # its cache's key too
LANES = 16 if "+avx512f" in _FEATURES else 8
Lanes = Any

Function = TypeVar("Function", bound=Callable[..., Any])

# It drops the function's first argument, which no annotation can say.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function on its first call, and keep the code if any folder will take it."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(function, **options)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """A kernel that is handed all its arrays. It counts no references, and compiles far sooner."""
    return kernel(function, _nrt=False, fastmath={"contract"})


def inlined(function: Function) -> Function:
    """Let kernels call a function at no cost."""
    return register_jitable(forceinline=True, error_model="numpy")(function)


def whole_lanes(count: int) -> int:
    """Round up to a multiple of the lanes."""
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Singles:
    """Return zeros that begin on a cache line, with a spare set of lanes after their end."""
    count = math.prod(shape)
    zeros = np.zeros(count + 2 * LANES, np.float32)
    skip = -(zeros.ctypes.data // 4) % LANES
    return zeros[skip : skip + count].reshape(shape)


class _Lanes(types.Type):
    def __init__(self, name: str, vector: Any) -> None:
        self.vector = vector
        super().__init__(name)


_VALUES, _FLAGS = _Lanes("lanes", _FLOATS), _Lanes("flags", ir.VectorType(ir.IntType(1), LANES))
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Generate a call whose plain floats are first spread over all lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any, kind: Any) -> Any:
            if not isinstance(kind, types.Float):
                return value
            first = ir.Constant(_FLOATS, ir.Undefined)
            single = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(first, single, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, _INDICES(None))

        return emit(builder, *map(spread, arguments, signature.args))

    return generate


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _FLOATS.as_pointer())


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, values: Any) -> Any:
        kind, full = ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.{name}.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), [values])

    return emit


def _folded(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, values: Any) -> Any:
        for half in (8, 4, 2, 1)[LANES < 16 :]:
            partners = _INDICES([lane ^ half for lane in range(LANES)])
            values = combine(builder, values, builder.shuffle_vector(values, values, partners))
        return builder.extract_element(values, ir.IntType(32)(0))

    return _generator(emit)


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read lanes from a contiguous float32 array, starting at a flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4, typ=_FLOATS)

    if array.dtype == types.float32 and array.layout == "C":
        return _VALUES(array, types.intp), generate


@_intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """Read one value from a contiguous array, at a flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return context.unpack_value(builder, array.dtype, builder.gep(data, arguments[1:]))

    if array.layout == "C":
        return array.dtype(array, types.intp), generate


@_intrinsic
def gather(_: Any, array: Any, places: Any) -> Any:
    """Read a contiguous float32 array at the flat index that each lane holds, under 2²⁴."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        indices, values = builder.fptosi(arguments[1], _INDICES), _FLOATS(ir.Undefined)
        for lane in map(ir.IntType(32), range(LANES)):
            address = builder.gep(data, [builder.extract_element(indices, lane)])
            values = builder.insert_element(values, builder.load(address), lane)
        return values

    if array.dtype == types.float32 and array.layout == "C":
        return _VALUES(array, _VALUES), generate


@_intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Undo :func:`load`. Into an int32 array, it drops the fractions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = arguments[2]
        if array.dtype == types.int32:
            lanes = builder.bitcast(builder.fptosi(lanes, _INDICES), _FLOATS)
        builder.store(lanes, _address(context, builder, array, *arguments[:2]), align=4)

    if array.dtype in (types.float32, types.int32) and array.layout == "C":
        return types.none(array, types.intp, _VALUES), generate


@_intrinsic
def filled(_: Any, value: Any) -> Any:
    """Return a float in every lane."""
    return _VALUES(value), _generator(lambda builder, values: values)


@_intrinsic
def where(_: Any, flags: Any, chosen: Any, other: Any) -> Any:
    """As ``np.where``."""
    return _VALUES(flags, chosen, other), _generator(lambda builder, *parts: builder.select(*parts))


@_intrinsic
def root(_: Any, values: Any) -> Any:
    """Return square roots."""
    return _VALUES(values), _generator(_llvm("sqrt"))


@_intrinsic
def floor(_: Any, values: Any) -> Any:
    """Round down."""
    return _VALUES(values), _generator(_llvm("floor"))


@_intrinsic
def size(_: Any, values: Any) -> Any:
    """Return absolute values."""
    return _VALUES(values), _generator(_llvm("fabs"))


@_intrinsic
def total(_: Any, values: Any) -> Any:
    """Return the sum of the lanes."""
    return types.float32(values), _folded(lambda builder, a, b: builder.fadd(a, b))


@_intrinsic
def largest(_: Any, values: Any) -> Any:
    """Return the largest of the lanes, none of which may be NaN."""
    return types.float32(values), _folded(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
    )


def _define(symbol: Any, result: Any, emit: Callable[..., Any]) -> None:
    # Numba's overloads would each be compiled, in every command's first run.
    type_callable(symbol)(lambda _: lambda a, b: result if _VALUES in (a, b) else None)
    for kinds in ((_VALUES, _VALUES), (_VALUES, types.Float), (types.Float, _VALUES)):
        lower_builtin(symbol, *kinds)(_generator(emit))


_FUSE = ("contract",)  # a product and a sum may become one instruction
for _symbol in (operator.add, operator.iadd):
    _define(_symbol, _VALUES, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, _VALUES, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, _VALUES, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(operator.truediv, _VALUES, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.gt, _FLAGS, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.ge, _FLAGS, lambda builder, a, b: builder.fcmp_ordered(">=", a, b))
_define(operator.eq, _FLAGS, lambda builder, a, b: builder.fcmp_ordered("==", a, b))
