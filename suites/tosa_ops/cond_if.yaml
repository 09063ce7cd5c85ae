op: cond_if
cases:
  - name: takes_the_else_branch
    markers: smoke
    inputs:
      condition: {dtype: bool, values: false}
      input_list: [{dtype: i32, values: [5, 7]}, {dtype: i32, values: [1, 2]}]
    attrs:
      then_graph: &sum {inputs: [a, b], graph: [{op: add, name: c, inputs: {input1: a, input2: b}}], results: c}
      else_graph: {inputs: [a, b], graph: [{op: sub, name: c, inputs: {input1: a, input2: b}}], results: c}
    expect:
      output_list: [{dtype: i32, values: [4, 5]}]

  - name: either_branch
    matrix: {dtype: [i32, f16, bf16, f32], constant: [false, true], taken: [true, false]}
    inputs:
      condition: {dtype: bool, shape: [1], values: "{{ taken }}", const: "{{ constant }}"}
      input_list: "{{ several(dtype, [[3, 5], [3, 5]]) }}"
    attrs:
      then_graph:
        inputs: [a, b]
        graph: ["{{ step('maximum', 'c', dtype, 'a', 'b') }}"]
        results: [c, a]
      else_graph: {inputs: [a, b], results: [b, a]}

  - name: nested
    matrix: {dtype: [i32], outer: [true, false], inner: [true, false]}
    inputs:
      condition: {dtype: bool, values: "{{ outer }}"}
      input_list:
        - {dtype: bool, values: "{{ inner }}"}
        - &small {dtype: i32, shape: [5], data: random, range: [-1000, 1000]}
        - *small
    attrs:
      then_graph:
        inputs: [flag, x, y]
        graph:
          - op: cond_if
            name: z
            inputs: {condition: flag, input_list: [x, y]}
            attrs: {then_graph: *sum, else_graph: {inputs: [a, b], results: b}}
        results: z
      else_graph: {inputs: [flag, x, y], results: x}

  # Only the branch that is taken may run: the other divides by zero.
  - name: guards_a_division
    inputs:
      x: {dtype: i32, values: [9]}
      y: {dtype: i32, values: [0]}
    graph:
      - {op: equal, name: is_zero, inputs: {input1: y, input2: {dtype: i32, values: [0], const: true}}}
      - op: cond_if
        name: z
        inputs: {condition: is_zero, input_list: [x, y]}
        attrs:
          then_graph: {inputs: [a, b], results: a}
          else_graph: {inputs: [a, b], graph: [{op: intdiv, name: c, inputs: {input1: a, input2: b}}], results: c}
    expect:
      z: {dtype: i32, values: [9]}

  - name: refused
    matrix:
      dtype: [i32]
      fault: [condition_size, then_takes, else_takes, then_returns, else_returns]
    let:
      region:
        right: {inputs: [a, b], graph: [{op: identity, name: c, inputs: {input1: a}}], results: c}
        takes: {inputs: {a: {}, b: {shape: [4]}}, graph: [{op: identity, name: c, inputs: {input1: a}}], results: c}
        returns: {inputs: [a, b], graph: [{op: identity, name: c, inputs: {input1: b}}], results: c}
    inputs:
      condition: {dtype: bool, shape: "{{ [2] if fault == 'condition_size' else [] }}", values: true}
      input_list: "{{ several(dtype, [[2], [3]]) }}"
    attrs:
      then_graph: "{{ region[fault[5:] if fault.startswith('then') else 'right'] }}"
      else_graph: "{{ region[fault[5:] if fault.startswith('else') else 'right'] }}"
    outputs: {output_list: [{dtype: i32, shape: [2]}]}
    expect: error
