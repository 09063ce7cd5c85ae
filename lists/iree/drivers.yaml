# Cases in which the sanitizer finds undefined behaviour whose results are up to the driver, for the
# two targets that run IREE's SPIR-V on one. iree_spirv runs them all, and ABS still shows the f16
# fault on a driver.

exclude:
  - cases:
      add: [broadcast, "identities[*,value=ones]",
        "identities[dtype=f16,constant=input2,value=lowest]", one_constant, sizes, values,
        "with_itself[dtype=f16]"]
      argmax: ["axes[dtype=f16,along=2x3x1x2x3x2-4]", "axes[dtype=f16,along=32x16-0]",
        deciding_element, "long[dtype=f16,along=257x9-0]", nan_ignored, values]
      avg_pool2d: [honours_acc_type, test_set, values, "windows[dtype=f16-f16,*]",
        "windows[dtype=f16-f32,layout=gaps]", "windows[dtype=f16-f32,layout=large]",
        "windows[dtype=f16-f32,layout=one_pixel]"]
      blocks: "*"
      cast: [every_value, sizes, values]
      ceil: ["every_value[dtype=f16]", sizes, values]
      clamp: ["*,limits=0x6]", "every_value[dtype=f16]", "extreme_limits[*,ends=inner-inner,*]",
        "extreme_limits[dtype=f16,ends=highest,nan_mode=PROPAGATE]",
        "extreme_limits[dtype=f16,ends=inner-outer,nan_mode=PROPAGATE]",
        "extreme_limits[dtype=f16,ends=outer-inner,nan_mode=PROPAGATE]", "fine_limits[dtype=f16]",
        "limits[dtype=f16,limits=-65280x65280]", "limits[dtype=f16,limits=-9x-2]",
        "limits[dtype=f16,limits=-inf-0]", "limits[dtype=f16,limits=0-inf]",
        "limits[dtype=f16,limits=5x5]", nan_ignored,
        "nan_ignored_limits[dtype=f16,limits=-inf-inf]", sizes, values]
      concat: ["layouts[dtype=f16,layout=last]", "layouts[dtype=f16,layout=many]",
        "layouts[dtype=f16,layout=rank_6]", "values[*,constants=0]"]
      conv2d: [honours_acc_type, layouts, local_bound, "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      conv3d: [honours_acc_type, layouts, local_bound, "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      cos: ["every_value[dtype=f16]", sizes, values]
      depthwise_conv2d: [honours_acc_type, layouts, local_bound,
        "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights,
        strided_and_dilated, tails, test_set, values]
      equal: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      erf: ["every_value[dtype=f16]", sizes, values]
      exp: ["every_value[dtype=f16]", sizes, values]
      floor: ["every_value[dtype=f16]", sizes, values]
      fused_elementwise: "*"
      fused_producers: "*"
      gather: ["layouts[dtype=f16,layout=beyond_16_bits]", "layouts[dtype=f16,layout=embedding]",
        "layouts[dtype=f16,layout=one_channel]", values]
      greater: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      greater_equal: ["*[dtype=f16]", broadcast, identities, one_constant, sizes, values]
      log: ["every_value[dtype=f16]", sizes, values]
      matmul: [f32_holds_the_sum, "one_constant[*,constant=B]",
        "one_constant[dtype=fp8e5m2-f16,constant=A]", outer_product,
        "refused[fault=batches_differ,*]", sizes, special_values, splat_weights, test_set, values]
      max_pool2d: [nan_ignored, "padded_nan_ignored[dtype=f16,data=specials]", values, windows]
      maximum: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=f16,constant=input2,value=ones]",
        "identities[dtype=f16,constant=input2,value=zeros]", nan_ignored, one_constant, sizes,
        values]
      minimum: [broadcast, identities, nan_ignored, one_constant, sizes, values]
      mul: [broadcast, "by_a_constant[dtype=f16-f16,value=4]",
        "identities[dtype=f16-f16,constant=input2,value=splat]", one_constant, sizes, values,
        "with_itself[dtype=f16-f16]"]
      negate: ["every_value[dtype=f16]", sizes, values]
      pad: ["layouts[dtype=f16,layout=image]", "layouts[dtype=f16,layout=only_after]",
        "layouts[dtype=f16,layout=rank_6]", "refused[fault=result_shape,dtype=f16]", values]
      pow: [broadcast, identities, one_constant, simple_exponents, sizes, values]
      reciprocal: ["every_value[dtype=f16]", sizes, values]
      reduce_max: [deciding_element,
        axes, "long[dtype=f16,along=9x64-1]", nan_ignored, values]
      reduce_min: [deciding_element,
        axes, "long[dtype=f16,along=9x64-1]", nan_ignored, values]
      reduce_product: ["axes[dtype=f16,along=35x17-1]", "axes[dtype=f16,along=3x4x7-0]",
        two_elements, values]
      reduce_sum: ["axes[dtype=f16-f16,along=2x3x1x2x3x2-4]", "axes[dtype=f16-f16,along=7-0]",
        test_set, two_elements, values]
      resize: ["*[fault=border_x_too_high,*]", "*[fault=border_y_too_low,*]",
        "*[fault=offset_x_too_high,*]", "*[fault=offset_y_too_low,*]",
        "layouts[*,layout=beyond_the_edges]", "layouts[*,layout=crop]",
        "layouts[*,layout=half_pixel]", "layouts[*,layout=large]",
        "layouts[*,layout=largest_scale]", "layouts[*,layout=one_pixel]",
        "layouts[*,layout=shrink]", magnitudes, "values[*,constant=none]"]
      reverse: ["layouts[dtype=f16,layout=first]", "layouts[dtype=f16,layout=large]",
        "layouts[dtype=f16,layout=last]", "layouts[dtype=f16,layout=rank_6]", values]
      rsqrt: ["every_value[dtype=f16]", sizes, values]
      scatter: "*[dtype=f16,*]"
      select: [broadcast, "identities[dtype=f16,constant=input2,value=zeros]",
        "identities[dtype=f16,constant=input3,value=zeros]", sizes, "values[*,constant=input1]",
        "values[*,constant=none]"]
      sigmoid: ["every_value[dtype=f16]", sizes, values]
      sin: ["every_value[dtype=f16]", sizes, values]
      slice: ["layouts[dtype=f16,layout=large]", "layouts[dtype=f16,layout=rank_6]", values]
      sub: [broadcast, "identities[*,constant=input1,*]",
        "identities[dtype=f16,constant=input2,value=lowest]",
        "identities[dtype=f16,constant=input2,value=ones]", one_constant, sizes, values,
        "with_itself[dtype=f16]"]
      tanh: ["every_value[dtype=f16]", sizes, values]
      tile: ["layouts[dtype=f16,layout=large]", "layouts[dtype=f16,layout=one_element]",
        "layouts[dtype=f16,layout=rank_6]", values]
      transpose: ["layouts[dtype=f16,layout=channels_last]", "layouts[dtype=f16,layout=cube]",
        "layouts[dtype=f16,layout=ragged_tiles]", "layouts[dtype=f16,layout=rank_6]",
        "layouts[dtype=f16,layout=tiles]", values]
      transpose_conv2d: [honours_acc_type, layouts, local_bound,
        "one_constant[*,constant=weight]",
        "one_constant[dtype=fp8e4m3-fp8e4m3-f16-f16,constant=bias]",
        "one_constant[dtype=fp8e5m2-fp8e5m2-f16-f16,constant=input]", splat_weights, tails,
        test_set, uneven_strides, values]
      variable_read: "*"
      while_loop: ["doubles[*,turns=1]", "doubles[*,turns=5]"]
    dtype: f16
    reason: without f16 on the target, f16 buffers are read and written as f32

  - test: avg_pool2d
    case: ["constant_splat[dtype=fp8e4m3-f16,data=minus_ones]",
      "constant_splat[dtype=fp8e5m2-f16,data=lowest]", test_set, values,
      "windows[dtype=fp8e4m3-f16,*]", "windows[dtype=fp8e5m2-f16,layout=gaps]",
      "windows[dtype=fp8e5m2-f16,layout=large]", "windows[dtype=fp8e5m2-f16,layout=one_pixel]"]
    op: avg_pool2d
    where: "acc_type == 'FP16'"
    reason: without f16 on the target, f16 buffers are read and written as f32

  - cases:
      conv2d: ["layouts[dtype=i8-i8-i32-i32,layout=only_padding]", padding_is_the_zero_point]
      transpose_conv2d: "deep[dtype=i8-i8-i32-i32]"
    reason: workgroup memory is read with no barrier after the writes of other invocations

  - cases:
      conv2d: "tails[dtype=i8-i8-i32-i32,layout=kernel]"
      transpose_conv2d: ["extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=-128x127]",
        "extreme_zero_points[dtype=i8-i8-i32-i32,zero_points=127x-128]",
        "largest_attributes[dtype=i8-i8-i32-i32,*]", "layouts[dtype=i8-i8-i32-i32,layout=large]",
        "one_constant[dtype=i8-i8-i32-i32,constant=weight]",
        "splat_weights[dtype=i8-i8-i32-i32,value=zeros]",
        "tails[dtype=i8-i8-i32-i32,layout=kernel]", "values[dtype=i8-i8-i32-i32,*]"]
    reason: these i8 convolutions give other results on each run; strided TRANSPOSE_CONV2D reads an intermediate that nothing wrote
