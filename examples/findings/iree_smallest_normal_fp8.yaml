# IREE 3.14 on the CPU: gives 0, and not 0.015625.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: f32, values: [0.0155]}}
    outputs: {output: {dtype: fp8e4m3}}
