# MLIR 22.1.8: rounds to f32 first, and gives 16777216.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: i32, values: [16842753]}}
    expect: {output: {dtype: bf16, values: [16908288]}}
