# For iree_cpu alone: IREE's code for the host CPU, on its own runtime. One entry is one bug.
#
# `tosa-harness triage --target=iree_cpu --write` keeps the selectors exact.

xfail:
  - test: argmax
    case: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
      "*[dtype=f32,data=windows]", "*[dtype=fp8e5m2,data=windows]",
      "nan_ignored[dtype=fp8e4m3,data=windows]"]
    status: mismatch
    cause: argmax/gives-zero
    reason: ARGMAX gives index 0 where no element is above the lowest finite value

  - cases:
      argmax: ["constant[dtype=fp8e4m3]", "values[dtype=fp8e4m3,data=magnitudes]",
        "values[dtype=fp8e4m3,data=specials]", "values[dtype=fp8e4m3,data=windows]"]
      cast: ["*[dtype=fp8e4m3-bf16]", "*[dtype=fp8e4m3-f32]",
        "values[dtype=fp8e4m3-bf16,data=edges]", "values[dtype=fp8e4m3-bf16,data=magnitudes]",
        "values[dtype=fp8e4m3-bf16,data=ties]", "values[dtype=fp8e4m3-f32,data=edges]",
        "values[dtype=fp8e4m3-f32,data=ties]"]
    status: mismatch
    cause: [argmax/nan-input, argmax/wrong-values, cast/loses-nan]
    reason: the negative NaN of fp8e4m3 is read as -480

  - cases:
      cast: ["every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
        "every_value[dtype=f32-fp8e4m3]", "every_value[dtype=f32-fp8e5m2]",
        "values[dtype=bf16-fp8e4m3,data=magnitudes]", "values[dtype=bf16-fp8e4m3,data=ties]",
        "values[dtype=bf16-fp8e5m2,data=magnitudes]", "values[dtype=bf16-fp8e5m2,data=powers]",
        "values[dtype=bf16-fp8e5m2,data=ties]", "values[dtype=f32-fp8e4m3,data=ties]",
        "values[dtype=f32-fp8e5m2,data=powers]", "values[dtype=f32-fp8e5m2,data=ties]"]
      fused_elementwise: ["casts[dtype=f32,by=fp8e4m3,data=ties]",
        "casts[dtype=f32,by=fp8e5m2,data=ties]"]
    status: mismatch
    cause: cast/gives-zero
    reason: a value that rounds up to the smallest normal fp8 becomes zero

  - test: cast
    case: ["every_value[dtype=i32-bf16]", rounds_once, "values[dtype=i32-bf16,data=ties]"]
    status: mismatch
    cause: cast/imprecise
    reason: i32 goes to bf16 through f32, and is rounded twice

  - cases:
      cos: ["*[dtype=bf16]", "*[dtype=f32]", "values[dtype=bf16,data=edges]",
        "values[dtype=bf16,data=magnitudes]", "values[dtype=bf16,data=powers]",
        "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]",
        "values[dtype=f32,data=powers]"]
      sin: ["*[dtype=bf16]", "*[dtype=f32]", "values[dtype=bf16,data=edges]",
        "values[dtype=bf16,data=magnitudes]", "values[dtype=bf16,data=powers]",
        "values[dtype=bf16,data=ties]", "values[dtype=f32,data=edges]",
        "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]",
        "values[dtype=f32,data=ties]"]
    status: mismatch
    cause: [cos/gives-infinity, sin/gives-infinity, sin/wrong-values]
    reason: SIN and COS give infinity for huge arguments

  - test: erf
    case: ["*[dtype=bf16]", "*[dtype=f32]", "values[dtype=bf16,data=edges]",
      "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    status: mismatch
    cause: [erf/sign-of-zero, erf/subnormal]
    reason: ERF of a negative subnormal is +0

  - test: floor
    case: ["every_value[dtype=bf16]", "every_value[dtype=f32]", "values[dtype=bf16,data=edges]",
      "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    status: mismatch
    cause: floor/subnormal
    reason: FLOOR returns a negative subnormal unchanged

  - cases:
      matmul: ["refused[fault=batches_differ,dtype=bf16-f32]",
        "refused[fault=batches_differ,dtype=f16-f16]",
        "refused[fault=batches_differ,dtype=f16-f32]",
        "refused[fault=batches_differ,dtype=f32-f32]",
        "refused[fault=batches_differ,dtype=i16-i48]",
        "refused[fault=batches_differ,dtype=i8-i32]"]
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
      max_pool2d: [padding_never_wins, "values[dtype=bf16,data=specials]",
        "values[dtype=bf16,data=windows]", "values[dtype=f16,data=specials]",
        "values[dtype=f16,data=windows]", "values[dtype=f32,data=specials]",
        "values[dtype=f32,data=windows]"]
      reduce_max: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
        "*[dtype=f32,data=windows]", "constant_splat[dtype=f16,data=lowest]", rows]
      reduce_min: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
        "*[dtype=f32,data=windows]", "constant_splat[dtype=bf16,data=highest]", rows]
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

  - test: fused_elementwise
    case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
      "integer_pair[dtype=i8,pair=negate-negate,*]"]
    status: mismatch
    cause: negate+negate/fused
    reason: NEGATE of NEGATE is folded away, although the first saturates

  - cases:
      reduce_product: "two_elements[dtype=f16,*]"
      resize: ["magnitudes[dtype=f16-f16,size=tiny]", "magnitudes[dtype=f32-f32,size=tiny]"]
    status: mismatch
    cause: [reduce_product/gives-zero, reduce_product/subnormal, resize/imprecise,
      resize/wrong-values]
    reason: subnormal partial results are flushed while other subnormals are kept

  - cases:
      conv3d: "narrowed[layout=strided_and_dilated,dtype=i16-i8-i48-i48,quantised=per_channel]"
      depthwise_conv2d: "narrowed[layout=strided_and_dilated,dtype=i16-i8-i48-i48,quantised=per_channel]"
      fused_producers: "convolution_rescale[dtype=i16,*]"
      rescale: ["constants[dtype=i48-i16,constant=all]", "constants[dtype=i48-i32,constant=all]",
        "constants[dtype=i48-i8,constant=all]"]
    status: mismatch
    cause: rescale/wrong-values
    reason: negative i48 constants are widened to i64 with zeros

  - test: sin
    case: ["*[dtype=f16]", known_angles, "special_splat[dtype=f32,data=minus_zeros]",
      "values[dtype=f16,data=edges]", "values[dtype=f16,data=magnitudes]",
      "values[dtype=f16,data=powers]", "values[dtype=f16,data=ties]"]
    status: mismatch
    cause: sin/sign-of-zero
    reason: SIN loses the sign of -0

  - test: transpose_conv2d
    case: ["local_bound[dtype=bf16-bf16-bf16-f32,inputs=specials]",
      "local_bound[dtype=f16-f16-f16-f16,inputs=specials]",
      "local_bound[dtype=f16-f16-f16-f32,inputs=specials]",
      "local_bound[dtype=f32-f32-f32-f32,inputs=specials]",
      "zero_weights[dtype=f32-f32-f32-f32]"]
    status: mismatch
    cause: transpose_conv2d/gives-nan
    reason: strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the window

  - test: variable_write
    case: "in_a_branch[dtype=f32,taken=true]"
    status: mismatch
    cause: variable_read/wrong-values
    reason: a write to a variable inside a branch is lost

  - test: clamp
    case: ["extreme_limits[dtype=bf16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f32,ends=lowest,nan_mode=PROPAGATE]"]
    status: mismatch
    cause: clamp/skipped
    reason: a CLAMP is dropped whenever both limits are infinite, whatever their signs

  - test: mul
    case: two_narrow_splats
    status: mismatch
    cause: mul/wrong-values
    reason: MUL of two i8 or i16 splats is folded at the width of its operands

  - cases:
      avg_pool2d: [constant, constant_splat, test_set, values, "windows[dtype=fp8e4m3-f16,*]",
        "windows[dtype=fp8e5m2-f16,layout=gaps]", "windows[dtype=fp8e5m2-f16,layout=large]",
        "windows[dtype=fp8e5m2-f16,layout=one_pixel]"]
      cast: ["*[dtype=f16-fp8e4m3]", "*[dtype=f16-fp8e5m2]", "*[dtype=fp8e4m3-f16]",
        "*[dtype=fp8e5m2-f16]", "sizes[dtype=f16-fp8e4m3,*]", "sizes[dtype=f16-fp8e5m2,*]",
        "sizes[dtype=fp8e4m3-f16,*]", "sizes[dtype=fp8e5m2-f16,*]", "values[dtype=f16-fp8e4m3,*]",
        "values[dtype=f16-fp8e5m2,*]", "values[dtype=fp8e4m3-f16,*]",
        "values[dtype=fp8e5m2-f16,*]"]
      conv2d: [local_bound, one_constant, splat_weights, strided_and_dilated, tails, test_set,
        values]
      conv3d: [local_bound, one_constant, splat_weights, strided_and_dilated, tails, test_set,
        values]
      depthwise_conv2d: [local_bound, one_constant, splat_weights, strided_and_dilated, tails,
        test_set, values]
      fused_elementwise: "casts[dtype=f16,*]"
      matmul: ["one_constant[*,constant=B]", "one_constant[dtype=fp8e5m2-f16,constant=A]",
        outer_product, "refused[fault=batches_differ,*]", sizes, special_values, splat_weights,
        test_set, values]
      transpose_conv2d: [local_bound, one_constant, splat_weights, tails, test_set,
        uneven_strides, values]
    dtype: "fp8*"
    status: error
    cause: [avg_pool2d/error-legalize-arith.extf, cast/error-legalize-arith.extf,
      cast/error-legalize-arith.truncf, conv2d/error-legalize-arith.extf,
      conv3d/error-legalize-arith.extf, depthwise_conv2d/error-legalize-arith.extf,
      matmul/error-legalize-arith.extf, transpose_conv2d/error-legalize-arith.extf]
    reason: llvm-cpu cannot convert between fp8 and f16

  - cases:
      blocks: "recurrent_loop[dtype=f32]"
      cond_if: [either_branch, guards_a_division]
    status: error
    cause: [cond_if/error-tensor.extract-incorrect-number-indices-extract_element,
      while_loop/error-tensor.extract-incorrect-number-indices-extract_element]
    reason: a condition of rank above 0 is read with no indices

  - cases:
      const: "values[dtype=i4,*]"
      identity: ["constant[dtype=i4]", "constant_splat[dtype=i4,data=lowest]"]
    status: error
    cause: [const/error-stream.tensor.constant-calculate-total-count-does-f6a6,
      const/error-stream.tensor.sizeof-calculate-total-count-does-4b49,
      identity/error-stream.tensor.constant-calculate-total-count-does-f6a6,
      identity/error-stream.tensor.sizeof-calculate-total-count-does-4b49]
    reason: an odd number of i4 elements has no size in bytes

  - cases:
      conv2d: ["*[dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i8-i48-i48,*]",
        "narrowed[layout=strided_and_dilated,dtype=i16-i8-i48-i48,quantised=per_channel]",
        "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
        "splat_weights[dtype=i16-i8-i48-i48,value=zeros]", "tails[dtype=i16-i8-i48-i48,*]",
        "values[dtype=i16-i8-i48-i48,*]"]
      depthwise_conv2d: ["deep[dtype=i16-i8-i48-i48]",
        "layouts[dtype=i16-i8-i48-i48,layout=dilated]",
        "layouts[dtype=i16-i8-i48-i48,layout=large]",
        "layouts[dtype=i16-i8-i48-i48,layout=pointwise]",
        "tails[dtype=i16-i8-i48-i48,layout=channels]",
        "tails[dtype=i16-i8-i48-i48,layout=kernel]"]
      resize: "layouts[dtype=i16-i48,mode=BILINEAR,layout=one_pixel]"
      transpose_conv2d: ["*[dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i8-i48-i48,*]",
        "narrowed[layout=uneven_strides,dtype=i16-i8-i48-i48,quantised=per_channel]",
        "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
        "splat_weights[dtype=i16-i8-i48-i48,value=zeros]", "tails[dtype=i16-i8-i48-i48,*]",
        "values[dtype=i16-i8-i48-i48,*]"]
    status: error
    cause: [conv2d/error-arith.muli-requires-same-type-all-53d6,
      depthwise_conv2d/error-arith.muli-requires-same-type-all-53d6,
      depthwise_conv2d/error-tosa.cast-operand-result-data-types-0e78,
      resize/error-arith.muli-requires-same-type-all-53d6,
      transpose_conv2d/error-arith.muli-requires-same-type-all-53d6,
      transpose_conv2d/error-tosa.reshape-operand-result-data-types-b8bd]
    reason: the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation

  - test: [conv2d, conv3d, depthwise_conv2d]
    case: "one_constant[dtype=i8-i4-i32-i32,constant=all]"
    status: error
    cause: [conv2d/error-internal-jit-global-source-initialization-579d,
      conv3d/error-internal-jit-global-source-initialization-579d,
      depthwise_conv2d/error-internal-jit-global-source-initialization-579d]
    reason: constant evaluation leaves a hoisted global with no value

  - cases:
      conv2d: ["narrowed[layout=strided_and_dilated,dtype=i8-i4-i32-i32,quantised=per_channel]",
        "one_constant[dtype=i8-i4-i32-i32,constant=weight]",
        "splat_weights[dtype=i8-i4-i32-i32,value=ones]"]
      conv3d: ["narrowed[layout=strided_and_dilated,dtype=i8-i4-i32-i32,quantised=per_channel]",
        "one_constant[dtype=i8-i4-i32-i32,constant=weight]"]
      depthwise_conv2d: ["narrowed[layout=strided_and_dilated,dtype=i8-i4-i32-i32,quantised=per_channel]",
        "one_constant[dtype=i8-i4-i32-i32,constant=weight]"]
    status: error
    cause: [conv2d/error-legalize-memref.get_global, conv3d/error-legalize-memref.get_global,
      depthwise_conv2d/error-legalize-memref.get_global]
    reason: constant i4 weights do not compile

  - test: conv2d
    case: ["extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=-128x127]",
      "extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=127x-128]",
      "tails[dtype=i8-i4-i32-i32,layout=channels]", "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    cause: conv2d/error-legalize-vector.maskedload
    reason: llvm-cpu cannot lower a masked load of i4

  - cases:
      conv2d: "refused[fault=channels_differ,*]"
      identity: refused
      pad: "refused[fault=negative,*]"
      slice: ["refused[fault=past_the_end,*]", "refused[fault=result_shape,*]",
        "refused[fault=size_zero,*]", "refused[fault=start_negative,*]"]
      tile: "refused[fault=result_shape,*]"
    status: error
    cause: [conv2d/error-linalg.conv_2d_nhwc_hwcf-inferred-operand-shape-s-d58b,
      conv2d/error-linalg.conv_2d_nhwc_hwcf_q-inferred-operand-shape-s-3894,
      identity/error-legalize-unresolved-materialization-from-remained-b7dd,
      pad/error-expected-offsets-non-negative-but-9d0f,
      slice/error-along-dimension-runs-out-bounds,
      slice/error-expected-offsets-non-negative-but-9d0f,
      slice/error-expected-type-rank-reduced-version-f2aa,
      tile/error-tosa.reshape-cannot-reshape-into]
    reason: the verifier takes the invalid graph, and a later pass fails on it

  - test: blocks
    op: exp
    dtype: f16
    status: error
    cause: graph/error-iree-lld-undefined-symbol-fmaxf
    reason: "a fused f16 softmax calls `fmaxf`, which the link does not find"

  - test: transpose_conv2d
    case: "one_constant[*,constant=none]"
    status: error
    cause: transpose_conv2d/error-iree-compile-exited
    reason: with zero points that are not constants, iree-compile fails with no diagnostic

  - test: transpose_conv2d
    dtype: i4
    status: error
    cause: transpose_conv2d/error-tosa.pad-operand-result-data-types-71bb
    case: [extreme_zero_points,
      "narrowed[layout=uneven_strides,dtype=i8-i4-i32-i32,quantised=per_channel]", one_constant,
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]",
      "tails[dtype=i8-i4-i32-i32,layout=channels]", "uneven_strides[dtype=i8-i4-i32-i32]",
      values]
    reason: the lowering pads or reshapes i4 with operators that fail TOSA's validation

  - cases:
      avg_pool2d: "extreme_zero_points[*,constant=none]"
      conv2d: "one_constant[*,constant=none]"
      conv3d: "one_constant[*,constant=none]"
      depthwise_conv2d: "one_constant[*,constant=none]"
      matmul: "one_constant[*,constant=none]"
    status: unsupported
    cause: [avg_pool2d/unsupported-legalize, conv2d/unsupported-legalize,
      conv3d/unsupported-legalize, depthwise_conv2d/unsupported-legalize,
      matmul/unsupported-legalize]
    reason: these operators are lowered only with constant zero points

  - test: [cond_if, while_loop]
    case: nested
    status: unsupported
    cause: [cond_if/unsupported-legalize, while_loop/unsupported-legalize]
    reason: control flow inside control flow is not lowered

  - test: max_pool2d
    case: ["*[dtype=fp8e4m3,*]", "constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]",
      "constant_splat[dtype=fp8e5m2,data=lowest]", "nan_ignored[dtype=fp8e5m2,*]",
      "padded_nan_ignored[dtype=fp8e5m2,data=specials]", "values[dtype=fp8e5m2,*]",
      "windows[dtype=fp8e5m2,layout=gaps]", "windows[dtype=fp8e5m2,layout=large]",
      "windows[dtype=fp8e5m2,layout=one_pixel]"]
    status: unsupported
    cause: max_pool2d/unsupported-legalize
    reason: MAX_POOL2D has no lowering for fp8

  - where: "rounding_mode == 'INEXACT_ROUND'"
    status: unsupported
    cause: rescale/unsupported-attribute-check-rounding_mode-inexact_round-requires-6f35
    reason: IREE does not claim EXT-INEXACTROUND
