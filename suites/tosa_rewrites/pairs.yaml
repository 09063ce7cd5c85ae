# Every operator feeding every other, at each operand that is no compile-time constant. A case has
# one first operator and one family of second ones, and a strand for each pair that fits together.
cases:
  - name: feeds
    matrix:
      first: "{{ OPERATORS }}"
      second: "{{ FAMILIES }}"
      # The type of the tensor between the two: the first in its list that both operators have.
      between: {float: [f32], integer: [i8, i32, i16, i48], bool: [bool]}
    sketch:
      dtype: [f32, i8, i32, i16, bool]
      skip_invalid: true
      steps:
        - {op: "{{ first }}", to: "{{ between }}"}
        - {op: "{{ second }}", at: each}

  # A few small graphs for the quick check.
  - name: commonest
    markers: smoke
    sketch: {dtype: i8, steps: [[transpose, clamp], [transpose, clamp]]}
