# For mlir, mlir_passes and mlir_folders: faults of MLIR's passes from TOSA to TOSA, which its
# lowering runs too. One entry is one bug.

xfail:
  - test: mul
    case: ["identities[dtype=bf16-bf16,*,value=zeros]", "identities[dtype=f16-f16,*,value=zeros]",
      "identities[dtype=f32-f32,*,value=zeros]", "scalar_constant[*,value=minus_zeros]",
      "scalar_constant[dtype=f32-f32,constant=input2,value=zeros]"]
    status: mismatch
    cause: mul/loses-nan
    reason: x * 0 is folded to 0, also for infinity and NaN

  - test: fused_elementwise
    case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
      "integer_pair[dtype=i8,pair=negate-negate,*]"]
    status: mismatch
    cause: negate+negate/fused
    reason: NEGATE of NEGATE is folded away, although the first saturates

  - test: clamp
    case: "nan_ignored_limits[*,limits=-inf-inf]"
    status: mismatch
    cause: clamp/gives-nan
    reason: CLAMP from -inf to inf is dropped, although it must replace NaN under IGNORE

  - test: clamp
    case: ["extreme_limits[dtype=bf16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f32,ends=lowest,nan_mode=PROPAGATE]"]
    status: mismatch
    cause: clamp/skipped
    reason: CLAMP from -inf to -inf is dropped, as if its maximum were +inf

  - test: transpose_conv2d
    case: ["local_bound[dtype=bf16-bf16-bf16-f32,inputs=specials]",
      "local_bound[dtype=f16-f16-f16-f16,inputs=specials]",
      "local_bound[dtype=f16-f16-f16-f32,inputs=specials]",
      "local_bound[dtype=f32-f32-f32-f32,inputs=specials]",
      "local_bound[dtype=fp8e5m2-fp8e5m2-f16-f16,inputs=specials]",
      "zero_weights[dtype=f32-f32-f32-f32]"]
    status: mismatch
    cause: transpose_conv2d/gives-nan
    reason: strided TRANSPOSE_CONV2D pads its kernel with zeros, which spread NaN outside the window
