# A RESCALE in the mode `dtype`. Its variables, with their defaults, are in the expressions below.
cases:
  - let:
      size: "{{ shape | default([99, 11]) }}"
      wide: "{{ scale32 | default(dtype.input != 'i48') }}"
      channels: "{{ size[-1] if size and per_channel | default(false) else 1 }}"
      offsets: "{{ zero_points | default([-3 * (dtype.input == 'i8'), 5 * (dtype.output == 'i8')]) }}"
      dynamic: "{{ false if constant | default('') == 'none' else none }}"
    inputs:
      input: "{{ tensor(dtype.input, size, data | default('random'), constant | default('') == 'all') }}"
      multiplier: "{{ tensor('i32' if wide else 'i16', [channels], multipliers | default('random'), dynamic) }}"
      shift: "{{ tensor('i8', [channels], shifts | default('random'), dynamic) }}"
      input_zp: {dtype: "{{ dtype.input }}", values: "{{ offsets[:1] }}", const: "{{ dynamic }}"}
      output_zp: {dtype: "{{ dtype.output }}", values: "{{ offsets[1:] }}", const: "{{ dynamic }}"}
    attrs:
      scale32: "{{ wide }}"
      rounding_mode: "{{ rounding | default('SINGLE_ROUND') }}"
      per_channel: "{{ per_channel | default(false) }}"
      input_unsigned: "{{ unsigned | default('') in ['input', 'both'] }}"
      output_unsigned: "{{ unsigned | default('') in ['output', 'both'] }}"
    outputs: {output: {dtype: "{{ dtype.output }}"}}
