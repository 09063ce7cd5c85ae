# Pairs of layout ops, which compilers merge by arithmetic on their attributes.
cases:
  - name: pair
    matrix:
      dtype: [i8, f32]
      pair:
        [[transpose, transpose], [transpose, reshape], [reshape, transpose], [reshape, reshape],
         [slice, slice], [pad, pad], [pad, slice], [slice, pad], [reverse, reverse], [reverse, slice],
         [tile, slice], [transpose, slice], [transpose, reduce_max], [pad, reduce_min], [tile, reshape]]
    let:
      # What each op is given when it comes first, and when it comes second.
      operands:
        reshape: [{shape: [6, 4, 5]}, {shape: "{{ [12, 20] if pair[0] == 'tile' else [10, 12] }}"}]
        slice: [{start: [1, 1, 0], size: [3, 4, 5]}, {start: [0, 1, 2], size: [3, 3, 2]}]
        pad:
          - {padding: [0, 1, 2, 0, 1, 1], pad_const: "{{ scalar(dtype, 1) }}"}
          - {padding: [1, 0, 0, 1, 2, 0], pad_const: "{{ scalar(dtype, -2) }}"}
        tile: [{multiples: [1, 1, 2]}]
      attrs:
        transpose: [{perms: [1, 2, 0]}, {perms: [0, 2, 1]}]
        reverse: [{axis: 1}, {axis: 2}]
        reduce_max: [{}, {axis: 0}]
        reduce_min: [{}, {axis: 1}]
    inputs: {x: "{{ tensor(dtype, [4, 5, 6]) }}"}
    graph:
      - op: "{{ pair[0] }}"
        name: between
        inputs: "{{ dict(operands.get(pair[0], [{}])[0], input1='x') }}"
        attrs: "{{ attrs.get(pair[0], [{}])[0] }}"
      - op: "{{ pair[1] }}"
        name: y
        inputs: "{{ dict(operands.get(pair[1], [{}])[-1], **{'input' if 'reduce' in pair[1] else 'input1': 'between'}) }}"
        attrs: "{{ attrs.get(pair[1], [{}])[-1] }}"

  # The slice lies within one operand of the CONCAT, is exactly one, or spans both.
  - name: concat_slice
    matrix: {dtype: [i8, f32], span: [[4, 2], [3, 4], [1, 4]]}
    graph:
      - {op: concat, name: joined, inputs: {input1: "{{ several(dtype, [[2, 3], [2, 4]]) }}"}, attrs: {axis: 1}}
      - {op: slice, name: y, inputs: {input1: joined, start: [0, "{{ span[0] }}"], size: [2, "{{ span[1] }}"]}}

  - name: two_concats
    matrix: {dtype: [i8, f32], axis: [0, 1]}
    graph:
      - {op: concat, name: joined, inputs: {input1: "{{ several(dtype, [[3, 1], [3, 2]]) }}"}, attrs: {axis: 1}}
      - {op: concat, name: y, inputs: {input1: ["{{ tensor(dtype, [3, 3]) }}", joined, joined]}, attrs: {axis: "{{ axis }}"}}

  - name: transposed_broadcast
    matrix: {dtype: [i32, f32]}
    graph:
      - {op: transpose, name: turned, inputs: {input1: "{{ tensor(dtype, [4, 1, 4]) }}"}, attrs: {perms: [2, 0, 1]}}
      - "{{ step('maximum', 'larger', dtype, 'turned', tensor(dtype, [1, 4, 4])) }}"
      - {op: transpose, name: y, inputs: {input1: larger}, attrs: {perms: [1, 2, 0]}}

  - name: argmax_gather
    matrix: {dtype: [i8, f32]}
    graph:
      - {op: argmax, name: best, inputs: {input: "{{ tensor(dtype, [2, 5, 7], 'repeats') }}"}, attrs: {axis: 2}}
      - {op: gather, name: y, inputs: {values: "{{ tensor(dtype, [2, 7, 3]) }}", indices: best}}
