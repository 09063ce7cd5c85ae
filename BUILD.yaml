targets:
  reference:
    suite: &suites [suites/tosa_ops, suites/spirv_ops]
    backend: reference
    include: ["*"]

  spirv:
    suite: *suites
    backend: spirv
    include: ["*"]

  wgsl:
    suite: *suites
    backend: wgsl
    include: ["*"]

  vulkan:
    suite: *suites
    backend: vulkan
    default: false
    include: ["*"]

  # A WGSL backend before it gains the passes that expand what WGSL lacks.
  wgsl_unprepared:
    suite: suites/tosa_ops
    backend: wgsl
    options: {passes: []}
    default: false
    include: ["*"]
    exclude:
      - test: mul_shift
        reason: WGSL has no wide multiplication
        issue: https://github.com/gpuweb/gpuweb/issues/1565
      - test: logical_right_shift_16
        reason: WGSL has no 16-bit integers
      - dtype: [bool, i4, i8, i16, f16, bf16, "fp8*"]
        # Not the two tests above, nor the ops that the host runs.
        where: >-
          op not in ['cond_if', 'while_loop'] and not op.startswith('variable')
          and not (op == 'mul' and input1.dtype in ['i32', 'f32'])
          and not (op == 'logical_right_shift' and input1.dtype == 'i16')
        reason: WGSL has no 8- or 16-bit types
      - dtype: i48
        reason: WGSL has no 64-bit integers
      - {op: rescale, reason: WGSL has no wide multiplication}
      - {op: const_shape, where: size > 0, reason: a shape is held in 64-bit integers}

  # Arm's reference model. Where it parts from the specification, the specification wins.
  arm:
    suite: suites/tosa_ops
    backend: arm
    default: false
    include: ["*"]
    xfail:
      - test: cast
        case: [rounds_once, "every_value[dtype=i32-bf16]", "values[dtype=i32-bf16,data=ties]"]
        reason: &twice CAST from an integer must be within 0.5 ULP; the model rounds twice, by way of f32
      - test: rfft2d
        case: values[dtype=f32,local_bound=true,data=edges]
        reason: with local_bound, a term whose twiddle is zero may add no error; the model's are not exactly zero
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

  # IREE: see docs/iree.md. For AMD's chips nothing runs, and only the assembly is checked.
  iree_gfx90a: &iree_amdgpu
    suite: suites/tosa_ops/mul_shift.yaml
    backend: iree
    options: {device: gfx90a}
    default: false
    include: ["*"]

  iree_gfx942: {<<: *iree_amdgpu, options: {device: gfx942}}

  iree_gfx1100: {<<: *iree_amdgpu, options: {device: gfx1100}}
