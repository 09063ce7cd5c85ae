# For iree_vulkan alone: IREE's own Vulkan runtime.
#
# The driver decides what an access past the end of a binding gives, so these cases are excluded.
# iree_spirv shows the fault, and iree_wgsl checks the values.

exclude:
  - dtype: [bool, i8, i16, "*f16", "fp8*"]
    where: >-
      op not in ['identity', 'reshape'] and tensors | rejectattr('const') | list | length > 1 and
      tensors | rejectattr('const') | rejectattr('bytes', 'divisibleby', 4) | list | length
    reason: &odd >-
      shaders use whole words, and so pass the end of a binding whose size is no multiple of 4
  - test: [concat, conv2d, depthwise_conv2d, equal, greater, greater_equal, logical_and, logical_or,
      logical_xor, reduce_all, reduce_any, select]
    case: [constant, "constant_splat[dtype=bool,data=splat]",
      "extreme_zero_points[dtype=i8-i4-i32-i32,*]", "strided_and_dilated[dtype=i8-i4-i32-i32]",
      "values[dtype=bool,*,constant=all]", "values[dtype=bool,data=edges,constants=3]",
      "values[dtype=i8-i4-i32-i32,*]"]
    reason: *odd
  - test: [logical_not, reduce_all, reduce_any]
    case: "constant*"
    reason: *odd
  - test: [cast, scatter]
    case: ["constant[dtype=f32-fp8*]", "constant[dtype=i16-bool]", "constant[dtype=i32-bool]",
      "constant[dtype=i8-bool]", "constant[dtype=i8]"]
    reason: *odd
  - test: [reverse, tile, transpose]
    case: "constant[dtype=bool]"
    reason: *odd
  - test: tile
    case: ["constant_splat[dtype=bool,data=splat]", "constant_splat[dtype=fp8e4m3,data=lowest]",
      "constant_splat[dtype=fp8e5m2,data=highest]"]
    reason: *odd
