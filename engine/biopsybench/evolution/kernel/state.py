"""One island's settings and memory, as a single record that every kernel function takes.

The record holds the addresses of arrays that `Island` owns. Passing one pointer, where there would be twenty
reference-counted arrays, is what keeps both the compile and each call short.
"""

from typing import Any

import numpy as np
from numba import types

from biopsybench.compiled import kernel
from biopsybench.evolution.kernel.lanes import intrinsic

inner = kernel(cache=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
inlined = kernel(cache=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, forceinline=True)

SQUARED_ERROR, LIKELIHOOD, PARTIAL_AUC, HAZARD = range(4)
FRONT_SIZES = 64
"""The best program of each size is kept, and all sizes from this one up share a place."""
BINS = 512

_SETTINGS = "population tournament max_length max_depth initial_depth loss max_terms no_clones".split()  # noqa: SIM905
_SHAPES = "inputs rows column_bytes span capacity cache_mask places".split()  # noqa: SIM905
_ADDRESSES = """
    columns events exposure prices moves stop
    parents children parent_costs child_costs front front_costs cache history
    draft fragment holes stack instructions constants slots work algebra bins
    kept kept_columns tallies hashes powers abridged births carried
    chosen signatures products leader_slopes
""".split()  # noqa: SIM905
_COUNTERS = "generation until best longest roomy recalls".split()  # noqa: SIM905
_NUMBERS = """
    crossover mutation ridge total_events total_exposure null_intercept null_loss leeway leader_cost loss_at_zero
""".split()  # noqa: SIM905

STATE = np.dtype(
    [(name, np.int64) for name in (*_SETTINGS, *_SHAPES, *_ADDRESSES, *_COUNTERS)]
    + [(name, np.float64) for name in _NUMBERS]
    + [("random", np.uint64)],
    align=True,
)


def _pointer_to(kind: Any) -> Any:
    def typed(typing: Any, address: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

        return types.CPointer(kind)(types.int64), lower

    return intrinsic(typed)


integers, singles, doubles = _pointer_to(types.int64), _pointer_to(types.float32), _pointer_to(types.float64)


@intrinsic
def address_of(typing: Any, pointer: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(values[0], context.get_value_type(types.int64))

    return types.int64(pointer), lower


GOLDEN, _MIX_1, _MIX_2 = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
_27, _30, _32 = np.array([27, 30, 32], np.uint64)


@inner
def mixed(bits: Any) -> Any:
    """Scramble 64 bits, as SplitMix64 does (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> _30)) * _MIX_1
    return (bits ^ (bits >> _27)) * _MIX_2


@inner
def _draw(s: Any) -> Any:
    s.random += GOLDEN
    return np.int64(mixed(s.random) >> _32)


@intrinsic
def plain(typing: Any, number: Any) -> Any:
    """Hide that a whole number is a constant, or numba would compile the function that takes it once more."""
    return types.int64(types.int64), lambda context, builder, signature, values: values[0]


@inner
def below(s: Any, limit: int) -> int:
    return _draw(s) * limit >> 32


@inner
def uniform(s: Any) -> float:
    return _draw(s) * 2.0**-32
