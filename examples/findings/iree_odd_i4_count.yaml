# IREE 3.14 on the CPU: cannot compute the size in bytes.
cases:
  - name: smallest
    op: identity
    inputs: {input1: {dtype: i4, values: [1], const: true}}
