# For iree_vulkan alone: IREE's own Vulkan runtime. One entry is one bug.
#
# The driver decides what an access past the end of a binding gives, so the cases in which the
# sanitizer finds one are excluded. iree_spirv shows the fault, and iree_wgsl checks the values.

exclude:
  - cases:
      abs: [sizes, values]
      add: [broadcast, "identities[*,value=ones]",
        "identities[dtype=bf16,constant=input2,value=highest]", one_constant,
        "sizes[dtype=bf16,shape=65]", values, "with_itself[dtype=bf16]"]
      argmax: ["*[dtype=bf16,data=windows]", "*[dtype=fp8e4m3,data=windows]",
        "*[dtype=fp8e5m2,data=windows]", "axes[*,along=7-0]", "axes[dtype=i8,along=35x17-1]",
        "nan_ignored[dtype=f16,*]", "nan_ignored[dtype=fp8e5m2,data=repeats]",
        "values[dtype=f16,*]", "values[dtype=fp8e4m3,data=magnitudes]",
        "values[dtype=fp8e4m3,data=random]", "values[dtype=fp8e4m3,data=specials]",
        "values[dtype=i8,data=random]", "values[dtype=i8,data=windows]"]
      arithmetic_right_shift: [broadcast, by_a_constant, "identities[*,constant=input1,*]",
        "identities[*,value=ones]", "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=splat]", one_constant, sizes, unrounded,
        values]
      avg_pool2d: [values, "windows[dtype=i16-i32,layout=unchanged]",
        "windows[dtype=i8-i32,layout=global]"]
      bitwise_and: [broadcast, "identities[*,value=ones]", "identities[*,value=zeros]",
        "identities[dtype=i16,*]", "identities[dtype=i8,constant=input2,value=lowest]",
        one_constant, sizes, values]
      bitwise_not: ["every_value[dtype=i8]", sizes, values]
      bitwise_or: [broadcast, "identities[*,value=ones]",
        "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=splat]",
        "identities[dtype=i8,constant=input2,value=lowest]",
        "identities[dtype=i8,constant=input2,value=minus_ones]", one_constant, sizes, values]
      bitwise_xor: [broadcast, "identities[*,value=ones]",
        "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=splat]",
        "identities[dtype=i8,constant=input2,value=lowest]",
        "identities[dtype=i8,constant=input2,value=minus_ones]", one_constant, sizes, values]
      blocks: "*"
      cast: [any_bit_is_true, "constant[dtype=bf16-fp8e4m3]", "constant[dtype=bf16-fp8e5m2]",
        "constant[dtype=f32-fp8e4m3]", "constant[dtype=f32-fp8e5m2]", "constant[dtype=i16-bool]",
        "constant[dtype=i32-bool]", "constant[dtype=i8-bool]", every_value,
        narrowing_drops_high_bits, sizes, ties_go_to_even, true_is_one, values]
      ceil: [sizes, values]
      clamp: ["*,limits=0x6]", "every_value[dtype=i8]", "extreme_limits[*,ends=inner-inner,*]",
        "extreme_limits[*,ends=inner-outer,*]", "extreme_limits[*,ends=outer-inner,*]",
        "extreme_limits[dtype=bf16,ends=highest,nan_mode=PROPAGATE]", "fine_limits[dtype=bf16]",
        "limits[*,limits=-9x-2]", "limits[dtype=bf16,limits=-65280x65280]",
        "limits[dtype=bf16,limits=-inf-0]", "limits[dtype=bf16,limits=0-inf]",
        "limits[dtype=bf16,limits=5x5]", "limits[dtype=i16,limits=-200x32767]",
        "limits[dtype=i16,limits=128x256]", "limits[dtype=i8,limits=-128x0]", nan_ignored,
        "nan_ignored_limits[dtype=bf16,limits=-inf-inf]", sizes, values]
      concat: ["layouts[*,layout=last]", "layouts[*,layout=many]", "values[*,constants=0]",
        "values[*,constants=1]", "values[dtype=bool,data=edges,constants=3]"]
      conv2d: ["*[dtype=i8-i8-i32-i32,*]", extreme_zero_points, local_bound,
        "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", strided_and_dilated, tails,
        test_set, values]
      conv3d: ["*[dtype=i16-i8-i48-i48,*]", "*[dtype=i8-i8-i32-i32,*]", along_the_depth,
        local_bound, "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", tails, test_set,
        "values[dtype=bf16-bf16-bf16-f32,*]"]
      cos: [sizes, values]
      depthwise_conv2d: ["*[dtype=i8-i8-i32-i32,*]", "deep[dtype=i8-i8-i32-i32]",
        extreme_zero_points, "strided_and_dilated[dtype=i8-i4-i32-i32]", tails, values]
      equal: [broadcast, constant, identities, one_constant, scalar_constant, sizes, values,
        widening_identities, "with_itself[dtype=bf16]", "with_itself[dtype=f32]", zeros_and_nans]
      erf: [sizes, values]
      exp: [sizes, values]
      floor: [sizes, values]
      fused_elementwise: ["*[dtype=i16,*]", "*[dtype=i8,*]",
        "compare_and_select[dtype=i32,test=equal,negated=false,data=edges]", float_pair]
      fused_layout: "*"
      fused_producers: ["*[dtype=i8,*]", "rescale_table[dtype=i8]", two_rescales]
      gather: ["layouts[dtype=i8,layout=beyond_16_bits]", "layouts[dtype=i8,layout=one_channel]",
        one_constant, values]
      greater: [broadcast, constant, identities, one_constant, scalar_constant, sizes, values,
        widening_identities, "with_itself[dtype=bf16]", "with_itself[dtype=f32]", zeros_and_nans]
      greater_equal: [broadcast, constant, identities, one_constant, scalar_constant, sizes,
        values, widening_identities, "with_itself[dtype=bf16]", "with_itself[dtype=f32]",
        zeros_and_nans]
      log: [sizes, values]
      logical_and: ["*,value=zeros]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", one_constant, sizes, values, widening_identities]
      logical_left_shift: [broadcast, by_a_constant, "identities[*,constant=input1,*]",
        "identities[*,value=ones]", "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=splat]", narrow_types_wrap, one_constant,
        sizes, values]
      logical_not: ["*[dtype=bool,*]", "constant[dtype=bool]", truth_table]
      logical_or: ["*,value=ones]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", one_constant, sizes, values, widening_identities]
      logical_right_shift: [broadcast, "by_a_constant[dtype=i8,value=4]",
        "identities[*,constant=input1,*]", "identities[dtype=i8,constant=input2,value=ones]",
        ignores_the_bits_above_an_i8, one_constant, sizes, values]
      logical_right_shift_16: [broadcast, "by_a_constant[dtype=i16,value=4]",
        "identities[*,constant=input1,*]", "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=ones]",
        "identities[dtype=i16,constant=input2,value=splat]", one_constant, sizes, values]
      logical_xor: ["*,value=ones]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", one_constant, sizes, values, widening_identities]
      matmul: ["*[dtype=i8-i32,*]", i48_holds_the_sum, outer_product, sizes, tails]
      max_pool2d: [nan_ignored, values, "windows[dtype=fp8e5m2,layout=one_pixel]",
        "windows[dtype=i8,*]"]
      maximum: [broadcast, "identities[dtype=bf16,*]", nan_ignored, one_constant,
        "sizes[dtype=bf16,shape=65]", values]
      minimum: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=bf16,constant=input2,value=ones]",
        "identities[dtype=bf16,constant=input2,value=zeros]", nan_ignored, one_constant,
        "sizes[dtype=bf16,shape=65]", values]
      mul: [broadcast, by_a_constant, "identities[*,value=minus_ones]",
        "identities[dtype=i16-i32,*,value=ones]",
        "identities[dtype=i16-i32,constant=input2,value=lowest]",
        "identities[dtype=i8-i32,*,value=ones]", one_constant, sizes, values, widens, with_itself]
      mul_shift: "*"
      negate: ["every_value[dtype=i8]", sizes, values]
      pad: ["refused[fault=result_shape,*]", values]
      pow: [broadcast, identities, one_constant, simple_exponents, sizes, values]
      reciprocal: [sizes, values]
      reduce_all: ["axes[dtype=bool,along=35x17-1]", "axes[dtype=bool,along=7-0]",
        "constant[dtype=bool]", constant_splat, long, rows, values]
      reduce_any: ["axes[dtype=bool,along=35x17-1]", "axes[dtype=bool,along=7-0]",
        "constant[dtype=bool]", constant_splat, long, rows, values]
      reduce_max: ["axes[dtype=i16,along=7-0]", "axes[dtype=i8,along=35x17-1]", long, nan_ignored,
        values]
      reduce_min: ["axes[dtype=i16,along=7-0]", "axes[dtype=i8,along=35x17-1]", long, nan_ignored,
        values]
      reduce_product: ["axes[dtype=bf16,along=7-0]", two_elements, values]
      reduce_sum: [bf16_adds_up_in_f32, two_elements, values]
      rescale: ["*,rounding=SINGLE_ROUND,*]", "*,scale32=true,*]", "constants[*,constant=none]",
        rounds_half_up_and_saturates, sizes, splat_scales]
      resize: ["extreme_layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=most_enlarged]",
        "extreme_layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=smallest_scale]",
        "layouts[*,layout=one_pixel]", "layouts[*,layout=shrink]",
        "layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=crop]", negative_offsets,
        "refused[fault=border_x_too_high,dtype=i8-i8]"]
      reverse: ["constant[dtype=bool]", "layouts[*,layout=last]", values]
      rsqrt: [sizes, values]
      scatter: ["constant[dtype=i8]", constant_splat, layouts,
        "one_constant[dtype=i8,constant=indices]", "one_constant[dtype=i8,constant=values_in]",
        values]
      select: [broadcast, broadcasts, "identities[*,constant=input2,*]",
        "identities[*,constant=input3,*]", sizes, "values[*,constant=input1]",
        "values[*,constant=none]", "values[dtype=bool,*]"]
      sigmoid: [sizes, values]
      sin: [sizes, values]
      sub: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=bf16,constant=input2,value=highest]",
        "identities[dtype=bf16,constant=input2,value=ones]", one_constant,
        "sizes[dtype=bf16,shape=65]", values, "with_itself[dtype=bf16]"]
      table: ["*[dtype=i16-i32,*]", sizes]
      tanh: [sizes, values]
      tile: ["*[dtype=bool,*]", "constant[dtype=bool]",
        "constant_splat[dtype=fp8e4m3,data=lowest]", "constant_splat[dtype=fp8e5m2,data=highest]",
        "layouts[dtype=i8,layout=one_element]", values]
      transpose: ["constant[dtype=bool]", "layouts[*,layout=ragged_tiles]", values]
      transpose_conv2d: ["*[dtype=i8-i8-i32-i32,*]", local_bound,
        "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", tails, test_set, uneven_strides,
        values]
      variable_read: "*"
    where: "tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list | length or tensors | selectattr('dtype', 'eq', 'i4') | list | length"
    reason: shaders use whole words, and so pass the end of a binding whose size is no multiple of 4

  - test: [abs, add, argmax, clz, equal, greater, greater_equal, intdiv, logical_and, logical_not,
      logical_or, logical_xor, maximum, minimum, mul, reduce_all, reduce_any, reduce_sum, select,
      sub, table]
    case: narrowed
    reason: shaders use whole words, and so pass the end of a binding whose size is no multiple of 4

  - cases:
      conv2d: ["narrowed[layout=strided_and_dilated,dtype=i8-i8-i32-i32,*]",
        "narrowed[layout=dilated,*]", "narrowed[layout=pointwise,*]"]
      depthwise_conv2d: "narrowed[layout=pointwise,*]"
      matmul: ["narrowed[*,dtype=i8-i32,*]", two_inputs_narrowed]
      resize: "narrowed[dtype=i8-i32,layout=shrink]"
      transpose_conv2d: "narrowed[layout=one_bias,*]"
    reason: shaders use whole words, and so pass the end of a binding whose size is no multiple of 4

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
    reason: vectors of narrow elements are read and written as if each element had 32 bits

