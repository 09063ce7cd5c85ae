"""Everyday faults, planted in the reference backend, on which the naming of causes is developed.

`--backend=tests.explaining.faults:Faulty --option=fault=NAME` runs one of them.
"""

import numpy as np

from tests.suite_power.faults import counts, wide, windows
from tests.suite_power.planting import FaultyBackend
from tests.suite_power.sites import fault_of
from tosa_harness import CompileError
from tosa_harness.tosa.types import unsigned

FAULTS = {}


class Faulty(FaultyBackend):
    def __init__(self, fault):
        super().__init__(FAULTS[fault])


def plant(name, op, wrong, when=lambda s: True):
    FAULTS[name] = fault_of(op, when, wrong)


def is_float(s):
    return s.dtype.is_float


def is_integer(s):
    return not s.dtype.is_float


def with_tail(s, value, lanes=4):
    flat = s.right().ravel()
    flat[flat.size // lanes * lanes :] = value
    return flat.reshape(s.result.shape)


def without_last_term(s):
    return s.right(input=s.input.take(range(s.input.shape[s.axis] - 1), s.axis))


def by_flat_index(s):
    return s.right(input2=np.resize(s.input2, s.result.shape))


def does_not_compile(s):
    raise CompileError(f"no pattern for %{s.node.outputs[0]} : {s.result} in /tmp/{id(s)}/a.mlir")


def zeros(tensor):
    return np.zeros_like(tensor)


plant("shift_is_arithmetic", "logical_right_shift", lambda s: s.input1 >> s.input2)
plant("shift_amount_has_3_bits", "logical_right_shift", lambda s: s.right(input2=s.input2 & 7))
plant("shift_never_rounds", "arithmetic_right_shift", lambda s: s.right(round=False))
plant("exp_is_scaled", "exp", lambda s: wide(s.right()) * 1.0001)
plant("exp_gives_nan", "exp", lambda s: s.right() * np.nan)
plant("tanh_in_f16", "tanh", lambda s: s.right().astype("f2"), lambda s: s.dtype == "f32")
plant("tanh_is_sigmoid", "tanh", lambda s: 1 / (1 + np.exp(-wide(s.input))))
plant(
    "negate_wraps",
    "negate",
    lambda s: int(s.input1_zp[0]) + int(s.output_zp[0]) - wide(s.input1),
    is_integer,
)
plant("negate_subtracts_from_0", "negate", lambda s: 0 - wide(s.input1), is_float)
plant("sub_is_swapped", "sub", lambda s: wide(s.input2) - wide(s.input1))
plant("add_leaves_a_tail", "add", lambda s: with_tail(s, 0))
plant("add_broadcasts_flat", "add", by_flat_index)
plant("abs_poisons_a_tail", "abs", lambda s: with_tail(s, 77, lanes=8))
plant("greater_unsigned", "greater", lambda s: unsigned(s.input1) > unsigned(s.input2), is_integer)
plant("greater_or_equal", "greater", lambda s: wide(s.input1) >= wide(s.input2))
plant("or_is_xor", "bitwise_or", lambda s: s.input1 ^ s.input2)
plant("maximum_ignores_nan", "maximum", lambda s: s.right(nan_mode="IGNORE"))
plant("division_floors", "intdiv", lambda s: s.input1 // s.input2)
plant("floor_truncates", "floor", lambda s: np.trunc(wide(s.input1)))
plant("clamp_has_no_top", "clamp", lambda s: s.right(max_val=s.dtype.max), is_integer)
plant("max_starts_at_0", "reduce_max", lambda s: np.maximum(wide(s.right()), 0))
plant("max_starts_finite", "reduce_max", lambda s: np.maximum(wide(s.right()), s.dtype.min))
plant("min_drops_last", "reduce_min", without_last_term, lambda s: s.input.shape[s.axis] > 1)
plant("sum_drops_last", "reduce_sum", without_last_term, lambda s: s.input.shape[s.axis] > 1)
plant("sum_starts_at_1", "reduce_sum", lambda s: wide(s.right()) + 1)
plant(
    "argmax_takes_the_last",
    "argmax",
    lambda s: s.input.shape[s.axis] - 1 - s.right(input=np.flip(s.input, s.axis)),
)
plant("conv_has_no_bias", "conv2d", lambda s: s.right(bias=zeros(s.bias)))
plant("conv_has_no_zero_point", "conv2d", lambda s: s.right(input_zp=zeros(s.input_zp)))
plant("conv_flips", "depthwise_conv2d", lambda s: s.right(weight=s.weight[::-1, ::-1]))
plant("matmul_has_no_zero_point", "matmul", lambda s: s.right(B_zp=zeros(s.B_zp)))
plant("matmul_unsigned", "matmul", lambda s: s.right(A=unsigned(s.A)), lambda s: s.dtype == "i8")
plant(
    "average_counts_padding",
    "avg_pool2d",
    lambda s: wide(s.right()) * counts(s) / np.prod(s.kernel),
    is_float,
)
plant("pool_pads_with_0", "max_pool2d", lambda s: windows(s, wide(s.input)).max(-1), is_integer)
plant("rescale_rounds_once", "rescale", lambda s: s.right(rounding_mode="SINGLE_ROUND"))
plant("rescale_has_no_zero_point", "rescale", lambda s: s.right(output_zp=zeros(s.output_zp)))
plant(
    "cast_truncates",
    "cast",
    lambda s: s.right(input=np.trunc(wide(s.input))),
    lambda s: is_float(s) and not s.result.dtype.is_float,
)
plant(
    "cast_extends_with_zeros",
    "cast",
    lambda s: unsigned(s.input),
    lambda s: s.dtype in ("i8", "i16"),
)
plant("pad_is_always_0", "pad", lambda s: s.right(pad_const=zeros(s.pad_const)))
plant("reverse_is_skipped", "reverse", lambda s: s.input1)
plant("slice_starts_at_0", "slice", lambda s: s.right(start=zeros(s.start)))
plant("select_is_swapped", "select", lambda s: s.right(input1=~s.input1))
plant("gather_reads_batch_0", "gather", lambda s: s.values[0][s.indices])
plant("rsqrt_does_not_compile", "rsqrt", does_not_compile)
plant(
    "negates_cancel",
    "negate",
    lambda s: s.fused_with("negate").input1,
    lambda s: s.fused_with("negate"),
)
plant("sin_adds_zero", "sin", lambda s: wide(s.right()) + 0.0)
plant("exp_is_wrong_at_2", "exp", lambda s: np.where(s.input1 == 2, 9, s.right()))
plant("exp_is_wrong_at_2_and_7", "exp", lambda s: np.where(s.input1 % 5 == 2, 9, s.right()))
