# MLIR 22.1.8: graphs that compile with static shapes, and not with dynamic axes.
cases:
  # The verifier wants a multiplier whose length is the marker of a dynamic size.
  - name: rescale_by_channel
    op: rescale
    inputs:
      input: {dtype: i8, values: [2], dynamic: [0]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [30]}
      input_zp: {dtype: i8, values: [0]}
      output_zp: {dtype: i8, values: [0]}
    attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: true, input_unsigned: false, output_unsigned: false}
    expect: {output: {dtype: i8, values: [2]}}

  # The indices fix the batch size. The lowering still hands tensor.empty a dynamic one.
  - name: gather
    op: gather
    inputs:
      values: {dtype: f32, values: [[[1]], [[2]]], dynamic: [0]}
      indices: {dtype: i32, values: [[0], [0]]}

  # The indices fix the batch size. The lowering leaves an unrealized_conversion_cast to it.
  - name: scatter
    op: scatter
    inputs:
      values_in: {dtype: f32, values: [[[1]], [[2]]], dynamic: [0]}
      indices: {dtype: i32, values: [[0], [0]]}
      input: {dtype: f32, values: [[[3]], [[4]]]}

  # One part fixes the width. The lowering's linalg.generic has a dynamic operand for a static result.
  - name: fft2d
    op: fft2d
    inputs:
      input_real: {dtype: f32, values: [[[1, 2]]], dynamic: [2]}
      input_imag: {dtype: f32, values: [[[3, 4]]]}
    attrs: {inverse: false}

  # One branch yields a static tensor, which the lowering to scf.if does not cast.
  - name: cond_if
    op: cond_if
    inputs:
      condition: {dtype: bool, values: true}
      input_list: [{dtype: f32, values: [1, 2], dynamic: [0]}, {dtype: f32, values: [3, 4]}]
    attrs:
      then_graph: {inputs: [a, b], results: a}
      else_graph: {inputs: [a, b], results: b}

  # There is no lowering for a dynamic width.
  - name: resize
    op: resize
    inputs:
      input: {dtype: f32, values: [[[[1], [2]]]], dynamic: [2]}
      scale: [1, 1, 2, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: NEAREST_NEIGHBOR}

  # There is no lowering for a dynamic height.
  - name: transpose_conv2d
    op: transpose_conv2d
    inputs:
      input: {dtype: f32, values: [[[[1]], [[2]]]], dynamic: [1]}
      weight: {dtype: f32, values: [[[[3]]]]}
      bias: {dtype: f32, values: [0]}
      input_zp: {dtype: f32, values: [0]}
      weight_zp: {dtype: f32, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 1], acc_type: FP32}

  # Nor is there one here.
  - name: avg_pool2d
    op: avg_pool2d
    generate: {dtype: f32, shapes: [[1, 2, 1, 1]], dynamic: [[1]]}
    attrs: {kernel: [2, 1], stride: [1, 1], pad: [0, 0, 0, 0]}

  # There is no lowering for a dynamic bias or weight.
  - name: conv2d
    op: conv2d
    generate: {dtype: f32, shapes: [[1, 1, 1, 1], [2, 1, 1, 1], [2]], dynamic: [[], [], [0]]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}

  # The lowering makes a RESHAPE with two sizes of -1.
  - name: tile
    op: tile
    inputs:
      input1: {dtype: f32, values: [[1]], dynamic: [0, 1]}
      multiples: [2, 1]