xfail:
  - test: abs
    case: ["every_value[dtype=f16]", "sizes[dtype=f16,shape=130x259]"]
    status: mismatch
    cause: abs/wrong-values
    reason: without f16 on the target, f16 buffers are read and written as f32

  - test: argmax
    case: "*[dtype=f32,data=windows]"
    status: mismatch
    cause: argmax/gives-zero
    reason: ARGMAX gives index 0 where no element is above the lowest finite value

  - cases:
      cast: [rounds_once, "sizes[dtype=i16-bf16,*]", "sizes[dtype=i32-bf16,*]",
        "sizes[dtype=i8-bf16,shape=64]"]
      conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
      conv3d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
      depthwise_conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,*]"
      scatter: "constant[dtype=bf16]"
      transpose_conv2d: "one_constant[dtype=bf16-bf16-bf16-f32,constant=bias]"
    status: mismatch
    cause: [cast/gives-zero, cast/wrong-values, conv2d/wrong-bias, conv3d/wrong-bias,
      depthwise_conv2d/wrong-bias, depthwise_conv2d/wrong-values, scatter/gives-zero,
      transpose_conv2d/wrong-bias]
    reason: casts and inlined constants of bf16 use the wrong bits of a word

  - test: fused_elementwise
    case: ["casts[dtype=f32,by=fp8e4m3,data=ties]", "casts[dtype=f32,by=fp8e5m2,data=ties]"]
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
      sub: "with_itself[dtype=f32]"
    status: mismatch
    cause: [conv2d/loses-nan, depthwise_conv2d/loses-nan, matmul/loses-nan,
      reciprocal+reciprocal/fused, sub/loses-nan, sub/wrong-values]
    reason: "lavapipe simplifies x - x, x * 0, (x + y) - y and 1 / (1 / x), as IREE's SPIR-V allows it to"

  - cases:
      cos: ["*[dtype=f32]", "constant[dtype=bf16]", "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
      sin: ["*[dtype=f32]", "constant[dtype=bf16]", "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]",
        "values[dtype=f32,data=ties]"]
    status: mismatch
    cause: [cos/gives-infinity, sin/gives-infinity, sin/wrong-values]
    reason: SIN and COS give infinity for huge arguments

  - test: erf
    case: ["*[dtype=f32]", "constant[dtype=bf16]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    status: mismatch
    cause: [erf/sign-of-zero, erf/subnormal]
    reason: ERF of a negative subnormal is +0

  - cases:
      logical_right_shift: "sizes[dtype=i8,shape=64]"
      logical_right_shift_16: [negative_inputs, "sizes[dtype=i16,shape=2x3x5x7]"]
    status: mismatch
    cause: logical_right_shift/as-arithmetic_right_shift
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared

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
      fused_producers: matmul_rescale
      matmul: "sizes[dtype=i8-i32,size=1x16x16x16]"
    status: mismatch
    cause: matmul/wrong-values
    reason: vectorised i8 MATMUL extends negative operands with zeros

  - cases:
      max_pool2d: [padding_never_wins, "values[dtype=f32,data=specials]",
        "values[dtype=f32,data=windows]"]
      reduce_max: ["*[dtype=f32,data=windows]", "constant_splat[dtype=f16,data=lowest]", rows]
      reduce_min: ["*[dtype=f32,data=windows]", "constant_splat[dtype=bf16,data=highest]", rows]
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
    case: ["local_bound[dtype=f32-f32-f32-f32,inputs=specials]",
      "zero_weights[dtype=f32-f32-f32-f32]"]
    status: mismatch
    cause: transpose_conv2d/gives-nan
    reason: strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the window

  - test: variable_write
    case: "in_a_branch[dtype=f32,taken=true]"
    status: mismatch
    cause: variable_read/wrong-values
    reason: a write to a variable inside a branch is lost
