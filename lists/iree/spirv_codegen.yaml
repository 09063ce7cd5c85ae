# Faults in the SPIR-V that IREE generates, which show whatever runs it.
#
# What undefined behaviour decides cannot be an xfail, so it is excluded. ABS still shows the f16
# fault.

exclude:
  - dtype: f16
    where: op not in ['abs', 'const', 'identity', 'reshape']
    reason: without f16 on the target, f16 buffers are read and written as f32
  - op: avg_pool2d
    where: acc_type == 'FP16'
    reason: without f16 on the target, f16 buffers are read and written as f32

xfail:
  - test: [conv3d, depthwise_conv2d]
    case: "splat_weights[dtype=i8-i4-i32-i32,value=ones]"
    status: error
    reason: constant i4 weights do not compile
  - op: avg_pool2d
    dtype: [i8, i16]
    where: max(pad) > 0 and not input.const
    status: error
    reason: the default Vulkan target cannot lower the 64-bit division in integer AVG_POOL2D
  - test: [matmul, negate]
    case: ["*constant=none]", "sizes[dtype=i16-i48,size=1x64x32x128]"]
    status: error
    reason: the emulation of 64-bit integers on Vulkan does not compile here
  - test: rescale
    case: "sizes[dtype=i48-i16,shape=16x32]"
    status: error
    reason: the emulation of 64-bit integers on Vulkan does not compile here
  - op: "*fft2d"
    case: ["*values*", "*test_set*", "*sizes*"]
    where: size > 1
    status: error
    reason: "`index.mul` in the Fourier transforms has no lowering to SPIR-V"
  - test: fft2d
    case: ["*constant=input_imag]", "*constant=input_real]", a_shifted_impulse,
      the_inverse_is_not_scaled]
    status: error
    reason: "`index.mul` in the Fourier transforms has no lowering to SPIR-V"
  - test: rfft2d
    case: half_of_the_spectrum
    status: error
    reason: "`index.mul` in the Fourier transforms has no lowering to SPIR-V"
  - test: [argmax, cast, concat, gather, pad, reverse, scatter, slice, tile, transpose]
    case: ["constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3-f32]", "constant[dtype=fp8e4m3]",
      "constant[dtype=fp8e5m2-bf16]", "constant[dtype=fp8e5m2-f32]", "constant[dtype=fp8e5m2]",
      "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
      "sizes[dtype=bf16-fp8e5m2,shape=64]", "sizes[dtype=fp8e4m3-bf16,shape=16x32]",
      "sizes[dtype=fp8e5m2-bf16,shape=64]", "values[dtype=fp8e4m3,data=edges,constants=1]",
      "values[dtype=fp8e4m3,data=edges,constants=3]",
      "values[dtype=fp8e5m2,data=edges,constants=1]",
      "values[dtype=fp8e5m2,data=edges,constants=3]"]
    status: error
    reason: fp8 constants and vectors have no lowering to SPIR-V
  - test: matmul
    case: "sizes[dtype=bf16-f32,size=1x16x16x16]"
    status: error
    reason: a bitcast of bf16 vectors has no lowering to SPIR-V
  - test: [fused_elementwise, fused_producers, logical_right_shift_16]
    case: ["*op=clamp]", "*op=logical_right_shift]", broadcast, by_a_constant,
      "identities[dtype=i16,constant=input2,value=highest]",
      "identities[dtype=i16,constant=input2,value=ones]",
      "identities[dtype=i16,constant=input2,value=splat]",
      "integer_pair[dtype=i16,pair=arithmetic_right_shift-logical_right_shift,data=edges]",
      "integer_pair[dtype=i16,pair=arithmetic_right_shift-logical_right_shift,data=random]",
      "integer_pair[dtype=i16,pair=bitwise_not-logical_right_shift,data=edges]",
      "integer_pair[dtype=i16,pair=bitwise_not-logical_right_shift,data=random]",
      "integer_pair[dtype=i16,pair=logical_left_shift-arithmetic_right_shift,data=edges]",
      "integer_pair[dtype=i16,pair=logical_left_shift-arithmetic_right_shift,data=random]",
      "integer_pair[dtype=i16,pair=logical_left_shift-logical_right_shift,*]",
      "integer_pair[dtype=i16,pair=logical_left_shift-reduce_max,data=edges]",
      "integer_pair[dtype=i16,pair=logical_left_shift-reduce_max,data=random]",
      "integer_pair[dtype=i16,pair=logical_right_shift-logical_left_shift,*]",
      "integer_pair[dtype=i8,pair=arithmetic_right_shift-logical_right_shift,data=edges]",
      "integer_pair[dtype=i8,pair=arithmetic_right_shift-logical_right_shift,data=random]",
      "integer_pair[dtype=i8,pair=bitwise_not-logical_right_shift,data=edges]",
      "integer_pair[dtype=i8,pair=bitwise_not-logical_right_shift,data=random]",
      "integer_pair[dtype=i8,pair=logical_left_shift-arithmetic_right_shift,data=edges]",
      "integer_pair[dtype=i8,pair=logical_left_shift-arithmetic_right_shift,data=random]",
      "integer_pair[dtype=i8,pair=logical_left_shift-logical_right_shift,*]",
      "integer_pair[dtype=i8,pair=logical_left_shift-reduce_max,data=edges]",
      "integer_pair[dtype=i8,pair=logical_left_shift-reduce_max,data=random]",
      "integer_pair[dtype=i8,pair=logical_right_shift-logical_left_shift,*]", negative_inputs,
      one_constant, "rescale_table[dtype=i8]", "sizes[dtype=i16,shape=2x3x5x7]",
      "sizes[dtype=i16,shape=5]", "sizes[dtype=i16,shape=65]", values]
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared
  - test: logical_right_shift
    case: ["broadcast[dtype=i8,shapes=5x1-5x7]", "broadcast[dtype=i8,shapes=5x7-1x7]",
      "by_a_constant[dtype=i8,value=4]", "identities[dtype=i8,constant=input2,value=ones]",
      ignores_the_bits_above_an_i8, "one_constant[dtype=i8,*]", "sizes[dtype=i8,*]",
      "values[dtype=i8,*]"]
    reason: i8 and i16 are computed in 32 bits, and the bits above them are not cleared
  - test: [cast, concat, conv2d, conv3d, depthwise_conv2d, fused_elementwise, scatter,
      transpose_conv2d]
    case: ["*constant=bias]", "casts[dtype=i16,by=bf16,*]", "constant[dtype=bf16-fp8e4m3]",
      "constant[dtype=bf16-fp8e5m2]", "constant[dtype=bf16]", "every_value[dtype=fp8e4m3-bf16]",
      "every_value[dtype=fp8e5m2-bf16]", "every_value[dtype=i8-bf16]", rounds_once,
      "sizes[dtype=bf16-fp8e4m3,*]", "sizes[dtype=bf16-fp8e5m2,shape=130x259]",
      "sizes[dtype=fp8e4m3-bf16,shape=2]", "sizes[dtype=fp8e5m2-bf16,shape=130x259]",
      "sizes[dtype=i16-bf16,shape=130x259]", "sizes[dtype=i16-bf16,shape=64]",
      "sizes[dtype=i32-bf16,shape=130x259]", "sizes[dtype=i32-bf16,shape=64]",
      "sizes[dtype=i8-bf16,shape=130x259]", "sizes[dtype=i8-bf16,shape=64]",
      "values[dtype=bf16,data=edges,constants=1]", "values[dtype=bf16-fp8e4m3,*]",
      "values[dtype=bf16-fp8e5m2,*]", "values[dtype=fp8e4m3-bf16,*]",
      "values[dtype=fp8e5m2-bf16,*]", "values[dtype=i16-bf16,*]", "values[dtype=i32-bf16,*]",
      "values[dtype=i8-bf16,*]"]
    reason: casts and inlined constants of bf16 use the wrong bits of a word
  - test: [depthwise_conv2d, pow]
    case: ["identities[dtype=bf16,constant=input1,value=zeros]",
      "one_constant[dtype=bf16-bf16-bf16-f32,constant=weight]"]
    reason: casts and inlined constants of bf16 use the wrong bits of a word
  - test: [fused_producers, matmul]
    case: ["*size=32,*", "sizes[dtype=i8-i32,size=1x16x16x16]"]
    reason: vectorised i8 MATMUL extends negative operands with zeros
  - test: rescale
    case: ["zero_points[dtype=i16-i16,unsigned=input,end=0]", "zero_points[dtype=i8-i16,*,end=0]",
      "zero_points[dtype=i8-i32,unsigned=neither,end=0]",
      "zero_points[dtype=i8-i8,unsigned=output,end=0]"]
    status: error
    reason: a vector of rank 2 is left for SPIR-V, which has none
