# Where Arm's reference model parts from the 1.1 draft, in suites/tosa_draft.

xfail:
  - op: [conv2d, conv3d, transpose_conv2d]
    test: [mixed_convolutions, "block_*"]
    where: >-
      output.dtype == 'f16'
      and (acc_type == 'BF16' or acc_type == 'FP32' and 'bf16' in [input.dtype, weight.dtype])
    status: error
    reason: the draft lets an f16 result have a bf16 accumulator or factor; the model refuses it
  - cases:
      block_casts: ["part_of_a_block[*,shape=48]", "part_of_a_block[*,shape=32x*]"]
      block_dot_products: "refused[*fault=part_of_a_block]"
      block_layouts: ["refused[*use=identity_of_part_of_a_block]", "refused[*use=reshape_splits_a_block]"]
    status: error
    reason: a tensor with a part of a block must be refused; the model aborts
  - test: row_gather
    case: "refused[*fault=result_shape]"
    status: error
    reason: a result of the wrong shape must be refused; the model dies of a segmentation fault
  - test: exp2_shape
    case: "other[example=beyond_32_bits]"
    status: error
    reason: with no level, the model takes MAX_LOG2_SIZE for 0, and so allows no exponent
  - test: cast_draft
    case: unsigned_rounds_once
    reason: CAST from an integer must be within 0.5 ULP; the model rounds twice, by way of f32
  - test: matmul_t_block_scaled
    case: extreme_scales_cancel
    reason: the two scales are multiplied first; the model overflows on one of them
  - cases:
      cast_to_block_scaled: "refused[*fault=a_scale_for_each_element]"
      conv2d_block_scaled: "refused[*fault=too_many_scales]"
      matmul_t_block_scaled: "refused[*fault=too_few_scales]"
    reason: there is one scale for each block; the model does not check their number
  - test: dim
    case: "refused[fault=result_length]"
    reason: DIM gives one size; the model does not check its result's length
  - test: assert_equal_shape
    case: "refused[pair=lengths_differ_in_ones]"
    reason: the two shapes must have one length; the model does not check it
