# Regions and variables with what a compiler deduces about them: what is constant, what is equal, what
# is dead, and how often a loop turns. `control_flow` has the plain forms.
cases:
  # The state is a counter that goes up from a constant, two tensors, and a number `k`.
  - name: counted_loop
    matrix:
      span: {never: [4, 4], once: [1, 2], thrice: [2, 5]}
      body:
        second_counter: {steps: [{op: add, of: [k, 3]}], results: [next, a, b, _]}
        counter_copied: {steps: [], results: [next, a, b, i]}
        next_counter_copied: {steps: [], results: [next, a, b, next]}
        constant_replaced: {steps: [{op: add, name: new, of: [a, k]}, {op: const, args: {values: {dtype: i32, values: [[9]]}}}], results: [next, new, b, _]}
        constant_doubled: {steps: [{op: add, name: new, of: [a, k]}, {op: add, of: [k, k]}], results: [next, new, b, _]}
        constant_kept: {steps: [{op: mul, of: [a, k]}], results: [next, _, b, k]}
        sum_of_an_invariant: {steps: [{op: add, of: [a, b]}], results: [next, _, b, k]}
        subtracted_from_an_invariant: {steps: [{op: sub, of: [b, a]}], results: [next, _, b, k]}
        scaled_and_summed: {steps: [{op: mul, of: [a, 2]}, {op: add, of: [_, b]}], results: [next, _, b, k]}
        invariant_copied: {steps: [], results: [next, b, b, k]}
        first_turn_apart: {steps: [{op: equal, of: [i, k]}, {op: select, of: [_, b, a]}, negate], results: [next, _, b, k]}
        range_of_the_counter: {steps: [{op: greater, of: [i, 3]}, {op: select, of: [_, b, a]}, {op: sub, of: [_, i]}], results: [next, _, b, k]}
        range_of_a_carried_value: {steps: [{op: add, name: more, of: [k, 2]}, {op: greater, of: [k, 4]}, {op: select, of: [_, b, a]}], results: [next, _, b, more]}
        written_before_read: {steps: [{op: abs, name: new, of: b}, {op: reverse, of: a}], results: [next, new, _, k]}
        layout_carried: {steps: [{op: transpose, name: new, of: a}, {op: add, of: [b, a]}], results: [next, new, _, k]}
        branch_result_twice:
          steps: [{op: greater, of: [4, i]}, {op: cond_if, of: [_, a, b], args: {then_graph: {inputs: [p, q], steps: [{op: add, of: [p, q]}]}, else_graph: {inputs: [p, q], results: [q]}}}]
          results: [next, _, _, k]
        inner_loop_moves_the_counter:
          steps:
            - op: while_loop
              name: [moved, new]
              of: [next, a]
              args:
                cond_graph: {inputs: [j, p], steps: [{op: greater, of: [4, j]}]}
                body_graph: {inputs: [j, p], steps: [{op: add, name: further, others: 1}, {op: add, of: [p, j]}], results: [further, _]}
          results: [moved, new, b, k]
        shifted_along: {steps: [{op: slice, of: a, args: {start: [1, 0], size: [2, 3]}}, {op: pad, args: {padding: [1, 0, 0, 0]}}, {op: add, of: [_, a]}], results: [next, _, b, k]}
    where: span[1] == 5 or body.steps | length < 1 or span[0] == 4 and body.steps | length < 2
    sketch:
      dtype: i32
      shape: [3, 3]
      inputs: &state
        start: {shape: [1, 1], values: "{{ span[0] }}", const: true}
        two: {shape: [1, 1], values: 2, const: true}
        x: {data: random, range: [-99, 99]}
        y: {data: random, range: [-99, 99]}
      steps:
        - op: while_loop
          of: [start, x, y, two]
          args:
            cond_graph: {inputs: [i, a, b, k], steps: [{op: greater, of: ["{{ span[1] }}", i]}]}
            body_graph: {inputs: [i, a, b, k], steps: [{op: add, name: next, others: 1}, "{{ body.steps }}"], results: "{{ body.results }}"}

  # Each way to fill three carried tensors from themselves, which a backend must do all at once.
  - name: carried_values_change_places
    matrix: {order: [[b, c, a], [c, a, b], [b, b, a], [c, c, a], [a, a, b], [c, c, sum], [sum, a, b], [sum, sum, a]]}
    sketch:
      dtype: i32
      shape: [2]
      inputs: {start: {shape: [1], values: 0, const: true}, x: {values: [1, 2]}, y: {values: [30, 40]}, z: {values: [500, 600]}}
      steps:
        - op: while_loop
          of: [start, x, y, z]
          args:
            cond_graph: {inputs: [i, a, b, c], steps: [{op: greater, of: ["{{ 1 if order[0] == order[1] else 2 }}", i]}]}
            body_graph: {inputs: [i, a, b, c], steps: [{op: add, name: next, others: 1}, {op: add, name: sum, of: [a, b]}], results: "{{ ['next'] + order }}"}

  - name: counter
    matrix:
      form:
        down_by_adding: {start: 7, test: {op: greater, others: 0}, step: {op: add, others: -3}}
        down_to_the_bound: {start: 6, test: {op: greater_equal, others: 0}, step: {op: sub, others: 3}}
        down_once: {start: 1, test: {op: greater, others: 0}, step: {op: sub, others: 2}}
        below_zero: {start: -7, test: {op: greater, of: [-2, i]}, step: {op: add, others: 2}}
        from_the_left: {start: 0, test: {op: greater, of: [3, i]}, step: {op: add, of: [1, i]}}
        reflected: {start: 1, test: {op: greater, of: [5, i]}, step: {op: sub, of: [7, i]}}
        multiplied: {start: 1, test: {op: greater, of: [20, i]}, step: {op: mul, others: 3}}
        halved: {start: 9, test: {op: greater, others: 0}, step: {op: intdiv, others: 2}}
        until_equal: {start: 0, test: [{op: equal, others: 6}, logical_not], step: {op: add, others: 2}}
        while_equal: {start: 0, test: {op: equal, others: 0}, step: {op: add, others: 1}}
        negated_test: {start: 0, test: [{op: greater, others: 3}, logical_not], step: {op: add, others: 1}}
        tested_ahead: {start: 0, test: [{op: add, others: 1}, {op: greater, of: [4, _]}], step: {op: add, others: 1}}
        either_limit: {start: 0, test: [{op: greater, name: first, of: [2, i]}, {op: greater, of: [9, a]}, {op: logical_or, of: [first, _]}], step: {op: add, others: 1}}
        both_limits: {start: 0, test: [{op: greater, name: first, of: [5, i]}, {op: greater, of: [5, a]}, {op: logical_and, of: [first, _]}], step: {op: add, others: 1}}
        wide_span: {start: -2000000000, test: {op: greater, of: [1000000000, i]}, step: {op: add, others: 1100000000}}
    sketch:
      dtype: i32
      shape: [[]]
      inputs: {start: "{{ form.start }}", x: {values: 1}}
      steps:
        - op: while_loop
          of: [start, x]
          args:
            cond_graph: {inputs: [i, a], steps: ["{{ form.test }}"]}
            body_graph: {inputs: [i, a], steps: ["{{ form.step }}", {op: add, name: doubled, of: [a, a]}], results: [t0, doubled]}

  # The body would break a REQUIRE, so it may not run ahead of a test that fails.
  - name: body_never_runs
    markers: smoke
    matrix: {const: [true, false]}
    sketch:
      dtype: i32
      shape: [1]
      inputs: {x: {values: 5}, y: {values: 0, const: "{{ const }}"}}
      steps:
        - op: while_loop
          of: [x, y]
          args:
            cond_graph: {inputs: [a, b], steps: [{op: greater, of: [b, 0]}]}
            body_graph: {inputs: [a, b], steps: [{op: intdiv, of: [7, b]}, {op: sub, of: [a, _]}], results: [_, b]}

  # The flag is carried, or the test has a branch of its own, as loops with a `break` are written.
  - name: loop_with_a_flag
    matrix:
      const: [true, false]
      test:
        flag: {inputs: [go, i, a], results: [go]}
        branch:
          inputs: [go, i, a]
          steps:
            - {op: cond_if, of: [go, i], args: {then_graph: {inputs: [n], steps: [{op: greater, of: [9, n]}]}, else_graph: {inputs: [n], steps: [{op: greater, of: [0, n]}]}}}
    sketch:
      dtype: i32
      shape: [[]]
      inputs: {flag: {dtype: bool, values: 1, const: "{{ const }}"}, start: 0, x: {values: 1}}
      steps:
        - op: while_loop
          of: [flag, start, x]
          args:
            cond_graph: "{{ test }}"
            body_graph:
              inputs: [go, i, a]
              steps:
                - {op: add, name: next, of: [i, 1]}
                - {op: greater, name: again, of: [2, i]}
                - {op: cond_if, of: [again, a, i], args: {then_graph: {inputs: [b, n], steps: [{op: add, of: [b, b]}]}, else_graph: {inputs: [b, n], steps: [{op: sub, of: [n, b]}]}}}
              results: [again, next, _]

  # A scan becomes one operator on the whole tensor only if it takes each row once, and by itself.
  - name: scan
    matrix:
      form:
        whole: {span: [0, 4, 1], row: &doubled [{op: gather, of: [a, i]}, {op: add, at: both}]}
        from_the_second: {span: [1, 4, 1], row: *doubled}
        short_of_the_last: {span: [0, 3, 1], row: *doubled}
        every_other: {span: [0, 4, 2], row: *doubled}
        copied: {span: [0, 3, 1], row: [{op: gather, of: [a, i]}]}
        backwards: {span: [0, 4, 1], row: [{op: sub, of: [3, i]}, {op: gather, of: [a, _]}]}
        running_sum: {span: [1, 4, 1], row: [{op: sub, of: [i, 1]}, {op: gather, name: before, of: [b, _]}, {op: gather, of: [a, i]}, {op: add, of: [_, before]}]}
        in_place: {span: [0, 4, 1], row: [{op: gather, of: [b, i]}, negate]}
        into_an_invariant: {span: [0, 3, 1], row: [{op: gather, of: [b, i]}, {op: scatter, of: [a, i, _]}, {op: reduce_sum, args: {axis: 1}}]}
        into_a_constant: {span: [0, 3, 1], row: [{op: gather, of: [b, i]}, {op: scatter, of: [{shape: [1, 4, 2], values: 1}, i, _]}, {op: reduce_sum, args: {axis: 1}}]}
        filled: {span: [0, 3, 1], row: [{op: const, args: {values: {dtype: i32, values: [[[7, 7]]]}}}]}
    sketch:
      dtype: i32
      shape: [1, 4, 2]
      inputs: {<<: *state, start: {shape: [1, 1], values: "{{ form.span[0] }}", const: true}}
      steps:
        - op: while_loop
          name: [count, source, written]
          of: [start, x, y]
          args:
            cond_graph: {inputs: [i, a, b], steps: [{op: greater, of: ["{{ form.span[1] }}", i]}]}
            body_graph:
              inputs: [i, a, b]
              steps: [{op: add, name: next, others: "{{ form.span[2] }}"}, "{{ form.row }}", {op: scatter, of: [b, i, _]}]
              results: [next, a, _]
      results: [written]

  # Each branch is given the condition `e`, which it knows, and two tensors.
  - name: branch
    matrix:
      taken: [0, 1]
      form:
        condition_returned: {then: {results: [e]}, else: {results: [e]}}
        truth_values: {then: {steps: [{op: const, args: {values: {dtype: bool, values: [0]}}}]}, else: {steps: [{op: const, args: {values: {dtype: bool, values: [1]}}}]}}
        selected_by_the_condition: {then: {steps: [{op: select, of: [e, a, b]}]}, else: {steps: [{op: select, of: [e, a, b]}, negate]}}
        same_condition_within:
          then: &within {steps: [{op: cond_if, of: [e, a, b], args: &either {then_graph: {inputs: [p, q], steps: [{op: sub, of: [p, q]}]}, else_graph: {inputs: [p, q], steps: [abs]}}}]}
          else: *within
        same_last_operator: {then: {steps: [{op: abs, of: a}, {op: sub, of: [_, b]}]}, else: {steps: [{op: negate, of: a}, {op: sub, of: [b, _]}]}}
        same_first_operator: {then: {steps: [{op: sub, of: [a, b]}, abs]}, else: {steps: [{op: sub, of: [b, a]}, {op: add, of: [_, a]}]}}
        other_casts: {then: {steps: [{op: cast, of: a, to: i8}, {op: cast, to: i32}]}, else: {steps: [{op: cast, of: a, to: i16}, {op: cast, to: i32}]}}
        one_operand_each: {then: {steps: [{op: negate, of: a}]}, else: {steps: [{op: negate, of: b}]}}
        first_operand_unused: {then: {steps: [{op: negate, of: b}]}, else: {steps: [{op: abs, of: b}]}}
        one_result_agrees: {then: {steps: [{op: negate, of: a}], results: [b, _, _]}, else: {steps: [{op: negate, of: b}], results: [b, _, a]}}
    sketch:
      dtype: i32
      shape: [4]
      inputs: &operands
        c: {dtype: bool, shape: [1], values: "{{ taken }}"}
        x: {data: random, range: [-999, 999]}
        y: {data: random, range: [-999, 999]}
      steps:
        - {op: cond_if, of: [c, c, x, y], args: {then_graph: "{{ dict(form.then, inputs=['e', 'a', 'b']) }}", else_graph: "{{ dict(form.else, inputs=['e', 'a', 'b']) }}"}}

  - name: two_branches
    matrix:
      taken: [0, 1]
      second: {negated: {op: logical_not, name: d, of: c}, another: {op: logical_xor, name: d, of: [c, other]}}
    sketch:
      dtype: i32
      shape: [4]
      inputs: {<<: *operands, other: {dtype: bool, shape: [1], values: 1}}
      steps:
        - "{{ second }}"
        - {op: cond_if, name: first, of: [c, x, y], args: *either}
        - {op: cond_if, of: [d, first, y], args: *either}
        - {op: select, of: [c, _, first]}

  # A branch or a loop stands between two uses of a variable, and reads it or writes it.
  - name: variable_across_a_region
    matrix:
      form:
        read_between_writes:
          - &write_x {op: variable_write, of: x, args: {name: v}}
          - {op: cond_if, of: [c, y], args: &reading {then_graph: {inputs: [a], steps: [&read {op: variable_read, args: {name: v}}]}, else_graph: {inputs: [a], results: [a]}}}
          - &write_y {op: variable_write, of: y, args: {name: v}}
          - *read
        read_in_a_loop_between_writes:
          - *write_x
          - {op: while_loop, of: [count, y], args: {cond_graph: &more {inputs: [n, a], steps: [{op: greater, others: 0}]}, body_graph: {inputs: [n, a], steps: [&fewer {op: sub, name: fewer, others: 1}, *read, {op: add, of: [_, a]}], results: [fewer, _]}}}
          - *write_y
          - *read
        written_only_in_the_else_branch:
          - *read
          - {op: logical_not, of: c}
          - {op: cond_if, of: [_, y], args: {then_graph: {inputs: [a], results: [a]}, else_graph: &writes {inputs: [a], steps: [&write_a {op: variable_write, of: a, args: {name: v}}], results: [a]}}}
          - *read
        written_in_a_branch_not_taken:
          - *write_x
          - {op: logical_not, of: c}
          - {op: cond_if, of: [_, y], args: &writing {then_graph: *writes, else_graph: {inputs: [a], results: [a]}}}
          - *read
        same_value_written_round_a_branch: [*write_x, {op: cond_if, of: [c, y], args: *writing}, *write_x, *read]
        old_value_written_back: [{<<: *read, name: old}, {op: cond_if, of: [c, y], args: *writing}, {op: variable_write, of: old, args: {name: v}}, *read]
        twin_branches_read: [{op: cond_if, of: [c, y], args: *reading}, *write_x, {op: cond_if, of: [c, y], args: *reading}]
        written_two_regions_down:
          - *write_x
          - *read
          - {op: while_loop, of: [count, c, y], args: {cond_graph: {inputs: [n, e, a], steps: [{op: greater, others: 0}]}, body_graph: {inputs: [n, e, a], steps: [*fewer, {<<: *read, name: old}, {op: add, of: [old, a]}, {op: cond_if, of: [e, _], args: *writing}], results: [fewer, e, _]}}}
          - *read
        written_by_the_test:
          - {op: while_loop, of: [count, y], args: {cond_graph: {inputs: [n, a], steps: [*read, {op: add, of: [_, a]}, &write {op: variable_write, args: {name: v}}, {op: greater, of: [n, 0]}]}, body_graph: {inputs: [n, a], steps: [*fewer], results: [fewer, a]}}}
          - *read
        written_back_transposed: [*write_x, *read, transpose, *write, *read]
        mixed_with_its_mirror: [{<<: *read, name: old}, reverse, {op: add, of: [_, old]}, *write, *read]
        view_outlives_a_write: [*write_x, *read, {op: reshape, name: view, args: {shape: [4]}}, *write_y, {op: negate, of: view}, *read]
        result_outlives_a_write: [*read, {op: add, name: sum, of: [_, x]}, *write_y, {op: negate, of: sum}, *read]
        written_value_is_returned: [*read, {op: add, name: sum, of: [_, x]}, *write, *read, {op: add, of: [_, y]}, *write, {op: identity, of: sum}, *read]
        constant_written: [*read, {op: const, args: {values: {dtype: f32, shape: [2, 2], values: 5}}}, *write, *read]
        copied_to_another: [{op: variable, args: {name: w}}, *read, {op: variable_write, args: {name: w}}, *write_x, {op: variable_read, args: {name: w}}, *read]
        one_value_in_two: [{op: variable, args: {name: w}}, *write_x, {op: variable_write, of: x, args: {name: w}}, *read, negate, *write, {op: variable_read, args: {name: w}}, *read]
    sketch:
      dtype: f32
      shape: [2, 2]
      data: random
      inputs: {c: {dtype: bool, shape: [], values: 1}, count: {dtype: i32, shape: [1], values: 2}}
      steps: [{op: variable, args: {name: v, initial_value: {shape: [2, 2], values: [1, 2, 3, 4]}}}, "{{ form }}"]

  # A cache, as a decoder keeps one: rows are replaced, and the old contents are still read.
  - name: variable_scattered
    matrix:
      then:
        written_back: [*write, *read, {op: sub, of: [_, old]}]
        overwritten: [{op: variable_write, of: x, args: {name: v}}, {op: identity, of: new}, *read]
        left_alone: [*read]
    sketch:
      dtype: f32
      shape: [1, 3, 2]
      data: random
      steps:
        - {op: variable, args: {name: v}}
        - *write_y
        - {<<: *read, name: old}
        - {op: scatter, name: new}
        - "{{ then }}"

  # What works in a constant's or an invariant's buffer spoils it for the loop's second turn.
  - name: in_place_in_a_loop
    matrix: {within: [loop, null]}
    sketch:
      dtype: f32
      shape: [1, 3, 3]
      data: random
      formulas: |
        {const() + x @ y, z + x @ y, const(values=0) + x, const() - x, abs(const()) * x, -(const() * 2) + x}
        scatter({const(), const(values=0), x}, input(i32, values=[[2]]), y[:, :1]) + z
        c = const(); scatter(c, [[2]], c[:, :1] + x[:, :1])
        a = -x; b = concat(a, a, axis={0, 1}); abs(b), a + y
        a = -x; p = pad(a, [0, 0, 1, 1, 0, 0], 0); {p + 1, abs(p)}, a * y
        a = -x; v = {a[:, 1:], a[:, :, 1:], reshape(a, [9])}; concat(v, v, axis=0), a + y, abs(v)
        a = x + y; {a[:, :1] * a, a - reduce_sum(a, 1), a @ a, reverse(a, 1) + a, select(z > 0, a, transpose(a, [0, 2, 1])), concat(a[:, 1:], a[:, :1], axis=1) + a}
        a = x + y; b = a * 2; c = abs(b); d = c + a; d * b, transpose(d, [0, 2, 1]) - c
        h = cast(x, f16); cast(h, f32) + y, h * h
