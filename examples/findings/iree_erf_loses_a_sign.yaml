# IREE 3.14 on the CPU: gives +0.
cases:
  - name: smallest
    op: erf
    inputs: {input: {dtype: f32, values: [-1.1754942e-38]}}
