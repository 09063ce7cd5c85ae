# Vela, Arm's compiler for Ethos-U NPUs: `pip install ethos-u-vela`. It comes with no simulator, so
# this target has no `run` command, and checks only that each valid graph compiles and that each
# invalid one is refused.
targets:
  vela:
    suite: builtin:tosa_ops
    backend: command
    options:
      compile:
        - "{python}"
        - -m
        - ethosu.vela
        - "{graph}"
        - --accelerator-config=ethos-u85-256
        - --output-dir={work}
      refused: Validation error|TOSA FB Reader error
      device: ethos-u85-256
    # What Vela claims for this NPU, by `vela --supported-ops-report`. It calls control flow experimental.
    profiles: [PRO-INT]
    extensions: [EXT-INT16, EXT-INT4, EXT-DOUBLEROUND]
    level: 8K
    constants: [weight, bias]  # as in a model: CONV3D and TRANSPOSE_CONV2D take no others
    include: ["*"]
