op: rescale
cases:
  # The scale is a half, and the output zero point adds 10.
  - name: rounds_half_up_and_saturates
    markers: smoke
    inputs:
      input: {dtype: i32, values: [3, -3, 4, 1000, -1000]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [31]}
      input_zp: {dtype: i32, values: [0]}
      output_zp: {dtype: i8, values: [10]}
    attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false, input_unsigned: false, output_unsigned: false}
    expect:
      output: {dtype: i8, values: [12, 9, 12, 127, -128]}

  - name: unsigned_input_zero_point
    markers: smoke
    inputs:
      input: {dtype: i8, values: [0, 200, 255, 128]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [30]}
      input_zp: {dtype: i8, values: [200]}
      output_zp: {dtype: i16, values: [0]}
    attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false, input_unsigned: true, output_unsigned: false}
    expect:
      output: {dtype: i16, values: [-200, 0, 55, -72]}

  - name: unsigned_output_zero_point
    inputs:
      input: {dtype: i8, values: [-128, 0, 55, 56]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [30]}
      input_zp: {dtype: i8, values: [0]}
      output_zp: {dtype: i8, values: [200]}
    attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false, input_unsigned: false, output_unsigned: true}
    expect:
      output: {dtype: i8, values: [72, 200, 255, 255]}

  # The scale is a quarter. The second rounding adds another quarter, away from zero.
  - name: rounds_twice
    inputs:
      input: {dtype: i32, values: [1, 2, -2, -1, 5]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [32]}
      input_zp: {dtype: i32, values: [0]}
      output_zp: {dtype: i32, values: [0]}
    attrs: {scale32: true, rounding_mode: DOUBLE_ROUND, per_channel: false, input_unsigned: false, output_unsigned: false}
    expect:
      output: {dtype: i32, values: [1, 1, -1, 0, 2]}

  - name: values
    use: builtin:rescale
    matrix:
      dtype: "{{ modes }}"
      scale32: [true, false]
      rounding: [SINGLE_ROUND, DOUBLE_ROUND, INEXACT_ROUND]
      data: [random, edges, ties]
    where: &valid (dtype.input != 'i48' or not scale32) and (scale32 or rounding != 'DOUBLE_ROUND')
    let: {per_channel: "{{ data != 'edges' }}"}

  # Powers of two make exact ties, and the shifts cross from one 32-bit half to the other.
  - name: scales
    use: builtin:rescale
    matrix:
      dtype: "{{ modes }}"
      scale32: [true, false]
      rounding: [SINGLE_ROUND, DOUBLE_ROUND]
      multipliers: [edges, powers, random]
    where: *valid
    let:
      shape: [33, 61]
      per_channel: true
      data: "{{ 'ties' if multipliers == 'powers' else 'carries' }}"
      shifts: exhaustive

  - name: zero_points
    use: builtin:rescale
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16']) }}"
      unsigned: [neither, input, output]
      end: [0, 1]
    where: (dtype.output != 'i32' or unsigned == 'neither') and (dtype.input == 'i8' or dtype.output == 'i8' or unsigned != 'neither')
    let:
      ends: {i8: [-128, 127], i16: [0, 0], i32: [0, 0], ui8: [0, 255], ui16: [0, 32768], ui32: [0, 0]}
      zero_points:
        - "{{ ends['u' * (unsigned == 'input') + dtype.input][end] }}"
        - "{{ ends['u' * (unsigned == 'output') + dtype.output][end if unsigned == 'output' else 1 - end] }}"
      data: exhaustive
      shape: "{{ [256] if dtype.input == 'i8' else [256, 256] }}"

  - name: constants
    use: builtin:rescale
    matrix: {dtype: "{{ modes }}", constant: [all, none]}
    let: {shape: [5, 7], per_channel: true}

  - name: sizes
    use: builtin:rescale
    matrix: {dtype: "{{ modes }}", shape: "{{ share(SIZES, modes, dtype, 2) }}"}

  - name: refused
    use: builtin:rescale
    matrix:
      fault:  # the mode, then what differs from a valid case
        i32_input_zp: [i32-i8, {zero_points: [1, 0]}]
        i32_output_zp: [i8-i32, {zero_points: [0, 1]}]
        signed_i16_input_zp: [i16-i8, {zero_points: [1, 0]}]
        signed_i16_output_zp: [i8-i16, {zero_points: [0, 1]}]
        unsigned_i16_input_zp: [i16-i16, {zero_points: [1, 0], unsigned: input}]
        unsigned_i16_output_zp: [i16-i16, {zero_points: [0, 1], unsigned: output}]
        i48_with_scale32: [i48-i8, {scale32: true}]
        double_round_without_scale32: [i32-i8, {scale32: false, rounding: DOUBLE_ROUND}]
        both_unsigned: [i8-i8, {unsigned: both}]
        unsigned_to_i32: [i8-i32, {unsigned: input}]
        i32_to_unsigned: [i32-i8, {unsigned: output}]
        i48_to_unsigned: [i48-i8, {unsigned: output}]
        unsigned_i48: [i48-i8, {unsigned: input}]
        unsigned_i32_input: [i32-i8, {unsigned: input}]
        unsigned_i32_output: [i8-i32, {unsigned: output}]
        per_channel_of_rank_0: [i32-i8, {shape: [], per_channel: true}]
      dtype: "{{ {fault[0]: modes[fault[0]]} }}"
    let:
      shape: "{{ fault[1].shape | default([3]) }}"
      zero_points: "{{ fault[1].zero_points | default([0, 0]) }}"
      unsigned: "{{ fault[1].unsigned | default('neither') }}"
      scale32: "{{ fault[1].scale32 | default(dtype.input != 'i48') }}"
      rounding: "{{ fault[1].rounding | default('SINGLE_ROUND') }}"
      per_channel: "{{ 'per_channel' in fault[1] }}"
    expect: error

  # The same ERROR_IFs in the other modes in which a graph can meet them.
  - name: refused_in_mode
    use: builtin:rescale
    matrix:
      dtype: "{{ modes }}"
      fault: >-
        {{ ['double_round_without_scale32', 'per_channel_of_rank_0'] * (dtype != 'i32-i8')
           + ['input_zp'] * (dtype.input != 'i8' and dtype not in ['i16-i8', 'i32-i8'])
           + ['output_zp'] * (dtype.output != 'i8' and dtype.input != 'i8')
           + ['scale32'] * (dtype in ['i48-i16', 'i48-i32'])
           + ['unsigned_both'] * (dtype in ['i8-i16', 'i16-i8', 'i16-i16'])
           + ['unsigned_input', 'unsigned_output'] * (dtype in ['i16-i32', 'i32-i16', 'i32-i32', 'i48-i16', 'i48-i32']) }}
    let:
      shape: "{{ [] if fault == 'per_channel_of_rank_0' else [3] }}"
      zero_points: "{{ [(fault == 'input_zp') | int, (fault == 'output_zp') | int] }}"
      unsigned: "{{ fault[9:] if fault.startswith('unsigned_') else 'neither' }}"
      rounding: "{{ 'DOUBLE_ROUND' if fault == 'double_round_without_scale32' else 'SINGLE_ROUND' }}"
      scale32: "{{ fault == 'scale32' or dtype.input != 'i48' and rounding == 'SINGLE_ROUND' }}"
      per_channel: "{{ not shape }}"
    expect: error

  # A lowering takes a splat of multipliers or of shifts for a scalar. The other may still vary.
  - name: splat_scales
    use: builtin:rescale
    matrix: {dtype: [i32-i8], multipliers: [splat, random], shifts: [splat, random]}
    where: "'splat' in [multipliers, shifts]"
    let: {shape: [5, 7], per_channel: true}

  - name: unsigned_scales
    use: builtin:rescale
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16']) }}"
      unsigned: [input, output]
      scale32: [true, false]
      rounding: [SINGLE_ROUND, DOUBLE_ROUND]
      data: [random, ties]
    where: dtype.output != 'i32' and (scale32 or rounding != 'DOUBLE_ROUND')
    let:
      shape: [33, 61]
      per_channel: true
      shifts: exhaustive
      multipliers: "{{ 'powers' if data == 'ties' else 'random' }}"
      ends: {i8: [-3, 200], i16: [0, 32768], i32: [0, 0]}
      zero_points: "{{ [ends[dtype.input][(unsigned == 'input') | int], ends[dtype.output][(unsigned == 'output') | int]] }}"
