# Graphs that IREE cannot compile to SPIR-V, for the three targets that run that code. One entry is
# one bug.

xfail:
  - cases:
      argmax: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      avg_pool2d: ["constant[dtype=fp8e4m3-f16]", "constant[dtype=fp8e5m2-f16]"]
      cast: ["constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3-f16]",
        "constant[dtype=fp8e4m3-f32]", "constant[dtype=fp8e5m2-bf16]",
        "constant[dtype=fp8e5m2-f16]", "constant[dtype=fp8e5m2-f32]",
        "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
        "every_value[dtype=f16-fp8e4m3]", "every_value[dtype=f16-fp8e5m2]",
        "sizes[dtype=bf16-fp8e5m2,shape=64]", "sizes[dtype=f16-fp8e5m2,shape=64]",
        "sizes[dtype=fp8e4m3-bf16,shape=16x32]", "sizes[dtype=fp8e5m2-bf16,shape=64]"]
      concat: ["values[dtype=fp8e4m3,data=edges,constants=1]",
        "values[dtype=fp8e4m3,data=edges,constants=3]",
        "values[dtype=fp8e5m2,data=edges,constants=1]",
        "values[dtype=fp8e5m2,data=edges,constants=3]"]
      conv2d: ["one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=weight]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=weight]"]
      conv3d: ["one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=weight]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=weight]"]
      depthwise_conv2d: ["one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=weight]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=weight]"]
      gather: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      pad: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      reverse: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      scatter: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      slice: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      tile: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      transpose: ["constant[dtype=fp8e4m3]", "constant[dtype=fp8e5m2]"]
      transpose_conv2d: ["one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=weight]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=weight]"]
    status: error
    cause: [argmax/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      avg_pool2d/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      cast/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      cast/error-spirv.fconvert-operand-must-float-fixed-21f7,
      cast/error-spirv.fconvert-result-must-float-fixed-0213,
      concat/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      conv2d/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      conv3d/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      depthwise_conv2d/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      gather/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      pad/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      reverse/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      scatter/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      slice/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      tile/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      transpose/error-legalize-builtin.unrealized_conversion_ca-b4cd,
      transpose_conv2d/error-legalize-builtin.unrealized_conversion_ca-b4cd]
    reason: fp8 constants and vectors have no lowering to SPIR-V

  - test: avg_pool2d
    case: ["every_divisor[dtype=i16-i32,*]", "every_divisor[dtype=i8-i32,*]",
      "extreme_zero_points[*,constant=input_zp]", "largest_attributes[dtype=i8-i32,*]",
      ties_round_away_from_zero, "values[dtype=i16-i32,*]", "values[dtype=i8-i32,*]",
      "windows[dtype=i16-i32,layout=large]", "windows[dtype=i16-i32,layout=one_pixel]",
      "windows[dtype=i8-i32,layout=lopsided]", "windows[dtype=i8-i32,layout=same]"]
    status: error
    cause: avg_pool2d/error-legalize-arith.divui
    reason: the default Vulkan target cannot lower the 64-bit division in integer AVG_POOL2D

  - cases:
      cast: ["constant[dtype=f16-fp8e4m3]", "constant[dtype=f16-fp8e5m2]"]
      concat: "values[dtype=f16,data=edges,constants=1]"
      scatter: "constant[dtype=f16]"
    status: error
    cause: [cast/error-legalize-arith.constant, concat/error-legalize-arith.constant,
      scatter/error-legalize-arith.constant]
    reason: an inlined f16 constant with a signalling NaN has no lowering without f16 on the target

  - cases:
      cast: ["every_value[dtype=f16-i16]", "every_value[dtype=f16-i32]",
        "every_value[dtype=f16-i8]", floats_saturate, "sizes[dtype=f16-i16,*]",
        "sizes[dtype=f16-i32,*]", "sizes[dtype=f16-i8,*]", "values[dtype=f16-i16,*]",
        "values[dtype=f16-i32,*]", "values[dtype=f16-i8,*]"]
      fused_elementwise: ["casts[dtype=f16,by=i8,*]", "casts[dtype=i16,by=f16,*]",
        "casts[dtype=i32,by=f16,*]"]
    status: error
    cause: cast/error-legalize-math.copysign
    reason: "rounding f16 to an integer leaves `math.copysign`, which has no lowering without f16 on the target"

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
        "narrowed[*,dtype=i16-i8-i48-i48,*]",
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
        "narrowed[*,dtype=i16-i8-i48-i48,*]",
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

  - test: conv2d
    case: "largest_attributes[dtype=i8-i8-i32-i32,layout=width]"
    status: error
    cause: conv2d/error-function-uses-shared-memory-exceeded-7c56
    reason: a wide padding is tiled into more workgroup memory than the target has

  - test: [conv2d, conv3d, depthwise_conv2d]
    case: "one_constant[dtype=i8-i4-i32-i32,constant=all]"
    status: error
    cause: [conv2d/error-internal-jit-global-source-initialization-579d,
      conv3d/error-internal-jit-global-source-initialization-579d,
      depthwise_conv2d/error-internal-jit-global-source-initialization-579d]
    reason: constant evaluation leaves a hoisted global with no value

  - test: [conv2d, conv3d, depthwise_conv2d]
    case: ["narrowed[*,dtype=i8-i4-i32-i32,*]",
      "one_constant[dtype=i8-i4-i32-i32,constant=weight]",
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]"]
    status: error
    cause: [conv2d/error-legalize-memref.load, conv3d/error-legalize-memref.load,
      depthwise_conv2d/error-legalize-memref.load]
    reason: constant i4 weights do not compile

  - cases:
      conv3d: "narrowed[*,dtype=i16-i8-i48-i48,*]"
      depthwise_conv2d: "narrowed[*,dtype=i16-i8-i48-i48,*]"
      fused_producers: "convolution_rescale[dtype=i16,*]"
      matmul: "sizes[dtype=i16-i48,size=1x64x32x128]"
      negate: "extreme_zero_points[*,constant=none]"
      rescale: "sizes[dtype=i48-i16,shape=16x32]"
    status: error
    cause: [conv2d/error-legalize-unresolved-target-materialization-from-762e,
      conv3d/error-legalize-unresolved-target-materialization-from-762e,
      depthwise_conv2d/error-legalize-unresolved-target-materialization-from-762e,
      matmul/error-legalize-vector.extract, negate/error-legalize-vector.broadcast,
      rescale/error-legalize-vector.broadcast,
      transpose_conv2d/error-legalize-unresolved-target-materialization-from-762e]
    reason: the emulation of 64-bit integers on Vulkan does not compile here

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

  - cases:
      fft2d: ["*,constant=input_imag]", "*,constant=input_real]", "*,shape=1x16x4]",
        "*,shape=1x2x128]", "*,shape=1x32x32]", "*,shape=2x1x8]", "*,shape=2x8x1]",
        "*,shape=3x2x2]", a_shifted_impulse, inverse_test_set, inverse_values, test_set,
        the_inverse_is_not_scaled, values]
      rfft2d: [half_of_the_spectrum, "sizes[dtype=f32,shape=1x16x4]",
        "sizes[dtype=f32,shape=1x2x128]", "sizes[dtype=f32,shape=1x32x32]",
        "sizes[dtype=f32,shape=2x1x8]", "sizes[dtype=f32,shape=2x8x1]",
        "sizes[dtype=f32,shape=3x2x2]", test_set, values]
    status: error
    cause: [fft2d/error-legalize-index.mul, rfft2d/error-legalize-index.mul]
    reason: "`index.mul` in the Fourier transforms has no lowering to SPIR-V"

  - test: matmul
    case: ["sizes[dtype=bf16-f32,size=1x16x16x16]", "sizes[dtype=f16-f16,size=1x16x16x16]",
      "sizes[dtype=f16-f32,size=1x64x32x128]", "sizes[dtype=fp8e4m3-f16,size=1x16x16x16]",
      "sizes[dtype=fp8e5m2-f16,size=1x64x32x128]"]
    status: error
    cause: matmul/error-legalize-vector.bitcast
    reason: a bitcast of f16 or bf16 vectors has no lowering to SPIR-V

  - test: rescale
    case: ["zero_points[dtype=i16-i16,unsigned=input,end=0]",
      "zero_points[dtype=i8-i16,*,end=0]", "zero_points[dtype=i8-i32,unsigned=neither,end=0]",
      "zero_points[dtype=i8-i8,unsigned=output,end=0]"]
    status: error
    cause: rescale/error-legalize-arith.constant
    reason: a vector of rank 2 is left for SPIR-V, which has none

  - test: transpose_conv2d
    case: "one_constant[*,constant=none]"
    status: error
    cause: transpose_conv2d/error-iree-compile-exited
    reason: with zero points that are not constants, iree-compile fails with no diagnostic

  - test: transpose_conv2d
    case: ["extreme_zero_points[dtype=i8-i4-i32-i32,*]", "one_constant[dtype=i8-i4-i32-i32,*]",
      "narrowed[*,dtype=i8-i4-i32-i32,*]",
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]",
      "tails[dtype=i8-i4-i32-i32,layout=channels]", "uneven_strides[dtype=i8-i4-i32-i32]",
      "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    cause: transpose_conv2d/error-tosa.pad-operand-result-data-types-71bb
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

  - test: rescale
    where: "rounding_mode == 'INEXACT_ROUND'"
    status: unsupported
    cause: rescale/unsupported-attribute-check-rounding_mode-inexact_round-requires-6f35
    reason: IREE does not claim EXT-INEXACTROUND
