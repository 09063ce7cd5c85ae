# For iree_cpu alone: IREE's code for the host CPU, on its own runtime.

xfail:
  - op: ["*conv*", matmul]
    dtype: "fp8*"
    status: error
    reason: &fp8_f16 llvm-cpu cannot convert between fp8 and f16
  - op: avg_pool2d
    dtype: "fp8*"
    where: input.shape != shape or kernel != [1, 1]
    status: error
    reason: *fp8_f16
  - op: cast
    dtype: "fp8*"
    where: "'f16' in [input.dtype, output.dtype] and not input.const"
    status: error
    reason: *fp8_f16
  - test: cast
    case: ["constant[dtype=f16-fp8e4m3]", "constant[dtype=f16-fp8e5m2]",
      "constant[dtype=fp8e4m3-f16]", "constant[dtype=fp8e5m2-f16]"]
    status: error
    reason: *fp8_f16
  - test: conv2d
    case: ["extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=-128x127]",
      "extreme_zero_points[dtype=i8-i4-i32-i32,zero_points=127x-128]",
      "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    reason: llvm-cpu cannot lower a masked load of i4
  - test: blocks
    op: reduce_max
    dtype: f16
    status: error
    reason: a fused f16 softmax calls `fmaxf`, which the link does not find
  - test: cast
    case: ["every_value[dtype=fp8e4m3-bf16]", "values[dtype=fp8e4m3-bf16,data=edges]",
      "values[dtype=fp8e4m3-bf16,data=magnitudes]", "values[dtype=fp8e4m3-bf16,data=ties]"]
    reason: the negative NaN of fp8e4m3 is read as -480
  - test: cast
    case: ["every_value[dtype=f32-fp8e4m3]", "every_value[dtype=f32-fp8e5m2]",
      "values[dtype=bf16-fp8e4m3,data=magnitudes]", "values[dtype=bf16-fp8e4m3,data=ties]",
      "values[dtype=bf16-fp8e5m2,data=magnitudes]", "values[dtype=bf16-fp8e5m2,data=powers]",
      "values[dtype=bf16-fp8e5m2,data=ties]"]
    reason: a value that rounds up to the smallest normal fp8 becomes zero
  - test: cast
    case: ["every_value[dtype=i32-bf16]", rounds_once, "values[dtype=i32-bf16,data=ties]"]
    reason: i32 goes to bf16 through f32, and is rounded twice
  - test: [cos, sin]
    case: "every_value[dtype=bf16]"
    reason: SIN and COS give infinity for huge arguments, and SIN loses the sign of -0
  - test: floor
    case: ["every_value[dtype=bf16]", "every_value[dtype=f32]", "values[dtype=bf16,data=edges]",
      "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    reason: FLOOR returns a negative subnormal unchanged
  - test: erf
    case: ["constant[dtype=bf16]", "constant[dtype=f32]", "every_value[dtype=bf16]",
      "every_value[dtype=f32]", "values[dtype=bf16,data=edges]", "values[dtype=bf16,data=magnitudes]",
      "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]"]
    reason: ERF of a negative subnormal is +0
