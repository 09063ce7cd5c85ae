targets:
  board:
    suite: [builtin:tosa_ops, model.yaml]
    backend: command
    options:
      batch: ["{python}", board.py, "{pack}"]
      device: mock NPU
    profiles: [PRO-INT]
    takes: [i8]
    returns: [i8]
    constants: [weight, bias, multiplier, shift, table]
    include: ["*"]
