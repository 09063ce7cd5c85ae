# Faults of Arm's ML SDK for Vulkan 0.11.0, on lavapipe (Mesa 26.2.3). docs/findings.md explains each.

xfail:
  - cases:
      add: ["two_splats[dtype=f32,data=zeros-minus_zeros]",
        "two_splats[dtype=i32,data=minus_ones-ones]"]
      argmax: ["axes[*,along=1-0]", "axes[*,along=5x1x3-1]"]
      cast: "folded[*,value=-0.0]"
      const: ["nearly_a_splat[dtype=f32,values=zeros]", "special_splat[*,data=minus_zeros]",
        "values[dtype=bool,layout=splat]"]
      equal: ["two_splats[dtype=f32,data=highest-lowest]", "two_splats[dtype=f32,data=nans-ones]",
        "two_splats[dtype=f32,data=ones-nans]", "two_splats[dtype=f32,data=zeros-highest]",
        "two_splats[dtype=i32,*]"]
      greater: ["two_splats[dtype=f32,data=nans-ones]", "two_splats[dtype=f32,data=ones-nans]",
        "two_splats[dtype=f32,data=zeros-highest]",
        "two_splats[dtype=f32,data=zeros-minus_zeros]",
        "two_splats[dtype=i32,data=lowest-highest]", "two_splats[dtype=i32,data=minus_ones-ones]"]
      greater_equal: ["two_splats[dtype=f32,data=nans-ones]",
        "two_splats[dtype=f32,data=ones-nans]", "two_splats[dtype=f32,data=zeros-highest]",
        "two_splats[dtype=i32,data=lowest-highest]", "two_splats[dtype=i32,data=minus_ones-ones]"]
      mul: "two_splats[dtype=f32-f32,data=zeros-minus_zeros]"
      sub: "two_splats[dtype=f32,data=zeros-minus_zeros]"
    cause: [const/bad-output-never-written, add/bad-output-never-written,
      argmax/bad-output-never-written, cast/bad-output-never-written,
      equal/bad-output-never-written, greater/bad-output-never-written,
      greater_equal/bad-output-never-written, mul/bad-output-never-written,
      sub/bad-output-never-written]
    reason: a small constant output of zeros, such as one that the converter folds, is never written
  - cases:
      concat: "two_splats[data=zeros-minus_zeros]"
      pad: ["constant_pad_const[dtype=f32,value=minus_zeros]",
        "special_splat[dtype=f32,data=minus_zeros]", "values[dtype=fp8e5m2,data=edges]"]
      sub: "scalar_constant[dtype=f32,constant=input1,value=minus_zeros]"
    cause: [pad/sign-of-zero, concat/sign-of-zero, sub/subnormal]
    reason: the converter writes a small constant of -0 as OpConstantNull, which is +0
  - test: mul
    case: "two_narrow_splats"
    cause: mul/wrong-values
    reason: the converter folds MUL of i8 or i16 constants in that type, not in i32
  - test: mul
    case: ["identities[dtype=bf16-bf16,*,value=zeros]",
      "identities[dtype=f16-f16,*,value=zeros]", "identities[dtype=f32-f32,*,value=zeros]",
      "scalar_constant[*,value=minus_zeros]",
      "scalar_constant[dtype=f32-f32,constant=input2,value=zeros]"]
    cause: mul/loses-nan
    reason: the converter folds x * 0, although x may be infinite or NaN
  - test: fused_elementwise
    case: ["integer_pair[dtype=i16,pair=negate-negate,data=edges]",
      "integer_pair[dtype=i8,pair=negate-negate,*]"]
    cause: negate+negate/fused
    reason: the converter drops two NEGATEs, although the first saturates
  - test: clamp
    case: ["extreme_limits[dtype=bf16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f16,ends=lowest,nan_mode=PROPAGATE]",
      "extreme_limits[dtype=f32,ends=lowest,nan_mode=PROPAGATE]",
      "nan_ignored_limits[*,limits=-inf-inf]"]
    cause: [clamp/skipped, clamp/gives-nan]
    reason: the converter drops a CLAMP whose limits are infinite, whatever their signs and its nan_mode
  - cases:
      max_pool2d: ["*[dtype=bf16,data=windows]", "*[dtype=f16,data=windows]",
        "*[dtype=f32,data=windows]", "*[dtype=fp8e5m2,data=specials]",
        "*[dtype=fp8e5m2,data=windows]", "constant_splat[dtype=fp8e5m2,data=lowest]",
        "nan_ignored[*,data=specials]", "nan_ignored[dtype=fp8e4m3,data=windows]",
        padding_never_wins, "values[dtype=bf16,data=specials]", "values[dtype=f16,data=specials]",
        "values[dtype=f32,data=specials]", "values[dtype=fp8e5m2,data=magnitudes]"]
      reduce_max: ["constant_splat[dtype=f16,data=lowest]", rows,
        "values[dtype=bf16,data=windows]", "values[dtype=f16,data=windows]",
        "values[dtype=f32,data=windows]"]
      reduce_min: ["constant_splat[dtype=bf16,data=highest]", rows,
        "values[dtype=bf16,data=windows]", "values[dtype=f16,data=windows]",
        "values[dtype=f32,data=windows]"]
    cause: [max_pool2d/loses-infinity, max_pool2d/loses-nan, max_pool2d/nan-input,
      max_pool2d/wrong-values, reduce_max/loses-infinity, reduce_min/loses-infinity]
    reason: maxima and minima start from the largest finite value, not from an infinity or NaN
  - test: argmax
    case: ["*[dtype=f16,data=windows]", "*[dtype=f32,data=windows]",
      "*[dtype=fp8e5m2,data=windows]", "nan_ignored[*,data=windows]"]
    cause: argmax/gives-zero
    reason: ARGMAX gives 0 where no element is above the lowest finite value
  - cases:
      fused_elementwise: ["float_pair[*,pair=negate-add,data=edges]",
        "float_pair[*,pair=negate-maximum,data=edges]",
        "float_pair[*,pair=negate-negate,data=edges]"]
      negate: ["*[dtype=bf16]", "*[dtype=f16]", "*[dtype=f32]", "values[dtype=bf16,data=edges]",
        "values[dtype=bf16,data=magnitudes]", "values[dtype=f16,data=edges]",
        "values[dtype=f16,data=powers]", "values[dtype=f16,data=ties]",
        "values[dtype=f32,data=edges]", "values[dtype=f32,data=magnitudes]"]
    cause: [negate/sign-of-zero, negate/subnormal]
    reason: NEGATE of +0, or of a positive subnormal that it flushes, is +0
  - test: erf
    case: ["*[dtype=bf16]", "*[dtype=f32]", "values[dtype=bf16,data=edges]",
      "values[dtype=bf16,data=magnitudes]", "values[dtype=f32,data=edges]",
      "values[dtype=f32,data=magnitudes]"]
    cause: [erf/subnormal, erf/sign-of-zero]
    reason: ERF of a negative subnormal is +0
  - cases:
      fused_elementwise: "float_pair[dtype=f32,pair=log-exp,data=random]"
      log: ["every_value[dtype=f32]", "values[dtype=f32,data=random]"]
    cause: log/imprecise
    reason: LOG is the driver's own, which misses TOSA's bound near 1
  - test: resize
    case: "magnitudes[dtype=f32-f32,size=tiny]"
    cause: resize/imprecise
    reason: bilinear RESIZE flushes the subnormal products of normal inputs
  - test: cast
    case: ["every_value[dtype=i32-bf16]", rounds_once, "values[dtype=i32-bf16,data=ties]"]
    cause: cast/imprecise
    reason: CAST from i32 to bf16 rounds twice, by way of f32
  - test: rfft2d
    case: "values[dtype=f32,local_bound=true,data=edges]"
    cause: rfft2d/wrong-values
    reason: RFFT2D's twiddles have the error of f32, which breaks the bound under local_bound
  - cases:
      pad: "refused[fault=negative,*]"
      rescale: ["refused[fault=double_round_without_scale32,dtype=i32-i8]",
        "refused_in_mode[*,fault=double_round_without_scale32]"]
      resize: ["*[fault=border_x_too_high,*]", "*[fault=border_y_too_low,*]",
        "*[fault=numerator_too_large,*]", "*[fault=offset_x_too_high,*]",
        "*[fault=offset_y_too_low,*]", "*[fault=shrinks_too_far,*]", "*[fault=side_too_long,*]",
        "other_axis_refused[*,fault=border_x_too_low,*]",
        "other_axis_refused[*,fault=border_y_too_high,*]",
        "other_axis_refused[*,fault=numerator_too_large,*]",
        "other_axis_refused[*,fault=offset_x_too_low,*]",
        "other_axis_refused[*,fault=offset_y_too_high,*]",
        "other_axis_refused[*,fault=shrinks_too_far,*]",
        "other_axis_refused[*,fault=side_too_long,*]"]
      slice: "refused[fault=start_negative,*]"
      tile: "refused[fault=result_shape,*]"
    cause: [resize/not-refused, pad/not-refused, slice/not-refused, tile/not-refused,
      rescale/not-refused]
    reason: the converter runs only MLIR's verifiers, which miss these ERROR_IFs
  - test: rescale
    case: ["refused[fault=both_unsigned,dtype=i8-i8]",
      "refused[fault=i48_with_scale32,dtype=i48-i8]", "refused_in_mode[*,fault=scale32]",
      "refused_in_mode[*,fault=unsigned_both]"]
    cause: rescale/error-runtimeerror-missing-precompiled-shader
    reason: an invalid RESCALE converts, and fails only when the graph layer finds no shader for it
  - test: identity
    case: "refused"
    cause: identity/error-legalize-builtin.unrealized_conversion_ca-b4cd
    reason: an IDENTITY that changes the shape passes the verifier, and fails in the lowering
