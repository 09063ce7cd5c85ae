# Branches, loops and variables. A compiler inlines, hoists, unrolls and forwards through these, and
# must keep the order in which values change.
cases:
  - name: branch
    matrix:
      taken: [0, 1]
      const: [false, true]
      branches:
        different: [&subtract {inputs: [a, b], steps: [{op: sub, of: [a, b]}]}, {inputs: [a, b], steps: [{op: maximum, of: [a, b]}]}]
        same: [*subtract, *subtract]
        operands_swapped: [*subtract, {inputs: [a, b], steps: [{op: sub, of: [b, a]}]}]
        other_constants: [{inputs: [a, b], steps: [{op: add, others: 1}]}, {inputs: [a, b], steps: [{op: add, others: 2}]}]
        other_attributes: [{inputs: [a, b], steps: [reverse]}, {inputs: [a, b], steps: [{op: reverse, args: {axis: 1}}]}]
        passed_through: [{inputs: [a, b], results: [a]}, {inputs: [a, b], results: [b]}]
        one_passes_through: [{inputs: [a, b], results: [b]}, *subtract]
        results_swapped: [{inputs: [a, b], results: [a, b]}, {inputs: [a, b], results: [b, a]}]
        one_result_twice: [{inputs: [a, b], steps: [negate], results: [_, _]}, {inputs: [a, b], steps: [negate], results: [a, _]}]
        constants_only: [{inputs: [a, b], steps: [{op: add, of: [1, 2]}]}, {inputs: [a, b], steps: [{op: add, of: [3, 4]}]}]
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: &operands
        x: {data: random, range: [-99, 99]}
        y: {data: random, range: [-99, 99]}
        c: {dtype: bool, shape: [], values: "{{ taken }}", const: "{{ const }}"}
      steps:
        - {op: cond_if, of: [c, x, y], args: {then_graph: "{{ branches[0] }}", else_graph: "{{ branches[1] }}"}}
        - {op: sub, of: [_, x]}

  - name: branch_among_its_neighbours
    matrix:
      taken: [0, 1]
      const: [false]
      steps:
        negated_condition:
          - {op: logical_not, of: c}
          - {op: cond_if, of: [_, x, y], args: &either {then_graph: *subtract, else_graph: {inputs: [a, b], steps: [abs]}}}
        two_on_one_condition:
          - {op: cond_if, of: [c, x, y], args: *either}
          - {op: cond_if, of: [c, y, _], args: *either}
        twins_but_for_the_regions:
          - {op: cond_if, of: [c, x, y], args: *either}
          - {op: cond_if, of: [c, x, y], args: {then_graph: {inputs: [a, b], steps: [{op: add, of: [a, b]}]}, else_graph: {inputs: [a, b], steps: [negate]}}}
        same_names_outside:
          - {op: negate, name: a, of: y}
          - {op: abs, name: b, of: x}
          - {op: sub, name: outside, of: [a, b]}
          - {op: cond_if, of: [c, b, a], args: *either}
        operand_used_only_inside:
          - {op: negate, name: early}
          - {op: reverse, of: y}
          - transpose
          - {op: cond_if, of: [c, _, early], args: *either}
        same_node_inside_and_after:
          - {op: cond_if, name: chosen, of: [c, x, y], args: *either}
          - {op: sub, of: [x, y]}
          - {op: abs, of: x}
        constants_of_one_name:
          - {op: add, name: a, others: 7}
          - {op: cond_if, of: [c, a, y], args: {then_graph: {inputs: [b, d], steps: [{op: add, name: a, others: 8}]}, else_graph: {inputs: [b, d], steps: [{op: add, name: a, others: 9}]}}}
        result_is_changed_and_its_operand_read:
          - {op: negate, name: a}
          - {op: cond_if, of: [c, a, y], args: {then_graph: {inputs: [a, b], results: [a]}, else_graph: {inputs: [a, b], steps: [abs]}}}
          - {op: add, of: [_, y]}
          - {op: reverse, of: a}
        transposed_in_one_branch:
          - transpose
          - {op: cond_if, of: [c, _, y], args: {then_graph: {inputs: [a, b], steps: [transpose]}, else_graph: *subtract}}
          - transpose
        one_operand_twice: [{op: cond_if, of: [c, x, x], args: *either}]
        nested:
          - {op: logical_not, name: d, of: c}
          - op: cond_if
            of: [c, d, x, y]
            args:
              then_graph: {inputs: [e, a, b], steps: [{op: cond_if, of: [e, a, b], args: *either}]}
              else_graph: {inputs: [e, a, b], steps: [{op: cond_if, of: [e, b, a], args: *either}]}
    sketch: {dtype: i32, shape: [3, 3], inputs: *operands}

  - name: first_result_of_a_branch_is_dead
    matrix: {taken: [0, 1], const: [false]}
    sketch:
      dtype: i32
      shape: [3]
      inputs: *operands
      steps:
        - op: cond_if
          name: [dead, alive]
          of: [c, x, y]
          args:
            then_graph: {inputs: [a, b], steps: [negate], results: [_, b]}
            else_graph: {inputs: [a, b], steps: [{op: abs, of: b}], results: [a, _]}
      results: [alive]

  # Running the other branch too, and blending the two, would divide by zero or spread a NaN.
  - name: branch_guards_its_operator
    matrix: {form: [[i32, intdiv, 0], [f32, mul, .nan]]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [4]
      inputs: {c: {dtype: bool, shape: [], values: 0}, y: {values: "{{ form[2] }}"}}
      steps:
        - {op: cond_if, of: [c, x, y], args: {then_graph: {inputs: [a, b], steps: [{op: "{{ form[1] }}", of: [a, b]}]}, else_graph: {inputs: [a, b], results: [a]}}}

  # The state is a counter and two tensors. The loop runs until the counter reaches zero.
  - name: loop
    matrix:
      turns: [0, 2, 3]
      const: [false, true]
      body:
        accumulates: {steps: [{op: add, of: [a, b]}], results: [fewer, _, b]}
        swaps: {steps: [], results: [fewer, b, a]}
        shifts: {steps: [{op: sub, of: [a, b]}], results: [fewer, b, _]}
        keeps_the_old_value: {steps: [{op: add, of: [a, 1]}], results: [fewer, _, a]}
        reads_the_old_value: {steps: [{op: add, name: new, of: [a, b]}, {op: sub, of: [a, b]}], results: [fewer, new, _]}
        one_result_twice: {steps: [{op: add, of: [a, b]}], results: [fewer, _, _]}
        reads_the_counter: {steps: [{op: add, of: [a, n]}], results: [fewer, _, b]}
        has_an_invariant: {steps: [{op: negate, of: b}, {op: sub, of: [a, _]}], results: [fewer, _, b]}
        seems_to_have_one: {steps: [{op: negate, name: new, of: b}, {op: sub, of: [a, new]}], results: [fewer, _, new]}
        overwrites: {steps: [{op: abs, of: b}], results: [fewer, _, b]}
        resets_to_a_constant: {steps: [{op: add, name: new, of: [a, b]}, {op: add, of: [2, 3]}], results: [fewer, new, _]}
        transposes: {steps: [{op: transpose, of: a}, {op: sub, of: [_, b]}], results: [fewer, _, b]}
    where: turns == 3 or turns == 2 and not const or turns == 0 and body.steps | length != 1
    let: &counting
      more: {inputs: [n, a, b], steps: [{op: greater, others: 0}]}
      count_down: [{op: sub, name: fewer, others: 1}]
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: &state
        count: {shape: [1, 1], values: "{{ turns }}", const: "{{ const }}"}
        x: {data: random, range: [-99, 99]}
        y: {data: random, range: [-99, 99], const: "{{ const }}"}
      steps:
        - op: while_loop
          of: [count, x, y]
          args: {cond_graph: "{{ more }}", body_graph: {inputs: [n, a, b], steps: ["{{ count_down }}", "{{ body.steps }}"], results: "{{ body.results }}"}}

  - name: loop_among_its_neighbours
    matrix:
      turns: [1, 3]
      const: [false]
      form:
        # The second tensor is needed inside, though nothing reads its last value.
        state_is_dead_outside: {of: [count, x, y], then: null, results: [first]}
        only_the_last_is_read: {of: [count, x, y], then: null, results: [second]}
        start_is_read_later: {of: [count, start, y], then: {op: sub, of: [first, start]}, results: [_]}
        one_start_twice: {of: [count, start, start], then: null, results: [first, second]}
        starts_from_zeros: {of: [count, zeros, zeros], then: {op: add, of: [zeros, x]}, results: [first, second, _]}
    let: *counting
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: {<<: *state, zeros: 0}
      steps:
        - {op: negate, name: start}
        - op: while_loop
          name: [left, first, second]
          of: "{{ form.of }}"
          args:
            cond_graph: "{{ more }}"
            body_graph: &both_change
              inputs: [n, a, b]
              steps: [{op: sub, name: fewer, others: 1}, {op: sub, name: new, of: [a, b]}, {op: add, of: [b, n]}]
              results: [fewer, new, _]
        - "{{ form.then }}"
      results: "{{ form.results }}"

  # The number of turns is known when compiling, and is easy to get wrong by one.
  - name: counted_loop
    matrix: {test: [greater, greater_equal], span: [[0, 3, 1], [0, 1, 1], [0, 1, 2], [0, 3, 2], [0, 7, 3], [0, 6, 3], [2, 2, 1], [5, 2, 1], [-3, 2, 2], [0, 17, 1]]}
    sketch:
      dtype: i32
      shape: [1]
      inputs: {start: "{{ span[0] }}", x: {values: 1}}
      steps:
        - op: while_loop
          of: [start, x]
          args:
            cond_graph: {inputs: [i, a], steps: [{op: "{{ test }}", of: ["{{ span[1] }}", i]}]}
            body_graph:
              inputs: [i, a]
              steps: [{op: add, name: next, others: "{{ span[2] }}"}, {op: add, of: [a, a]}, {op: add, of: [_, i]}]
              results: [next, _]

  # The bound and the step are carried by the loop, and one of them may change on the way.
  - name: loop_with_carried_limits
    matrix:
      const: [true, false]
      body:
        fixed: {steps: null, results: [next, bound, step]}
        bound_falls: {steps: {op: sub, of: [bound, 1]}, results: [next, _, step]}
        step_grows: {steps: {op: add, of: [step, 1]}, results: [next, bound, _]}
        counter_doubles: {steps: {op: mul, of: [i, 2]}, results: [_, bound, step]}
        counter_steps_twice: {steps: {op: add, of: [next, step]}, results: [_, bound, step]}
    sketch:
      dtype: i32
      shape: [[]]
      inputs: {x: 1, y: {values: 8, const: "{{ const }}"}, z: {values: 2, const: "{{ const }}"}}
      steps:
        - op: while_loop
          of: [x, y, z]
          args:
            cond_graph: {inputs: [i, bound, step], steps: [{op: greater, of: [bound, i]}]}
            body_graph: {inputs: [i, bound, step], steps: [{op: add, name: next, of: [i, step]}, "{{ body.steps }}"], results: "{{ body.results }}"}

  - name: loop_with_another_test
    matrix:
      dtype: [i32, f32]
      test:
        down: [{op: greater, others: -2}]
        until_equal: [{op: equal, others: -1}, logical_not]
        two_limits: [{op: greater, name: first, others: -9}, {op: greater, of: [20, a]}, {op: logical_and, of: [first, _]}]
        never: [{op: greater, of: [1, 2]}]
    sketch:
      shape: [[]]
      inputs: {start: 5, x: {values: 3}}
      steps:
        - op: while_loop
          of: [start, x]
          args:
            cond_graph: {inputs: [i, a], steps: "{{ test }}"}
            body_graph: {inputs: [i, a], steps: [{op: sub, name: next, others: 2}, {op: add, of: [a, a]}], results: [next, _]}

  # A scan reads row i and writes row i. Its result starts as a constant, or as the tensor that it reads.
  - name: scan
    matrix: {start: [zeros, x], row: [i, next]}
    sketch:
      dtype: i32
      shape: [1, 4, 2]
      inputs: {first: {shape: [1, 1], values: 0, const: true}, zeros: 0, x: {data: random, range: [-99, 99]}}
      steps:
        - op: while_loop
          name: [count, source, written]
          of: [first, x, "{{ start }}"]
          args:
            cond_graph: {inputs: [i, a, b], steps: [{op: greater, of: [3, i]}]}
            body_graph:
              inputs: [i, a, b]
              steps: [{op: add, name: next, others: 1}, {op: gather, of: [a, i]}, negate, {op: scatter, of: [b, "{{ row }}", _]}]
              results: [next, a, _]
      results: [written]

  # The value from outside is last read early in the body, and is needed again in the next turn.
  - name: invariant_outlives_a_turn
    markers: smoke
    matrix: {turns: [3], const: [false], dtype: [i32]}
    let: *counting
    sketch:
      shape: [3, 3]
      inputs: *state
      steps:
        - {op: negate, name: outside, of: y}
        - op: while_loop
          name: [left, last, kept]
          of: [count, x, outside]
          args:
            cond_graph: "{{ more }}"
            body_graph:
              inputs: [n, a, b]
              steps: ["{{ count_down }}", {op: add, of: [b, a]}, transpose, abs, reverse, {op: sub, of: [_, a]}]
              results: [fewer, _, b]
      results: [last]

  # Two sums start from equal values, which a compiler keeps once.
  - name: two_accumulators
    matrix: {turns: [2], const: [false], starts: [[zeros, same_zeros], [cleared, also_cleared]]}
    let: *counting
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: {<<: *state, zeros: 0, same_zeros: 0}
      steps:
        - {op: mul, name: cleared, others: 0}
        - {op: mul, name: also_cleared, of: y, others: 0}
        - {op: while_loop, name: [left, first, second], of: [count, "{{ starts[0] }}", "{{ starts[1] }}"], args: {cond_graph: "{{ more }}", body_graph: *both_change}}
      results: [first, second]

  - name: loop_ends_by_its_data
    sketch:
      dtype: i32
      shape: [3]
      inputs: {x: {values: [1, 5, 2]}}
      steps:
        - op: while_loop
          of: x
          args:
            cond_graph: {inputs: [a], steps: [{op: add, at: both}, reduce_max, {op: greater, of: [70, _]}]}
            body_graph: {inputs: [a], steps: [{op: add, at: both}]}

  - name: control_flow_in_a_loop
    matrix:
      turns: [3]
      const: [false]
      inner:
        branch: [{op: equal, of: [n, 2]}, {op: cond_if, of: [_, a, b], args: *either}]
        loop:
          - {op: while_loop, name: [left, first, second], of: [n, a, b], args: {cond_graph: {inputs: [n, a, b], steps: [{op: greater, others: 0}]}, body_graph: *both_change}}
          - {op: add, of: [first, second]}
    let: *counting
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: *state
      steps:
        - op: while_loop
          of: [count, x, y]
          args: {cond_graph: "{{ more }}", body_graph: {inputs: [n, a, b], steps: ["{{ count_down }}", "{{ inner }}"], results: [fewer, _, b]}}

  - name: twin_loops
    matrix: {turns: [2], const: [false]}
    let: *counting
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: *state
      steps:
        - {op: while_loop, of: [count, x, y], args: {cond_graph: "{{ more }}", body_graph: *both_change}}
        - {op: while_loop, of: [count, x, y], args: {cond_graph: {inputs: [n, a, b], steps: [{op: greater_equal, others: 0}]}, body_graph: *both_change}}
        - {op: while_loop, of: [count, x, y], args: {cond_graph: "{{ more }}", body_graph: {inputs: [n, a, b], steps: "{{ count_down }}", results: [fewer, b, a]}}}

  - name: variable
    matrix:
      dtype: [i8, f32]
      steps:
        read_before_and_after:
          - &declare {op: variable, args: {name: v, initial_value: {shape: [4], values: [1, 2, 3, 4]}}}
          - &read {op: variable_read, args: {name: v}}
          - &write_x {op: variable_write, of: x, args: {name: v}}
          - *read
        written_twice: [*declare, *write_x, &write_y {op: variable_write, of: y, args: {name: v}}, *read]
        read_between_writes: [*declare, *write_x, *read, *write_y, *read]
        old_value_is_used_later: [*declare, *write_x, {<<: *read, name: old}, *write_y, {op: reverse, of: old}, *read]
        same_value_written_again: [*declare, *write_x, *write_y, *read, *write_x, *read]
        old_value_is_written_back: [*declare, {<<: *read, name: old}, *write_x, *read, {op: variable_write, of: old, args: {name: v}}, *read]
        updated_twice: [*declare, *read, negate, &write {op: variable_write, args: {name: v}}, *read, reverse, *write, *read]
        read_value_is_changed: [*declare, *write_x, *read, negate, *read]
        written_value_is_changed: [*declare, {op: reverse, name: a}, *write, {op: negate, of: a}, *read]
        never_written: [*declare, *read, {op: concat, of: [_, x]}]
        two_of_one_initial_value:
          - *declare
          - &declare_w {op: variable, args: {name: w, initial_value: {shape: [4], values: [1, 2, 3, 4]}}}
          - *write_x
          - &read_w {op: variable_read, args: {name: w}}
          - *read
        swapped:
          - *declare
          - *declare_w
          - *write_x
          - {<<: *read, name: a}
          - *read_w
          - *write
          - {op: variable_write, of: a, args: {name: w}}
          - *read
          - *read_w
    sketch: {shape: [4], data: random}

  # The write is the region's only effect, or one that a read outside must not pass.
  - name: variable_in_a_branch
    matrix: {taken: [0, 1], const: [false, true], results: [[before, after], [before, inside, after]]}
    sketch:
      dtype: f32
      shape: [4]
      inputs: *operands
      steps:
        - *declare
        - *write_x
        - {<<: *read, name: before}
        - op: cond_if
          name: inside
          of: [c, y]
          args:
            then_graph: {inputs: [a], steps: [{<<: *read, name: old}, {<<: *write, of: a}], results: [old]}
            else_graph: {inputs: [a], results: [a]}
        - {<<: *read, name: after}

  - name: variable_in_a_loop
    matrix:
      turns: [0, 3]
      body:
        updated: [*read, {op: add, of: [_, a]}, *write]
        read_before_it_is_written: [{<<: *read, name: old}, {op: add, of: [a, a]}, *write, {op: sub, of: [a, old]}]
        written_with_an_invariant: [{<<: *read, name: old}, {op: add, of: [5, 6]}, *write, {op: add, of: [a, old]}]
        only_read: [*read, {op: add, of: [_, a]}]
      results: [[after], [last, after]]
    sketch:
      dtype: f32
      shape: [4]
      inputs: {count: {dtype: i32, shape: [1], values: "{{ turns }}"}, x: {values: [1, -2, 5, 9]}}
      steps:
        - *declare
        - op: while_loop
          name: [left, last]
          of: [count, x]
          args:
            cond_graph: {inputs: [n, a], steps: [{op: greater, others: 0}]}
            body_graph: {inputs: [n, a], steps: [{op: sub, name: fewer, others: 1}, "{{ body }}"], results: [fewer, _]}
        - {<<: *read, name: after}

  - name: variable_ends_a_loop
    sketch:
      dtype: f32
      shape: [4]
      inputs: {x: {values: [1, -2, 5, 9]}}
      steps:
        - *declare
        - op: while_loop
          of: x
          args:
            cond_graph: {inputs: [a], steps: [*read, reduce_max, {op: greater, of: [20, _]}]}
            body_graph: {inputs: [a], steps: [*read, {op: add, at: both}, *write, {op: add, of: [a, _]}]}

  # A write of a constant may leave the loop only if the loop runs. A sketch cannot write a constant.
  - name: constant_written_in_a_counted_loop
    matrix: {bound: [0, 2], const: [true, false]}
    inputs:
      start: {dtype: i32, values: 0, const: "{{ const }}"}
    graph:
      - {op: variable, attrs: {name: v, var_shape: [2], type: FP32, initial_value: {dtype: f32, values: [1, 2]}}}
      - op: while_loop
        name: count
        inputs: {input_list: [start]}
        attrs:
          cond_graph:
            inputs: [i]
            graph: [{op: greater, name: more, inputs: {input1: {dtype: i32, values: "{{ bound }}"}, input2: i}}]
            results: more
          body_graph:
            inputs: [i]
            graph:
              - {op: variable_write, inputs: {input1: {dtype: f32, values: [7, 8]}}, attrs: {name: v}}
              - {op: add, name: next, inputs: {input1: i, input2: {dtype: i32, values: 1}}}
            results: next
      - {op: variable_read, name: after, attrs: {name: v}}
    results: [count, after]
