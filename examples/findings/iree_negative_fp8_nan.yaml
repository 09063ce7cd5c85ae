# IREE 3.14 on the CPU: reads the NaN whose bits are 0xff as -480.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: fp8e4m3, values: ["-nan"]}}
    outputs: {output: {dtype: f32}}
