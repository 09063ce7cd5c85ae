# For iree_cpu alone: its failures in suites/tosa_draft. One entry is one bug.

exclude:
  - dtype: "bs32_*"
    where: op != 'dim'
    reason: nothing lowers the block-scaled types, and most such graphs crash the compiler

xfail:
  - cases:
      argmin: ["*[dtype=fp8e4m3-i32,*]", "each_mode[dtype=fp8e4m3-i64,data=windows]"]
      i64_reductions: "argmax[dtype=fp8e4m3-i64,data=specials]"
      matmul_t: "special_values[dtype=fp8e4m3-fp8e5m2-bf16,data=specials]"
      mixed_convolutions: "depthwise_conv2d[dtype=fp8e4m3-fp8e4m3-f32-f32,data=edges]"
    status: mismatch
    cause: [argmax/nan-input, argmin/nan-input, depthwise_conv2d/loses-nan, matmul_t/loses-nan]
    reason: the negative NaN of fp8e4m3 is read as -480

  - test: [argmin]
    status: mismatch
    cause: [argmin/gives-zero]
    case: ["each_mode[dtype=bf16-i32,data=windows]", "each_mode[dtype=bf16-i64,data=windows]",
      "each_mode[dtype=f16-i32,data=windows]", "each_mode[dtype=f16-i64,data=windows]",
      "each_mode[dtype=f32-i32,data=windows]", "each_mode[dtype=f32-i64,data=windows]",
      "each_mode[dtype=fp8e5m2-i32,data=windows]", "each_mode[dtype=fp8e5m2-i64,data=windows]",
      nans_are_passed_over]
    reason: ARGMIN gives index 0 where no element is below the highest finite value

  - test: [max_pool2d_adaptive]
    status: mismatch
    cause: [max_pool2d_adaptive/loses-infinity]
    case: ["constant_splat[dtype=f32,data=lowest]", padding_never_wins,
      "values[dtype=f32,data=specials]", "values[dtype=f32,data=windows]"]
    reason: the maximum starts from the lowest finite value

  - cases:
      avg_pool2d_adaptive: ["each_mode[dtype=fp8e4m3-f16,*]", "each_mode[dtype=fp8e5m2-f16,*]"]
      matmul_draft: ["values[dtype=fp8e4m3-fp8e5m2-f16,*]", "values[dtype=fp8e5m2-fp8e4m3-f16,*]"]
      mixed_convolutions: ["*[dtype=f16-fp8e4m3-f16-f16]", "*[dtype=f16-fp8e5m2-f16-f16]",
        "*[dtype=fp8e4m3-f16-f16-f16]", "*[dtype=fp8e4m3-fp8e5m2-f16-f16]",
        "*[dtype=fp8e5m2-f16-f16-f16]", "*[dtype=fp8e5m2-fp8e4m3-f16-f16]"]
      revised_precision: [zero_bias_of_fp8]
    status: error
    cause: [avg_pool2d_adaptive/error-legalize-arith.extf, conv2d/error-legalize-arith.extf, conv3d/error-legalize-arith.extf,
      depthwise_conv2d/error-legalize-arith.extf, matmul/error-legalize-arith.extf, transpose_conv2d/error-legalize-arith.extf]
    reason: conversions between fp8 and f16 have no lowering

  - test: [cast_draft]
    status: error
    cause: [cast/refused-attribute-check-input_unsigned-requires-version-2022]
    case: [unsigned, unsigned_rounds_once, unsigned_to_float,
      "widening[case=truex4294967295x2147483648]"]
    reason: IREE validates by TOSA 1.0, whatever the module states, and so refuses input_unsigned

  - cases:
      cast_from_block_scaled: [each_block_has_its_own_scale, extreme_scales, values]
      cast_to_block_scaled: [each_block_gets_its_own_scale, values, zeros_and_nan]
      conv2d_block_scaled: [each_pixel_has_its_own_scale, test_set, values]
      matmul_t_block_scaled: [each_block_has_its_own_scales, extreme_scales_cancel, test_set,
        values]
      reshape_block_scaled: [scales_follow_their_blocks, values, without_scales]
      row_gather_block_scaled: [scales_follow_their_rows, values, without_scales]
    status: unsupported
    cause: [cast_from_block_scaled/unsupported-legalize, cast_to_block_scaled/unsupported-legalize, conv2d_block_scaled/unsupported-legalize,
      matmul_t_block_scaled/unsupported-legalize, reshape_block_scaled/unsupported-legalize, row_gather_block_scaled/unsupported-legalize]
    reason: the *_BLOCK_SCALED operators have no lowering

  - test: [block_layouts]
    status: error
    cause: [const/error-arith.constant-value-must-integer-float-03ad, const/error-hal.element_type-unsupported-type]
    dtype: [fp4e2m1, fp6e2m3, fp6e3m2, mxint8]
    reason: nothing lowers the microscaling types

  - test: [mixed_convolutions]
    status: error
    cause: [conv2d/error-arith.extf-operand-type-result-cast-6559, conv3d/error-arith.extf-operand-type-result-cast-6559,
      transpose_conv2d/error-arith.extf-operand-type-result-cast-6559]
    case: ["*[dtype=bf16-bf16-f16-bf16]", "*[dtype=bf16-f16-f16-bf16]",
      "*[dtype=bf16-fp8e4m3-f16-bf16]", "*[dtype=bf16-fp8e5m2-f16-bf16]",
      "*[dtype=f16-bf16-f16-bf16]", "*[dtype=f16-f16-f16-bf16]",
      "*[dtype=f16-fp8e4m3-f16-bf16]", "*[dtype=f16-fp8e5m2-f16-bf16]",
      "*[dtype=fp8e4m3-bf16-f16-bf16]", "*[dtype=fp8e4m3-f16-f16-bf16]",
      "*[dtype=fp8e4m3-fp8e4m3-f16-bf16]", "*[dtype=fp8e4m3-fp8e5m2-f16-bf16]",
      "*[dtype=fp8e5m2-bf16-f16-bf16]", "*[dtype=fp8e5m2-f16-f16-bf16]",
      "*[dtype=fp8e5m2-fp8e4m3-f16-bf16]", "*[dtype=fp8e5m2-fp8e5m2-f16-bf16]",
      "no_such_mode[types=conv2d-bf16-f32-BF16]", "test_set[dtype=f16-bf16-f16-bf16,*]"]
    reason: a convolution widens its bias with arith.extf, although the accumulator is no wider

  - test: [matmul_t]
    status: error
    cause: [matmul_t/error-arith.convertf-operand-type-cast-incompatible]
    case: ["each_mode[dtype=bf16-f16-bf16,data=edges]",
      "each_mode[dtype=f16-bf16-bf16,data=edges]",
      "each_mode[dtype=f16-fp8e4m3-bf16,data=edges]",
      "each_mode[dtype=f16-fp8e5m2-bf16,data=edges]",
      "each_mode[dtype=fp8e4m3-f16-bf16,data=edges]",
      "each_mode[dtype=fp8e5m2-f16-bf16,data=edges]"]
    reason: MATMUL_T of f16 to bf16 makes an invalid arith.convertf

  - test: [mixed_convolutions]
    status: mismatch
    cause: [conv2d/not-refused, depthwise_conv2d/not-refused]
    case: ["no_such_mode[types=conv2d-f32-f16-FP32]",
      "no_such_mode[types=depthwise_conv2d-bf16-f32-FP32]"]
    reason: a convolution of types that no mode has is taken

  - cases:
      add_shape: "long[example=longest]"
      assert_equal_shape: [guards_a_reshape, holds, "refused[pair=first_differs]",
        "refused[pair=last_differs]", "refused[pair=no_broadcast]",
        "refused[pair=one_without_broadcast]"]
      concat_shape: long
      div_ceil_shape: "long[example=longest]"
      div_floor_shape: "long[example=longest]"
      exp2_shape: "long[example=longest]"
      log2_ceil_shape: "long[example=longest]"
      log2_floor_shape: "long[example=longest]"
      max_shape: "long[example=longest]"
      min_shape: "long[example=longest]"
      mod_shape: "long[example=longest]"
      mul_shape: "long[example=longest]"
      sub_shape: "long[example=longest]"
    status: unsupported
    cause: [graph/unsupported-legalize]
    reason: ASSERT_EQUAL_SHAPE is neither folded nor lowered

  - test: [matmul_t]
    status: unsupported
    cause: [matmul_t/unsupported-legalize]
    case: "one_constant[dtype=f32-f32-f32,constant=none]"
    reason: zero points that are not constants have no lowering

  - test: [max_pool2d_adaptive]
    status: unsupported
    cause: [max_pool2d_adaptive/unsupported-legalize-tosa.max_pool2d]
    dtype: [fp8e4m3, fp8e5m2]
    reason: MAX_POOL2D of fp8 has no lowering
