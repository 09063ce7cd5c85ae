# Wrong values on iree_vulkan and iree_wgsl that iree_spirv, on our sanitizing interpreter, does not
# show. iree_cpu has them too, and lists them by cause in cpu.yaml.

xfail:
  - test: [argmax, cast]
    case: ["*dtype=fp8e4m3-f32]", "constant[dtype=fp8e4m3-bf16]", "constant[dtype=fp8e4m3]",
      "nan_ignored[dtype=fp8e4m3,data=windows]", "values[dtype=fp8e4m3,data=magnitudes]",
      "values[dtype=fp8e4m3,data=specials]", "values[dtype=fp8e4m3,data=windows]",
      "values[dtype=fp8e4m3-f32,data=edges]", "values[dtype=fp8e4m3-f32,data=ties]"]
    reason: the negative NaN of fp8e4m3 is read as -480
  - test: fused_elementwise
    case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
      "integer_pair[dtype=i8,pair=negate-negate,*]"]
    reason: NEGATE of NEGATE is folded away, although the first saturates
  - test: [reduce_product, resize]
    case: ["magnitudes[dtype=f16-f16,size=tiny]", "magnitudes[dtype=f32-f32,size=tiny]",
      "two_elements[dtype=f16,*]"]
    reason: subnormal partial results are flushed while other subnormals are kept
