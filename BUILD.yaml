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

  # IREE: see docs/iree.md. For AMD's chips nothing runs, and only the assembly is checked.
  iree_gfx90a: &iree_amdgpu
    suite: suites/tosa_ops/mul_shift.yaml
    backend: iree
    options: {device: gfx90a}
    default: false
    include: ["*"]

  iree_gfx942: {<<: *iree_amdgpu, options: {device: gfx942}}

  iree_gfx1100: {<<: *iree_amdgpu, options: {device: gfx1100}}
