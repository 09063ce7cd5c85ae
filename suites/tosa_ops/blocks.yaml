# Small pieces of real networks.
cases:
  - name: quantised_conv
    markers: smoke
    matrix: {dtype: [i8]}
    graph:
      - op: conv2d
        name: sums
        inputs:
          input: "{{ tensor(dtype, [1, 8, 8, 4]) }}"
          weight: "{{ tensor(dtype, [8, 3, 3, 4], const=true) }}"
          bias: "{{ tensor('i32', [8], const=true) }}"
          input_zp: "{{ scalar(dtype, -9) }}"
          weight_zp: "{{ scalar(dtype) }}"
        attrs: {pad: [1, 1, 1, 1], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
      - op: rescale
        name: scaled
        inputs:
          input: sums
          multiplier: "{{ tensor('i32', [8]) }}"
          shift: "{{ tensor('i8', [8]) }}"
          input_zp: "{{ scalar('i32') }}"
          output_zp: "{{ scalar(dtype, -20) }}"
        attrs: &per_channel {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: true, input_unsigned: false, output_unsigned: false}
        outputs: {output: {dtype: "{{ dtype }}"}}
      - {op: clamp, name: y, inputs: {input: scaled}, attrs: {min_val: -60, max_val: 100}}

  - name: softmax
    matrix: {dtype: [f16, bf16, f32], shape: [[3, 10], [17, 24]]}
    inputs: {x: "{{ tensor(dtype, shape) }}"}
    graph:
      - "{{ step('reduce_max', 'largest', dtype, 'x') }}"
      - "{{ step('sub', 'shifted', dtype, 'x', 'largest') }}"
      - "{{ step('exp', 'weights', dtype, 'shifted') }}"
      - "{{ step('reduce_sum', 'total', dtype, 'weights') }}"
      - "{{ step('reciprocal', 'share', dtype, 'total') }}"
      - "{{ step('mul', 'y', dtype, 'weights', 'share') }}"

  - name: attention
    matrix: {dtype: [f16, f32]}
    let: {zero: "{{ scalar(dtype) }}", no_shift: "{{ scalar('i8') }}"}
    inputs:
      query: &head {dtype: "{{ dtype }}", shape: [2, 6, 8], data: random, range: [-1, 1]}
      key: *head
      value: *head
    graph:
      - {op: transpose, name: keys, inputs: {input1: key}, attrs: {perms: [0, 2, 1]}}
      - op: matmul
        name: products
        inputs: {A: query, B: keys, A_zp: "{{ zero }}", B_zp: "{{ zero }}"}
        outputs: &same {output: {dtype: "{{ dtype }}"}}
      - "{{ step('mul', 'scores', dtype, 'products', dict(dtype=dtype, values=[[[0.35355]]], const=true)) }}"
      - op: select
        name: masked
        inputs:
          input1: {dtype: bool, shape: [1, 6, 6], values: "{{ [1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0] + [1, 1, 1, 0, 0, 0] + [1] * 18 }}", const: true}
          input2: scores
          input3: {dtype: "{{ dtype }}", values: [[[-inf]]], const: true}
      - {op: reduce_max, name: largest, inputs: {input: masked}, attrs: {axis: 2}}
      - {op: sub, name: shifted, inputs: {input1: masked, input2: largest}}
      - {op: exp, name: weights, inputs: {input1: shifted}}
      - {op: reduce_sum, name: total, inputs: {input: weights}, attrs: {axis: 2}}
      - {op: reciprocal, name: share, inputs: {input1: total}}
      - {op: mul, name: attended, inputs: {input1: weights, input2: share, shift: "{{ no_shift }}"}}
      - {op: matmul, name: y, inputs: {A: attended, B: value, A_zp: "{{ zero }}", B_zp: "{{ zero }}"}, outputs: *same}

  - name: layer_norm
    matrix: {dtype: [f16, f32]}
    let: {sixteenth: {dtype: "{{ dtype }}", values: [[0.0625]], const: true}}
    inputs: {x: "{{ tensor(dtype, [5, 16]) }}"}
    graph:
      - "{{ step('reduce_sum', 'total', dtype, 'x') }}"
      - "{{ step('mul', 'mean', dtype, 'total', sixteenth) }}"
      - "{{ step('sub', 'centred', dtype, 'x', 'mean') }}"
      - "{{ step('mul', 'squares', dtype, 'centred', 'centred') }}"
      - "{{ step('reduce_sum', 'spread', dtype, 'squares') }}"
      - "{{ step('mul', 'variance', dtype, 'spread', sixteenth) }}"
      - "{{ step('rsqrt', 'scale', dtype, 'variance') }}"
      - "{{ step('mul', 'y', dtype, 'centred', 'scale') }}"

  # Four steps of state = tanh(state * weights + sequence[step]).
  - name: recurrent_loop
    matrix: {dtype: [f32]}
    op: while_loop
    inputs:
      input_list:
        - {dtype: i32, values: [[0]]}
        - {dtype: f32, shape: [1, 1, 8], data: random, range: [-1, 1]}
        - {dtype: f32, shape: [1, 8, 8], data: random, range: [-0.5, 0.5]}
        - {dtype: f32, shape: [1, 4, 8], data: random, range: [-1, 1]}
    attrs:
      cond_graph:
        inputs: &carried [step, state, weights, sequence]
        graph: [{op: greater, name: more, inputs: {input1: {dtype: i32, values: [[4]]}, input2: step}}]
        results: more
      body_graph:
        inputs: *carried
        graph:
          - {op: gather, name: x, inputs: {values: sequence, indices: step}}
          - {op: matmul, name: mixed, inputs: {A: state, B: weights, A_zp: "{{ scalar(dtype) }}", B_zp: "{{ scalar(dtype) }}"}}
          - {op: add, name: total, inputs: {input1: mixed, input2: x}}
          - {op: tanh, name: new_state, inputs: {input: total}}
          - {op: add, name: next, inputs: {input1: step, input2: {dtype: i32, values: [[1]]}}}
        results: [next, new_state, weights, sequence]

  - name: quantised_add
    matrix: {dtype: [i8, i16]}
    inputs: {a: "{{ tensor(dtype, [5, 13]) }}", b: "{{ tensor(dtype, [5, 13]) }}"}
    graph:
      - &widen
        op: rescale
        name: a_scaled
        inputs: &widening
          input: a
          multiplier: "{{ tensor('i32', [1]) }}"
          shift: "{{ tensor('i8', [1]) }}"
          input_zp: "{{ scalar(dtype) }}"
          output_zp: "{{ scalar('i16') }}"
        attrs: &per_tensor {<<: *per_channel, per_channel: false}
        outputs: {output: {dtype: i16}}
      - {<<: *widen, name: b_scaled, inputs: {<<: *widening, input: b}}
      - {op: cast, name: a_wide, inputs: {input: a_scaled}, outputs: {output: {dtype: i32}}}
      - {op: cast, name: b_wide, inputs: {input: b_scaled}, outputs: {output: {dtype: i32}}}
      - {op: add, name: total, inputs: {input1: a_wide, input2: b_wide}}
      - op: rescale
        name: y
        inputs:
          input: total
          multiplier: "{{ tensor('i32', [1]) }}"
          shift: "{{ tensor('i8', [1]) }}"
          input_zp: "{{ scalar('i32') }}"
          output_zp: "{{ scalar(dtype) }}"
        attrs: *per_tensor
        outputs: {output: {dtype: "{{ dtype }}"}}
