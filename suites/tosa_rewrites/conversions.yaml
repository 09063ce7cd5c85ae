# Casts, rescales and tables in a row. Each rounds, wraps or saturates, so two are seldom one.
cases:
  - name: two_casts
    matrix: {dtype: [bool, i8, i16, i32, f16, bf16, f32, fp8e4m3, fp8e5m2], between: [bool, i8, i16, i32, f16, bf16, f32, fp8e4m3, fp8e5m2]}
    sketch:
      shape: [128]
      skip_invalid: true
      steps: [{op: cast, to: "{{ between }}"}, {op: cast, to: each}]

  # The limits are those at which the cast saturates or wraps, or lie just inside or outside them.
  - name: clamp_then_cast
    matrix: {dtype: [i16, f32], limits: [[-128, 127], [-127, 127], [0, 255], [-129, 128]]}
    sketch:
      shape: [128]
      steps: [{op: clamp, args: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}"}}, {op: cast, to: i8}]

  - name: ignored_nan_then_cast
    sketch:
      dtype: f32
      shape: [96]
      steps: [{op: clamp, args: {min_val: -128, max_val: 127, nan_mode: IGNORE}}, {op: cast, to: i8}]

  # The constant has no equal in the narrower type.
  - name: widened_then_a_constant
    matrix: {form: [[i8, i32, 300], [i8, i32, -129], [i8, f32, 2.5], [i32, f32, 16777216], [f16, f32, 1.0001], [f16, f32, 70000]]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [128]
      steps:
        - {op: cast, to: "{{ form[1] }}"}
        - {op: [equal, greater, greater_equal, maximum, minimum, mul], others: "{{ form[2] }}"}

  - name: widened_and_padded
    matrix: {form: [[i8, i32, 300], [i8, f32, 0.5], [f16, f32, 0.1], [f32, i8, 100]]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [3, 4]
      steps: [{op: cast, to: "{{ form[1] }}"}, {op: pad, args: {pad_const: "{{ form[2] }}"}}]

  - name: both_operands_cast
    matrix: {types: [[i8, i32], [i32, i8], [i32, f32], [f32, i32], [f16, f32], [bool, i32]]}
    sketch:
      dtype: "{{ types[0] }}"
      shape: [1, 12, 12]
      skip_invalid: true
      steps:
        - {op: cast, name: a, to: "{{ types[1] }}"}
        - {op: cast, name: b, of: y, to: "{{ types[1] }}"}
        - {op: [add, mul, maximum, greater, equal, bitwise_xor, logical_right_shift, matmul], of: [a, b]}

  - name: masked_after_widening
    markers: smoke
    matrix: {mask: [255, 127]}
    sketch: {dtype: i8, shape: [96], steps: [{op: cast, to: i32}, {op: bitwise_and, others: "{{ mask }}"}]}

  # A scale of 1 still moves by its zero points, saturates, and reads or writes unsigned values.
  - name: scale_of_one
    matrix:
      form:
        nothing: {dtype: i8, to: i8, args: {}}
        equal_zero_points: {dtype: i8, to: i8, args: {input_zp: 9, output_zp: 9}}
        other_zero_points: {dtype: i8, to: i8, args: {input_zp: 9, output_zp: -4}}
        only_input_zero_point: {dtype: i8, to: i32, args: {input_zp: 9}}
        only_output_zero_point: {dtype: i8, to: i8, args: {output_zp: 9}}
        unsigned_input: {dtype: i8, to: i8, args: {input_unsigned: true}}
        unsigned_output: {dtype: i8, to: i8, args: {output_unsigned: true}}
        unsigned_widened: {dtype: i8, to: i16, args: {input_unsigned: true}}
        from_unsigned: {dtype: i8, to: i8, args: {input_unsigned: true, input_zp: 128}}
        widened: {dtype: i8, to: i32, args: {}}
        narrowed: {dtype: i16, to: i8, args: {}}
        narrowed_i32: {dtype: i32, to: i16, args: {}}
        half: {dtype: i8, to: i8, args: {shift: 31}}
        half_rounded_twice: {dtype: i32, to: i32, args: {shift: 32, rounding_mode: DOUBLE_ROUND}}
        double: {dtype: i8, to: i8, args: {shift: 29}}
        a_little_more: {dtype: i32, to: i32, args: {multiplier: 1073741900}}
        a_little_less: {dtype: i16, to: i16, args: {multiplier: 1073000000}}
        in_16_bits: {dtype: i16, to: i16, args: {scale32: false, multiplier: 16384, shift: 14}}
        zero: {dtype: i8, to: i8, args: {multiplier: 0, output_zp: 9}}
        last_channel_scaled: {dtype: i8, to: i8, args: {per_channel: true, shift: [30, 30, 31]}}
        last_channel_multiplied: {dtype: i8, to: i8, args: {per_channel: true, multiplier: {values: 1073741824, last: 1500000000}}}
    let: &unit {unit: {per_channel: false, multiplier: 1073741824, shift: 30, input_zp: 0, output_zp: 0}}
    sketch:
      dtype: "{{ form.dtype }}"
      shape: [32, 3]
      steps: [{op: rescale, to: "{{ form.to }}", args: "{{ dict(unit, **form.args) }}"}]

  # The two scales multiply to 1, or nearly, but the value between has rounded or saturated.
  - name: two_rescales
    matrix:
      types: [[i8, i8], [i8, i32], [i32, i8], [i16, i16]]
      shifts: {down_and_up: [32, 28], up_and_down: [28, 32], down_twice: [31, 31], ones: [30, 30]}
    let: *unit
    sketch:
      dtype: "{{ types[0] }}"
      shape: [96]
      inputs: {x: {range: [-128, 127]}}
      steps:
        - {op: rescale, to: "{{ types[1] }}", args: "{{ dict(unit, shift=shifts[0]) }}"}
        - {op: rescale, to: "{{ types[0] }}", args: "{{ dict(unit, shift=shifts[1]) }}"}

  - name: two_rescales_of_one
    matrix:
      dtype: [i16, i32]
      form:
        saturated: [{}, {}]
        same_zero_point: [{output_zp: 20}, {input_zp: 20}]
        other_zero_point: [{output_zp: 20}, {input_zp: -7}]
        written_unsigned: [{output_unsigned: true}, {}]
        read_unsigned: [{}, {input_unsigned: true}]
        both_unsigned: [{output_unsigned: true}, {input_unsigned: true}]
    let: *unit
    sketch:
      shape: [96]
      skip_invalid: true
      steps:
        - {op: rescale, to: i8, args: "{{ dict(unit, **form[0]) }}"}
        - {op: rescale, to: "{{ dtype }}", args: "{{ dict(unit, **form[1]) }}"}

  - name: two_rescales_by_channel_or_not
    matrix: {per_channel: [[true, false], [false, true], [false, false]]}
    sketch:
      dtype: i8
      shape: [16, 4]
      steps:
        - {op: rescale, to: i32, args: {per_channel: "{{ per_channel[0] }}"}}
        - {op: rescale, to: i8, args: {per_channel: "{{ per_channel[1] }}"}}

  # A CLAMP does nothing after a RESCALE only if its limits are the type's, whatever the zero point.
  - name: rescale_then_clamp
    matrix: {zero_point: [-128, 0, 11], limits: [[-128, 127], [0, 127], [11, 127], [-128, 100]]}
    sketch:
      dtype: i32
      shape: [96]
      data: random
      steps:
        - {op: rescale, to: i8, args: {per_channel: false, output_zp: "{{ zero_point }}"}}
        - {op: clamp, args: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}"}}

  - name: constant_then_rescale
    matrix: {per_channel: [true, false]}
    sketch:
      dtype: i32
      shape: [24, 4]
      inputs: {x: {range: [-300, 300]}}
      steps:
        - {op: [add, mul, maximum, arithmetic_right_shift], others: 3}
        - {op: rescale, to: i8, args: {per_channel: "{{ per_channel }}"}}

  # The scales go with the last axis, which each of these changes.
  - name: channels_move
    matrix:
      step:
        transpose: {op: transpose, args: {perms: [0, 2, 1]}}
        reshape: {op: reshape, args: {shape: [2, 2, 8]}}
        reverse: {op: reverse, args: {axis: 2}}
        slice: {op: slice, args: {start: [0, 0, 1], size: [2, 4, 3]}}
        tile: {op: tile, args: {multiples: [1, 1, 2]}}
        pad: {op: pad, args: {padding: [0, 0, 0, 0, 1, 0]}}
        reduce_max: {op: reduce_max, args: {axis: 2}}
        argmax: {op: argmax, args: {axis: 2}}
      types: [[i32, i8], [i8, i16]]
    sketch:
      dtype: "{{ types[0] }}"
      shape: [2, 4, 4]
      data: random
      skip_invalid: true
      steps:
        - {op: rescale, to: "{{ types[1] }}"}
        - "{{ step }}"
        - {op: "{{ step.op }}", of: y, args: "{{ step.args }}"}
        - {op: rescale, to: "{{ types[1] }}"}

  # A quantised sum or concatenation. The two scales and zero points are equal, or differ in one.
  - name: two_rescaled_operands
    matrix: {second: {same: {}, other_shift: {shift: 29}, other_multiplier: {multiplier: 1600000000}, other_zero_point: {input_zp: -9}}}
    let: {first: {per_channel: false, multiplier: 1300000000, shift: 28, input_zp: 4}}
    sketch:
      dtype: i8
      shape: [2, 32]
      steps:
        - {op: rescale, name: a, to: i32, args: "{{ first }}"}
        - {op: rescale, name: b, of: y, to: i32, args: "{{ dict(first, **second) }}"}
        - {op: [add, mul, maximum, concat], of: [a, b]}
        - {op: rescale, to: i8, args: {per_channel: false}}

  - name: table_that_nearly_does_nothing
    matrix:
      table:
        identity: "{{ range(-128, 128) | list }}"
        last_differs: "{{ range(-128, 127) | list + [0] }}"
        middle_differs: "{{ range(-128, 0) | list + [5] + range(1, 128) | list }}"
        unsigned_order: "{{ range(0, 128) | list + range(-128, 0) | list }}"
        splat: 7
        nearly_a_splat: {values: 7, last: 8}
    sketch: {dtype: i8, shape: [256], data: exhaustive, steps: [{op: table, args: {table: "{{ table }}"}}]}

  - name: folded_into_a_table
    matrix: {steps: {before: [{op: &unary [table, clamp, negate, bitwise_not, rescale]}, table], after: [table, {op: *unary}]}}
    sketch: {dtype: i8, shape: [256, 1], data: exhaustive}

  - name: folded_into_a_wide_table
    sketch: {dtype: i16, shape: [256, 1], steps: [{op: [clamp, negate]}, table, {op: rescale, to: i16}]}
