op: while_loop
cases:
  # The loop adds up 4 + 3 + 2 + 1.
  - name: counts_down
    markers: smoke
    inputs:
      input_list: [{dtype: i32, values: 4}, {dtype: i32, values: 0}]
    attrs:
      cond_graph: &positive
        inputs: [n, x]
        graph: [{op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}]
        results: more
      body_graph: &triangle
        inputs: [n, x]
        graph:
          - &next {op: sub, name: next, inputs: {input1: n, input2: {dtype: i32, values: 1}}}
          - {op: add, name: y, inputs: {input1: x, input2: n}}
        results: [next, y]
    expect:
      output_list: [{dtype: i32, values: 0}, {dtype: i32, values: 10}]

  - name: doubles
    matrix: {dtype: [i32, f16, bf16, f32], constant: [false, true], turns: [0, 1, 5]}
    inputs:
      input_list:
        - {dtype: i32, values: "{{ turns }}", const: "{{ constant }}"}
        - {dtype: "{{ dtype }}", shape: [3, 5], data: random, range: [-100, 100]}
    attrs:
      cond_graph: *positive
      body_graph:
        inputs: [n, x]
        graph: [*next, "{{ step('add', 'y', dtype, 'x', 'x') }}"]
        results: [next, y]

  # The body swaps two values, so it must read both before it writes either.
  - name: swaps
    matrix: {dtype: [i8, f32], turns: [2, 3]}
    inputs:
      input_list: ["{{ dict(dtype='i32', values=turns) }}", "{{ tensor(dtype, [7]) }}", "{{ tensor(dtype, [7]) }}"]
    attrs:
      cond_graph:
        inputs: [n, a, b]
        graph: [{op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}]
        results: more
      body_graph: {inputs: [n, a, b], graph: [*next], results: [next, b, a]}

  # The inner loop sums 1 to n, for n from 3 down, which gives 6 + 3 + 1.
  - name: nested
    inputs:
      input_list: [{dtype: i32, values: 3}, {dtype: i32, values: 0}]
    attrs:
      cond_graph: *positive
      body_graph:
        inputs: [n, x]
        graph:
          - *next
          - {op: while_loop, name: [zero, y], inputs: {input_list: [n, x]}, attrs: {cond_graph: *positive, body_graph: *triangle}}
        results: [next, y]
    expect:
      output_list: [{dtype: i32, values: 0}, {dtype: i32, values: 10}]

  - name: refused
    matrix:
      dtype: [i32]
      fault: [result_shape, cond_takes, body_takes, body_returns, condition_size, condition_type]
    let:
      other: {n: {}, x: {shape: [4]}}
      test: "{{ 'x' if fault == 'condition_size' else 'n' }}"
    inputs:
      input_list: [{dtype: i32, values: 1}, {dtype: i32, values: [1, 2]}]
    attrs:
      cond_graph:
        inputs: "{{ other if fault == 'cond_takes' else ['n', 'x'] }}"
        graph: ["{{ step('sub' if fault == 'condition_type' else 'greater', 'more', dtype, test, test) }}"]
        results: more
      body_graph:
        inputs: "{{ other if fault == 'body_takes' else ['n', 'x'] }}"
        graph:
          - *next
          - {op: const, name: y, attrs: {values: {dtype: i32, values: "{{ [0] * (3 if fault == 'body_returns' else 2) }}"}}}
        results: [next, y]
    outputs:
      output_list: [{dtype: i32, shape: []}, {dtype: i32, shape: ["{{ 3 if fault == 'result_shape' else 2 }}"]}]
    expect: error
