# For mlir alone: MLIR's lowering, run on the CPU. One entry is one bug.
#
# `tosa-harness triage --target=mlir --write` keeps the selectors exact.

xfail:
  - test: mul
    case: two_narrow_splats
    status: mismatch
    cause: mul/wrong-values
    reason: the product of two i8 or i16 splats is folded in their own width

  - test: transpose_conv2d
    case: ["*[dtype=i16-i8-i48-i48]", "extreme_zero_points[dtype=i8-i4-i32-i32,*]",
      "layouts[dtype=i16-i8-i48-i48,layout=cropped]",
      "layouts[dtype=i16-i8-i48-i48,layout=gaps]",
      "layouts[dtype=i16-i8-i48-i48,layout=one_bias]",
      "narrowed[layout=uneven_strides,dtype=i16-i8-i48-i48,quantised=per_channel]",
      "narrowed[layout=uneven_strides,dtype=i8-i4-i32-i32,quantised=per_channel]",
      "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
      "one_constant[dtype=i8-i4-i32-i32,*]", "splat_weights[dtype=i16-i8-i48-i48,value=zeros]",
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]",
      "tails[dtype=i16-i8-i48-i48,layout=channels]",
      "tails[dtype=i8-i4-i32-i32,layout=channels]", "uneven_strides[dtype=i8-i4-i32-i32]",
      "values[dtype=i16-i8-i48-i48,*]", "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    cause: transpose_conv2d/error-tosa.pad-expect-same-type-got
    reason: strided TRANSPOSE_CONV2D pads its weights with a value of the input's type

  - test: transpose_conv2d
    case: "one_constant[*,constant=none]"
    status: error
    cause: transpose_conv2d/error-mlir-opt-exited
    reason: with zero points that are not constants, the decomposition fails with no diagnostic

  - cases:
      max_pool2d: [padding_never_wins, "values[dtype=bf16,data=specials]",
        "values[dtype=bf16,data=windows]", "values[dtype=f16,data=specials]",
        "values[dtype=f16,data=windows]", "values[dtype=f32,data=specials]",
        "values[dtype=f32,data=windows]", "nan_ignored[dtype=bf16,data=specials]",
        "nan_ignored[dtype=bf16,data=windows]", "nan_ignored[dtype=f16,data=windows]",
        "nan_ignored[dtype=f32,data=specials]", "nan_ignored[dtype=f32,data=windows]",
        "nan_ignored[dtype=f16,data=specials]"]
      reduce_max: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
        "*[dtype=f32,data=windows]", "constant_splat[dtype=f16,data=lowest]", rows]
      reduce_min: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
        "*[dtype=f32,data=windows]", "constant_splat[dtype=bf16,data=highest]", rows]
    status: mismatch
    cause: [max_pool2d/loses-infinity, max_pool2d/nan-input, max_pool2d/wrong-values,
      reduce_max/loses-infinity, reduce_min/loses-infinity]
    reason: maxima and minima start from the largest finite value

  - test: argmax
    case: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]", "*[dtype=f32,data=windows]",
      "*[dtype=fp8e5m2,data=windows]", "nan_ignored[dtype=fp8e4m3,data=windows]"]
    status: mismatch
    cause: argmax/gives-zero
    reason: ARGMAX gives index 0 where no element is above the lowest finite value

  - test: resize
    case: ["*[dtype=i16-i48,*,layout=half_pixel]", "*[dtype=i8-i32,*,layout=half_pixel]",
      "layouts[dtype=i16-i48,mode=BILINEAR,layout=beyond_the_edges]",
      "layouts[dtype=i8-i32,mode=BILINEAR,layout=beyond_the_edges]",
      "magnitudes[dtype=f16-f16,size=huge]", "narrowed[*,layout=half_pixel]",
      "narrowed[*,layout=uneven]", negative_offsets, "values[dtype=i16-i48,*]",
      "values[dtype=i8-i32,*,data=random,*]"]
    status: mismatch
    cause: [resize/gives-infinity, resize/wrong-values]
    reason: bilinear RESIZE weighs its inputs wrongly where a negative offset leaves the image

  - test: rfft2d
    case: ["constant[dtype=f32,constant=input_real]", half_of_the_spectrum,
      "sizes[dtype=f32,shape=1x16x4]", "sizes[dtype=f32,shape=1x2x128]",
      "sizes[dtype=f32,shape=1x32x32]", "sizes[dtype=f32,shape=2x1x8]",
      "sizes[dtype=f32,shape=2x8x1]", "sizes[dtype=f32,shape=3x2x2]", test_set, values]
    status: mismatch
    cause: rfft2d/wrong-values
    reason: RFFT2D computes its twiddles in f32, so those that must be zero are not

  - test: cast
    case: ["every_value[dtype=i32-bf16]", rounds_once, "values[dtype=i32-bf16,data=ties]"]
    status: mismatch
    cause: cast/imprecise
    reason: i32 goes to bf16 through f32, and is rounded twice

  - cases:
      variable_read: "*"
      variable_write: "in_a_branch[dtype=f32,taken=true]"
    status: mismatch
    cause: [graph/bad-output-never-written, variable_read/wrong-values]
    reason: bufferisation copies neither the value read from a variable nor the one written

  - cases:
      variable: two_are_apart
      variable_write: values
    status: error
    cause: graph/error-global-must-value
    reason: a variable with no initial value cannot be bufferised

  - cases:
      blocks: "recurrent_loop[dtype=f32]"
      cond_if: [either_branch, guards_a_division]
    status: error
    cause: [cond_if/error-tensor.extract-incorrect-number-indices-extract_element,
      while_loop/error-tensor.extract-incorrect-number-indices-extract_element]
    reason: a condition of rank above 0 is read with no indices

  - test: resize
    case: "layouts[dtype=i16-i48,mode=BILINEAR,layout=one_pixel]"
    status: error
    cause: resize/error-arith.muli-requires-same-type-all-53d6
    reason: the lowering of a one-pixel RESIZE to i48 mixes i32 with i48

  - cases:
      conv2d: ["refused[fault=channels_differ,dtype=bf16-bf16-bf16-f32]",
        "refused[fault=channels_differ,dtype=f16-f16-f16-f16]",
        "refused[fault=channels_differ,dtype=f16-f16-f16-f32]",
        "refused[fault=channels_differ,dtype=f32-f32-f32-f32]",
        "refused[fault=channels_differ,dtype=fp8e4m3-fp8e4m3-f16-f16]",
        "refused[fault=channels_differ,dtype=fp8e5m2-fp8e5m2-f16-f16]",
        "refused[fault=channels_differ,dtype=i16-i8-i48-i48]",
        "refused[fault=channels_differ,dtype=i8-i4-i32-i32]",
        "refused[fault=channels_differ,dtype=i8-i8-i32-i32]"]
      identity: refused
      matmul: ["refused[*,dtype=bf16-f32]", "refused[*,dtype=f16-f16]",
        "refused[*,dtype=f16-f32]", "refused[*,dtype=f32-f32]", "refused[*,dtype=fp8e4m3-f16]",
        "refused[*,dtype=fp8e5m2-f16]", "refused[*,dtype=i16-i48]", "refused[*,dtype=i8-i32]"]
      mul: "refused[fault=result_shape,*]"
      reverse: "refused[fault=result_shape,*]"
      slice: ["refused[fault=result_shape,*]", "refused[fault=size_zero,*]",
        "refused[fault=start_negative,*]", "refused[fault=past_the_end,*]"]
      tile: "refused[fault=result_shape,*]"
    status: error
    cause: [conv2d/error-linalg.conv_2d_nhwc_fhwc-inferred-operand-shape-s-0e67,
      conv2d/error-linalg.conv_2d_nhwc_fhwc_q-inferred-operand-shape-s-f30e,
      identity/error-legalize-unresolved-materialization-from-remained-ec3a,
      matmul/error-linalg.batch_matmul-inferred-operand-shape-s-53ff,
      matmul/error-linalg.quantized_batch_matmul-inferred-operand-shape-s-aaac,
      mul/error-tensor.cast-operand-type-cast-incompatible,
      reverse/error-linalg.generic-expected-type-operand,
      slice/error-along-dimension-runs-out-bounds,
      slice/error-expected-offsets-non-negative-but-9d0f,
      slice/error-expected-type-rank-reduced-version-f2aa,
      tile/error-tosa.reshape-cannot-reshape-into]
    reason: validation takes the invalid graph, and a later pass fails on it

  - cases:
      cond_if: nested
      while_loop: nested
    status: unsupported
    cause: [cond_if/unsupported-legalize, while_loop/unsupported-legalize]
    reason: control flow inside control flow is not lowered

  - test: max_pool2d
    case: ["*[dtype=fp8e4m3,*]", "*[dtype=fp8e5m2,*]", "constant[dtype=fp8e4m3]",
      "constant[dtype=fp8e5m2]"]
    status: unsupported
    cause: max_pool2d/unsupported-legalize
    reason: MAX_POOL2D has no lowering for fp8

  - test: rescale
    case: "values[*,rounding=INEXACT_ROUND,*]"
    status: unsupported
    cause: rescale/unsupported-legalize
    reason: RESCALE has no lowering for INEXACT_ROUND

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
