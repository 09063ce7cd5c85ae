# The targets of this repository. A target runs suites of tests on a backend, and lists the cases
# that it leaves out or is known to get wrong. docs/reference/targets.md describes the keys.
#
#   tosa-harness run                  # the default targets: reference, spirv and wgsl
#   tosa-harness run --target=arm     # any other
#   tosa-harness list --target=arm    # what it runs, and why not the rest

targets:
  # The numpy oracle as a backend, which checks the harness and the tests' stated values.
  reference:
    suite: &suites [suites/tosa_ops, suites/tosa_rewrites, suites/spirv_ops, suites/tosa_draft]
    spec: &versions ["1.0", "1.1"]
    backend: reference
    dynamic_shapes: true
    include: ["*"]

  # Our kernels as SPIR-V, on our interpreter.
  spirv: &spirv
    suite: *suites
    spec: *versions
    backend: spirv
    dynamic_shapes: true
    include: ["*"]

  # The same, with floats as inexact as a Vulkan driver's may be.
  spirv_inexact:
    <<: *spirv
    options: {inexact: true}
    default: false

  # The same kernels, translated to WGSL and run by wgpu.
  wgsl: &wgsl
    suite: *suites
    spec: *versions
    backend: wgsl
    dynamic_shapes: true
    include: ["*"]

  # The same WGSL on Dawn, the WebGPU of Chrome, from the extra [dawn].
  dawn:
    <<: *wgsl
    options: {engine: dawn}
    default: false

  # The same kernels, unchanged, on a Vulkan driver.
  vulkan: &vulkan
    suite: *suites
    spec: *versions
    backend: vulkan
    dynamic_shapes: true
    default: false
    include: ["*"]

  # The same under Khronos' validation layer, which must be installed.
  vulkan_validated:
    <<: *vulkan
    options: {validate: true}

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

  # Arm's reference model, from the extra [arm].
  arm:
    suite: &operators [suites/tosa_ops, suites/tosa_draft]
    spec: *versions
    backend: arm
    default: false
    include: ["*"]
    lists: [lists/arm_draft.yaml, lists/arm.yaml]

  # Arm's ML SDK for Vulkan 0.11, from the extra [vgf], on lavapipe: see docs/reference/arm-sdk.md.
  vgf:
    suite: suites/tosa_ops
    backend: vgf
    default: false
    # SPIR-V's TOSA instructions have no control flow, no variables, and no zero point or other
    # parameter that is an input.
    profiles: [PRO-INT, PRO-FP]
    extensions:
      [EXT-INT16, EXT-INT4, EXT-BF16, EXT-FP8E4M3, EXT-FP8E5M2, EXT-FFT, EXT-DOUBLEROUND, EXT-INEXACTROUND]
    level: 8K
    include: ["*"]
    lists: lists/vgf.yaml

  # IREE 3.14, on lavapipe for Vulkan: see docs/reference/iree.md, and docs/findings.md for the faults.
  # Each target's last list file is its own, and `disable` and `triage` write there.

  # Compiled for the host CPU.
  iree_cpu:
    suite: *operators
    spec: *versions
    backend: iree
    default: false
    include: ["*"]
    lists: [lists/iree/cpu_draft.yaml, lists/iree/cpu.yaml]

  # IREE's SPIR-V, translated to WGSL.
  iree_wgsl:
    suite: suites/tosa_ops
    backend: iree
    options: {executor: wgsl}
    default: false
    include: ["*"]
    lists:
      - lists/iree/spirv_compiler.yaml
      - lists/iree/drivers.yaml
      - lists/iree/wgsl.yaml

  # IREE's SPIR-V on our interpreter, which finds undefined behaviour.
  iree_spirv:
    suite: suites/tosa_ops
    backend: iree
    options: {executor: spirv}
    default: false
    include: ["*"]
    lists:
      - lists/iree/spirv_compiler.yaml
      - lists/iree/interpreter.yaml

  # IREE's SPIR-V on its own Vulkan runtime.
  iree_vulkan:
    suite: suites/tosa_ops
    backend: iree
    options: {device: vulkan}
    default: false
    include: ["*"]
    lists:
      - lists/iree/spirv_compiler.yaml
      - lists/iree/drivers.yaml
      - lists/iree/vulkan.yaml

  # For AMD's chips nothing runs, and only the assembly is checked.
  iree_gfx90a: &iree_amdgpu
    suite: suites/tosa_ops/mul_shift.yaml
    backend: iree
    options: {device: gfx90a}
    default: false
    markers: smoke  # the case with checks
    include: ["*"]

  iree_gfx942: {<<: *iree_amdgpu, options: {device: gfx942}}

  iree_gfx1100: {<<: *iree_amdgpu, options: {device: gfx1100}}

  # Upstream MLIR 22: see docs/reference/mlir.md, and docs/findings.md for the faults.

  # Its lowering of TOSA, run on the CPU.
  mlir:
    suite: *operators
    spec: *versions
    backend: mlir
    default: false
    dynamic_shapes: true
    include: ["*"]
    lists: [lists/mlir/everywhere.yaml, lists/mlir/draft.yaml, lists/mlir/lowering.yaml]

  # Its passes from TOSA to TOSA. The oracle runs what they write.
  mlir_passes: &mlir_passes
    suite: suites/tosa_ops
    backend: transform
    options:
      format: mlir
      command:
        - "{mlir-opt}"
        - --canonicalize
        - --tosa-layerwise-constant-fold
        - --tosa-optional-decompositions
        - --tosa-reduce-transposes
        - --canonicalize
        - "{graph}"
        - -o
        - "{output}"
    default: false
    dynamic_shapes: true
    include: ["*"]
    lists: [lists/mlir/everywhere.yaml, lists/mlir/passes.yaml]

  # The same passes with every operand a constant, which reaches the folders.
  mlir_folders:
    <<: *mlir_passes
    constants: all
    lists: [lists/mlir/everywhere.yaml, lists/mlir/folders.yaml]
