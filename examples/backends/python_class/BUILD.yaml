targets:
  numpy:
    suite:
      - builtin:tosa_ops/bitwise_and.yaml
      - builtin:tosa_ops/bitwise_or.yaml
      - builtin:tosa_ops/bitwise_xor.yaml
    backend: numpy_backend:NumpyBackend
    include: ["*"]
