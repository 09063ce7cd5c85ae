# MLIR 22.1.8: canonicalize folds a PAD with the lowest finite value into the pool's own padding,
# which never wins. The first result is then -inf.
cases:
  - name: smallest
    inputs: {x: {dtype: f32, values: [[[[-inf]], [[2]]]]}}
    graph:
      - op: pad
        name: padded
        inputs: {input1: x, padding: [0, 0, 1, 0, 0, 0, 0, 0], pad_const: {dtype: f32, values: [-3.4028235e38]}}
      - {op: max_pool2d, name: y, inputs: {input: padded}, attrs: {kernel: [2, 1], stride: [1, 1], pad: [0, 0, 0, 0]}}
    expect: {y: {values: [[[[-3.4028235e38]], [[2]]]]}}
