# Front ends such as torch-mlir keep indices in i64, and compute on them between operators.
spec: "1.1"
cases:
  - name: argmax_picks_rows
    inputs:
      scores: {dtype: f32, values: [[[0.5, 2, -1], [3, 0, 1]]]}
      offset: {dtype: i64, values: [[1, 3]]}
      rows: {dtype: i32, values: [[[10], [11], [12], [13]]]}
    graph:
      - {op: argmax, name: best, inputs: {input: scores}, attrs: {axis: 2}, outputs: {output: {dtype: i64}}}
      - {op: add, name: shifted, inputs: {input1: best, input2: offset}}
      - {op: gather, name: picked, inputs: {values: rows, indices: shifted}}
    expect:
      picked: {values: [[[12], [13]]]}
