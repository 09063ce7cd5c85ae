# IREE 3.14 on the CPU: flushes the subnormal of one column, and keeps that of the other.
cases:
  - name: smallest
    op: reduce_product
    inputs: {input: {dtype: f16, values: [[-6.0e-8, -65504], [-65504, 6.0e-8]]}}
    attrs: {axis: 0}
