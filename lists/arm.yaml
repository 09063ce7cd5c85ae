# Where Arm's reference model parts from the specification. The specification wins.

xfail:
  - test: cast
    case: [rounds_once, "every_value[dtype=i32-bf16]", "values[dtype=i32-bf16,data=ties]"]
    reason: &twice CAST from an integer must be within 0.5 ULP; the model rounds twice, by way of f32
  - test: rfft2d
    case: values[dtype=f32,local_bound=true,data=edges]
    reason: >-
      with local_bound, a term whose twiddle is zero may add only the residue of fp64; the model
      computes its twiddles in f32
  - test: matmul
    case: refused[fault=batches_differ,*
    reason: A and B share the dimension N; the model broadcasts B
  - test: [table, scatter]
    case: "refused[*fault=result_shape*"
    reason: the result has the shape of the first operand; the model does not check it

# Whether other random data meets such a value depends on the seed, so no xfail can hold.
tolerate:
  - op: cast
    case:
      - values[dtype=i32-bf16,data=random]
      - values[dtype=i32-bf16,data=magnitudes]
      - values[dtype=i32-bf16,data=powers]
      - values[dtype=i32-bf16,data=carries]
      - sizes[dtype=i32-bf16,*
      - constant_splat[dtype=i32-bf16,*
    ulp: 0.51
    reason: *twice
