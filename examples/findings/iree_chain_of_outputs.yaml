# IREE 3.14 on the CPU: "'linalg.generic' op write affecting operations on global resources are
# restricted to workgroup distributed contexts".
cases:
  - name: smallest
    inputs:
      x: {dtype: f32, values: [1, 1]}
      y: {dtype: f32, values: [0, 0]}
    graph:
      - {op: log, name: logarithm, inputs: {input1: x}}
      - {op: equal, name: is_equal, inputs: {input1: y, input2: logarithm}}
      - {op: cast, name: number, inputs: {input: is_equal}, outputs: {output: {dtype: i8}}}
    results: [number, logarithm, is_equal]
