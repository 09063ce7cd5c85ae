# IREE 3.14 on Vulkan: gives 0, as lavapipe simplifies x - x.
cases:
  - name: smallest
    inputs: {x: {dtype: f32, values: [.inf]}}
    graph: [{op: sub, name: y, inputs: {input1: x, input2: x}}]
    expect: {y: {values: [.nan]}}
