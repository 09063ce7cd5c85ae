# Faults in IREE's SPIR-V as a real driver shows them. What our interpreter makes of them is in
# interpreter.yaml.
#
# A race gives no steady result on a driver, so those cases are excluded.

exclude:
  - test: conv2d
    case: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
    reason: workgroup memory is read with no barrier after the writes of other invocations
  - test: transpose_conv2d
    case: "deep[dtype=i8-i8-i32-i32]"
    reason: workgroup memory is read with no barrier after the writes of other invocations

xfail:
  - test: abs
    case: ["every_value[dtype=f16]", "sizes[dtype=f16,*]", "values[dtype=f16,data=magnitudes]",
      "values[dtype=f16,data=powers]", "values[dtype=f16,data=random]",
      "values[dtype=f16,data=ties]"]
    reason: without f16 on the target, f16 buffers are read and written as f32
  - test: [abs, arithmetic_right_shift, blocks, cast, ceil, clamp, cos, equal, erf, exp, floor,
      greater, greater_equal, log, logical_and, logical_left_shift, logical_or, logical_right_shift,
      logical_right_shift_16, logical_xor, mul, negate, reciprocal, reduce_sum, rescale, rsqrt,
      sigmoid, sin, table, tanh, transpose]
    case: [every_pair, "every_value[dtype=bf16-f32]", "every_value[dtype=bf16-i16]",
      "every_value[dtype=bf16-i32]", "every_value[dtype=bf16-i8]", "every_value[dtype=bf16]",
      "every_value[dtype=f32-bf16]", "every_value[dtype=f32-fp8e4m3]",
      "every_value[dtype=f32-fp8e5m2]", "every_value[dtype=f32-i16]", "every_value[dtype=f32-i8]",
      "every_value[dtype=i16-bf16]", "every_value[dtype=i16-bool]", "every_value[dtype=i16-f32]",
      "every_value[dtype=i16-i32,*,constant=table]", "every_value[dtype=i16-i32]",
      "every_value[dtype=i16-i8]", "every_value[dtype=i16]", "every_value[dtype=i32-bf16]",
      "every_value[dtype=i32-bool]", "every_value[dtype=i32-i16]", "every_value[dtype=i32-i8]",
      "layouts[dtype=bool,layout=tiles]", "layouts[dtype=i8,layout=tiles]", quantised_conv,
      "test_set[dtype=bf16-f32,*]", "zero_points[dtype=i16-i16,*]",
      "zero_points[dtype=i16-i8,*,end=1]", "zero_points[dtype=i16-i8,unsigned=neither,end=0]",
      "zero_points[dtype=i16-i8,unsigned=output,end=0]"]
    reason: vectors of narrow elements are read and written as if each element had 32 bits
  - test: [fused_elementwise, sub]
    case: ["float_pair[dtype=f32,pair=add-sub,data=edges]",
      "float_pair[dtype=f32,pair=reciprocal-reciprocal,data=edges]", "with_itself[dtype=bf16]",
      "with_itself[dtype=f32]"]
    reason: lavapipe simplifies x - x, (x + y) - y and 1 / (1 / x), as IREE's SPIR-V allows it to
  - test: transpose_conv2d
    case: ["extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=-128x127]",
      "extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=127x-128]",
      "layouts[dtype=i8-i8-i32-i32,layout=large]",
      "one_constant[dtype=i8-i8-i32-i32,constant=weight]",
      "splat_weights[dtype=i8-i8-i32-i32,value=zeros]", "values[dtype=i8-i8-i32-i32,*]"]
    reason: strided i8 TRANSPOSE_CONV2D reads parts of an intermediate that nothing wrote
  - test: erf
    case: ["every_value[dtype=f32]", "values[dtype=bf16,data=edges]",
      "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    reason: ERF of a negative subnormal is +0
