# For iree_wgsl alone: IREE's SPIR-V, translated to WGSL and run by wgpu. One entry is one bug.

xfail:
  - test: abs
    case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]", "values[dtype=f16,data=magnitudes]",
      "values[dtype=f16,data=powers]", "values[dtype=f16,data=random]",
      "values[dtype=f16,data=ties]"]
    status: mismatch
    cause: [abs/skipped, abs/wrong-values]
    reason: without f16 on the target, f16 buffers are read and written as f32

  - cases:
      abs: "every_value[dtype=bf16]"
      arithmetic_right_shift: every_pair
      blocks: "quantised_conv[dtype=i8]"
      cast: ["every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i16]",
        "every_value[dtype=bf16-i32]", "every_value[dtype=bf16-i8]",
        "every_value[dtype=f32-bf16]", "every_value[dtype=f32-fp8e4m3]",
        "every_value[dtype=f32-fp8e5m2]", "every_value[dtype=f32-i16]",
        "every_value[dtype=f32-i8]", "every_value[dtype=i16-bf16]", "every_value[dtype=i16-bool]",
        "every_value[dtype=i16-f32]", "every_value[dtype=i16-i32]", "every_value[dtype=i16-i8]",
        "every_value[dtype=i32-bf16]", "every_value[dtype=i32-bool]",
        "every_value[dtype=i32-i16]", "every_value[dtype=i32-i8]"]
      ceil: "every_value[dtype=bf16]"
      clamp: ["every_value[dtype=bf16]", "every_value[dtype=i16]"]
      cos: "every_value[dtype=bf16]"
      equal: "every_pair[dtype=f32]"
      erf: "every_value[dtype=bf16]"
      exp: "every_value[dtype=bf16]"
      floor: "every_value[dtype=bf16]"
      greater: "every_pair[dtype=f32]"
      greater_equal: "every_pair[dtype=f32]"
      log: "every_value[dtype=bf16]"
      logical_and: "every_pair[dtype=bool]"
      logical_left_shift: every_pair
      logical_or: "every_pair[dtype=bool]"
      logical_right_shift: "every_pair[dtype=i8]"
      logical_right_shift_16: "every_pair[dtype=i16]"
      logical_xor: "every_pair[dtype=bool]"
      mul: every_pair
      negate: ["every_value[dtype=bf16]", "every_value[dtype=i16]"]
      reciprocal: "every_value[dtype=bf16]"
      reduce_sum: "test_set[dtype=bf16-f32,*]"
      rescale: ["zero_points[dtype=i16-i16,*,end=1]",
        "zero_points[dtype=i16-i16,unsigned=output,end=0]", "zero_points[dtype=i16-i8,*,end=1]",
        "zero_points[dtype=i16-i8,unsigned=neither,*]",
        "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
      rsqrt: "every_value[dtype=bf16]"
      sigmoid: "every_value[dtype=bf16]"
      sin: "every_value[dtype=bf16]"
      table: "every_value[dtype=i16-i32,*,constant=table]"
      tanh: "every_value[dtype=bf16]"
      transpose: ["layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]"]
    cause: [abs/wrong-values, arithmetic_right_shift/wrong-values, cast/gives-zero,
      cast/wrong-values, ceil/gives-zero, clamp/gives-zero, clamp/wrong-values,
      conv2d+rescale/error-runtimeerror-no-dispatch-wrote, cos/wrong-values, equal/wrong-values,
      erf/gives-zero, exp/gives-zero, floor/gives-zero, greater/wrong-values,
      greater_equal/wrong-values, log/gives-zero, logical_and/wrong-index,
      logical_left_shift/wrong-values, logical_or/wrong-values,
      logical_right_shift/wrong-values, logical_xor/wrong-values, mul/wrong-values,
      negate/gives-zero, reciprocal/gives-zero, reduce_sum/wrong-values, rescale/gives-zero,
      rescale/wrong-multiplier, rescale/wrong-values, rsqrt/gives-zero, sigmoid/gives-zero,
      sin/wrong-values, table/wrong-values, tanh/gives-zero, transpose/wrong-values]
    reason: vectors of narrow elements are read and written as if each element had 32 bits

  - test: argmax
    case: ["*[dtype=bf16,data=windows]", "*[dtype=f32,data=windows]",
      "*[dtype=fp8e5m2,data=windows]", "nan_ignored[dtype=fp8e4m3,data=windows]"]
    status: mismatch
    cause: argmax/gives-zero
    reason: ARGMAX gives index 0 where no element is above the lowest finite value

  - cases:
      argmax: ["values[dtype=fp8e4m3,data=magnitudes]", "values[dtype=fp8e4m3,data=specials]",
        "values[dtype=fp8e4m3,data=windows]"]
      cast: ["every_value[dtype=fp8e4m3-f32]", "values[dtype=fp8e4m3-f32,data=edges]",
        "values[dtype=fp8e4m3-f32,data=ties]"]
    status: mismatch
    cause: [argmax/nan-input, cast/loses-nan]
    reason: the negative NaN of fp8e4m3 is read as -480

  - cases:
      fused_elementwise: ["integer_pair[dtype=i16,pair=arithmetic_right_shift-logical_right_shift,*]",
        "integer_pair[dtype=i16,pair=bitwise_not-logical_right_shift,*]",
        "integer_pair[dtype=i16,pair=logical_left_shift-arithmetic_right_shift,*]",
        "integer_pair[dtype=i16,pair=logical_left_shift-logical_right_shift,*]",
        "integer_pair[dtype=i16,pair=logical_left_shift-reduce_max,*]",
        "integer_pair[dtype=i16,pair=logical_right_shift-logical_left_shift,*]",
        "integer_pair[dtype=i8,pair=arithmetic_right_shift-logical_right_shift,*]",
        "integer_pair[dtype=i8,pair=bitwise_not-logical_right_shift,*]",
        "integer_pair[dtype=i8,pair=logical_left_shift-arithmetic_right_shift,*]",
        "integer_pair[dtype=i8,pair=logical_left_shift-logical_right_shift,*]",
        "integer_pair[dtype=i8,pair=logical_left_shift-reduce_max,*]",
        "integer_pair[dtype=i8,pair=logical_right_shift-logical_left_shift,*]",
        "narrowed_then_used[*,op=clamp]", "narrowed_then_used[*,op=logical_right_shift]"]
      fused_producers: "rescale_table[dtype=i8]"
      logical_right_shift: ["broadcast[dtype=i8,shapes=5x1-5x7]",
        "broadcast[dtype=i8,shapes=5x7-1x7]", "by_a_constant[dtype=i8,value=4]",
        "identities[dtype=i8,constant=input2,value=ones]", ignores_the_bits_above_an_i8,
        "one_constant[dtype=i8,*]", "sizes[dtype=i8,*]", "values[dtype=i8,*]"]
      logical_right_shift_16: [broadcast, "by_a_constant[dtype=i16,value=4]",
        "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=ones]",
        "identities[dtype=i16,constant=input2,value=splat]", negative_inputs, one_constant,
        "sizes[dtype=i16,shape=2x3x5x7]", "sizes[dtype=i16,shape=5]", "sizes[dtype=i16,shape=65]",
        values]
    status: mismatch
    cause: [arithmetic_right_shift/wrong-values, cast+clamp/fused,
      logical_left_shift+reduce_max/fused, logical_right_shift/as-arithmetic_right_shift,
      logical_right_shift/wrong-values, rescale+table/fused]
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared

  - cases:
      cast: ["constant[dtype=bf16-fp8e4m3]", "constant[dtype=bf16-fp8e5m2]",
        "every_value[dtype=fp8e4m3-bf16]", "every_value[dtype=fp8e5m2-bf16]",
        "every_value[dtype=i8-bf16]", rounds_once, "sizes[dtype=bf16-fp8e4m3,*]",
        "sizes[dtype=bf16-fp8e5m2,shape=130x259]", "sizes[dtype=fp8e4m3-bf16,shape=2]",
        "sizes[dtype=fp8e5m2-bf16,shape=130x259]", "sizes[dtype=i16-bf16,*]",
        "sizes[dtype=i32-bf16,*]", "sizes[dtype=i8-bf16,*]", "values[dtype=bf16-fp8e4m3,*]",
        "values[dtype=bf16-fp8e5m2,*]", "values[dtype=fp8e4m3-bf16,*]",
        "values[dtype=fp8e5m2-bf16,*]", "values[dtype=i16-bf16,*]", "values[dtype=i32-bf16,*]",
        "values[dtype=i8-bf16,*]"]
      concat: "values[dtype=bf16,data=edges,constants=1]"
      conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
      conv3d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
      depthwise_conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,*]"
      fused_elementwise: "casts[dtype=i16,by=bf16,*]"
      pow: "identities[dtype=bf16,constant=input1,value=zeros]"
      scatter: "constant[dtype=bf16]"
      transpose_conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
    status: mismatch
    cause: [cast/gives-zero, cast/wrong-values, concat/gives-zero, conv2d/wrong-bias,
      conv3d/wrong-bias, depthwise_conv2d/wrong-bias, depthwise_conv2d/wrong-values,
      pow/wrong-values, scatter/gives-zero, transpose_conv2d/wrong-bias]
    reason: casts and inlined constants of bf16 use the wrong bits of a word

  - cases:
      cast: ["values[dtype=f32-fp8e4m3,data=ties]", "values[dtype=f32-fp8e5m2,data=powers]",
        "values[dtype=f32-fp8e5m2,data=ties]"]
      fused_elementwise: ["casts[dtype=f32,by=fp8e4m3,data=ties]",
        "casts[dtype=f32,by=fp8e5m2,data=ties]"]
    status: mismatch
    cause: cast/gives-zero
    reason: a value that rounds up to the smallest normal fp8 becomes zero

  - test: clamp
    case: ["extreme_limits[dtype=bf16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f32,ends=lowest,nan_mode=PROPAGATE]"]
    status: mismatch
    cause: clamp/skipped
    reason: a CLAMP is dropped whenever both limits are infinite, whatever their signs

  - cases:
      conv2d: "zero_weights[dtype=f32-f32-f32-f32]"
      depthwise_conv2d: "zero_weights[dtype=f32-f32-f32-f32]"
      fused_elementwise: ["float_pair[dtype=f32,pair=add-sub,data=edges]",
        "float_pair[dtype=f32,pair=reciprocal-reciprocal,data=edges]"]
      matmul: "zero_weights[dtype=f32-f32]"
      sub: ["with_itself[dtype=bf16]", "with_itself[dtype=f32]"]
    status: mismatch
    cause: [conv2d/loses-nan, depthwise_conv2d/loses-nan, matmul/loses-nan,
      reciprocal+reciprocal/fused, sub/loses-nan, sub/wrong-values]
    reason: "lavapipe simplifies x - x, x * 0, (x + y) - y and 1 / (1 / x), as IREE's SPIR-V allows it to"

  - cases:
      cos: ["*[dtype=f32]", "constant[dtype=bf16]", "values[*,data=edges]",
        "values[*,data=magnitudes]", "values[*,data=powers]"]
      sin: ["*[dtype=f32]", "constant[dtype=bf16]", "values[*,data=edges]",
        "values[*,data=magnitudes]", "values[*,data=powers]", "values[*,data=ties]"]
    status: mismatch
    cause: [cos/gives-infinity, sin/gives-infinity, sin/wrong-values]
    reason: SIN and COS give infinity for huge arguments

  - test: erf
    case: ["*[dtype=f32]", "constant[dtype=bf16]", "values[*,data=edges]",
      "values[*,data=magnitudes]"]
    status: mismatch
    cause: [erf/sign-of-zero, erf/subnormal]
    reason: ERF of a negative subnormal is +0

  - cases:
      matmul: "refused[fault=batches_differ,*]"
      pad: "refused[fault=result_shape,*]"
      resize: ["*[fault=border_x_too_high,*]", "*[fault=border_y_too_low,*]",
        "*[fault=numerator_too_large,dtype=bf16-bf16]",
        "*[fault=numerator_too_large,dtype=f16-f16]",
        "*[fault=numerator_too_large,dtype=f32-f32]", "*[fault=offset_x_too_high,*]",
        "*[fault=offset_y_too_low,*]", "*[fault=side_too_long,*]",
        "other_axis_refused[*,fault=border_x_too_low,*]",
        "other_axis_refused[*,fault=border_y_too_high,*]",
        "other_axis_refused[*,fault=numerator_too_large,*]",
        "other_axis_refused[*,fault=offset_x_too_low,*]",
        "other_axis_refused[*,fault=offset_y_too_high,*]",
        "other_axis_refused[*,fault=side_too_long,*]",
        "refused[fault=numerator_too_large,dtype=i16-i16]",
        "refused[fault=numerator_too_large,dtype=i8-i8]"]
    status: mismatch
    cause: [matmul/not-refused, pad/not-refused, resize/not-refused]
    reason: the verifier takes the invalid graph

  - cases:
      fused_producers: "matmul_rescale[*,size=32,*]"
      matmul: "sizes[dtype=i8-i32,size=1x16x16x16]"
    status: mismatch
    cause: matmul/wrong-values
    reason: vectorised i8 MATMUL extends negative operands with zeros

  - cases:
      max_pool2d: [padding_never_wins, "values[dtype=bf16,data=specials]",
        "values[dtype=bf16,data=windows]", "values[dtype=f32,data=specials]",
        "values[dtype=f32,data=windows]"]
      reduce_max: ["*[dtype=bf16,data=windows]", "*[dtype=f32,data=windows]",
        "constant_splat[dtype=f16,data=lowest]", rows]
      reduce_min: ["*[dtype=bf16,data=windows]", "*[dtype=f32,data=windows]",
        "constant_splat[dtype=bf16,data=highest]", rows]
    status: mismatch
    cause: [max_pool2d/loses-infinity, reduce_max/loses-infinity, reduce_min/loses-infinity]
    reason: maxima and minima start from the largest finite value, not from infinity

  - test: mul
    case: ["*[dtype=f32-f32,*,value=zeros]", "identities[dtype=bf16-bf16,*,value=zeros]",
      "identities[dtype=f16-f16,*,value=zeros]", "scalar_constant[*,value=minus_zeros]"]
    status: mismatch
    cause: mul/loses-nan
    reason: "x * 0 is folded to 0, also for infinity and NaN"

  - test: mul
    case: two_narrow_splats
    status: mismatch
    cause: mul/wrong-values
    reason: MUL of two i8 or i16 splats is folded at the width of its operands

  - test: fused_elementwise
    case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
      "integer_pair[dtype=i8,pair=negate-negate,*]"]
    status: mismatch
    cause: negate+negate/fused
    reason: NEGATE of NEGATE is folded away, although the first saturates

  - test: rescale
    case: ["constants[dtype=i48-i16,constant=all]", "constants[dtype=i48-i32,constant=all]",
      "constants[dtype=i48-i8,constant=all]"]
    status: mismatch
    cause: rescale/wrong-values
    reason: negative i48 constants are widened to i64 with zeros

  - test: resize
    case: "magnitudes[dtype=f32-f32,size=tiny]"
    status: mismatch
    cause: resize/imprecise
    reason: subnormal partial results are flushed while other subnormals are kept

  - test: sin
    case: ["constant[dtype=f16]", known_angles, "special_splat[dtype=f32,data=minus_zeros]"]
    status: mismatch
    cause: sin/sign-of-zero
    reason: SIN loses the sign of -0

  - test: transpose_conv2d
    case: ["local_bound[*,inputs=specials]", "zero_weights[dtype=f32-f32-f32-f32]"]
    status: mismatch
    cause: transpose_conv2d/gives-nan
    reason: strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the window

  - test: variable_write
    case: "in_a_branch[dtype=f32,taken=true]"
    status: mismatch
    cause: variable_read/wrong-values
    reason: a write to a variable inside a branch is lost
