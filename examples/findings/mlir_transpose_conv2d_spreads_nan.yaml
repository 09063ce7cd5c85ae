# MLIR 22.1.8: pads the kernel with zeros, and gives NaN for element 3, which is 1.
cases:
  - name: smallest
    op: transpose_conv2d
    inputs:
      input: {dtype: f32, values: [[[[.inf], [1]]]]}
      weight: {dtype: f32, values: [[[[1], [1], [1]]]]}
      bias: {dtype: f32, values: [0]}
      input_zp: {dtype: f32, values: [0]}
      weight_zp: {dtype: f32, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 2], acc_type: FP32, local_bound: true}
