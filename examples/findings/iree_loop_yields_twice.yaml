# IREE 3.14: iree-compile dies of a segmentation fault where a loop yields one tensor twice.
cases:
  - name: smallest
    inputs:
      count: {dtype: i32, values: 1}
      x: {dtype: f32, values: [1]}
      y: {dtype: f32, values: [2]}
    graph:
      - op: while_loop
        name: [left, first, second]
        inputs: {input_list: [count, x, y]}
        attrs:
          cond_graph:
            inputs: [n, a, b]
            graph: [{op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}]
            results: [more]
          body_graph:
            inputs: [n, a, b]
            graph:
              - {op: maximum, name: c, inputs: {input1: b, input2: a}}
              - {op: sub, name: fewer, inputs: {input1: n, input2: {dtype: i32, values: 1}}}
            results: [fewer, c, c]
