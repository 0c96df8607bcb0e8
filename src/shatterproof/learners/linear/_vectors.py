"""Operations on 16 tokens at once, as LLVM vectors. LLVM lowers them to whatever the CPU has."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from shatterproof.compression.margin._kernels import intrinsic

BLOCK = 16  # tokens in a vector, and bits in a word of packed traces

_BYTES, _SCORES = ir.VectorType(ir.IntType(8), BLOCK), ir.VectorType(ir.IntType(16), BLOCK)


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _load(builder: Any, pointer: Any, index: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(pointer, [index]), vector.as_pointer()), align=1)


def _repeat(builder: Any, value: Any, vector: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(32), BLOCK)
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), lanes.element(0))
    return builder.shuffle_vector(first, first, lanes(None))


def _masks(context: Any, builder: Any, signature: Any, *flags: Any) -> Any:
    masks = [builder.zext(builder.bitcast(lanes, ir.IntType(BLOCK)), ir.IntType(64)) for lanes in flags]
    return context.make_tuple(builder, signature.return_type, masks)


@intrinsic
def read_bits(_: Any, tokens: Any, start: Any, zero: Any) -> Any:
    """Return two masks of the 16 tokens from `start`: those that are ones, and those that are not bits."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = _load(builder, _data(context, builder, tokens, arguments[0]), arguments[1], _BYTES)
        values = builder.sub(values, _repeat(builder, arguments[2], _BYTES))
        flags = (builder.icmp_unsigned(relation, values, _BYTES([1] * BLOCK)) for relation in ("==", ">"))
        return _masks(context, builder, signature, *flags)

    return types.UniTuple(types.int64, 2)(tokens, types.intp, types.intp), build


@intrinsic
def sure_bits(_: Any, table: Any, packed: Any, start: Any, low: Any, high: Any) -> Any:
    """Sum ``table[k, packed[start + k]]`` over k. Return the masks of lanes below `low` and above `high`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entries = context.make_array(table)(context, builder, arguments[0])
        first = builder.gep(_data(context, builder, packed, arguments[1]), [arguments[2]])
        count, total = (
            builder.extract_value(entries.shape, 0),
            cgutils.alloca_once_value(builder, _SCORES(None)),
        )
        size = count.type
        with cgutils.for_range_slice(builder, size(0), count, size(2)) as (pair, _):
            for k in (pair, builder.add(pair, size(1))):
                byte = builder.zext(builder.load(builder.gep(first, [k])), size)
                index = builder.mul(builder.add(builder.mul(k, size(256)), byte), size(BLOCK))
                builder.store(
                    builder.add(builder.load(total), _load(builder, entries.data, index, _SCORES)), total
                )
        below = builder.icmp_signed("<", builder.load(total), _repeat(builder, arguments[3], _SCORES))
        above = builder.icmp_signed(">", builder.load(total), _repeat(builder, arguments[4], _SCORES))
        return _masks(context, builder, signature, below, above)

    return types.UniTuple(types.int64, 2)(table, packed, types.intp, types.intp, types.intp), build


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """Return the position of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), build
