# One op in the mode `dtype`, on generated data. Set these in `matrix` or `let`:
#
#   shapes    one for each operand, in order; for a shape operand, its values. Operands
#             past the last are 0, or a small zero point where the type may have one
#   data      a kind of data, or one for each operand
#   stated    values, or whole tensors, by operand
#   constant  an operand that is a constant of the graph, or `all`, or `none`
#   attrs     the attributes, but for acc_type
#   layout    a mapping that overrides `shapes`, `stated` and `attrs`; `result` states a shape
#   fault     the same, under the name that cases of ERROR_IF use
cases:
  - let:
      varied: "{{ fault | default(layout) | default({}) }}"
      results: "{{ dtype | reject('in', operands + ['acc']) | list }}"
    inputs: >-
      {{ tensors(operands, dtype, varied.shapes | default(shapes), data | default('random'),
                 constant | default(''), varied.stated | default(stated) | default({})) }}
    attrs: >-
      {{ dict(dict(attrs | default({}), **varied.get('attrs', {})),
              **({'acc_type': dtype.acc} if dtype.acc and op != 'reduce_sum' else {})) }}
    outputs: >-
      {{ dict(zip(results, [dict(dtype=dtype[results[0]], shape=varied.get('result'))] * 2)) }}
