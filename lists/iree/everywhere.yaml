# Faults that do not depend on IREE's code generator, for the three targets that run its SPIR-V.
# iree_cpu has them too, and lists them by cause in cpu.yaml.

xfail:
  - where: rounding_mode == 'INEXACT_ROUND'
    status: unsupported
    reason: IREE does not claim EXT-INEXACTROUND
  - op: [avg_pool2d, "*conv*", matmul]
    dtype: [i48, f16, bf16, f32, "fp8*"]
    case: "*constant=none*"
    status: unsupported
    reason: these operators are lowered only with constant zero points
  - test: avg_pool2d
    case: "*constant=none]"
    status: unsupported
    reason: these operators are lowered only with constant zero points
  - op: max_pool2d
    dtype: "fp8*"
    where: input.shape != shape or kernel != [1, 1]
    status: unsupported
    reason: MAX_POOL2D has no lowering for fp8
  - case: nested
    status: unsupported
    reason: control flow inside control flow is not lowered
  - op: cond_if
    where: condition.rank > 0 and condition.size == 1
    status: error
    reason: a condition of rank above 0 is read with no indices
  - op: while_loop
    test: blocks
    status: error
    reason: a condition of rank above 0 is read with no indices
  - test: conv2d
    dtype: i48
    where: input_zp.const
    status: error
    reason: the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation
  - test: [resize, transpose_conv2d]
    case: ["*dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i48,mode=BILINEAR,layout=one_pixel]",
      "layouts[dtype=i16-i8-i48-i48,*]", "one_constant[dtype=i16-i8-i48-i48,constant=weight]",
      "splat_weights[dtype=i16-i8-i48-i48,value=zeros]", "values[dtype=i16-i8-i48-i48,*]"]
    status: error
    reason: the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation
  - test: depthwise_conv2d
    case: ["deep[dtype=i16-i8-i48-i48]", "layouts[dtype=i16-i8-i48-i48,layout=dilated]",
      "layouts[dtype=i16-i8-i48-i48,layout=large]",
      "layouts[dtype=i16-i8-i48-i48,layout=pointwise]"]
    status: error
    reason: the lowering mixes i32 with i48, or makes i48 operators that fail TOSA's validation
  - test: transpose_conv2d
    dtype: i4
    status: error
    reason: the lowering pads or reshapes i4 with operators that fail TOSA's validation
  - test: [const, identity]
    case: ["constant[dtype=i4]", "constant_splat[dtype=i4,data=lowest]",
      "values[dtype=i4,layout=edges]", "values[dtype=i4,layout=large]",
      "values[dtype=i4,layout=rank_0]", "values[dtype=i4,layout=splat]"]
    status: error
    reason: an odd number of i4 elements has no size in bytes
  - test: conv2d
    case: ["one_constant[dtype=i8-i4-i32-i32,constant=weight]",
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]"]
    status: error
    reason: constant i4 weights do not compile
  - test: [conv3d, depthwise_conv2d]
    case: "one_constant[dtype=i8-i4-i32-i32,constant=weight]"
    status: error
    reason: constant i4 weights do not compile
  - test: [conv2d, conv3d, depthwise_conv2d]
    case: "one_constant[dtype=i8-i4-i32-i32,constant=all]"
    status: error
    reason: constant evaluation leaves a hoisted global with no value
  - test: [conv2d, pad, slice, tile]
    case: ["*fault=result_shape,*", "refused[fault=channels_differ,dtype=f32-f32-f32-f32]",
      "refused[fault=negative,dtype=f32]", "refused[fault=past_the_end,dtype=f32]",
      "refused[fault=size_zero,dtype=f32]", "refused[fault=start_negative,dtype=f32]"]
    status: error
    reason: the verifier takes the invalid graph, and a later pass fails on it
  - test: identity
    case: refused
    status: error
    reason: the verifier takes the invalid graph, and a later pass fails on it
  - test: [matmul, pad, resize]
    case: ["refused[fault=batches_differ,dtype=f32-f32]",
      "refused[fault=border_x_too_high,dtype=f32-f32]",
      "refused[fault=border_y_too_low,dtype=f32-f32]",
      "refused[fault=numerator_too_large,dtype=f32-f32]",
      "refused[fault=offset_x_too_high,dtype=f32-f32]",
      "refused[fault=offset_y_too_low,dtype=f32-f32]", "refused[fault=result_shape,dtype=f32]",
      "refused[fault=side_too_long,dtype=f32-f32]"]
    reason: the verifier takes the invalid graph
  - test: [reduce_max, reduce_min]
    case: ["nan_ignored[*,data=windows]", rows, "values[dtype=bf16,data=windows]",
      "values[dtype=f16,data=windows]", "values[dtype=f32,data=windows]"]
    reason: &finite_start maxima and minima start from the largest finite value, not from infinity
  - test: max_pool2d
    case: [padding_never_wins, "values[dtype=bf16,data=specials]",
      "values[dtype=bf16,data=windows]", "values[dtype=f16,data=specials]",
      "values[dtype=f16,data=windows]", "values[dtype=f32,data=specials]",
      "values[dtype=f32,data=windows]"]
    reason: *finite_start
  - test: reduce_max
    case: "constant_splat[dtype=f16,data=lowest]"
    reason: *finite_start
  - test: reduce_min
    case: "constant_splat[dtype=bf16,data=highest]"
    reason: *finite_start
  - test: argmax
    dtype: [bf16, f16, f32, fp8e5m2]
    case: "*data=windows]"
    reason: ARGMAX gives index 0 where no element is above the lowest finite value
  - test: [cast, fused_elementwise]
    case: ["casts[dtype=f32,by=fp8e4m3,data=ties]", "casts[dtype=f32,by=fp8e5m2,data=ties]",
      "every_value[dtype=bf16-fp8e4m3]", "every_value[dtype=bf16-fp8e5m2]",
      "values[dtype=f32-fp8e4m3,data=ties]", "values[dtype=f32-fp8e5m2,data=powers]",
      "values[dtype=f32-fp8e5m2,data=ties]"]
    reason: a value that rounds up to the smallest normal fp8 becomes zero
  - test: sin
    case: ["*data=edges]", "*data=magnitudes]", "*data=powers]", "*data=ties]", constant,
      "every_value[dtype=f16]", "every_value[dtype=f32]", known_angles]
    reason: SIN and COS give infinity for huge arguments, and SIN loses the sign of -0
  - test: cos
    case: ["constant[dtype=bf16]", "constant[dtype=f32]", "every_value[dtype=f32]",
      "values[dtype=bf16,data=edges]", "values[dtype=bf16,data=magnitudes]",
      "values[dtype=bf16,data=powers]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]", "values[dtype=f32,data=powers]"]
    reason: SIN and COS give infinity for huge arguments, and SIN loses the sign of -0
  - test: mul
    case: ["identities[dtype=bf16-bf16,*,value=zeros]", "identities[dtype=f16-f16,*,value=zeros]",
      "identities[dtype=f32-f32,*,value=zeros]"]
    reason: x * 0 is folded to 0, also for infinity and NaN
  - test: [fused_producers, rescale]
    dtype: i48
    case: ["*constant=all]", convolution_rescale]
    reason: negative i48 constants are widened to i64 with zeros
  - test: variable_write
    case: "in_a_branch[dtype=f32,taken=true]"
    reason: a write to a variable inside a branch is lost
  - test: fused_producers
    dtype: i48
    status: error
    reason: the emulation of 64-bit integers on Vulkan does not compile here
  - test: transpose_conv2d
    case: "*constant=none]"
    status: error
    reason: with zero points that are not constants, iree-compile fails with no diagnostic
  - test: transpose_conv2d
    case: "*inputs=specials]"
    reason: strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the window
  - test: erf
    case: ["constant[dtype=bf16]", "constant[dtype=f32]"]
    reason: ERF of a negative subnormal is +0
