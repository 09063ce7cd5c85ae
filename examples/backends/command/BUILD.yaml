targets:
  my_compiler:
    suite: builtin:tosa_ops/mul_shift.yaml
    backend: command
    options:
      format: mlir
      compile:
        - iree-compile
        - "{graph}"
        - --iree-hal-target-device=local
        - --iree-hal-local-target-device-backends=llvm-cpu
        - --iree-llvmcpu-target-cpu=generic
        - -o={work}/module.vmfb
      run: ["{python}", run_module.py, "{work}/module.vmfb", "{signature}", "{inputs}", "{outputs}"]
      refused: "error: 'tosa\\.\\w+' op"
    include: ["*"]
    markers: [smoke]
