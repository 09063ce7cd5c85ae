# MLIR 22.1.8, on the target mlir_folders: the operand becomes a constant, while the result's type
# keeps its dynamic axis. The verifier takes that, and canonicalize makes invalid IR of it.
cases:
  # The operand replaces a result of another type.
  - name: transpose
    op: transpose
    inputs: {input1: {dtype: f32, values: [1, 2], dynamic: [0]}}
    attrs: {perms: [0]}

  # The folded splat has a dynamic shape.
  - name: cast
    op: cast
    inputs: {input: {dtype: bool, values: [true, true], dynamic: [0]}}
    expect: {output: {dtype: i8, values: [1, 1]}}
