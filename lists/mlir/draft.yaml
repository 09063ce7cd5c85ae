# For mlir alone: its failures in suites/tosa_draft. MLIR 22 follows an earlier state of the draft.

exclude:
  - op: [argmin, assert_equal_shape, "*_adaptive", conv2d_block_scaled, matmul_t,
      reshape_block_scaled, "row_gather*"]
    reason: MLIR 22 does not have the operator
  - dtype: "bs32_*"
    reason: MLIR 22 has no block-scaled types

xfail:
  - cases:
      cast_draft: [only_integers_are_unsigned, unsigned, unsigned_rounds_once, unsigned_to_float,
        "widening[case=truex4294967295x2147483648]"]
      cast_from_block_scaled: "refused[dtype=fp6e2m3-f32,fault=block_size_1]"
      cast_to_block_scaled: "refused[dtype=f32-fp4e2m1,fault=block_size_1]"
      matmul_t_block_scaled: "refused[dtype=fp8e4m3-f32,fault=block_size_1]"
    status: unsupported
    cause: [cast/unsupported-invalid-properties-does-not-support, cast_from_block_scaled/unsupported-expected-mlir-tosa-blocksize-one,
      cast_to_block_scaled/unsupported-expected-mlir-tosa-blocksize-one, matmul_t_block_scaled/unsupported-expected-mlir-tosa-blocksize-one]
    reason: MLIR 22 has neither BLOCK_SIZE_1 nor input_unsigned

  - cases:
      cast_from_block_scaled: [each_block_has_its_own_scale, extreme_scales, values]
      cast_to_block_scaled: [each_block_gets_its_own_scale, values, zeros_and_nan]
      matmul_t_block_scaled: [each_block_has_its_own_scales, extreme_scales_cancel, test_set,
        values]
    status: unsupported
    cause: [cast_from_block_scaled/unsupported-legalize, cast_to_block_scaled/unsupported-legalize, matmul_t_block_scaled/unsupported-legalize]
    reason: the *_BLOCK_SCALED operators have no lowering

  - cases:
      add_shape: [digits, "of_a_scalar[example=empty]", other]
      concat_shape: [digits, other, "refused[fault=no_input]"]
      dim: [digits, flattens, "last_axis[dtype=bool]", "last_axis[dtype=f16]",
        "last_axis[dtype=f32]", "last_axis[dtype=i16]", "last_axis[dtype=i32]",
        "last_axis[dtype=i8]", "other[example=beyond_16_bits]", takes_the_second_half,
        tiles_like_another, wrong_size_for_a_reshape]
      div_ceil_shape: [digits, "of_a_scalar[example=empty]", other]
      div_floor_shape: [digits, "of_a_scalar[example=empty]", other]
      exp2_shape: ["digits[example=small]", "of_a_scalar[example=empty]", other]
      log2_ceil_shape: ["digits[example=small]", "of_a_scalar[example=empty]", other]
      log2_floor_shape: ["digits[example=small]", "of_a_scalar[example=empty]", other]
      max_shape: ["digits[example=either_side]", "of_a_scalar[example=empty]", other]
      min_shape: ["digits[example=either_side]", "of_a_scalar[example=empty]", other]
      mod_shape: [digits, "of_a_scalar[example=empty]", "other[example=beyond_32_bits]"]
      mul_shape: ["digits[example=products]", "of_a_scalar[example=empty]", other]
      slice_shape: [digits, other]
      sub_shape: [digits, "of_a_scalar[example=empty]", other]
    status: unsupported
    cause: [add_shape+reshape/unsupported-legalize, add_shape+slice/unsupported-legalize, concat_shape+reshape/unsupported-legalize,
      concat_shape+slice/unsupported-legalize, dim+slice/unsupported-legalize, div_ceil_shape+reshape/unsupported-legalize,
      div_ceil_shape+slice/unsupported-legalize, div_floor_shape+reshape/unsupported-legalize, div_floor_shape+slice/unsupported-legalize,
      exp2_shape+reshape/unsupported-legalize, exp2_shape+slice/unsupported-legalize, graph/unsupported-legalize,
      log2_ceil_shape+reshape/unsupported-legalize, log2_ceil_shape+slice/unsupported-legalize, log2_floor_shape+reshape/unsupported-legalize,
      log2_floor_shape+slice/unsupported-legalize, max_shape+reshape/unsupported-legalize, max_shape+slice/unsupported-legalize,
      min_shape+reshape/unsupported-legalize, min_shape+slice/unsupported-legalize, min_shape+tile/unsupported-legalize,
      mod_shape+reshape/unsupported-legalize, mod_shape+slice/unsupported-legalize, mul_shape+reshape/unsupported-legalize,
      mul_shape+slice/unsupported-legalize, slice_shape+slice/unsupported-legalize, sub_shape+reshape/unsupported-legalize,
      sub_shape+slice/unsupported-legalize]
    reason: the shape operators are neither folded nor lowered

  - test: [dim]
    status: error
    cause: [concat_shape+pad/error-mlir-opt-exited, concat_shape+resize/error-mlir-opt-exited]
    case: [pads_to_a_power_of_two, resizes_to_four_rows]
    reason: PAD and RESIZE fail to verify, with no diagnostic, where a shape is computed

  - test: [dim]
    status: error
    cause: [dim+slice/refused-requires-but-not-included-profile-9de5]
    dtype: [bf16, fp4e2m1, fp6e2m3, fp6e3m2, fp8e4m3, fp8e5m2, fp8ue8m0, i64, mxint8]
    reason: validation refuses DIM of a type that needs an extension, although the target has it

  - test: [matmul_draft]
    status: error
    cause: [matmul/error-linalg.batch_matmul-inferred-operand-shape-s-53ff, matmul/error-linalg.quantized_batch_matmul-inferred-operand-shape-s-aaac]
    case: ["batches[*,layout=one_in_a]", batches_broadcast,
      "refused[dtype=f32-f32,fault=batches_differ]",
      "refused[dtype=f32-f32,fault=result_is_not_broadcast]"]
    reason: MATMUL of batches that differ is taken, and lowered with no broadcast

  - cases:
      cast_draft: [a_high_bit_is_true, only_zeros_are_false, "values[dtype=bool-f32,*]",
        "values[dtype=bool-i64,*]", "values[dtype=f32-bool,*]", "values[dtype=i64-bool,*]"]
      i64_layouts: ["*[dtype=bool-i32]", "*[dtype=bool-i64]", scatters_bools]
      matmul_draft: [batch_axes_align_at_the_last, "batches[*,layout=crossed]",
        "batches[*,layout=none]", "batches[*,layout=none_in_a]", "batches[*,layout=none_in_b]",
        "batches[*,layout=two_axes]"]
      mixed_convolutions: [conv2d, conv3d, depthwise_conv2d, f32_holds_a_sum_of_fp8,
        neither_factor_is_narrowed, test_set, transpose_conv2d]
      revised_precision: ["*[dtype=fp8e4m3-fp8e4m3]", "*[dtype=fp8e5m2-fp8e5m2]"]
    status: error
    cause: [cast/refused-operand-result-data-types-did-631d, conv2d/refused-accumulator-type-tensor-not, conv2d/refused-attribute-acc_type-satisfy-constraint-type-cb71,
      conv2d/refused-expect-both-weight-same-type-9222, conv2d/refused-operand-result-data-types-did-631d, conv3d/refused-accumulator-type-tensor-not,
      conv3d/refused-attribute-acc_type-satisfy-constraint-type-cb71, conv3d/refused-expect-both-weight-same-type-9222,
      conv3d/refused-operand-result-data-types-did-631d, depthwise_conv2d/refused-accumulator-type-tensor-not,
      depthwise_conv2d/refused-operand-result-data-types-did-631d, gather/refused-operand-result-data-types-did-631d,
      matmul/refused-operand-must-d-tosa-conformant-e9e6, resize/refused-operand-result-data-types-did-631d,
      scatter/refused-operand-result-data-types-did-631d, transpose_conv2d/refused-accumulator-type-tensor-not,
      transpose_conv2d/refused-attribute-acc_type-satisfy-constraint-type-cb71, transpose_conv2d/refused-expect-both-weight-same-type-9222,
      transpose_conv2d/refused-operand-result-data-types-did-631d]
    reason: MLIR 22 does not have the draft's later type modes, nor MATMUL at other ranks than 3

  - test: [concat_shape]
    status: mismatch
    cause: [graph/not-refused]
    case: "refused[fault=empty_input]"
    reason: CONCAT_SHAPE takes an empty shape

  - test: [block_layouts]
    status: error
    cause: [const/error-no-pass-lowers-func.func-llvm-2392]
    case: "const[dtype=mxint8]"
    reason: mxint8 has no lowering to LLVM
