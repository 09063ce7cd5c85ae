# Chains of elementwise operators that compilers fuse into one loop, or rewrite by an algebraic
# identity that is true only for some values.
cases:
  - name: float_pair
    matrix:
      dtype: [f16, f32]
      pair:
        [[mul, add], [add, mul], [add, sub], [add, clamp], [mul, clamp], [sub, abs], [sub, exp],
         [negate, add], [negate, negate], [negate, maximum], [abs, rsqrt], [exp, log], [log, exp],
         [reciprocal, mul], [reciprocal, reciprocal], [maximum, minimum], [sigmoid, mul],
         [sub, greater], [mul, floor], [mul, reduce_sum], [abs, reduce_max], [add, argmax]]
      data: [random, edges]
    # A huge value in each row would leave every sum without a bound.
    let: {operand: "{{ dict(tensor(dtype, SQUARE, data), range=[-4, 4] if 'reduce_sum' in pair else none) }}"}
    inputs: "{{ dict(x=operand, **({'y': operand} if pair | reject('in', UNARY) | list else {})) }}"
    graph: &pair
      - "{{ step(pair[0], 'between', dtype, 'x', 'y') }}"
      - "{{ step(pair[1], 'z', dtype, 'between', 'y') }}"

  # A narrow result that stays in a wide register must lose its high bits.
  - name: integer_pair
    matrix:
      dtype: [i8, i16, i32]
      pair:
        [[logical_left_shift, logical_right_shift], [logical_left_shift, arithmetic_right_shift],
         [bitwise_not, logical_right_shift], [negate, logical_right_shift],
         [arithmetic_right_shift, logical_right_shift], [logical_right_shift, logical_left_shift],
         [logical_left_shift, reduce_max], [logical_left_shift, mul], [bitwise_xor, bitwise_and],
         [negate, negate]]
      data: [random, edges]
    let: {shifts: "{{ dict(tensor(dtype, SQUARE, data), range=[0, dtype[1:] | int - 1]) }}"}
    inputs: "{{ dict(x=tensor(dtype, SQUARE, data), **({'y': shifts} if pair | reject('in', UNARY) | list else {})) }}"
    graph: *pair

  # The type in the middle is mostly narrower, so the two casts are not an identity.
  - name: casts
    matrix:
      dtype: [i32, i16, i8, f32, f16]
      by: >-
        {{ {'i32': ['i8', 'i16', 'bool', 'f32', 'f16'], 'i16': ['i8', 'f16', 'bf16'], 'i8': ['bool', 'i32'],
            'f32': ['f16', 'bf16', 'fp8e4m3', 'fp8e5m2', 'i8', 'i32'], 'f16': ['i8', 'fp8e5m2', 'f32']}[dtype] }}
      data: [random, ties]
    let: {reach: "{{ {'fp8e4m3': 400, 'f16': 30000, 'bf16': 30000}.get(by, 60000 if by == 'fp8e5m2' else none) }}"}
    inputs:
      x: "{{ dict(tensor(dtype, SQUARE, data), range=[-reach, reach] if reach else none) }}"
    graph:
      - {op: cast, name: between, inputs: {input: x}, outputs: {output: {dtype: "{{ by }}"}}}
      - {op: cast, name: y, inputs: {input: between}, outputs: {output: {dtype: "{{ dtype }}"}}}

  - name: narrowed_then_used
    matrix:
      dtype: [i8, i16]
      op: [logical_right_shift, arithmetic_right_shift, clamp, mul, reduce_min, argmax]
    inputs: {x: "{{ tensor('i32', SQUARE) }}"}
    graph:
      - {op: cast, name: narrow, inputs: {input: x}, outputs: {output: {dtype: "{{ dtype }}"}}}
      - "{{ step(op, 'y', dtype, 'narrow', tensor(dtype, SQUARE)) }}"

  - name: two_clamps
    matrix:
      dtype: [i8, f32]
      limits: [[-5, 9, -2, 20], [-9, -5, 2, 7], [3, 9, -7, 1]]
      nan_modes: [[PROPAGATE, PROPAGATE], [PROPAGATE, IGNORE], [IGNORE, PROPAGATE]]
    where: dtype == 'f32' or nan_modes[0] == nan_modes[1]
    inputs: {x: "{{ tensor(dtype, [33], 'edges') }}"}
    graph:
      - {op: clamp, name: between, inputs: {input: x}, attrs: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}", nan_mode: "{{ nan_modes[0] }}"}}
      - {op: clamp, name: y, inputs: {input: between}, attrs: {min_val: "{{ limits[2] }}", max_val: "{{ limits[3] }}", nan_mode: "{{ nan_modes[1] }}"}}

  # With NaNs, this differs from MAXIMUM, and `not greater` differs from `less or equal`.
  - name: compare_and_select
    matrix: {dtype: [i32, f16, f32], test: [greater, greater_equal, equal], negated: [false, true], data: [edges]}
    inputs: {x: "{{ tensor(dtype, SQUARE, data) }}", y: "{{ tensor(dtype, SQUARE, data) }}"}
    graph: >-
      {{ [step(test, 'holds', dtype, 'x', 'y')] + [step('logical_not', 'fails', 'bool', 'holds')] * negated
         + [dict(op='select', name='z', inputs=dict(input1='fails' if negated else 'holds', input2='x', input3='y'))] }}
