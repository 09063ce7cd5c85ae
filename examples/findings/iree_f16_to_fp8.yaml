# IREE 3.14 on the CPU: has no lowering.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: f16, values: [1]}}
    outputs: {output: {dtype: fp8e4m3}}
