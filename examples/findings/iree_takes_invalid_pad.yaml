# IREE 3.14 on the CPU: runs a PAD whose result has the wrong shape.
cases:
  - name: smallest
    op: pad
    inputs:
      input1: {dtype: f32, values: [1]}
      padding: [1, 0]
      pad_const: {dtype: f32, values: [0]}
    outputs: {output: {dtype: f32, shape: [3]}}
    expect: error
