# For iree_spirv alone: IREE's SPIR-V on our interpreter, whose sanitizer reports accesses out of
# bounds, races and other undefined behaviour as errors. One entry is one bug.

xfail:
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
      cos: ["constant[dtype=bf16]", "constant[dtype=f32]"]
      sin: ["constant[dtype=bf16]", "constant[dtype=f32]", "values[dtype=f32,data=ties]"]
    status: mismatch
    cause: [cos/gives-infinity, sin/gives-infinity, sin/wrong-values]
    reason: SIN and COS give infinity for huge arguments

  - test: erf
    case: ["constant[dtype=bf16]", "constant[dtype=f32]"]
    status: mismatch
    cause: erf/sign-of-zero
    reason: ERF of a negative subnormal is +0

  - cases:
      log: ["every_value[dtype=f32]", "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]"]
      pow: ["every_pair[dtype=f32]", "one_constant[dtype=f32,*]", "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]"]
    status: mismatch
    cause: [log/subnormal, pow/subnormal]
    reason: LOG and POW take a subnormal for the smallest normal number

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
    cause: [matmul/error-undefinedbehavior-out-bounds-read-binding-a682,
      matmul/error-undefinedbehavior-out-bounds-write-binding-8aed, matmul/not-refused,
      pad/error-undefinedbehavior-out-bounds-read-binding-a682, pad/not-refused,
      resize/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      resize/error-undefinedbehavior-out-bounds-read-binding-a682,
      resize/error-undefinedbehavior-out-bounds-write-binding-8aed, resize/not-refused]
    reason: the verifier takes the invalid graph

  - cases:
      fused_producers: "matmul_rescale[*,size=32,*]"
      matmul: "sizes[dtype=i8-i32,size=1x16x16x16]"
    status: mismatch
    cause: matmul/wrong-values
    reason: vectorised i8 MATMUL extends negative operands with zeros

  - cases:
      max_pool2d: [padding_never_wins, "values[dtype=f32,data=specials]",
        "values[dtype=f32,data=windows]"]
      reduce_max: ["constant_splat[dtype=f16,data=lowest]", rows,
        "values[dtype=f32,data=windows]"]
      reduce_min: ["constant_splat[dtype=bf16,data=highest]", rows,
        "values[dtype=f32,data=windows]"]
    status: mismatch
    cause: [max_pool2d/loses-infinity, reduce_max/loses-infinity, reduce_min/loses-infinity]
    reason: maxima and minima start from the largest finite value, not from infinity

  - test: mul
    case: ["identities[dtype=bf16-bf16,*,value=zeros]",
      "identities[dtype=f16-f16,*,value=zeros]", "identities[dtype=f32-f32,*,value=zeros]",
      "scalar_constant[*,value=minus_zeros]",
      "scalar_constant[dtype=f32-f32,constant=input2,value=zeros]"]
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

  - test: sin
    case: ["constant[dtype=f16]", "special_splat[dtype=f32,data=minus_zeros]"]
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

  - cases:
      abs: ["every_value[dtype=f16]", sizes, values]
      add: [broadcast, "identities[*,value=ones]",
        "identities[dtype=f16,constant=input2,value=lowest]", one_constant, sizes, values,
        "with_itself[dtype=f16]"]
      argmax: ["axes[dtype=f16,along=2x3x1x2x3x2-4]", "axes[dtype=f16,along=32x16-0]",
        "deciding_element[dtype=f16,along=24x1063-1]", "long[dtype=f16,along=257x9-0]",
        nan_ignored, values]
      avg_pool2d: ["constant_splat[dtype=fp8e4m3-f16,data=minus_ones]",
        "constant_splat[dtype=fp8e5m2-f16,data=lowest]", honours_acc_type, test_set, values,
        "windows[*,layout=gaps]", "windows[*,layout=large]", "windows[*,layout=one_pixel]",
        "windows[dtype=f16-f16,*]", "windows[dtype=fp8e4m3-f16,*]"]
      blocks: "*"
      cast: [every_value, "sizes[*,shape=3]", "sizes[*,shape=scalar]", "sizes[dtype=f16-f32,*]",
        "sizes[dtype=f16-fp8e5m2,shape=130x259]", "sizes[dtype=f32-f16,*]",
        "sizes[dtype=fp8e4m3-f16,*]", values]
      ceil: ["every_value[dtype=f16]", sizes, values]
      clamp: ["*,limits=0x6]", "every_value[dtype=f16]", extreme_limits, "fine_limits[dtype=f16]",
        "limits[dtype=f16,limits=-65280x65280]", "limits[dtype=f16,limits=-9x-2]",
        "limits[dtype=f16,limits=-inf-0]", "limits[dtype=f16,limits=0-inf]",
        "limits[dtype=f16,limits=5x5]", nan_ignored,
        "nan_ignored_limits[dtype=f16,limits=-inf-inf]", sizes, values]
      concat: ["layouts[dtype=f16,layout=last]", "layouts[dtype=f16,layout=many]",
        "layouts[dtype=f16,layout=rank_6]", "values[*,constants=0]"]
      conv2d: [honours_acc_type, layouts, local_bound, "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      conv3d: [honours_acc_type, layouts, local_bound, "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      cos: ["every_value[dtype=f16]", sizes, values]
      depthwise_conv2d: [honours_acc_type, layouts, local_bound,
        "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      equal: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      erf: ["every_value[dtype=f16]", sizes, values]
      exp: ["every_value[dtype=f16]", sizes, values]
      floor: ["every_value[dtype=f16]", sizes, values]
      fused_elementwise: ["*[dtype=f16,*]", "casts[*,by=f16,*]"]
      fused_producers: "*"
      gather: ["layouts[dtype=f16,layout=beyond_16_bits]", "layouts[dtype=f16,layout=embedding]",
        "layouts[dtype=f16,layout=one_channel]", values]
      greater: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      greater_equal: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      log: ["every_value[dtype=f16]", sizes, values]
      matmul: [f32_holds_the_sum, outer_product, sizes]
      max_pool2d: [nan_ignored, "padded_nan_ignored[dtype=f16,data=specials]", values,
        "windows[dtype=f16,*]"]
      maximum: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=f16,constant=input2,value=ones]",
        "identities[dtype=f16,constant=input2,value=zeros]", nan_ignored, one_constant, sizes,
        values]
      minimum: [broadcast, identities, nan_ignored, one_constant, sizes, values]
      mul: [broadcast, "by_a_constant[dtype=f16-f16,value=4]",
        "identities[dtype=f16-f16,constant=input2,value=splat]", one_constant, sizes, values,
        "with_itself[dtype=f16-f16]"]
      negate: ["every_value[dtype=f16]", sizes, values]
      pad: ["layouts[dtype=f16,layout=image]", "layouts[dtype=f16,layout=only_after]",
        "layouts[dtype=f16,layout=rank_6]", values]
      pow: [broadcast, identities, one_constant, simple_exponents, sizes, values]
      reciprocal: ["every_value[dtype=f16]", sizes, values]
      reduce_max: "*[dtype=f16,*]"
      reduce_min: [axes, "deciding_element[dtype=f16,along=1063x24-0]",
        "long[dtype=f16,along=9x64-1]", nan_ignored, values]
      reduce_product: ["axes[dtype=f16,along=35x17-1]", "axes[dtype=f16,along=3x4x7-0]",
        two_elements, values]
      reduce_sum: ["axes[dtype=f16-f16,along=2x3x1x2x3x2-4]", "axes[dtype=f16-f16,along=7-0]",
        test_set, two_elements, values]
      resize: ["layouts[*,layout=beyond_the_edges]", "layouts[*,layout=crop]",
        "layouts[*,layout=half_pixel]", "layouts[*,layout=large]",
        "layouts[*,layout=largest_scale]", "layouts[*,layout=one_pixel]",
        "layouts[*,layout=shrink]", magnitudes, "values[*,constant=none]"]
      reverse: ["layouts[dtype=f16,layout=first]", "layouts[dtype=f16,layout=large]",
        "layouts[dtype=f16,layout=last]", "layouts[dtype=f16,layout=rank_6]", values]
      rsqrt: ["every_value[dtype=f16]", sizes, values]
      scatter: "*[dtype=f16,*]"
      select: [broadcast, "identities[dtype=f16,constant=input2,value=zeros]",
        "identities[dtype=f16,constant=input3,value=zeros]", sizes, "values[*,constant=input1]",
        "values[*,constant=none]"]
      sigmoid: ["every_value[dtype=f16]", sizes, values]
      sin: ["every_value[dtype=f16]", sizes, values]
      slice: ["layouts[dtype=f16,layout=large]", "layouts[dtype=f16,layout=rank_6]",
        "values[dtype=f16,*]"]
      sub: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=f16,constant=input2,value=lowest]",
        "identities[dtype=f16,constant=input2,value=ones]", one_constant, sizes, values,
        "with_itself[dtype=f16]"]
      tanh: ["every_value[dtype=f16]", sizes, values]
      tile: ["layouts[dtype=f16,layout=large]", "layouts[dtype=f16,layout=one_element]",
        "layouts[dtype=f16,layout=rank_6]", values]
      transpose: ["layouts[dtype=f16,layout=channels_last]", "layouts[dtype=f16,layout=cube]",
        "layouts[dtype=f16,layout=ragged_tiles]", "layouts[dtype=f16,layout=rank_6]",
        "layouts[dtype=f16,layout=tiles]", values]
      transpose_conv2d: [honours_acc_type, layouts, local_bound,
        "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights, tails,
        test_set, uneven_strides, values]
      variable_read: "*"
      while_loop: ["doubles[*,turns=1]", "doubles[*,turns=5]"]
    dtype: [f16, "fp8*"]
    status: error
    cause: [abs/error-undefinedbehavior-out-bounds-read-binding-a682,
      add/error-undefinedbehavior-out-bounds-read-binding-a682,
      argmax/error-undefinedbehavior-out-bounds-index-among,
      avg_pool2d/error-undefinedbehavior-out-bounds-index-among,
      avg_pool2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      avg_pool2d/error-undefinedbehavior-out-bounds-write-binding-8aed,
      cast/error-undefinedbehavior-out-bounds-read-binding-a682,
      cast/error-undefinedbehavior-out-bounds-write-binding-8aed,
      ceil/error-undefinedbehavior-out-bounds-read-binding-a682,
      clamp/error-undefinedbehavior-out-bounds-read-binding-a682,
      concat/error-undefinedbehavior-out-bounds-read-binding-a682,
      conv2d/error-undefinedbehavior-out-bounds-index-among,
      conv2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      conv3d/error-undefinedbehavior-out-bounds-index-among,
      conv3d/error-undefinedbehavior-out-bounds-read-binding-a682,
      cos/error-undefinedbehavior-out-bounds-read-binding-a682,
      depthwise_conv2d/error-undefinedbehavior-out-bounds-index-among,
      depthwise_conv2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      equal/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      equal/error-undefinedbehavior-out-bounds-read-binding-a682,
      erf/error-undefinedbehavior-out-bounds-read-binding-a682,
      exp/error-undefinedbehavior-out-bounds-read-binding-a682,
      floor/error-undefinedbehavior-out-bounds-read-binding-a682,
      gather/error-undefinedbehavior-out-bounds-read-binding-a682,
      greater/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      greater/error-undefinedbehavior-out-bounds-read-binding-a682,
      greater_equal/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      greater_equal/error-undefinedbehavior-out-bounds-read-binding-a682,
      log/error-undefinedbehavior-out-bounds-read-binding-a682,
      matmul+mul/error-undefinedbehavior-out-bounds-index-among,
      matmul/error-undefinedbehavior-out-bounds-read-binding-a682,
      matmul/error-undefinedbehavior-out-bounds-write-binding-8aed,
      max_pool2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      max_pool2d/error-undefinedbehavior-out-bounds-write-binding-8aed,
      maximum/error-undefinedbehavior-out-bounds-read-binding-a682,
      minimum/error-undefinedbehavior-out-bounds-read-binding-a682,
      mul/error-undefinedbehavior-out-bounds-read-binding-a682,
      negate/error-undefinedbehavior-out-bounds-read-binding-a682,
      pad/error-undefinedbehavior-out-bounds-read-binding-a682,
      pow/error-undefinedbehavior-out-bounds-read-binding-a682,
      pow/error-undefinedbehavior-out-bounds-write-binding-8aed,
      reciprocal/error-undefinedbehavior-out-bounds-read-binding-a682,
      reduce_max+sub/error-undefinedbehavior-out-bounds-index-among,
      reduce_max/error-undefinedbehavior-out-bounds-index-among,
      reduce_max/error-undefinedbehavior-out-bounds-write-binding-8aed,
      reduce_min/error-undefinedbehavior-out-bounds-index-among,
      reduce_min/error-undefinedbehavior-out-bounds-write-binding-8aed,
      reduce_product/error-undefinedbehavior-out-bounds-write-binding-8aed,
      reduce_sum+mul/error-undefinedbehavior-out-bounds-index-among,
      reduce_sum/error-undefinedbehavior-out-bounds-read-binding-a682,
      reduce_sum/error-undefinedbehavior-out-bounds-write-binding-8aed,
      resize/error-undefinedbehavior-out-bounds-read-binding-a682,
      reverse/error-undefinedbehavior-out-bounds-read-binding-a682,
      rsqrt/error-undefinedbehavior-out-bounds-read-binding-a682,
      scatter/error-undefinedbehavior-out-bounds-read-binding-a682,
      scatter/error-undefinedbehavior-out-bounds-write-binding-8aed,
      select/error-undefinedbehavior-out-bounds-read-binding-a682,
      sigmoid/error-undefinedbehavior-out-bounds-read-binding-a682,
      sin/error-undefinedbehavior-out-bounds-read-binding-a682,
      slice/error-undefinedbehavior-out-bounds-read-binding-a682,
      sub/error-undefinedbehavior-out-bounds-read-binding-a682,
      tanh/error-undefinedbehavior-out-bounds-read-binding-a682,
      tile/error-undefinedbehavior-out-bounds-read-binding-a682,
      transpose/error-undefinedbehavior-out-bounds-read-binding-a682,
      transpose_conv2d/error-undefinedbehavior-out-bounds-read-binding-a682]
    reason: without f16 on the target, f16 buffers are read and written as f32

  - cases:
      abs: ["narrowed[dtype=i32]", "sizes[dtype=bf16,shape=65]", values]
      add: [broadcast, "identities[*,value=ones]",
        "identities[dtype=bf16,constant=input2,value=highest]", "narrowed[dtype=i32]",
        one_constant, "sizes[dtype=bf16,shape=65]", values, "with_itself[dtype=bf16]"]
      argmax: "axes[*,along=7-0]"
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
      clz: "*"
      concat: ["layouts[*,layout=last]", "layouts[*,layout=many]", "values[*,constants=0]",
        "values[*,constants=1]", "values[dtype=bool,data=edges,constants=3]"]
      conv2d: ["*[dtype=i8-i8-i32-i32,*]", extreme_zero_points, local_bound,
        "narrowed[*,dtype=i8-i8-i32-i32,*]",
        "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", strided_and_dilated, tails,
        test_set, values]
      conv3d: ["*[dtype=i16-i8-i48-i48,*]", "*[dtype=i8-i8-i32-i32,*]", along_the_depth,
        local_bound, "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", tails, test_set,
        "values[dtype=bf16-bf16-bf16-f32,*]"]
      cos: [sizes, values]
      depthwise_conv2d: ["*[dtype=i8-i8-i32-i32,*]", "deep[dtype=i8-i8-i32-i32]",
        "narrowed[layout=pointwise,*]", tails]
      equal: [broadcast, constant, identities, "narrowed[dtype=i32]", one_constant,
        scalar_constant, sizes, values, widening_identities, "with_itself[dtype=bf16]",
        "with_itself[dtype=f32]", zeros_and_nans]
      erf: [sizes, values]
      exp: [sizes, values]
      floor: [sizes, values]
      fused_elementwise: ["casts[dtype=i16,*]", "casts[dtype=i8,*]",
        "compare_and_select[dtype=i32,test=equal,negated=false,data=edges]", float_pair,
        integer_pair, "narrowed_then_used[*,op=arithmetic_right_shift]",
        "narrowed_then_used[*,op=clamp]", "narrowed_then_used[*,op=logical_right_shift]",
        "narrowed_then_used[*,op=mul]", "narrowed_then_used[*,op=reduce_min]", two_clamps]
      fused_layout: "*"
      fused_producers: ["*[dtype=i8,*]", two_rescales]
      gather: ["layouts[dtype=i8,layout=beyond_16_bits]", "layouts[dtype=i8,layout=one_channel]",
        one_constant, values]
      greater: [broadcast, constant, identities, "narrowed[dtype=i32]", one_constant,
        scalar_constant, sizes, values, widening_identities, "with_itself[dtype=bf16]",
        "with_itself[dtype=f32]", zeros_and_nans]
      greater_equal: [broadcast, constant, identities, "narrowed[dtype=i32]", one_constant,
        scalar_constant, sizes, values, widening_identities, "with_itself[dtype=bf16]",
        "with_itself[dtype=f32]", zeros_and_nans]
      intdiv: "*"
      log: [sizes, values]
      logical_and: ["*,value=zeros]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", "narrowed[dtype=bool]", one_constant, sizes,
        values, widening_identities]
      logical_left_shift: [broadcast, by_a_constant, "identities[*,constant=input1,*]",
        "identities[*,value=ones]", "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=splat]", narrow_types_wrap, one_constant,
        sizes, values]
      logical_not: ["*[dtype=bool,*]", "*[dtype=bool]", truth_table]
      logical_or: ["*,value=ones]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", "narrowed[dtype=bool]", one_constant, sizes,
        values, widening_identities]
      logical_right_shift: [broadcast, "by_a_constant[dtype=i8,value=4]",
        "identities[*,constant=input1,*]", "identities[dtype=i8,constant=input2,value=ones]",
        ignores_the_bits_above_an_i8, one_constant, sizes, values]
      logical_right_shift_16: [broadcast, "by_a_constant[dtype=i16,value=4]",
        "identities[*,constant=input1,*]", "identities[dtype=i16,constant=input2,value=highest]",
        "identities[dtype=i16,constant=input2,value=ones]",
        "identities[dtype=i16,constant=input2,value=splat]", one_constant, sizes, values]
      logical_xor: ["*,value=ones]", broadcast, "constant[dtype=bool]",
        "constant_splat[dtype=bool,data=splat]", "narrowed[dtype=bool]", one_constant, sizes,
        values, widening_identities]
      matmul: ["*[dtype=i8-i32,*]", i48_holds_the_sum, "narrowed[*,quantised=per_channel]",
        "narrowed[layout=batched,dtype=i8-i32,quantised=small]",
        "narrowed[layout=deep,dtype=i8-i32,quantised=per_tensor]", outer_product, sizes, tails,
        "two_inputs_narrowed[dtype=i8-i32]"]
      max_pool2d: [nan_ignored, values, "windows[dtype=i8,*]"]
      maximum: [broadcast, "identities[dtype=bf16,*]", nan_ignored, "narrowed[dtype=i32]",
        one_constant, "sizes[dtype=bf16,shape=65]", values]
      minimum: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=bf16,constant=input2,value=ones]",
        "identities[dtype=bf16,constant=input2,value=zeros]", nan_ignored, "narrowed[dtype=i32]",
        one_constant, "sizes[dtype=bf16,shape=65]", values]
      mul: [broadcast, by_a_constant, "identities[*,value=minus_ones]",
        "identities[dtype=i16-i32,*,value=ones]",
        "identities[dtype=i16-i32,constant=input2,value=lowest]",
        "identities[dtype=i8-i32,*,value=ones]", narrowed, one_constant, sizes, values, widens,
        with_itself]
      mul_shift: "*"
      negate: ["every_value[dtype=i8]", sizes, values]
      pad: values
      pow: [broadcast, identities, one_constant, simple_exponents, sizes, values]
      reciprocal: [sizes, values]
      reduce_all: ["axes[dtype=bool,along=35x17-1]", "axes[dtype=bool,along=7-0]",
        "constant[dtype=bool]", constant_splat, long, rows, values]
      reduce_any: ["axes[dtype=bool,along=35x17-1]", "axes[dtype=bool,along=7-0]",
        "constant[dtype=bool]", constant_splat, long, rows, values]
      reduce_max: ["axes[dtype=i16,along=7-0]", "axes[dtype=i8,along=35x17-1]", long, values]
      reduce_min: ["axes[dtype=i16,along=7-0]", "axes[dtype=i8,along=35x17-1]", long, values]
      reduce_product: ["axes[dtype=bf16,along=7-0]", two_elements, values]
      reduce_sum: [bf16_adds_up_in_f32, "narrowed[dtype=i32-i32]", two_elements, values]
      rescale: ["*,rounding=SINGLE_ROUND,*]", "*,scale32=true,*]", "constants[*,constant=none]",
        rounds_half_up_and_saturates, sizes, splat_scales]
      resize: ["extreme_layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=most_enlarged]",
        "narrowed[dtype=i8-i32,layout=shrink]",
        "extreme_layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=smallest_scale]",
        "layouts[*,layout=one_pixel]", "layouts[*,layout=shrink]",
        "layouts[dtype=i8-i8,mode=NEAREST_NEIGHBOR,layout=crop]", negative_offsets]
      reverse: ["constant[dtype=bool]", "layouts[*,layout=last]", values]
      rsqrt: [sizes, values]
      scatter: ["constant[dtype=i8]", constant_splat, layouts,
        "one_constant[dtype=i8,constant=indices]", "one_constant[dtype=i8,constant=values_in]",
        values]
      select: [broadcast, broadcasts, "identities[*,constant=input2,*]",
        "identities[*,constant=input3,*]", "narrowed[dtype=i8]", sizes,
        "values[*,constant=input1]", "values[*,constant=none]", "values[dtype=bool,*]"]
      sigmoid: [sizes, values]
      sin: [sizes, values]
      sub: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=bf16,constant=input2,value=highest]",
        "identities[dtype=bf16,constant=input2,value=ones]", "narrowed[dtype=i32]", one_constant,
        "sizes[dtype=bf16,shape=65]", values, "with_itself[dtype=bf16]"]
      table: ["*[dtype=i16-i32,*]", "narrowed[dtype=i16-i32]", sizes]
      tanh: [sizes, values]
      tile: ["*[dtype=bool,*]", "constant[dtype=bool]",
        "constant_splat[dtype=fp8e4m3,data=lowest]", "constant_splat[dtype=fp8e5m2,data=highest]",
        "layouts[dtype=i8,layout=one_element]", values]
      transpose: ["constant[dtype=bool]", "layouts[*,layout=ragged_tiles]", values]
      transpose_conv2d: ["*[dtype=i8-i8-i32-i32,*]", local_bound, "narrowed[layout=one_bias,*]",
        "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]",
        "splat_weights[dtype=bf16-bf16-bf16-f32,value=ones]", tails, test_set, uneven_strides,
        values]
      variable_read: "*"
    where: "tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list | length or tensors | selectattr('dtype', 'eq', 'i4') | list | length"
    status: error
    cause: [abs/error-undefinedbehavior-out-bounds-read-binding-a682,
      add/error-undefinedbehavior-out-bounds-read-binding-a682,
      argmax/error-undefinedbehavior-out-bounds-read-binding-a682,
      arithmetic_right_shift/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      arithmetic_right_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      avg_pool2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_and/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      bitwise_and/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_not/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_or/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      bitwise_or/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_xor/error-undefinedbehavior-out-bounds-read-binding-a682,
      cast/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      cast/error-undefinedbehavior-out-bounds-read-binding-a682,
      ceil/error-undefinedbehavior-out-bounds-read-binding-a682,
      clamp+clamp/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      clamp/error-undefinedbehavior-out-bounds-read-binding-a682,
      concat/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      concat/error-undefinedbehavior-out-bounds-read-binding-a682,
      conv2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      conv3d/error-undefinedbehavior-out-bounds-read-binding-a682,
      cos/error-undefinedbehavior-out-bounds-read-binding-a682,
      depthwise_conv2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      equal/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      equal/error-undefinedbehavior-out-bounds-read-binding-a682,
      erf/error-undefinedbehavior-out-bounds-read-binding-a682,
      exp/error-undefinedbehavior-out-bounds-read-binding-a682,
      floor/error-undefinedbehavior-out-bounds-read-binding-a682,
      gather/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      gather/error-undefinedbehavior-out-bounds-read-binding-a682,
      greater/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      greater/error-undefinedbehavior-out-bounds-read-binding-a682,
      greater_equal/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      greater_equal/error-undefinedbehavior-out-bounds-read-binding-a682,
      log/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_and/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_and/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_left_shift/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_left_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_not/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_not/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_or/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_or/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_right_shift/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_right_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_xor/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      logical_xor/error-undefinedbehavior-out-bounds-read-binding-a682,
      matmul/error-undefinedbehavior-out-bounds-read-binding-a682,
      max_pool2d/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      max_pool2d/error-undefinedbehavior-out-bounds-read-binding-a682,
      maximum/error-undefinedbehavior-out-bounds-read-binding-a682,
      minimum/error-undefinedbehavior-out-bounds-read-binding-a682,
      mul/error-undefinedbehavior-out-bounds-read-binding-a682,
      negate/error-undefinedbehavior-out-bounds-read-binding-a682,
      pad/error-undefinedbehavior-out-bounds-read-binding-a682,
      pow/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      pow/error-undefinedbehavior-out-bounds-read-binding-a682,
      reciprocal/error-undefinedbehavior-out-bounds-read-binding-a682,
      reduce_all/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_any/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_max/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_min/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_product/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_sum/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reduce_sum/error-undefinedbehavior-out-bounds-read-binding-a682,
      rescale/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      rescale/error-undefinedbehavior-out-bounds-read-binding-a682,
      resize/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      resize/error-undefinedbehavior-out-bounds-read-binding-a682,
      reverse/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      reverse/error-undefinedbehavior-out-bounds-read-binding-a682,
      rsqrt/error-undefinedbehavior-out-bounds-read-binding-a682,
      scatter/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      scatter/error-undefinedbehavior-out-bounds-read-binding-a682,
      select/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      select/error-undefinedbehavior-out-bounds-read-binding-a682,
      sigmoid/error-undefinedbehavior-out-bounds-read-binding-a682,
      sin/error-undefinedbehavior-out-bounds-read-binding-a682,
      slice/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      sub/error-undefinedbehavior-out-bounds-read-binding-a682,
      table/error-undefinedbehavior-out-bounds-read-binding-a682,
      tanh/error-undefinedbehavior-out-bounds-read-binding-a682,
      tile/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      tile/error-undefinedbehavior-out-bounds-read-binding-a682,
      transpose/error-undefinedbehavior-out-bounds-atomic-write-bb3b,
      transpose/error-undefinedbehavior-out-bounds-read-binding-a682,
      transpose_conv2d/error-undefinedbehavior-out-bounds-read-binding-a682]
    reason: shaders use whole words, and so pass the end of a binding whose size is no multiple of 4

  - cases:
      abs: "every_value[dtype=bf16]"
      arithmetic_right_shift: every_pair
      bitwise_and: every_pair
      bitwise_not: "every_value[dtype=i16]"
      bitwise_or: every_pair
      bitwise_xor: every_pair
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
      rescale: ["zero_points[*,unsigned=output,end=0]", "zero_points[dtype=i16-i16,*]",
        "zero_points[dtype=i16-i8,*,end=1]", "zero_points[dtype=i16-i8,unsigned=neither,*]"]
      rsqrt: "every_value[dtype=bf16]"
      sigmoid: "every_value[dtype=bf16]"
      sin: "every_value[dtype=bf16]"
      table: "every_value[dtype=i16-i32,*,constant=table]"
      tanh: "every_value[dtype=bf16]"
      transpose: ["layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]"]
    status: error
    cause: [abs/error-undefinedbehavior-out-bounds-read-binding-a682,
      arithmetic_right_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_and/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_not/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_or/error-undefinedbehavior-out-bounds-read-binding-a682,
      bitwise_xor/error-undefinedbehavior-out-bounds-read-binding-a682,
      cast/error-undefinedbehavior-out-bounds-read-binding-a682,
      cast/error-undefinedbehavior-out-bounds-write-binding-8aed,
      ceil/error-undefinedbehavior-out-bounds-read-binding-a682,
      clamp/error-undefinedbehavior-out-bounds-read-binding-a682,
      cos/error-undefinedbehavior-out-bounds-read-binding-a682,
      equal/error-undefinedbehavior-out-bounds-write-binding-8aed,
      erf/error-undefinedbehavior-out-bounds-read-binding-a682,
      exp/error-undefinedbehavior-out-bounds-read-binding-a682,
      floor/error-undefinedbehavior-out-bounds-read-binding-a682,
      greater/error-undefinedbehavior-out-bounds-write-binding-8aed,
      greater_equal/error-undefinedbehavior-out-bounds-write-binding-8aed,
      log/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_and/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_left_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_or/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_right_shift/error-undefinedbehavior-out-bounds-read-binding-a682,
      logical_xor/error-undefinedbehavior-out-bounds-read-binding-a682,
      mul/error-undefinedbehavior-out-bounds-read-binding-a682,
      negate/error-undefinedbehavior-out-bounds-read-binding-a682,
      reciprocal/error-undefinedbehavior-out-bounds-read-binding-a682,
      reduce_sum/error-undefinedbehavior-out-bounds-read-binding-a682,
      rescale/error-undefinedbehavior-out-bounds-read-binding-a682,
      rescale/error-undefinedbehavior-out-bounds-write-binding-8aed,
      rsqrt/error-undefinedbehavior-out-bounds-read-binding-a682,
      sigmoid/error-undefinedbehavior-out-bounds-read-binding-a682,
      sin/error-undefinedbehavior-out-bounds-read-binding-a682,
      table/error-undefinedbehavior-out-bounds-read-binding-a682,
      tanh/error-undefinedbehavior-out-bounds-read-binding-a682,
      transpose/error-undefinedbehavior-out-bounds-read-binding-a682]
    reason: vectors of narrow elements are read and written as if each element had 32 bits

  - cases:
      argmax: ["*[dtype=fp8e5m2,*]", "axes[*,along=2x3x4x5-3]", "axes[*,along=3x4x7-0]",
        "axes[dtype=fp8e4m3,along=32x16-0]", "axes[dtype=i16,along=2x3x1x2x3x2-4]",
        "axes[dtype=i8,along=35x17-1]", "constant_splat[dtype=fp8e4m3,data=minus_ones]",
        "deciding_element[*,along=1063x24-0]", "deciding_element[dtype=fp8e4m3,along=24x1063-1]",
        "deciding_element[dtype=i8,along=24x1063-1]", "long[*,along=16x1030-1]",
        "long[dtype=i16,along=257x9-0]", "long[dtype=i8,along=9x64-1]",
        "long_inner_axis[dtype=i16]", "nan_ignored[dtype=bf16,*]", "nan_ignored[dtype=fp8e4m3,*]",
        narrowed, "values[dtype=bf16,*]", "values[dtype=fp8e4m3,*]", "values[dtype=i16,*]",
        "values[dtype=i8,*]"]
      blocks: "softmax[dtype=bf16,*]"
      fused_elementwise: "narrowed_then_used[*,op=argmax]"
      fused_layout: ["argmax_gather[dtype=i8]", "pair[dtype=i8,pair=pad-reduce_min]",
        "pair[dtype=i8,pair=transpose-reduce_max]"]
      max_pool2d: ["deciding_element[dtype=i8,window=1063x1]", "largest_attributes[dtype=i8,*]",
        "padded_nan_ignored[dtype=bf16,data=specials]", "windows[*,layout=gaps]",
        "windows[*,layout=large]", "windows[*,layout=one_pixel]", "windows[dtype=i8,*]"]
      reduce_all: ["axes[dtype=bool,along=2x3x1x2x3x2-4]", "axes[dtype=bool,along=2x3x4x5-3]",
        "axes[dtype=bool,along=32x16-0]", "axes[dtype=bool,along=3x4x7-0]",
        "deciding_element[dtype=bool,along=28x4135-1]", "highest_axis[dtype=bool]",
        "long[dtype=bool,along=16x1030-1]", long_and_equal, "narrowed[dtype=bool]"]
      reduce_any: ["axes[dtype=bool,along=2x3x1x2x3x2-4]", "axes[dtype=bool,along=2x3x4x5-3]",
        "axes[dtype=bool,along=32x16-0]", "axes[dtype=bool,along=3x4x7-0]",
        "deciding_element[dtype=bool,along=28x4135-1]", "highest_axis[dtype=bool]",
        "long[dtype=bool,along=16x1030-1]", long_and_equal, "narrowed[dtype=bool]"]
      reduce_max: ["axes[*,along=2x3x1x2x3x2-4]", "axes[dtype=bf16,along=32x16-0]",
        "axes[dtype=i8,along=3x4x7-0]", "deciding_element[dtype=bf16,along=24x1063-1]",
        "deciding_element[dtype=i16,along=1063x24-0]",
        "deciding_element[dtype=i8,along=24x1063-1]", nan_ignored, only_nans_give_nan]
      reduce_min: ["axes[*,along=2x3x1x2x3x2-4]", "axes[dtype=bf16,along=32x16-0]",
        "axes[dtype=i8,along=3x4x7-0]", "deciding_element[dtype=bf16,along=24x1063-1]",
        "deciding_element[dtype=i16,along=1063x24-0]",
        "deciding_element[dtype=i8,along=24x1063-1]", nan_ignored, only_nans_give_nan]
      reduce_product: "axes[dtype=bf16,along=2x3x1x2x3x2-4]"
    status: error
    cause: [argmax/error-undefinedbehavior-data-race-nothing-orders-437b,
      max_pool2d/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_all+cast/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_all/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_any+cast/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_any/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_max+sub/error-undefinedbehavior-data-race-nothing-orders-437b,
      reduce_max/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_max/error-undefinedbehavior-data-race-nothing-orders-437b,
      reduce_min/error-undefinedbehavior-data-race-binding-nothing-67a5,
      reduce_min/error-undefinedbehavior-data-race-nothing-orders-437b,
      reduce_product/error-undefinedbehavior-data-race-binding-nothing-67a5]
    reason: a word is read while other invocations update its other bytes with atomics

  - cases:
      conv3d: ["layouts[dtype=f32-f32-f32-f32,layout=dilated]",
        "strided_and_dilated[dtype=i8-i4-i32-i32]", "tails[dtype=i8-i4-i32-i32,layout=channels]"]
      depthwise_conv2d: ["extreme_zero_points[dtype=i8-i4-i32-i32,*]",
        "strided_and_dilated[dtype=i8-i4-i32-i32]", "values[dtype=i8-i4-i32-i32,*]"]
      fused_producers: ["*,op=transpose_conv2d,*]", pad_avg_pool, pad_max_pool]
      matmul: ["extreme_zero_points[dtype=i8-i32,zero_points=0x0]",
        "narrowed[layout=batched,dtype=i16-i48,quantised=per_channel]",
        "narrowed[layout=batched,dtype=i8-i32,quantised=per_tensor]",
        "one_constant[*,constant=A]", "one_constant[*,constant=B]", special_values, splat_weights,
        test_set, values, "zero_weights[dtype=f32-f32]"]
      resize: "layouts[dtype=f32-f32,*,layout=one_pixel]"
    status: error
    cause: [avg_pool2d/error-undefinedbehavior-data-race-nothing-orders-c600,
      conv3d/error-undefinedbehavior-data-race-binding-nothing-dc15,
      conv3d/error-undefinedbehavior-data-race-nothing-orders-c600,
      depthwise_conv2d/error-undefinedbehavior-data-race-nothing-orders-c600,
      matmul+rescale/error-undefinedbehavior-data-race-nothing-orders-c600,
      matmul/error-undefinedbehavior-data-race-binding-nothing-dc15,
      matmul/error-undefinedbehavior-data-race-nothing-orders-c600,
      max_pool2d/error-undefinedbehavior-data-race-binding-nothing-dc15,
      resize/error-undefinedbehavior-data-race-binding-nothing-dc15,
      transpose_conv2d/error-undefinedbehavior-data-race-nothing-orders-c600]
    reason: several invocations write the same element, with nothing to order them

  - cases:
      conv2d: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
      transpose_conv2d: "deep[dtype=i8-i8-i32-i32]"
    status: error
    cause: [conv2d/error-undefinedbehavior-data-race-nothing-orders-8643,
      transpose_conv2d/error-undefinedbehavior-data-race-nothing-orders-8643]
    reason: workgroup memory is read with no barrier after the writes of other invocations

  - cases:
      cos: ["every_value[dtype=f32]", known_angles, "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
      exp: ["every_value[dtype=f32]", "values[dtype=f32,data=edges]"]
      fused_elementwise: ["float_pair[dtype=f32,pair=exp-log,data=edges]",
        "float_pair[dtype=f32,pair=log-exp,data=edges]",
        "float_pair[dtype=f32,pair=sigmoid-mul,data=edges]",
        "float_pair[dtype=f32,pair=sub-exp,data=edges]"]
      sigmoid: ["every_value[dtype=f32]", "values[dtype=f32,data=edges]"]
      sin: ["every_value[dtype=f32]", known_angles, "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
    status: error
    cause: [cos/error-undefinedbehavior-undefined-value-reaches-binding-01fd,
      exp/error-undefinedbehavior-undefined-value-reaches-binding-01fd,
      sigmoid/error-undefinedbehavior-undefined-value-reaches-binding-01fd,
      sin/error-undefinedbehavior-undefined-value-reaches-binding-01fd]
    reason: polynomial approximations convert NaN or a huge float to an integer

  - cases:
      fused_producers: "rescale_table[dtype=i8]"
      logical_right_shift: "sizes[dtype=i8,shape=64]"
      logical_right_shift_16: [negative_inputs, "sizes[dtype=i16,shape=2x3x5x7]"]
    cause: [logical_right_shift/as-arithmetic_right_shift,
      rescale+table/error-undefinedbehavior-out-bounds-index-among]
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared

  - test: transpose_conv2d
    case: "layouts[dtype=i8-i8-i32-i32,layout=large]"
    status: error
    cause: transpose_conv2d/error-undefinedbehavior-undefined-value-reaches-binding-ccc1
    reason: strided i8 TRANSPOSE_CONV2D reads parts of an intermediate that nothing wrote
