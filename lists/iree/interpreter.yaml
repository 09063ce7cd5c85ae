# For iree_spirv alone: IREE's SPIR-V on our interpreter, whose sanitizer reports accesses out of
# bounds, races and other undefined behaviour as errors.

xfail:
  - test: [log, pow]
    case: [every_pair, "every_value[dtype=f32]", "one_constant[dtype=f32,*]",
      "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]"]
    reason: LOG and POW take a subnormal for the smallest normal number
  - test: abs
    case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]", "values[dtype=f16,*]"]
    status: error
    reason: without f16 on the target, f16 buffers are read and written as f32
  - test: [add, arithmetic_right_shift, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, blocks,
      cast, ceil, clamp, conv3d, cos, equal, erf, exp, floor, fused_elementwise, fused_producers,
      gather, greater, greater_equal, log, logical_left_shift, logical_not, logical_right_shift,
      logical_right_shift_16, matmul, max_pool2d, maximum, minimum, mul, mul_shift, negate, pow,
      reciprocal, reduce_max, reduce_min, reduce_product, reduce_sum, rescale, resize, rsqrt,
      scatter, sigmoid, sin, sub, table, tanh, tile, variable_read]
    case: ["*constant=none,*", "*dtype=bool,*", "*limits=-9x-2]", "*limits=0x6]",
      "*op=arithmetic_right_shift]", "*op=logical_right_shift]", "*op=mul]",
      "*rounding=DOUBLE_ROUND,*", "*rounding=SINGLE_ROUND,*", "*shape=1]", "*shape=3]", "*shape=5]",
      "*value=4]", "*value=splat]", along_the_depth, any_bit_is_true,
      "axes[dtype=i8,along=35x17-1]", bf16_adds_up_in_f32, "casts[dtype=i16,*]",
      "casts[dtype=i8,*]", "compare_and_select[dtype=i32,test=equal,negated=false,data=edges]",
      "constant[dtype=bf16-fp8e4m3]", "constant[dtype=bf16-fp8e5m2]", "constant[dtype=bool]",
      "constant[dtype=f32-fp8e4m3]", "constant[dtype=f32-fp8e5m2]", "constant[dtype=i16-bool]",
      "constant[dtype=i32-bool]", "constant[dtype=i8-bool]",
      "constant_splat[dtype=bool,data=splat]", every_value, "every_value[dtype=i8]",
      "extreme_zero_points[dtype=i8-i32,zero_points=-128x127]",
      "extreme_zero_points[dtype=i8-i32,zero_points=127x-128]",
      "float_pair[dtype=f32,pair=sub-greater,*]", i48_holds_the_sum,
      "identities[dtype=bf16,*,value=ones]", "identities[dtype=i16,constant=input1,value=ones]",
      "identities[dtype=i16,constant=input2,value=highest]",
      "identities[dtype=i16,constant=input2,value=ones]",
      "identities[dtype=i16-i32,constant=input1,value=ones]",
      "identities[dtype=i16-i32,constant=input2,value=lowest]",
      "identities[dtype=i16-i32,constant=input2,value=ones]", "identities[dtype=i8,*,value=ones]",
      "identities[dtype=i8,constant=input2,value=ones]", "identities[dtype=i8-i32,*,value=ones]",
      ignores_the_bits_above_an_i8, integer_pair, "layouts[dtype=bool,layout=one_element]",
      "layouts[dtype=i16-i8-i48-i48,layout=only_padding]",
      "layouts[dtype=i8,layout=beyond_16_bits]", "layouts[dtype=i8,layout=one_channel]",
      "layouts[dtype=i8-i32,mode=BILINEAR,layout=one_pixel]",
      "layouts[dtype=i8-i32,mode=BILINEAR,layout=shrink]", "layouts[dtype=i8-i8,*]",
      "layouts[dtype=i8-i8-i32-i32,layout=dilated]",
      "layouts[dtype=i8-i8-i32-i32,layout=only_padding]", "limits[dtype=bf16,limits=-65280x65280]",
      "limits[dtype=bf16,limits=-inf-0]", "limits[dtype=bf16,limits=0-inf]",
      "limits[dtype=bf16,limits=5x5]", "limits[dtype=i16,limits=-200x32767]",
      "limits[dtype=i16,limits=128x256]", "limits[dtype=i8,limits=-128x0]", long,
      "nan_ignored_limits[dtype=bf16,limits=-inf-inf]", narrow_types_wrap,
      "narrowed_then_used[dtype=i16,op=clamp]", "narrowed_then_used[dtype=i16,op=reduce_min]",
      "narrowed_then_used[dtype=i8,op=clamp]", "narrowed_then_used[dtype=i8,op=reduce_min]",
      narrowing_drops_high_bits, negative_offsets, "one_constant[dtype=i8,constant=indices]",
      "one_constant[dtype=i8,constant=values_in]", "one_constant[dtype=i8-i32,*]", outer_product,
      pad_max_pool, quantised_add, read_change_write, rounds_half_up_and_saturates,
      "simple_exponents[dtype=bf16,*]", sizes, "sizes[dtype=bf16,shape=65]",
      "sizes[dtype=i8,shape=scalar]", "sizes[dtype=i8-i8,*]",
      "splat_weights[dtype=i8-i32,value=zeros]", ties_go_to_even, true_is_one, truth_table,
      "two_clamps[dtype=i8,limits=-5x9x-2x20,nan_modes=PROPAGATE-PROPAGATE]",
      "two_clamps[dtype=i8,limits=-9x-5x2x7,nan_modes=PROPAGATE-PROPAGATE]",
      "two_clamps[dtype=i8,limits=3x9x-7x1,nan_modes=PROPAGATE-PROPAGATE]", two_elements,
      two_rescales, values, "values[dtype=bf16,*]", "values[dtype=bf16-f32,*]",
      "values[dtype=bool,data=random]", "values[dtype=i8-i32,*]", widens,
      "windows[dtype=i8,layout=same]", "with_itself[dtype=f32]", zeros_and_nans]
    where: &partial_word >-
      tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list | length
    status: error
    reason: &odd >-
      shaders use whole words, and so pass the end of a binding whose size is no multiple of 4
  - test: [add, argmax, arithmetic_right_shift, avg_pool2d, bitwise_and, bitwise_not, bitwise_or,
      bitwise_xor, cast, clamp, concat, conv2d, conv3d, depthwise_conv2d, equal, gather, greater,
      greater_equal, logical_and, logical_left_shift, logical_not, logical_or, logical_right_shift,
      logical_right_shift_16, logical_xor, matmul, max_pool2d, maximum, minimum, mul, pow,
      reduce_all, reduce_any, reduce_max, reduce_min, reduce_product, rescale, reverse, select, sub,
      table, transpose, transpose_conv2d]
    case: ["*along=7-0]", "*constant=input1]", "*constant=input2]", "*constant=input3,*",
      "*constants=0]", "*dtype=bf16-bf16-bf16-f32,*", "*dtype=bf16-bf16-bf16-f32]",
      "*dtype=i8-i8-i32-i32,*", "*dtype=i8-i8-i32-i32]", "*layout=global]", "*layout=last]",
      "*layout=many]", "*layout=ragged_tiles]", "*shape=130x259]", "*shape=1]", "*shape=2]",
      "*shape=2x3x5x7]", "*shape=5]", "*shape=65]", "axes[dtype=bool,along=35x17-1]", broadcast,
      broadcasts, "constant[dtype=bool]", "long[dtype=bool,along=257x9-0]",
      "long[dtype=bool,along=9x64-1]", "one_constant[dtype=i8,*]", rows, sizes,
      "values[dtype=bf16,data=edges,constants=1]", "values[dtype=bf16-f32,*]",
      "values[dtype=bool,*]", "values[dtype=i16,data=edges,constants=1]",
      "values[dtype=i8,data=edges,constants=1]", "windows[dtype=i16-i32,layout=unchanged]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: [cast, equal, fused_producers, greater, greater_equal, rescale, select, table]
    dtype: [f32, i32]
    case: ["*constant=none]", "*dtype=i8,*", identities, values]
    where: *partial_word
    status: error
    reason: *odd
  - test: [clamp, equal, greater, greater_equal, max_pool2d, maximum, pad, pow, reduce_all,
      reduce_any, rescale, reverse, transpose]
    case: ["*constant=none]", identities, "identities[dtype=bf16,*]", "nan_ignored[dtype=bf16,*]",
      values]
    where: *partial_word
    status: error
    reason: *odd
  - test: [conv2d, fused_layout, logical_not, reduce_all, reduce_any]
    case: ["*dtype=i8,*", "*dtype=i8-i4-i32-i32,*", constant, constant_splat]
    where: *partial_word
    status: error
    reason: *odd
  - test: [arithmetic_right_shift, equal, greater, greater_equal, logical_and, logical_or,
      logical_xor, scatter, select, tile]
    case: ["*constant=none]", "*dtype=bf16]", "constant_splat[dtype=bool,data=splat]",
      "constant_splat[dtype=fp8e4m3,data=lowest]", "constant_splat[dtype=fp8e5m2,data=highest]",
      "layouts[dtype=i8,*]", "layouts[dtype=i8,layout=one_element]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: [abs, bitwise_and, logical_and, minimum]
    case: ["*value=zeros]", "identities[dtype=bf16,*,value=zeros]",
      "identities[dtype=i8,constant=input2,value=lowest]", "nan_ignored[dtype=bf16,*]",
      "sizes[dtype=bf16,shape=65]", "values[dtype=bf16,*]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: [scatter, select]
    case: ["*constant=input2,*", "constant[dtype=i8]", constant_splat]
    where: *partial_word
    status: error
    reason: *odd
  - test: [add, logical_and, logical_or, logical_right_shift, logical_right_shift_16, logical_xor,
      sub]
    case: ["identities[dtype=bf16,constant=input2,value=highest]",
      "identities[dtype=i16,constant=input1,value=ones]",
      "identities[dtype=i16,constant=input1,value=zeros]",
      "identities[dtype=i8,constant=input1,value=ones]",
      "identities[dtype=i8,constant=input1,value=zeros]", values, "with_itself[dtype=bf16]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: [arithmetic_right_shift, logical_left_shift, sub]
    case: ["*constant=input1,*", "identities[dtype=bf16,constant=input1,value=zeros]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: mul
    case: ["*value=minus_ones]", with_itself]
    where: *partial_word
    status: error
    reason: *odd
  - test: [equal, greater, greater_equal, logical_or, logical_xor]
    case: ["*value=ones]", constant]
    where: *partial_word
    status: error
    reason: *odd
  - test: [bitwise_or, bitwise_xor]
    case: ["identities[dtype=i8,constant=input2,value=lowest]",
      "identities[dtype=i8,constant=input2,value=minus_ones]"]
    where: *partial_word
    status: error
    reason: *odd
  - test: conv2d
    case: "strided_and_dilated[dtype=i8-i4-i32-i32]"
    status: error
    reason: *odd
  - test: [abs, arithmetic_right_shift, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, blocks,
      cast, ceil, clamp, cos, equal, erf, exp, floor, greater, greater_equal, log, logical_and,
      logical_left_shift, logical_or, logical_right_shift, logical_right_shift_16, logical_xor, mul,
      negate, reciprocal, reduce_sum, rescale, rsqrt, sigmoid, sin, table, tanh, transpose]
    case: [every_pair, "every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i16]",
      "every_value[dtype=bf16-i32]", "every_value[dtype=bf16-i8]", "every_value[dtype=bf16]",
      "every_value[dtype=f32-bf16]", "every_value[dtype=f32-fp8e4m3]",
      "every_value[dtype=f32-fp8e5m2]", "every_value[dtype=f32-i16]", "every_value[dtype=f32-i8]",
      "every_value[dtype=i16-bf16]", "every_value[dtype=i16-bool]", "every_value[dtype=i16-f32]",
      "every_value[dtype=i16-i32,*,constant=table]", "every_value[dtype=i16-i32]",
      "every_value[dtype=i16-i8]", "every_value[dtype=i16]", "every_value[dtype=i32-bf16]",
      "every_value[dtype=i32-bool]", "every_value[dtype=i32-i16]", "every_value[dtype=i32-i8]",
      "layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]", quantised_conv,
      "test_set[dtype=bf16-f32,*]", "zero_points[dtype=i16-i16,*,end=1]",
      "zero_points[dtype=i16-i16,unsigned=output,end=0]", "zero_points[dtype=i16-i8,*,end=1]",
      "zero_points[dtype=i16-i8,unsigned=neither,end=0]",
      "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
    status: error
    reason: vectors of narrow elements are read and written as if each element had 32 bits
  - test: fused_producers
    op: table
    dtype: i8
    status: error
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared
  - test: [argmax, blocks, fused_elementwise, fused_layout, reduce_all, reduce_any, reduce_max,
      reduce_min, reduce_product]
    case: ["*along=2x3x1x2x3x2-4]", "*op=argmax]", "argmax_gather[dtype=i8]",
      "axes[dtype=bf16,along=32x16-0]", "axes[dtype=bool,along=2x3x4x5-3]",
      "axes[dtype=bool,along=32x16-0]", "axes[dtype=bool,along=3x4x7-0]",
      "axes[dtype=fp8e4m3,along=32x16-0]", "axes[dtype=fp8e5m2,along=35x17-1]",
      "axes[dtype=i8,along=3x4x7-0]", "constant_splat[dtype=fp8e4m3,data=minus_ones]",
      "constant_splat[dtype=fp8e5m2,data=lowest]", "long[dtype=bool,along=16x1030-1]",
      "long[dtype=fp8e5m2,along=9x64-1]", long_and_equal, long_inner_axis,
      "nan_ignored[dtype=bf16,*]", "nan_ignored[dtype=fp8e4m3,*]", "nan_ignored[dtype=fp8e5m2,*]",
      only_nans_give_nan, "pair[dtype=i8,pair=pad-reduce_min]",
      "pair[dtype=i8,pair=transpose-reduce_max]", "softmax[dtype=bf16,shape=17x24]",
      "softmax[dtype=bf16,shape=3x10]"]
    status: error
    reason: &race_word a word is read while other invocations update its other bytes
  - test: argmax
    case: ["*along=16x1030-1]", "*along=2x3x4x5-3]", "*along=3x4x7-0]", "*data=windows]",
      "axes[dtype=i8,along=35x17-1]", "long[dtype=i16,along=257x9-0]",
      "long[dtype=i8,along=9x64-1]", "values[dtype=bf16,*]", "values[dtype=fp8e4m3,*]",
      "values[dtype=fp8e5m2,*]", "values[dtype=i16,*]", "values[dtype=i8,*]"]
    status: error
    reason: *race_word
  - test: [reduce_max, reduce_min]
    case: nan_ignored
    status: error
    reason: *race_word
  - test: max_pool2d
    case: ["*layout=gaps]", "*layout=large]", "*layout=one_pixel]",
      "padded_nan_ignored[dtype=bf16,data=specials]", "windows[dtype=i8,layout=halving]",
      "windows[dtype=i8,layout=lopsided]"]
    status: error
    reason: *race_word
  - test: [fused_producers, matmul]
    case: ["convolution_activation[dtype=f32,op=transpose_conv2d,then=add]",
      "convolution_activation[dtype=f32,op=transpose_conv2d,then=clamp]",
      "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=1,rounding=DOUBLE_ROUND]",
      "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=1,rounding=SINGLE_ROUND]",
      "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=6,rounding=DOUBLE_ROUND]",
      "convolution_rescale[dtype=i8,op=transpose_conv2d,channels=6,rounding=SINGLE_ROUND]",
      "extreme_zero_points[dtype=i8-i32,zero_points=0x0]", "one_constant[dtype=bf16-f32,*]",
      "one_constant[dtype=f32-f32,constant=B]", "one_constant[dtype=i16-i48,constant=B]",
      pad_avg_pool, "pad_max_pool[dtype=f32,value=-128]", "pad_max_pool[dtype=f32,value=0]",
      special_values, "splat_weights[dtype=bf16-f32,value=zeros]",
      "splat_weights[dtype=f32-f32,value=ones]", "splat_weights[dtype=i16-i48,value=ones]",
      test_set, "values[dtype=bf16-f32,data=edges]", "values[dtype=bf16-f32,data=random]",
      "values[dtype=f32-f32,data=edges]", "values[dtype=f32-f32,data=random]",
      "values[dtype=i16-i48,*]"]
    status: error
    reason: several invocations write the same element, with nothing to order them
  - test: [depthwise_conv2d, resize]
    case: ["extreme_zero_points[dtype=i8-i4-i32-i32,*]",
      "layouts[dtype=f32-f32,*,layout=one_pixel]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
      "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    reason: several invocations write the same element, with nothing to order them
  - test: conv3d
    case: ["layouts[dtype=f32-f32-f32-f32,layout=dilated]",
      "strided_and_dilated[dtype=i8-i4-i32-i32]"]
    status: error
    reason: several invocations write the same element, with nothing to order them
  - test: conv2d
    case: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
    status: error
    reason: workgroup memory is read with no barrier after the writes of other invocations
  - test: transpose_conv2d
    case: "deep[dtype=i8-i8-i32-i32]"
    status: error
    reason: workgroup memory is read with no barrier after the writes of other invocations
  - test: transpose_conv2d
    case: "layouts[dtype=i8-i8-i32-i32,layout=large]"
    status: error
    reason: strided i8 TRANSPOSE_CONV2D reads parts of an intermediate that nothing wrote
  - test: [cos, exp, fused_elementwise, sigmoid, sin]
    case: ["every_value[dtype=f32]", "float_pair[dtype=f32,pair=exp-log,data=edges]",
      "float_pair[dtype=f32,pair=log-exp,data=edges]",
      "float_pair[dtype=f32,pair=sigmoid-mul,data=edges]",
      "float_pair[dtype=f32,pair=sub-exp,data=edges]", known_angles, "values[dtype=f32,data=edges]"]
    status: error
    reason: polynomial approximations convert NaN or a huge float to an integer
  - test: [cos, sin]
    case: ["values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
    status: error
    reason: polynomial approximations convert NaN or a huge float to an integer
