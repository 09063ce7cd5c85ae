# Sizes at the limits of level 8K and of a device, and graphs within level 8K that merging their
# operators would take beyond it. Each is as small in memory as its limit allows.
cases:
  # A device takes 65,535 workgroups along one dimension. These sizes pass that for workgroups of
  # 1 and of 256 invocations, and `fused_past_the_workgroups` for those of 64.
  - name: many_workgroups
    matrix:
      form:
        of_1: {shape: [65537, 2], op: [reverse, transpose]}
        of_256: {shape: [16777217], op: bitwise_not}
    sketch: {dtype: i8, data: random, shape: "{{ form.shape }}", steps: [{op: "{{ form.op }}"}]}

  - name: many_rows
    sketch: {dtype: i8, data: random, shape: [65537, 2], steps: [{op: [reduce_max, argmax], args: {axis: 1}}]}

  - name: many_batches
    matrix: {form: [[matmul, [65537, 1, 2]], [gather, [65537, 2, 1]], [max_pool2d, [65537, 1, 2, 1]], [conv2d, [65537, 1, 1, 1]]]}
    sketch: {dtype: i8, data: random, shape: "{{ form[1] }}", steps: ["{{ form[0] }}"]}

  - name: fused_past_the_workgroups
    sketch:
      dtype: i8
      data: random
      shape: [65537, 64]
      steps: [reverse, bitwise_not]

  - name: largest_kernel
    matrix: {side: [[8192, 1], [1, 8192]]}
    sketch:
      dtype: i8
      data: random
      shape: [1, "{{ side[0] }}", "{{ side[1] }}", 1]
      steps: [{op: max_pool2d, args: {kernel: "{{ side }}", pad: [0, 0, 0, 0]}}]

  - name: largest_dilated_kernel
    sketch:
      dtype: i8
      data: random
      shape: [1, 4100, 1, 1]
      steps: [{op: [conv2d, depthwise_conv2d], args: {dilation: [4096, 1]}}]

  - name: largest_scale
    sketch:
      dtype: i8
      data: random
      shape: [1, 2, 2, 1]
      steps: [{op: resize, to: i32, args: {scale: [2048, 8, 256, 1], offset: [0, 0], border: [0, 0]}}]

  - name: highest_rank
    matrix: {dtype: [i8, f32]}
    sketch: {shape: [2, 1, 3, 2, 2, 3], data: random, steps: [{op: [transpose, tile, pad]}, {op: [transpose, reverse, reduce_max]}]}

  # As a broadcast between two reshapes, this TILE would have rank 12.
  - name: tile_of_every_axis
    sketch: {dtype: i8, shape: [2, 2, 2, 2, 2, 2], data: random, steps: [{op: tile, args: {multiples: [2, 2, 2, 2, 2, 2]}}]}

  # As one transpose between two reshapes, these two would have rank 7.
  - name: transposes_beyond_the_rank
    markers: smoke
    sketch:
      dtype: i8
      shape: [4, 2, 2, 2, 2, 2]
      data: random
      steps:
        - {op: transpose, args: {perms: [5, 3, 1, 4, 2, 0]}}
        - {op: reshape, args: {shape: [4, 2, 2, 2, 2, 2]}}
        - {op: transpose, args: {perms: [4, 0, 2, 5, 3, 1]}}

  # A list has 64 tensors at most. Flattened, the two inner lists would have 64, 65 and 128.
  - name: longest_lists
    matrix: {counts: [[32, 32], [33, 32], [64, 64]]}
    sketch:
      dtype: i8
      shape: [1]
      inputs: {x: {values: 1}, y: {values: 2}, z: {values: 3}}
      steps:
        - {op: concat, name: a, of: "{{ ['y'] + ['x'] * (counts[0] - 1) }}"}
        - {op: concat, name: b, of: "{{ ['z'] * (counts[1] - 1) + ['y'] }}"}
        - {op: concat, of: [a, b]}

  # The convolution's own padding is 1, so with the PAD's it would be 8,192 and 8,193.
  - name: padding_beyond_the_level
    matrix: {padding: [8191, 8192]}
    sketch:
      dtype: i8
      data: random
      shape: [1, 2, 1, 1]
      steps:
        - {op: pad, args: {padding: [0, 0, "{{ padding }}", 0, 0, 0, 0, 0], pad_const: 5}}
        - op: [conv2d, depthwise_conv2d]

  - name: stride_beyond_the_level
    sketch:
      dtype: i8
      data: random
      shape: [1, 16385, 1, 1]
      steps:
        - &sampled {op: max_pool2d, args: {kernel: [1, 1], stride: [128, 1], pad: [0, 0, 0, 0]}}
        - *sampled

  - name: kernel_beyond_the_level
    sketch:
      dtype: i8
      data: random
      shape: [1, 8281, 1, 1]
      steps:
        - &pooled {op: max_pool2d, args: {kernel: [91, 1], stride: [91, 1], pad: [0, 0, 0, 0]}}
        - *pooled

  # As a pool, this reduction's kernel would be too long.
  - name: reduction_beyond_the_largest_kernel
    sketch: {dtype: i8, data: random, shape: [1, 8193, 1, 2], steps: [{op: reduce_max, args: {axis: 1}}]}

  - name: scale_beyond_the_level
    sketch:
      dtype: i8
      data: random
      shape: [1, 2, 1, 1]
      steps:
        - &enlarged {op: resize, args: {scale: [17, 1, 1, 1], offset: [0, 0], border: [0, 0]}}
        - *enlarged

  # The two shifts add up to more than the 62 that a RESCALE may have.
  - name: shift_beyond_its_range
    sketch:
      dtype: i32
      shape: [96]
      steps:
        - {op: rescale, to: i32, args: {per_channel: false, multiplier: 2000000000, shift: 47}}
        - {op: rescale, to: i32, args: {per_channel: false, multiplier: 2000000000, shift: 42}}

  # Regions nest six deep at most. Each level hands the condition on to the next.
  - name: deepest_nesting
    let:
      neither: {inputs: [c, x], results: [x]}
      level6: {inputs: [c, x], steps: [{op: bitwise_not, of: x}]}
      level5: {inputs: [c, x], steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level6 }}", else_graph: "{{ neither }}"}}]}
      level4: {inputs: [c, x], steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level5 }}", else_graph: "{{ neither }}"}}]}
      level3: {inputs: [c, x], steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level4 }}", else_graph: "{{ neither }}"}}]}
      level2: {inputs: [c, x], steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level3 }}", else_graph: "{{ neither }}"}}]}
      level1: {inputs: [c, x], steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level2 }}", else_graph: "{{ neither }}"}}]}
    sketch:
      dtype: i8
      shape: [2]
      inputs: {c: {dtype: bool, shape: [], values: 1}}
      steps: [{op: cond_if, of: [c, c, x], args: {then_graph: "{{ level1 }}", else_graph: "{{ neither }}"}}]
