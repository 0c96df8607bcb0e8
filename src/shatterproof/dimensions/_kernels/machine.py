"""Machine instructions that Numba does not expose, and the ways in which the searches are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from shatterproof import compiling

type Array = NDArray[Any]
_instruction: Callable[[Callable[..., Any]], Callable[..., int]] = cast(Any, intrinsic)

SPENT, ALLOWED = 0, 1  # the two entries of a search's fuel: the search writes one, its supervisor the other
FAILED, FOUND, STOPPED = 0, 1, 2
_WORD = ir.IntType(64)

# Numba compiles a function again for each constant passed to it, unless the constant goes through this.
as_int: Callable[[Any], int] = cast(Any, np.int64)


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    return compiling.kernel(function, error_model="numpy", no_cfunc_wrapper=True, **options)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls."""
    return _compile(function, _nrt=True, forceinline=False)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it. It allocates nothing, and so counts no references."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and that stays apart from them. It may allocate."""
    return _compile(function, _nrt=True, forceinline=False, no_cpython_wrapper=True)


@_instruction
def popcount(_: Any, word: Any) -> Any:
    """Return the number of ones in a word."""
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@_instruction
def lowest_one(_: Any, word: Any) -> Any:
    """Return the position of the lowest one in a word."""
    return types.int64(types.int64), lambda _, builder, __, words: builder.cttz(words[0], ir.IntType(1)(0))


@_instruction
def shift_down(_: Any, word: Any, places: Any) -> Any:
    """Shift a word right by fewer than 64 places, bringing in zeros."""
    return types.int64(types.int64, types.int64), lambda _, builder, __, words: builder.lshr(*words)


def _gather_by_shifts(builder: Any, word: Any, mask: Any) -> Any:
    """Move each chosen bit down past the gaps below it, one binary digit of their number at a time.

    Most of this depends on the mask alone, so the compiler lifts it out of a loop over words.
    """
    word, gaps = builder.and_(word, mask), builder.shl(builder.not_(mask), _WORD(1))
    for digit in range(6):
        odd = gaps
        for span in range(6):
            odd = builder.xor(odd, builder.shl(odd, _WORD(1 << span)))
        moves, gaps = builder.and_(odd, mask), builder.and_(gaps, builder.not_(odd))
        moved = builder.and_(word, moves)
        mask = builder.or_(builder.xor(mask, moves), builder.lshr(moves, _WORD(1 << digit)))
        word = builder.or_(builder.xor(word, moved), builder.lshr(moved, _WORD(1 << digit)))
    return word


@_instruction
def gather_bits(_: Any, word: Any, mask: Any) -> Any:
    """Return the bits of `word` that `mask` chooses, packed together at the low end."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if "+bmi2" not in context.codegen().magic_tuple()[2]:
            return _gather_by_shifts(builder, *arguments)
        signature = ir.FunctionType(_WORD, [_WORD, _WORD])
        return builder.call(
            builder.module.declare_intrinsic("llvm.x86.bmi.pext.64", (), signature), arguments
        )

    return types.int64(types.int64, types.int64), generate


def _shared_access(array: Any, emit: Callable[..., Any], *values: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return emit(builder, builder.gep(data, [arguments[1]]), *arguments[2:])

    return types.int64(array, types.int64, *values), generate


@_instruction
def read_shared(_: Any, array: Any, index: Any) -> Any:
    """Read an entry that another thread may be changing."""
    return _shared_access(array, lambda builder, entry: builder.load_atomic(entry, "monotonic", 8))


@_instruction
def add_shared(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Add to an entry that threads share, and return what it was."""
    return _shared_access(
        array, lambda builder, *at: builder.atomic_rmw("add", *at, "monotonic"), types.int64
    )


@_instruction
def raise_shared(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Raise an entry that threads share to at least `value`, and return what it was."""
    return _shared_access(
        array, lambda builder, *at: builder.atomic_rmw("max", *at, "monotonic"), types.int64
    )


@step
def out_of_fuel(fuel: Array, work: int) -> bool:
    """Count `work`, in about nanoseconds, and return whether the search must now return to Python."""
    fuel[SPENT] += work
    spent: int = fuel[SPENT]
    return spent > read_shared(fuel, ALLOWED)
