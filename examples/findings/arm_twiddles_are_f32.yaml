# Arm's model, tosa-tools 2026.11: gives -4.371139e-08 for a real part that is 0.
cases:
  - name: smallest
    op: rfft2d
    inputs: {input_real: {dtype: f32, values: [[[0, 1, 0, 0]]]}}
    attrs: {local_bound: true}
