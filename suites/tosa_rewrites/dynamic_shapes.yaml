# Each operator on tensors whose sizes the compiler is not told, so that it must compute them as the
# graph runs. Only targets with `dynamic_shapes: true` take these cases.
cases:
  - name: elementwise
    op: "{{ operator }}"
    matrix:
      operator: "{{ ELEMENTWISE }}"
      sizes:
        rows: {shapes: [[3, 5], [3, 5], [3, 5]], dynamic: [[0], [0], [0]]}
        all: {shapes: [[2, 3, 17], [2, 3, 17], [2, 3, 17]], dynamic: [[0, 1, 2], [0, 1, 2], [0, 1, 2]]}
        # A dynamic size may turn out to be 1, and then broadcasts: no fold may assume that it does not.
        first_is_one: {shapes: [[1, 5], [3, 5], [3, 5]], dynamic: [[0], [], []]}
        second_is_one: {shapes: [[3, 5], [3, 1], [1, 5]], dynamic: [[1], [1], [0]]}
    let: {count: "{{ about(operator).tensors }}"}
    # TABLE and RESCALE have operands of other shapes, and entries of their own below.
    where: operator not in ['table', 'rescale'] and (count > 1 or 1 not in sizes.shapes[0] + sizes.shapes[1])
    generate:
      dtype: "{{ one(about(operator).modes).values() | first }}"
      shapes: "{{ sizes.shapes[:count] }}"
      dynamic: "{{ sizes.dynamic[:count] }}"
      attrs: "{{ about(operator).attrs }}"

  - name: reduction
    op: "{{ operator }}"
    matrix:
      operator: [argmax, reduce_all, reduce_any, reduce_max, reduce_min, reduce_product, reduce_sum]
      dynamic: {kept: [[0]], reduced: [[1]], all: [[0, 1, 2]]}
    generate:
      dtype: "{{ one(about(operator).modes).values() | first }}"
      shapes: [[3, 5, 2]]
      attrs: {axis: 1}

  - name: table
    markers: smoke
    op: table
    matrix:
      dynamic: &one_operand {rows: [[0]], columns: [[1]], all: [[0, 1]]}
    generate: {dtype: i8, shapes: [[3, 5], [256]]}

  - name: rescale
    op: rescale
    matrix: {axes: {rows: [0], all: [0, 1]}, channels: [1, 3]}
    inputs:
      input: {dtype: i32, shape: [5, 3], data: random, range: [-1000, 1000], dynamic: "{{ axes }}"}
      multiplier: {dtype: i32, values: "{{ [1073741824, 1518500250, 2000000000][:channels] }}"}
      shift: {dtype: i8, values: "{{ [33, 34, 35][:channels] }}"}
      input_zp: {dtype: i32, values: [0]}
      output_zp: {dtype: i8, values: [5]}
    attrs:
      scale32: true
      rounding_mode: SINGLE_ROUND
      per_channel: "{{ channels > 1 }}"
      input_unsigned: false
      output_unsigned: false
    outputs: {output: {dtype: i8}}

  - name: matmul
    op: matmul
    matrix:
      dynamic: {batch: [[0], [0]], rows: [[1], []], depth: [[2], [1]], columns: [[], [2]]}
    generate: {dtype: [i8, f32], shapes: [[2, 3, 7], [2, 7, 5]]}

  - name: conv2d
    op: conv2d
    matrix:
      dynamic: &image {batch: [[0]], height: [[1]], all_but_channels: [[0, 1, 2]]}
    generate:
      dtype: [i8-i8-i32-i32, f32]
      shapes: [[2, 7, 6, 3], [4, 3, 2, 3], [4]]
      attrs: &window {pad: [1, 1, 0, 1], stride: [2, 1], dilation: [1, 2]}

  - name: depthwise_conv2d
    op: depthwise_conv2d
    matrix: {dynamic: *image}
    generate: {dtype: f32, shapes: [[2, 7, 6, 3], [3, 2, 3, 2], [6]], attrs: *window}

  - name: conv3d
    op: conv3d
    matrix: {dynamic: {batch: [[0]], depth: [[1]]}}
    generate:
      dtype: f32
      shapes: [[2, 5, 4, 3, 2], [3, 3, 2, 2, 2], [3]]
      attrs: {pad: [1, 1, 0, 1, 0, 0], stride: [2, 1, 1], dilation: [1, 1, 1]}

  - name: transpose_conv2d
    op: transpose_conv2d
    matrix: {dynamic: *image}
    generate:
      dtype: f32
      shapes: [[2, 3, 4, 2], [3, 3, 2, 2], [3]]
      attrs: {out_pad: [0, 1, 0, 0], stride: [2, 1]}

  - name: pool
    op: "{{ operator }}"
    matrix: {operator: [avg_pool2d, max_pool2d], dynamic: *image}
    generate:
      dtype: "{{ one(about(operator).modes).values() | first }}"
      shapes: [[2, 7, 6, 3]]
      attrs: {kernel: [3, 2], stride: [2, 1], pad: [1, 1, 0, 1]}

  - name: resize
    op: resize
    matrix: {mode: [NEAREST_NEIGHBOR, BILINEAR], dynamic: {batch: [[0]], height: [[1]]}}
    generate:
      dtype: f32
      shapes: [[2, 3, 4, 3], [2, 1, 2, 1], [0, 0], [0, 0]]
      attrs: {mode: "{{ mode }}"}

  - name: fft2d
    op: fft2d
    matrix: {dynamic: {batch: [[0], [0]], all: [[0, 1, 2], [0, 1, 2]]}}
    generate: {dtype: f32, shapes: [[3, 4, 8], [3, 4, 8]], attrs: {inverse: false}}

  - name: rfft2d
    op: rfft2d
    matrix: {dynamic: {batch: [[0]], all: [[0, 1, 2]]}}
    generate: {dtype: f32, shapes: [[3, 4, 8]]}

  - name: concat
    op: concat
    matrix:
      dynamic: {joined: [[0], [], [0]], other: [[1], [1], [1]], mixed: [[0, 1], [], [1]]}
    generate: {dtype: f32, shapes: [[2, 5], [3, 5], [4, 5]], attrs: {axis: 0}}

  - name: pad
    op: pad
    matrix: {dynamic: *one_operand}
    generate: {dtype: f32, shapes: [[3, 5], [1, 2, 0, 3]]}

  # A dynamic place in a shape operand is written as -1, for the compiler to infer.
  - name: reshape
    op: reshape
    matrix:
      layout:
        flatten: {shapes: [[3, 4, 5], [3, 20]], dynamic: [[0], [0]]}
        split: {shapes: [[3, 20], [6, 2, 5]], dynamic: [[0], [0]]}
        moved: {shapes: [[4, 6], [3, 8]], dynamic: [[0], [1]]}
        to_static: {shapes: [[4, 6], [3, 8]], dynamic: [[0, 1]]}
    generate: {dtype: f32}

  - name: slice
    op: slice
    matrix:
      layout:
        stated: {shapes: [[5, 7], [1, 2], [3, 4]], dynamic: [[0, 1]]}
        whole_axis: {shapes: [[5, 7], [0, 2], [5, 4]], dynamic: [[0], [], [0]]}
        of_a_static_tensor: {shapes: [[5, 7], [1, 2], [4, 5]], dynamic: [[], [], [0, 1]]}
        to_the_end: {shapes: [[5, 7], [1, 2], [4, 5]], dynamic: [[0, 1], [], [0, 1]]}
    generate: {dtype: f32}

  - name: reverse
    op: reverse
    matrix: {dynamic: *one_operand}
    generate: {dtype: f32, shapes: [[3, 5]], attrs: {axis: 0}}

  - name: tile
    op: tile
    matrix: {dynamic: *one_operand}
    generate: {dtype: f32, shapes: [[3, 5], [2, 1]]}

  - name: transpose
    op: transpose
    matrix: {dynamic: *one_operand}
    generate: {dtype: f32, shapes: [[3, 5, 2]], attrs: {perms: [2, 0, 1]}}

  - name: gather
    op: gather
    matrix: {dynamic: {batch: [[0], [0]], values: [[1, 2]], indices: [[], [1]]}}
    generate: {dtype: f32, shapes: [[2, 7, 3], [2, 5]]}

  - name: scatter
    op: scatter
    matrix: {dynamic: {batch: [[0], [0], [0]], values: [[1]], indices: [[], [1], [1]]}}
    generate: {dtype: f32, shapes: [[2, 7, 3], [2, 5], [2, 5, 3]]}

  - name: cond_if
    op: cond_if
    matrix: {taken: [true, false]}
    inputs:
      condition: {dtype: bool, values: "{{ taken }}"}
      input_list: [{dtype: i32, shape: [3, 5], data: random, range: [-99, 99], dynamic: [0]}]
    attrs:
      then_graph: {inputs: [x], graph: [{op: abs, name: y, inputs: {input1: x}}], results: y}
      else_graph: {inputs: [x], graph: [{op: add, name: y, inputs: {input1: x, input2: x}}], results: y}

  - name: while_loop
    op: while_loop
    matrix: {turns: [0, 3]}
    inputs:
      input_list:
        - {dtype: i32, values: "{{ turns }}"}
        - {dtype: i32, shape: [3, 5], data: random, range: [-99, 99], dynamic: [0]}
    attrs:
      cond_graph:
        inputs: [n, x]
        graph: [{op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}]
        results: more
      body_graph:
        inputs: [n, x]
        graph:
          - {op: sub, name: fewer, inputs: {input1: n, input2: {dtype: i32, values: 1}}}
          - {op: add, name: twice, inputs: {input1: x, input2: x}}
        results: [fewer, twice]
