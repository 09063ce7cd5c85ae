# For mlir_folders alone: the passes of mlir_passes, on constants. One entry is one bug.
#
# `tosa-harness triage --target=mlir_folders --write` keeps the selectors exact.

xfail:
  - test: mul
    case: ["sizes[dtype=i8-i32,shape=scalar]", two_narrow_splats]
    status: mismatch
    cause: mul/wrong-values
    reason: the product of two i8 or i16 splats is folded in their own width

  - test: transpose_conv2d
    case: ["*[dtype=i16-i8-i48-i48]", "extreme_zero_points[dtype=i8-i4-i32-i32,*]",
      "layouts[dtype=i16-i8-i48-i48,layout=cropped]",
      "layouts[dtype=i16-i8-i48-i48,layout=gaps]",
      "layouts[dtype=i16-i8-i48-i48,layout=one_bias]",
      "narrowed[layout=uneven_strides,dtype=i16-i8-i48-i48,quantised=per_channel]",
      "narrowed[layout=uneven_strides,dtype=i8-i4-i32-i32,quantised=per_channel]",
      "one_constant[dtype=i16-i8-i48-i48,*]", "one_constant[dtype=i8-i4-i32-i32,*]",
      "splat_weights[dtype=i16-i8-i48-i48,value=zeros]",
      "splat_weights[dtype=i8-i4-i32-i32,value=ones]",
      "tails[dtype=i16-i8-i48-i48,layout=channels]",
      "tails[dtype=i8-i4-i32-i32,layout=channels]", "uneven_strides[dtype=i8-i4-i32-i32]",
      "values[dtype=i16-i8-i48-i48,*]", "values[dtype=i8-i4-i32-i32,*]"]
    status: error
    cause: transpose_conv2d/error-tosa.pad-expect-same-type-got
    reason: strided TRANSPOSE_CONV2D pads its weights with a value of the input's type

  - cases:
      depthwise_conv2d: "layouts[dtype=i16-i8-i48-i48,layout=pointwise]"
      transpose_conv2d: "layouts[dtype=i16-i8-i48-i48,layout=large]"
    status: mismatch
    cause: [depthwise_conv2d/bad-output-rewritten-graph-invalid-cast-no-4fea,
      transpose_conv2d/bad-output-rewritten-graph-invalid-reshape-no-179b]
    reason: the decompositions write CAST and RESHAPE of i48, which TOSA lacks

  - test: resize
    case: ["*[fault=numerator_too_large,dtype=bf16-bf16]",
      "*[fault=numerator_too_large,dtype=f16-f16]", "*[fault=numerator_too_large,dtype=f32-f32]",
      "*[fault=side_too_long,dtype=bf16-bf16]", "*[fault=side_too_long,dtype=f16-f16]",
      "*[fault=side_too_long,dtype=f32-f32]", "other_axis_refused[*,fault=numerator_too_large,*]",
      "other_axis_refused[*,fault=side_too_long,*]",
      "refused[fault=numerator_too_large,dtype=i16-i16]",
      "refused[fault=numerator_too_large,dtype=i8-i8]",
      "refused[fault=side_too_long,dtype=i16-i16]", "refused[fault=side_too_long,dtype=i8-i8]"]
    status: mismatch
    cause: resize/not-refused
    reason: an invalid RESIZE that keeps its input's size is folded away
